//! A verdict in words, with advice that fits what the program does.

use analysis::{Construct, MpiCall};
use model::{LaneId, WaitKind, text};

use super::study::Study;
use super::verdict::{Imbalance, Story};
use crate::findings::case::{Case, Wording};
use crate::findings::hotspots::Hotspot;
use crate::findings::rows::Rows;
use crate::findings::words::capitalised;

pub struct Telling<'a> {
    pub case: &'a Case<'a>,
    pub hotspot: &'a Hotspot<'a>,
    pub study: &'a Study,
    /// Those of `lanes`.
    pub rows: &'a Rows<'a>,
    pub lanes: &'a [LaneId],
}

impl Telling<'_> {
    pub fn tell(&self, story: &Story) -> Wording {
        match story {
            Story::LockContention => self.lock_contention(),
            Story::SingleThread => self.single_thread(),
            Story::Imbalance(imbalance) => self.imbalance(imbalance),
            Story::Chain => self.chain(),
            Story::Late { are_few } => self.late(*are_few),
            Story::Varying { among_threads } => self.varying(*among_threads),
        }
    }

    fn what(&self) -> String {
        self.case.describe(self.hotspot)
    }

    /// Such as ` in MPI_Recv`, or nothing for a wait outside any call, or one that only passes the delay on.
    fn there(&self) -> String {
        let function = self.study.waiting.function.filter(|_| self.study.waiting.kind.is_a_loss());
        function.map(|function| format!(" in {}", self.case.name(function))).unwrap_or_default()
    }

    /// The sum of its rows in `causes`.
    fn caused(&self) -> String {
        let all = self.rows.sum(|row| row.waiting.total());
        let passed_on = match (100.0 * self.rows.sum(|row| row.waiting.indirect) / all).round() {
            0.0 => String::new(),
            indirect => format!(" Other waits pass on {indirect}% of that."),
        };
        let kind = self.study.waiting.kind.title();
        format!("It causes {} of waiting in all, which starts as \"{kind}\".{passed_on}", self.case.duration(all))
    }

    fn waits_without_blocking(&self) -> bool {
        let role = self.study.waiting.function.map(|function| self.case.analysis.roles[function]);
        role.is_some_and(|role| role.is_poll() || role.mpi == Some(MpiCall::Wait))
    }

    fn lock_contention(&self) -> Wording {
        let what = self.what();
        let there = self.there();
        let is_among_ranks = self.study.share_where(|excess| {
            let process_of = |lane: LaneId| self.case.trace.lanes[lane].location.process;
            process_of(excess.lane) != process_of(excess.wait.lane)
        }) > 0.5;
        let holders = if is_among_ranks { self.case.ranks(self.lanes) } else { self.case.threads(self.lanes) };
        let title = if holders.count == 1 {
            format!("{} a lock during {what}, and the others wait for it{there}.", holders.does("hold"))
        } else {
            format!("{} take turns at a lock that they hold during {what}, and wait for it{there}.", holders.words)
        };
        let advice = if is_among_ranks {
            "Do the work outside the lock. Where ranks only read, or MPI_Accumulate would do, take a shared one."
        } else {
            "Do less while holding the lock: work on a private copy and merge it, use a reduction or atomics, or lock smaller parts."
        };
        Wording { kind: "lock_contention", title, evidence: self.caused(), advice }
    }

    fn single_thread(&self) -> Wording {
        Wording {
            kind: "serial_section",
            title: format!("One thread runs {} alone, and the others of its team wait{}.", self.what(), self.there()),
            evidence: self.caused(),
            advice: "Share this work among the threads, or let the others go on meanwhile: with nowait, or by making it a task.",
        }
    }

    fn imbalance(&self, imbalance: &Imbalance) -> Wording {
        let Imbalance { among_threads, slowest, typical, ref rest, peers } = *imbalance;
        let case = self.case;
        let named = |lanes: &[LaneId]| if among_threads { case.threads(lanes) } else { case.ranks(lanes) };
        let who = named(self.lanes);
        let what = self.what();
        let there = self.there();
        let others = if among_threads { "the other threads" } else { "the others" };
        let waits = format!("{others} wait for {}{there}", who.them());
        let most = case.duration(slowest.ticks);
        let usual = case.duration(typical.ticks);
        let peer = named(&[typical.lane]).words;
        // So few ranks are not slow that they are the news.
        let are_few_idle = !among_threads && peers > 4 * rest.len() && !rest.is_empty();
        let are_alone = rest.iter().all(|peer| peer.ticks == 0.0) && who.count + rest.len() >= peers;
        let title = if are_few_idle {
            let idle = case.ranks(&Vec::from_iter(rest.iter().map(|peer| peer.lane)));
            format!(
                "{} less time in {what} than the others, and {} for them{there}.",
                idle.does("spend"),
                idle.verb("wait")
            )
        } else if are_alone {
            format!("Only {} {what}, and {waits}.", who.does("run"))
        } else {
            let up_to = if who.count > 1 { "up to " } else { "" };
            format!("{} {up_to}{most} in {what} where {peer} spends {usual}, and {waits}.", who.does("spend"))
        };
        let advice = match (among_threads, are_alone) {
            (true, _) => self.advice_for_threads(),
            _ if are_few_idle => {
                "Give the waiting ranks a share of the work, unless they are meant only to coordinate."
            }
            (false, true) => "Spread this work over the ranks, shorten it, or let the others go on meanwhile.",
            (false, false) => {
                "Give less work to the slow ranks. If theirs is no more than the others', check their node, pinning and clock rate."
            }
        };
        let leader = capitalised(&named(&[slowest.lane]).words);
        let figures = match who.count {
            _ if are_few_idle => format!("{leader} spends {most} there, and {peer} {usual}. "),
            _ if are_alone => format!("{leader} spends {most} there. "),
            1 => String::new(),
            _ => format!("{leader} spends {most} there, and {peer} {usual}. "),
        };
        Wording {
            kind: if among_threads { "thread_imbalance" } else { "imbalance" },
            title,
            evidence: figures + &self.caused(),
            advice,
        }
    }

    fn advice_for_threads(&self) -> &'static str {
        match self.case.construct_around(self.hotspot.path) {
            Some(Construct::Loop) => {
                "Spread the loop's iterations more evenly, for one with schedule(dynamic) or schedule(guided), and check that each thread has a core."
            }
            Some(Construct::Task) => {
                "Split the longest tasks, or create them first, so that no thread is left with one at the end."
            }
            _ => "Divide the work more evenly among the threads, and check that each has a core.",
        }
    }

    fn chain(&self) -> Wording {
        let advice = if self.waits_without_blocking() {
            "Pass the work on in smaller pieces, so that the next rank starts sooner, or let several passes overlap."
        } else {
            "Pass the work on in smaller pieces, so that the next rank starts sooner. If it does not need the message to start, receive that after the work."
        };
        Wording {
            kind: "serialised_chain",
            title: format!(
                "{} {} one after the other, and each keeps the next waiting{}.",
                self.case.ranks(self.lanes).does("run"),
                self.what(),
                self.there()
            ),
            evidence: format!("No rank works much longer there than the others. {}", self.caused()),
            advice,
        }
    }

    fn late(&self, are_few: bool) -> Wording {
        let late = self.case.ranks(self.lanes);
        let waiters = self.case.ranks(&self.study.waiters());
        let waits = format!("{}{}", waiters.does("wait"), self.there());
        let what = self.what();
        let first = format!("{} {what} first", late.does("run"));
        let evidence = format!("The late ranks work no longer there than the others. {}", self.caused());
        let wording = |kind, title, advice| Wording { kind, title, evidence, advice };
        match self.study.waiting.kind {
            WaitKind::LateReceiver if self.waits_without_blocking() => wording(
                "late_receiver",
                format!("{waits} until the receive is posted: {first}."),
                "Post the receives before that work, or complete the sends later.",
            ),
            WaitKind::LateReceiver => wording(
                "late_receiver",
                format!("{waits} until the receive is posted: {first}."),
                "Post the receives before that work, or send with MPI_Isend and wait later.",
            ),
            WaitKind::LateBroadcast | WaitKind::LateGatherRoot => wording(
                "late_root",
                format!("{waits} for the root: {first}."),
                "Let the root come to the operation earlier, or overlap it with work through its non-blocking form.",
            ),
            _ if are_few => wording(
                "late_sender",
                format!("{waits} for messages that are sent late: {first}."),
                "Send as soon as the data is ready, or do other work before waiting for it.",
            ),
            _ => wording(
                "late_sender",
                format!("{waits} for each other's messages, and run {what} in turn."),
                "Give each rank work that does not depend on the awaited message, or pass the work on in smaller pieces.",
            ),
        }
    }

    fn varying(&self, among_threads: bool) -> Wording {
        let what = self.what();
        let there = self.there();
        let worst = self.study.worst_among(self.case, self.lanes);
        let named = |lanes: &[LaneId]| if among_threads { self.case.threads(lanes) } else { self.case.ranks(lanes) };
        let count = text::counted(named(self.lanes).count as u64, if among_threads { "thread" } else { "rank" });
        let evidence = format!(
            "The blame is spread over {count}, and the worst case is on {}. {}",
            named(&[worst.lane]).words,
            self.caused()
        );
        if !among_threads {
            return Wording {
                kind: "varying_imbalance",
                title: format!(
                    "Ranks wait{there} for whichever is slowest in {what}, which is not always the same one."
                ),
                evidence,
                advice: "Balance each step on its own, or synchronise less often. If the work is even, look for noise: shared cores, daemons, changing clock rates.",
            };
        }
        let title = if self.case.construct_around(self.hotspot.path) == Some(Construct::Task) {
            format!("Threads run out of tasks, and wait{there} for the last to finish {what}.")
        } else {
            format!("Threads wait{there} for whichever is slowest in {what}, which is not always the same one.")
        };
        Wording { kind: "varying_thread_imbalance", title, evidence, advice: self.advice_for_threads() }
    }
}
