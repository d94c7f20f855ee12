//! What each lane needs from others before it goes on, whether or not it had to wait for that in the recorded run.

use model::{IndexVec, LaneId, Tick, WaitKind};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use store::partition_point_near;

use crate::waits::LaneWaits;

/// A lane passes the moment `at` only once `source` has reached `awaited`, which is no later.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dependency {
    pub at: Tick,
    pub awaited: Tick,
    pub source: LaneId,
    /// How many of the source's dependencies precede `awaited`.
    pub progress: u32,
}

/// Which of the source's dependencies at the very tick `awaited` come first.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Follows {
    /// Those that end a wait. The others belong to the call that starts there, as does what is awaited.
    Waits,
    /// The last member of a synchronisation stands for all that it depends on.
    All,
    Nothing,
}

/// A dependency before its place among the source's is known.
#[derive(Clone, Copy)]
pub(crate) struct Need {
    pub at: Tick,
    pub awaited: Tick,
    pub source: LaneId,
    pub follows: Follows,
    pub ends_wait: bool,
}

/// Adds a need for each wait, and puts all in order.
pub(crate) fn complete(lane: LaneId, needs: &mut Vec<Need>, waits: &LaneWaits) {
    needs.reserve_exact(waits.all.len());
    for wait in &waits.all {
        let at = wait.span.end;
        let follows = if wait.is_shared { Follows::All } else { Follows::Waits };
        let mut need = Need { at, awaited: at, source: wait.cause, follows, ends_wait: true };
        if wait.kind == WaitKind::Gpu {
            // Nothing links a kernel to its launch, so the wait moves with its own lane and keeps its length.
            need = Need { source: lane, follows: Follows::Nothing, ..need };
        }
        needs.push(need);
    }
    needs.sort_by_key(|need| (need.at, !need.ends_wait));
}

pub(crate) fn resolve(needs: &IndexVec<LaneId, Vec<Need>>) -> Vec<Vec<Dependency>> {
    let of_lane = |of_lane: &Vec<Need>| {
        let mut hints = FxHashMap::default();
        let resolved = of_lane.iter().map(|&Need { at, awaited, source, follows, .. }| {
            let precedes = |other: &Need| {
                let comes_first = follows == Follows::All || (follows == Follows::Waits && other.ends_wait);
                other.at < awaited || (other.at == awaited && comes_first)
            };
            let progress = hints.entry(source).or_default();
            *progress = partition_point_near(&needs[source], *progress, precedes);
            Dependency { at, awaited, source, progress: *progress as u32 }
        });
        resolved.collect()
    };
    needs.raw.par_iter().map(of_lane).collect()
}
