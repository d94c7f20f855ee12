//! An imbalance in words.

use super::*;
use crate::findings::words::{capitalised, verb};
use analysis::start_up;
use model::text;

pub struct Verdict {
    pub among_threads: bool,
    pub function: Option<FunctionId>,
    pub slow: Vec<Slow>,
    pub blamed: Blamed,
    pub worst: WaitRef,
    /// The function and the kind in which the others wait most.
    pub place: Option<(Option<FunctionId>, WaitKind)>,
}

enum Story {
    LateStart,
    SlowInMpi,
    /// So few ranks are not slow that they are the news.
    FewIdle(Vec<LaneId>),
    OnlyThey(FunctionId),
    Slower,
}

impl Verdict {
    fn story(&self, case: &Case) -> Story {
        let (rest, of) = (&self.slow[0].rest, |function: FunctionId| &case.trace.functions[function]);
        match self.function {
            Some(function) if start_up::is_init(of(function)) => Story::LateStart,
            Some(function) if of(function).is_mpi() => Story::SlowInMpi,
            _ if !self.among_threads && self.slow.len() > 3 * rest.len() => {
                Story::FewIdle(rest.iter().map(|(lane, _)| *lane).collect())
            }
            Some(function)
                if self.slow.iter().all(|own| own.usual == 0.0) && rest.iter().all(|(_, ticks)| *ticks == 0.0) =>
            {
                Story::OnlyThey(function)
            }
            _ => Story::Slower,
        }
    }

    fn who(&self, case: &Case, lanes: &[LaneId]) -> String {
        let ranks = case.ranks(lanes).0;
        match lanes {
            _ if !self.among_threads => ranks,
            &[lane] => format!("{} of {ranks}", text::shortened(&case.trace.lanes[lane].location.name, 40)),
            _ => format!("{} of {ranks}", text::counted(lanes.len() as u64, "thread")),
        }
    }

    fn advice(&self, story: &Story) -> &'static str {
        match story {
            Story::LateStart => {
                "This is paid once, and matters only in a short run. A barrier after MPI_Init keeps it out of your own timings."
            }
            Story::SlowInMpi => "Look at what these ranks send and receive there, and at their place in the network.",
            Story::OnlyThey(_) if self.among_threads => {
                "Share this work among the threads, or let the others go on meanwhile, for one with nowait."
            }
            _ if self.among_threads => {
                "Spread the loop's iterations more evenly, for one with schedule(dynamic) or schedule(guided), and check that each thread has a core."
            }
            Story::FewIdle(_) => {
                "Give the waiting ranks a share of the work, unless they are meant only to coordinate."
            }
            Story::OnlyThey(_) => "Spread this work over the ranks, or let the others go on meanwhile.",
            Story::Slower => {
                "Give less work to the slow ranks. If theirs is no more than the others', check their node, pinning and clock rate."
            }
        }
    }

    pub fn finding(self, case: &Case) -> Finding {
        let (lanes, count): (Vec<_>, _) = (self.slow.iter().map(|own| own.lane).collect(), self.slow.len());
        let [ticks, usual] = [|own: &Slow| own.ticks, |own: &Slow| own.usual]
            .map(|of| self.slow.iter().map(of).sum::<f64>() / count as f64);
        let (story, who, there) =
            (self.story(case), self.who(case, &lanes), case.in_function(self.place.and_then(|place| place.0)));
        let (others, all_work) = if self.among_threads {
            ("the other threads", " in parallel regions")
        } else {
            ("the others", " outside MPI calls")
        };
        let inside = self.function.map_or(all_work.into(), |function| format!(" in `{}`", case.name(function)));
        let how_much = match ticks / usual {
            factor @ ..2.0 => format!("{:.0}% longer than", (factor - 1.0) * 100.0),
            factor @ ..100.0 => format!("{factor:.1} times as long as"),
            _ => format!("{} longer than", case.duration(ticks - usual)),
        };
        let (them, they_wait) = if count == 1 { ("it", "they wait for it") } else { ("them", "keep them waiting") };
        let title = match &story {
            Story::LateStart => {
                format!("{who} {} late from MPI_Init, and the others wait for {them}{there}.", verb("return", count))
            }
            Story::FewIdle(idle) => format!(
                "{} {} less than the others{inside}, and {} for them{there}.",
                case.ranks(idle).0,
                verb("compute", idle.len()),
                verb("wait", idle.len())
            ),
            Story::OnlyThey(function) => format!(
                "Only {who} {} `{}`, and {others} wait for {them}{there}.",
                verb("run", count),
                case.name(*function)
            ),
            Story::SlowInMpi => {
                format!("{who} {} {how_much} {others}{inside}, and {they_wait}{there}.", verb("spend", count))
            }
            Story::Slower => {
                format!("{who} {} {how_much} {others}{inside}, and {they_wait}{there}.", verb("compute", count))
            }
        };
        let reach = match (100.0 * self.blamed.cost.indirect / self.blamed.cost.total()).round() {
            0.0 => "All of the waiting is direct".into(),
            indirect => format!("{indirect}% of the waiting is passed on by other waits"),
        };
        let mostly = self.place.map(|(_, kind)| format!("; its main kind is \"{}\"", kind.title())).unwrap_or_default();
        Finding {
            kind: if self.among_threads { "thread_imbalance" } else { "imbalance" }.into(),
            title: capitalised(&title),
            ticks: self.blamed.cost.total(),
            evidence: format!(
                "{}{inside}, against {} for those that wait. {reach}{mostly}.",
                case.duration(ticks),
                case.duration(usual)
            ),
            advice: self.advice(&story).into(),
            lanes,
            worst: case.instance(self.worst),
            doubts: case.doubts(!self.among_threads),
        }
    }
}
