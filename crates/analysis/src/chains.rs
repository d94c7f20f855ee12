//! Links each wait to why its cause was late. Since the two lanes were last in step, the cause has either worked
//! longer than the waiter, or waited longer. The two differences add up to the wait.

use model::{Cancel, CommId, Idx, IndexVec, LaneId, MapItems, ProcessId, Span, Tick, Topology};
use rayon::prelude::*;
use store::{Blocker, Causal, Trace, in_causal_order};

use crate::mpi_waits::Synchronisations;
use crate::start_up;
use crate::waits::{LaneWaits, Link, Wait};

/// A process's latest synchronisation on each of the communicators that it used last, the latest first.
struct RecentSynchronisations<'a> {
    later: &'a [(Tick, CommId)],
    recent: Vec<(Tick, CommId)>,
}

impl RecentSynchronisations<'_> {
    const KEPT: usize = 32;

    /// `until` must not fall from call to call.
    fn last_with(&mut self, trace: &Trace, other: ProcessId, until: Tick) -> Option<Tick> {
        while let Some((&(time, comm), later)) = self.later.split_first().filter(|(next, _)| next.0 <= until) {
            self.recent.retain(|own| own.1 != comm);
            self.recent.truncate(Self::KEPT);
            self.recent.insert(0, (time, comm));
            self.later = later;
        }
        let has_other = |comm| trace.comm(comm).is_some_and(|comm| comm.members.binary_search(&other).is_ok());
        self.recent.iter().find(|own| has_other(own.1)).map(|own| own.0)
    }
}

/// `hint` is near the cause's waits at that time, and is moved there.
fn link_of(own: &LaneWaits, index: usize, cause: &LaneWaits, hint: &mut usize) -> Link {
    let wait = &own.waits[index];
    let (before, until_it_came) =
        (Span { start: wait.since, end: wait.span.start }, Span { start: wait.since, end: wait.span.end });
    let upstream = cause.around_near(until_it_came, *hint);
    *hint = upstream.start;
    let waited_longer = cause
        .ticks_of(upstream.clone(), until_it_came)
        .saturating_sub(own.ticks_of(own.around_near(before, index), before));
    Link {
        direct: 1.0 - (waited_longer as f32 / wait.span.ticks() as f32).min(1.0),
        upstream: upstream.start as u32..upstream.end as u32,
    }
}

/// Returns the lane of each wait, in an order in which every wait follows those upstream of it.
pub fn link(
    trace: &Trace,
    lanes: &mut IndexVec<LaneId, LaneWaits>,
    synchronisations: &Synchronisations,
    cancel: &Cancel,
) -> Option<Vec<LaneId>> {
    let ends_by_cause = |own: &LaneWaits| {
        let mut ends: Vec<_> = own.waits.iter().map(|wait| (wait.cause, wait.span.end)).collect();
        ends.sort_by_key(|(cause, _)| *cause);
        ends
    };
    let ends: IndexVec<LaneId, Vec<_>> = lanes.raw.par_iter().map(ends_by_cause).collect::<Vec<_>>().into();
    let last_wait = |lane: LaneId, cause: LaneId, until: Tick| {
        ends[lane][..ends[lane].partition_point(|&own| own <= (cause, until))]
            .last()
            .filter(|own| own.0 == cause)
            .map(|own| own.1)
    };
    let (started_up, process_of) =
        (start_up::returns_from_init(trace).min(), |lane: LaneId| trace.lanes[lane].location.process);
    lanes.raw.par_iter_mut().enumerate().filter(|_| !cancel.is_set()).for_each(|(lane, own)| {
        let lane = LaneId::from_usize(lane);
        let mut synchronisations =
            RecentSynchronisations { later: &synchronisations[process_of(lane)], recent: Vec::new() };
        for wait in &mut own.waits {
            let (cause, start) = (wait.cause, wait.span.start);
            let in_step = [
                synchronisations.last_with(trace, process_of(cause), start),
                last_wait(lane, cause, start),
                last_wait(cause, lane, start),
                started_up.filter(|&time| time <= start),
            ];
            wait.since =
                in_step.into_iter().flatten().fold(wait.since.max(trace.clock.run.start), Tick::max).min(start);
        }
    });
    drop(ends);
    let links_of = |own: &LaneWaits| {
        let mut hints = rustc_hash::FxHashMap::default();
        let link = |(index, wait): (usize, &Wait)| {
            link_of(own, index, &lanes[wait.cause], hints.entry(wait.cause).or_default())
        };
        (!cancel.is_set()).then(|| own.waits.iter().enumerate().map(link).collect())
    };
    let links: Vec<Vec<Link>> = lanes.raw.par_iter().map(links_of).collect::<Option<_>>()?;
    lanes.iter_mut().zip(links).for_each(|(own, links)| own.links = links);
    let counts = lanes.map(|own| own.waits.len());
    let mut ordering = Ordering { order: Vec::with_capacity(counts.iter().sum()), lanes, cancel };
    in_causal_order(&counts, &mut ordering);
    (!cancel.is_set()).then_some(ordering.order)
}

struct Ordering<'a> {
    lanes: &'a mut IndexVec<LaneId, LaneWaits>,
    order: Vec<LaneId>,
    cancel: &'a Cancel,
}

impl Causal for Ordering<'_> {
    fn blocker(&mut self, lane: LaneId, wait: usize, done: &IndexVec<LaneId, usize>) -> Option<Blocker> {
        let (cause, link) = (self.lanes[lane].waits[wait].cause, &self.lanes[lane].links[wait]);
        let until = link.upstream.end as usize;
        (link.direct < 1.0 && done[cause] < until).then_some(Blocker { lane: cause, until })
    }

    fn visit(&mut self, lane: LaneId, wait: usize, is_in_cycle: bool) {
        if is_in_cycle {
            self.lanes[lane].links[wait].direct = 1.0;
        }
        self.order.push(lane);
    }

    #[inline]
    fn is_cancelled(&self) -> bool {
        self.cancel.is_set()
    }
}
