//! Moves events later, as little as needed, until no receive or end of a collective precedes what it waits for.

use std::cmp::Reverse;

use model::{CollectiveId, Diagnostic, IndexVec, LaneId, MapItems, Place, Shifts, Tick};

use super::dependencies::{CollectiveOrder, delivery};
use super::retiming::{Arrival, Arriving, Retiming, retime};
use super::soundness::Soundness;
use crate::{Blocker, Causal, Site, Spill, Trace, in_causal_order};

/// From an arrival on, a lane's events are no earlier than `time`.
#[derive(Clone, Copy)]
struct Floor {
    arrival: Arrival,
    time: Tick,
}

struct Floors {
    /// Each lane's are in order.
    by_lane: IndexVec<LaneId, Vec<Floor>>,
}

impl Floors {
    fn raised(&self, lane: LaneId, time: Tick, is_before: impl Fn(&Arrival) -> bool) -> Tick {
        let floors = &self.by_lane[lane];
        let before = &floors[..floors.partition_point(|floor| is_before(&floor.arrival))];
        before.last().map_or(time, |last| last.time.max(time))
    }

    fn site(&self, site: Site) -> Tick {
        self.record(site.lane, site.time, site.entries)
    }
}

/// The order of records at one tick in one call is not kept, so they are taken to precede the arrival.
fn precedes(arrival: &Arrival, time: Tick, entries: u32) -> bool {
    (arrival.time, arrival.entries) < (time, entries)
}

impl Retiming for Floors {
    fn moves(&self, lane: LaneId) -> bool {
        !self.by_lane[lane].is_empty()
    }

    fn record(&self, lane: LaneId, time: Tick, entries: u32) -> Tick {
        self.raised(lane, time, |arrival| precedes(arrival, time, entries))
    }

    fn arrival(&self, lane: LaneId, arrival: Arrival) -> Tick {
        self.raised(lane, arrival.time, |other| *other <= arrival)
    }
}

struct Waiter {
    arrival: Arrival,
    collective: Option<CollectiveId>,
}

/// The entries that a collective's members wait for. All members share the work of finding their new times.
struct Entries {
    unsettled: Vec<Site>,
    latest_settled: Tick,
    latest_recorded: Tick,
}

struct FloorSearch<'a> {
    trace: &'a Trace,
    waiters: IndexVec<LaneId, Vec<Waiter>>,
    entries: IndexVec<CollectiveId, Entries>,
    floors: Floors,
}

impl<'a> FloorSearch<'a> {
    fn new(trace: &'a Trace, soundness: &Soundness) -> Self {
        let mut waiters = trace.lanes.map(|_| Vec::new());
        for (lane, waiters) in trace.lanes.iter().zip(&mut waiters) {
            for (index, receive) in (0..).zip(lane.receives.iter()) {
                let arrival = Arrival { time: receive.time, entries: receive.entries, what: Arriving::Receive(index) };
                waiters.push(Waiter { arrival, collective: None });
            }
        }
        let order = CollectiveOrder::new(trace);
        let mut entries = IndexVec::with_capacity(trace.collectives.operations.len());
        for (id, collective) in trace.collectives.operations.iter_enumerated() {
            let parts = order.participants(collective).filter(|part| soundness.trusts_member(part));
            for part in parts.clone().filter(|part| part.waits) {
                let what = Arriving::CollectiveEnd(part.id.index);
                let arrival = Arrival { time: part.member.end, entries: part.member.end_entries, what };
                waiters[part.id.lane].push(Waiter { arrival, collective: Some(id) });
            }
            let unsettled: Vec<_> = parts.filter(|part| part.is_awaited).map(|part| part.member.begin).collect();
            let latest_recorded = unsettled.iter().map(|entry| entry.time).max().unwrap_or_default();
            entries.push(Entries { unsettled, latest_settled: Tick::default(), latest_recorded });
        }
        for waiters in &mut waiters {
            waiters.sort_by_key(|waiter| waiter.arrival);
        }
        FloorSearch { trace, waiters, entries, floors: Floors { by_lane: trace.lanes.map(|_| Vec::new()) } }
    }

    fn send_of(&self, lane: LaneId, arrival: Arrival) -> Option<Site> {
        let Arriving::Receive(index) = arrival.what else { return None };
        Some(delivery(self.trace, lane, self.trace.lanes[lane].receives.at(index as usize))?.send)
    }

    /// What must be visited before the new time of `cause` is known.
    fn blocker_of(&self, cause: Site, done: &IndexVec<LaneId, usize>) -> Option<Blocker> {
        let is_before = |waiter: &Waiter| precedes(&waiter.arrival, cause.time, cause.entries);
        let later = &self.waiters[cause.lane][done[cause.lane]..];
        let is_blocked = later.first().is_some_and(is_before);
        is_blocked.then(|| Blocker { lane: cause.lane, until: done[cause.lane] + later.partition_point(is_before) })
    }
}

impl Causal for FloorSearch<'_> {
    fn blocker(&mut self, lane: LaneId, item: usize, done: &IndexVec<LaneId, usize>) -> Option<Blocker> {
        let Waiter { arrival, collective } = self.waiters[lane][item];
        let Some(collective) = collective else { return self.blocker_of(self.send_of(lane, arrival)?, done) };
        while let Some(&entry) = self.entries[collective].unsettled.last() {
            if let Some(blocker) = self.blocker_of(entry, done) {
                return Some(blocker);
            }
            let entries = &mut self.entries[collective];
            entries.latest_settled = entries.latest_settled.max(self.floors.site(entry));
            entries.unsettled.pop();
        }
        None
    }

    fn visit(&mut self, lane: LaneId, item: usize, is_in_cycle: bool) {
        let Waiter { arrival, collective } = self.waiters[lane][item];
        let [recorded, time] = match (collective, self.send_of(lane, arrival)) {
            (Some(id), _) => [self.entries[id].latest_recorded, self.entries[id].latest_settled],
            (None, Some(send)) => [send.time, self.floors.site(send)],
            (None, None) => return,
        };
        let floors = &mut self.floors.by_lane[lane];
        let so_far = floors.last().map_or(arrival.time, |last| last.time.max(arrival.time));
        if time > so_far && !(is_in_cycle && arrival.time < recorded) {
            floors.push(Floor { arrival, time });
        }
    }
}

fn find_floors(trace: &Trace, soundness: &Soundness) -> Floors {
    let mut search = FloorSearch::new(trace, soundness);
    in_causal_order(&search.waiters.map(Vec::len), &mut search);
    search.floors
}

pub fn move_what_contradicts(trace: &mut Trace, soundness: &Soundness, spill: &Spill) -> Shifts {
    let floors = find_floors(trace, soundness);
    let ticks_of = |floor: &Floor| floor.time.since(floor.arrival.time);
    let mut moved = Vec::new();
    for (lane, floors) in floors.by_lane.iter_enumerated() {
        moved.extend(floors.iter().map(|floor| (lane, floor)));
    }
    if !moved.is_empty() {
        retime(trace, &floors, spill);
    }
    moved.sort_by_key(|(_, floor)| Reverse(ticks_of(floor)));
    for &(lane, floor) in &moved {
        let what = match floor.arrival.what {
            Arriving::Receive(_) => "a receive",
            Arriving::CollectiveEnd(_) => "the end of a collective",
        };
        let detail = || format!("{what} moved {} later", trace.clock.duration(ticks_of(floor)));
        trace.diagnostics.add(Diagnostic::ClocksRepaired, || Place::at(lane, floor.time, detail()));
    }
    Shifts::of(moved.iter().map(|(_, floor)| ticks_of(floor)).collect())
}
