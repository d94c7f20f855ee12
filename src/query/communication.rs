//! The messages and collectives that a window of the timeline shows: one by one while they are few, else as a density.

use rayon::prelude::*;

use super::Buckets;
use super::Scope;
use crate::trace::*;

#[derive(Clone, Debug)]
pub struct Crowd<T> {
    pub count: u64,
    /// All of them, or none if they are folded.
    pub each: Vec<T>,
    /// How many start in each bucket.
    pub density: Vec<u32>,
    /// What drawing them would cost, and what it may.
    weight: usize,
    budget: usize,
}

impl<T> Crowd<T> {
    fn new(buckets: &Buckets, budget: usize) -> Self {
        Crowd { count: 0, each: Vec::new(), density: vec![0; buckets.count()], weight: 0, budget }
    }

    pub fn is_folded(&self) -> bool {
        self.weight > self.budget
    }

    /// How many are too dense to draw.
    pub fn folded(&self) -> u64 {
        if self.is_folded() { self.count } else { 0 }
    }

    #[inline]
    fn add(&mut self, item: T, start: Tick, weight: usize, buckets: &Buckets) {
        self.count += 1;
        self.weight += weight;
        self.density[buckets.index_of(start)] += u32::from(start >= buckets.whole().start);
        if self.is_folded() { self.each.clear() } else { self.each.push(item) }
    }

    /// Once folded, takes a block of items that fills only a few buckets without looking at each. Returns whether it did.
    fn add_block(&mut self, items: usize, span: Span, buckets: &Buckets) -> bool {
        const MOST_BUCKETS: usize = 8;
        let (whole, covered) = (buckets.whole(), buckets.index_of(span.start)..=buckets.index_of(span.end));
        let width = covered.clone().count();
        let fits = self.is_folded() && width <= MOST_BUCKETS && whole.contains(span.start) && whole.contains(span.end);
        if fits {
            self.count += items as u64;
            // Each bucket gets the share of the block's time that it covers.
            let per_tick = items as f64 / span.ticks().max(1) as f64;
            let until = |tick: Tick| (tick.min(span.end).since(span.start) as f64 * per_tick) as u32;
            let (last, mut given) = (*covered.end(), 0);
            for bucket in covered {
                let so_far = if bucket == last { items as u32 } else { until(buckets.span(bucket..bucket + 1).end) };
                self.density[bucket] += so_far - std::mem::replace(&mut given, so_far);
            }
        }
        fits
    }

    fn merged(mut self, other: Self) -> Self {
        self.count += other.count;
        self.weight += other.weight;
        self.density.iter_mut().zip(other.density).for_each(|(own, more)| *own += more);
        if self.is_folded() {
            self.each.clear()
        } else {
            self.each.extend(other.each)
        }
        self
    }
}

/// The messages that touch the buckets and have an end on screen. Beyond `most`, they are folded.
pub fn messages(scope: &Scope, buckets: &Buckets, on_screen: &IdVec<LaneId, bool>, most: usize) -> Crowd<MessageId> {
    let (trace, window) = (&*scope.trace, buckets.whole());
    let add_lane = |mut crowd: Crowd<MessageId>, lane: LaneId| {
        let add = |crowd: &mut Crowd<MessageId>, message: Message| {
            let start = message.first.time;
            let is_seen = on_screen[lane] || scope.far_lane(message.first).is_some_and(|far| on_screen[far]);
            if is_seen && (window.contains(start) || message.span().touches(window)) && scope.admits(&message) {
                crowd.add(message.id, start, 1, buckets);
            }
        };
        let all_count = on_screen[lane] && scope.admits_all();
        for (sends, span) in trace.lanes[lane].send_extents.blocks(window) {
            if !(all_count && crowd.add_block(sends.len(), span, buckets)) {
                let id = |index| MessageId { record: RecordRef { lane, index: index as u32 }, side: Side::Send };
                sends.for_each(|index| add(&mut crowd, trace.message(id(index))));
            }
        }
        scope.unmatched_receives(lane, window).for_each(|message| add(&mut crowd, message));
        crowd
    };
    let empty = || Crowd::new(buckets, most);
    (0..trace.lanes.len()).into_par_iter().map(LaneId::at).fold(empty, add_lane).reduce(empty, Crowd::merged)
}

/// The same for collectives. `weight` says what drawing one with so many members costs.
pub fn collectives(
    scope: &Scope,
    buckets: &Buckets,
    on_screen: &IdVec<LaneId, bool>,
    budget: usize,
    weight: impl Fn(usize) -> usize,
) -> Crowd<CollectiveId> {
    let (all, window, mut crowd) = (&scope.trace.collectives, buckets.whole(), Crowd::new(buckets, budget));
    let all_count =
        scope.admits_all() && scope.filter.hidden_groups.is_empty() && on_screen.iter().all(|&is_seen| is_seen);
    for (block, span) in all.extents.blocks(window) {
        if all_count && crowd.add_block(block.len(), span, buckets) {
            continue;
        }
        for (id, collective) in block.map(CollectiveId::at).map(|id| (id, &all.operations[id])) {
            let is_seen = || scope.trace.members(collective).any(|(lane, _)| on_screen[lane]);
            if collective.span.touches(window) && (all_count || (is_seen() && scope.keeps_collective(collective))) {
                crowd.add(id, collective.span.start, weight(collective.members as usize), buckets);
            }
        }
    }
    crowd
}

/// The same for the `wanted` plain records, which are drawn as arrows to their partners.
pub fn links(
    scope: &Scope,
    buckets: &Buckets,
    on_screen: &IdVec<LaneId, bool>,
    most: usize,
    wanted: impl Fn(LaneId, &Record) -> bool + Sync,
) -> Crowd<RecordRef> {
    let (trace, window) = (&*scope.trace, buckets.whole());
    let add_lane = |mut crowd: Crowd<RecordRef>, lane: LaneId| {
        for index in trace.lanes[lane].record_extents.candidates(window).flatten() {
            let (id, record) = (RecordRef { lane, index: index as u32 }, &trace.lanes[lane].records[index]);
            let is_seen = on_screen[lane] || record.partner.some().is_some_and(|partner| on_screen[partner.lane]);
            let reach = || {
                if record.is_transfer() {
                    record.span
                } else {
                    Span::between(record.span.start, trace.record(record.partner).span.start)
                }
            };
            if is_seen && wanted(lane, record) && reach().touches(window) && scope.keeps_record(id) {
                crowd.add(id, record.span.start, 1, buckets);
            }
        }
        crowd
    };
    let empty = || Crowd::new(buckets, most);
    (0..trace.lanes.len()).into_par_iter().map(LaneId::at).fold(empty, add_lane).reduce(empty, Crowd::merged)
}
