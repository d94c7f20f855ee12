//! Why a call path's time differs between two runs, as far as their sums tell.

use model::{demangled, text};

use super::changes::{Change, Changes, InRun};

/// A part explains a change if it is at least this much of it.
const MOST: f64 = 0.5;

fn calls_per_rank(run: &InRun) -> f64 {
    run.per_rank(run.sums.calls as f64)
}

fn as_count(number: f64) -> String {
    if number < 10.0 && number.fract() != 0.0 { format!("{number:.1}") } else { text::count(number.round() as u64) }
}

impl Changes {
    /// Nothing where the time hardly changed.
    pub fn reason(&self, change: &Change) -> Option<String> {
        const LEAST_SHARE: f64 = 0.02;
        let Change { first, second, .. } = change;
        let seconds = change.seconds();
        if seconds.abs() <= LEAST_SHARE * first.mean() {
            return None;
        }
        if first.is_absent() || second.is_absent() {
            return Some(if first.is_absent() { "only B has it" } else { "only A has it" }.into());
        }
        let waiting = change.change_of(|sums| sums.waiting);
        if waiting / seconds >= MOST {
            return Some(self.other_waiting(waiting));
        }
        let [calls_before, calls_after] = [first, second].map(calls_per_rank);
        if calls_before == 0.0 || calls_after == 0.0 {
            return None;
        }
        if (calls_after - calls_before) * first.mean() / calls_before / seconds >= MOST {
            return Some(format!("{} calls per rank, against {}", as_count(calls_after), as_count(calls_before)));
        }
        Some(on_one_rank(change).unwrap_or_else(|| {
            let after = text::duration(second.mean() / calls_after);
            format!("a call takes {after}, against {}", text::duration(first.mean() / calls_before))
        }))
    }

    /// It names a cause only if that changed by enough to account for the waiting.
    fn other_waiting(&self, waiting: f64) -> String {
        let words = if waiting > 0.0 { "waits longer" } else { "waits less" };
        let cause = if waiting > 0.0 { self.more_caused } else { self.less_caused }.map(|cause| &self.all[cause]);
        match cause.filter(|cause| cause.change_of(|sums| sums.caused) / waiting >= MOST) {
            Some(cause) => format!("{words}, mostly for {}", text::shortened(&demangled(&cause.name), 40)),
            None => words.into(),
        }
    }
}

/// If one rank's excess over the others is most of the change.
fn on_one_rank(change: &Change) -> Option<String> {
    let excess = |run: &InRun| {
        let others = (run.sums.exclusive - run.sums.slowest_exclusive) / (run.ranks.max(2) - 1) as f64;
        run.per_rank(run.sums.slowest_exclusive - others)
    };
    let Change { first, second, .. } = change;
    if first.ranks != second.ranks || first.ranks < 2 || (excess(second) - excess(first)) / change.seconds() < MOST {
        return None;
    }
    Some(if change.seconds() > 0.0 {
        format!("slower on rank {}, with {}", second.sums.slowest_rank, text::duration(second.sums.slowest_exclusive))
    } else {
        format!("no longer as slow on rank {}", first.sums.slowest_rank)
    })
}
