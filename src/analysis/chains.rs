//! Links each wait to why its cause was late. Since the two lanes were last in step, the cause has either worked
//! longer than the waiter, or waited longer. The two differences add up to the wait.

use rayon::prelude::*;

use super::mpi_waits::Meetings;
use super::waits::Link;
use super::{Analysis, Cancel, LaneWaits, Wait, WaitRef, start_up};
use crate::trace::*;

/// A process's latest meeting on each of the communicators that it used last, the latest first.
struct RecentMeetings<'a> {
    later: &'a [(Tick, CommId)],
    recent: Vec<(Tick, CommId)>,
}

impl RecentMeetings<'_> {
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
    lanes: &mut IdVec<LaneId, LaneWaits>,
    meetings: &Meetings,
    cancel: &Cancel,
) -> Option<Vec<LaneId>> {
    let ends_by_cause = |own: &LaneWaits| {
        let mut ends: Vec<_> = own.waits.iter().map(|wait| (wait.cause, wait.span.end)).collect();
        ends.sort_by_key(|(cause, _)| *cause);
        ends
    };
    let ends: IdVec<LaneId, Vec<_>> = lanes.par_iter().map(ends_by_cause).collect::<Vec<_>>().into();
    let last_wait = |lane: LaneId, cause: LaneId, until: Tick| {
        ends[lane][..ends[lane].partition_point(|&own| own <= (cause, until))]
            .last()
            .filter(|own| own.0 == cause)
            .map(|own| own.1)
    };
    let (started_up, process_of) =
        (start_up::returns_from_init(trace).min(), |lane: LaneId| trace.lanes[lane].location.process);
    lanes.par_iter_mut().enumerate().filter(|_| !cancel.is_set()).for_each(|(lane, own)| {
        let lane = LaneId::at(lane);
        let mut meetings = RecentMeetings { later: &meetings[process_of(lane)], recent: Vec::new() };
        for wait in &mut own.waits {
            let (cause, start) = (wait.cause, wait.span.start);
            let in_step = [
                meetings.last_with(trace, process_of(cause), start),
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
    let links: Vec<Vec<Link>> = lanes.par_iter().map(links_of).collect::<Option<_>>()?;
    lanes.iter_mut().zip(links).for_each(|(own, links)| own.links = links);
    let counts = lanes.map(|own| own.waits.len());
    let mut ordering = Ordering { order: Vec::with_capacity(counts.iter().sum()), lanes };
    in_causal_order(&counts, &mut ordering);
    Some(ordering.order)
}

struct Ordering<'a> {
    lanes: &'a mut IdVec<LaneId, LaneWaits>,
    order: Vec<LaneId>,
}

impl Causal for Ordering<'_> {
    fn blocker(&mut self, lane: LaneId, wait: usize, done: &IdVec<LaneId, usize>) -> Option<(LaneId, usize)> {
        let (cause, link) = (self.lanes[lane].waits[wait].cause, &self.lanes[lane].links[wait]);
        Some((cause, link.upstream.end as usize)).filter(|&(_, until)| link.direct < 1.0 && done[cause] < until)
    }

    fn visit(&mut self, lane: LaneId, wait: usize, is_in_cycle: bool) {
        if is_in_cycle {
            self.lanes[lane].links[wait].direct = 1.0;
        }
        self.order.push(lane);
    }
}

impl Analysis {
    /// The wait that made this one's cause late, if that was more for waiting than for working.
    pub fn upstream(&self, id: WaitRef) -> Option<WaitRef> {
        const MOST_LOOKED_AT: usize = 64;
        let (link, lane) = (&self.lanes[id.lane].links[id.index as usize], self.wait(id).cause);
        let candidates = link.upstream.clone().rev().take(if link.direct < 0.5 { MOST_LOOKED_AT } else { 0 });
        candidates.map(|index| WaitRef { lane, index }).max_by_key(|&id| (self.wait(id).span.ticks(), id))
    }

    /// The wait that this one's cause was in while this one had already begun, if both are for messages.
    pub fn concurrent_upstream(&self, id: WaitRef) -> Option<WaitRef> {
        let (wait, link) = (self.wait(id), &self.lanes[id.lane].links[id.index as usize]);
        let last =
            WaitRef { lane: wait.cause, index: link.upstream.clone().next_back().filter(|_| link.direct < 1.0)? };
        let is_chained = wait.kind.is_for_a_message()
            && self.wait(last).kind.is_for_a_message()
            && self.wait(last).span.end > wait.span.start;
        is_chained.then_some(last)
    }

    /// For each wait, the lane at the head of its chain.
    pub fn origins(&self) -> IdVec<LaneId, Vec<LaneId>> {
        let mut origins: IdVec<LaneId, Vec<LaneId>> = self.lanes.map(|own| Vec::with_capacity(own.waits.len()));
        for id in self.in_order() {
            let origin = self
                .upstream(id)
                .map_or(self.wait(id).cause, |upstream| origins[upstream.lane][upstream.index as usize]);
            origins[id.lane].push(origin);
        }
        origins
    }
}
