//! When two lanes were last in step: after a wait between them, or a synchronisation that both took part in.

use std::ops::Range;
use std::sync::OnceLock;

use model::{Idx, IndexVec, LaneId, MapItems, ProcessId, Tick, Topology};
use rustc_hash::FxHashMap;
use store::{Trace, partition_point_near};

use crate::detect::InStep;
use crate::waits::{LaneWaits, Wait};

/// A process's latest synchronisation on each of the communicators that it used last, the latest first.
pub struct RecentSynchronisations<'a> {
    later: &'a [InStep],
    recent: Vec<InStep>,
}

impl<'a> RecentSynchronisations<'a> {
    const KEPT: usize = 32;

    pub fn new(all: &'a [InStep]) -> Self {
        RecentSynchronisations { later: all, recent: Vec::new() }
    }

    /// `before` must not fall from call to call.
    pub fn last_with(&mut self, trace: &Trace, other: ProcessId, before: Tick) -> Option<Tick> {
        while let Some((&next, later)) = self.later.split_first().filter(|(next, _)| next.time < before) {
            self.recent.retain(|earlier| earlier.comm != next.comm);
            self.recent.truncate(Self::KEPT);
            self.recent.insert(0, next);
            self.later = later;
        }
        let has_other = |comm| {
            let holds =
                |members: &[ProcessId]| members.len() == trace.processes.len() || members.binary_search(&other).is_ok();
            comm == Wait::NO_COMM || trace.comm(comm).is_some_and(|comm| holds(&comm.members))
        };
        self.recent.iter().find(|step| has_other(step.comm)).map(|step| step.time)
    }
}

/// The ends of each lane's waits for each other lane alone, in order. A lane's are gathered when they are first needed.
pub struct WaitsBetween<'a> {
    waits: &'a IndexVec<LaneId, LaneWaits>,
    /// Only pairs with one of these lanes are kept.
    wanted: Range<usize>,
    ends: IndexVec<LaneId, OnceLock<FxHashMap<LaneId, Vec<Tick>>>>,
}

/// Where each pair of waiter and cause was last looked up.
#[derive(Default)]
pub struct PairHints(FxHashMap<(LaneId, LaneId), usize>);

impl<'a> WaitsBetween<'a> {
    pub fn new(waits: &'a IndexVec<LaneId, LaneWaits>, wanted: Range<usize>) -> Self {
        WaitsBetween { waits, wanted, ends: waits.map(|_| OnceLock::new()) }
    }

    fn ends_of(&self, waiter: LaneId) -> &FxHashMap<LaneId, Vec<Tick>> {
        self.ends[waiter].get_or_init(|| {
            let is_wanted = |lane: LaneId| self.wanted.contains(&lane.index());
            let mut ends = FxHashMap::<_, Vec<_>>::default();
            for wait in &self.waits[waiter].all {
                if !wait.is_shared() && (is_wanted(waiter) || is_wanted(wait.cause)) {
                    ends.entry(wait.cause).or_default().push(wait.span.end);
                }
            }
            ends
        })
    }

    /// The last end of a wait of either for the other, up to `until`.
    pub fn last(&self, one: LaneId, other: LaneId, until: Tick, PairHints(hints): &mut PairHints) -> Option<Tick> {
        let mut last_of = |waiter: LaneId, cause| {
            let ends = self.ends_of(waiter).get(&cause)?;
            let ended = hints.entry((waiter, cause)).or_default();
            *ended = partition_point_near(ends, *ended, |&end| end <= until);
            ends[..*ended].last().copied()
        };
        last_of(one, other).max(last_of(other, one))
    }
}
