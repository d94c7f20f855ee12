//! The messages, collectives and linking records that touch a window of the timeline.

use std::slice::from_ref;

use model::query::Buckets;
use model::{CollectiveId, Idx, IndexVec, LaneId, MessageId, RecordRef, Side, Span, Tick};
use rayon::prelude::*;
use store::{ExtentBlock, Lane, Message, Record, prefetch};

use super::folding::Foldable;
use super::sampling::scattered;
use crate::cancellable::Cancellable;
use crate::scope::Scope;

/// The time and the lanes that are asked for. What it finds is incomplete once the query is cancelled.
#[derive(Clone, Copy)]
pub struct Viewport<'a> {
    pub scope: &'a Scope,
    pub buckets: &'a Buckets,
    pub has_lane: &'a IndexVec<LaneId, bool>,
}

impl Viewport<'_> {
    /// The messages that touch the buckets and have an end on one of the lanes. Beyond `most`, they are folded.
    pub fn messages(&self, most: usize) -> Foldable<MessageId> {
        self.over_all_lanes(most, |found, lane| {
            self.prefetch_after(lane);
            self.add_messages_from(lane, found);
        })
    }

    /// What `find` finds. If that is folded, it looks again in the stretches that are sparse.
    pub fn with_sparse_stretches<T>(
        &self,
        find: impl Fn(&Viewport) -> Foldable<T>,
        start_of: impl Fn(&T) -> Tick,
    ) -> Foldable<T> {
        let mut found = find(self);
        for stretch in found.sparse_stretches() {
            let buckets = &self.buckets.part(stretch);
            let Span { start, end } = buckets.whole();
            let touching = find(&Viewport { buckets, ..*self }).each;
            found.each.extend(touching.into_iter().filter(|item| (start..end).contains(&start_of(item))));
        }
        found
    }

    /// Among 100,000 lanes, nearly all time would go to cache misses: first on a lane, and then on what it points to.
    #[inline]
    fn prefetch_after(&self, lane: LaneId) {
        const LANES_AHEAD: usize = 6;
        const FEW_SENDS: usize = 8;
        let lanes = &self.scope.trace.lanes.raw;
        if let Some(later) = lanes.get(lane.index() + 2 * LANES_AHEAD) {
            prefetch(from_ref(&later.sends));
            prefetch(from_ref(&later.send_extents));
            prefetch(from_ref(&later.unmatched_receives));
        }
        if let Some(next) = lanes.get(lane.index() + LANES_AHEAD) {
            next.send_extents.prefetch();
            next.sends.prefetch_first(FEW_SENDS);
        }
    }

    /// The same from one lane in several. Nothing unless that shows them to be far more than `most`.
    pub fn estimated_messages(&self, most: usize) -> Option<Foldable<MessageId>> {
        /// The larger sample is for where the smaller has too few.
        const SAMPLED_LANES: [usize; 2] = [512, 8192];
        /// Fewer would make a ragged density.
        const FEWEST: u64 = 300;
        let all = SAMPLED_LANES.into_iter().map(|lanes| self.has_lane.len().div_ceil(lanes) as u32);
        all.filter(|&one_in| one_in > 2).find_map(|one_in| {
            let mut found = self.over_all_lanes(0, |found, lane| {
                if scattered(lane).is_multiple_of(one_in) {
                    self.add_messages_from(lane, found);
                }
            });
            let is_enough = found.count >= FEWEST;
            found.count *= u64::from(one_in);
            for starts in &mut found.density {
                *starts = starts.saturating_mul(one_in);
            }
            (is_enough && found.count > 2 * most as u64).then_some(found)
        })
    }

    fn over_all_lanes<T: Send>(&self, most: usize, add_lane: impl Fn(&mut Foldable<T>, LaneId) + Sync) -> Foldable<T> {
        let empty = || Foldable::new(self.buckets, most);
        let with_lane = |mut found, lane| {
            if !self.scope.cancel.is_set() {
                add_lane(&mut found, LaneId::from_usize(lane));
            }
            found
        };
        (0..self.scope.trace.lanes.len()).into_par_iter().fold(empty, with_lane).reduce(empty, Foldable::merged)
    }

    fn add_messages_from(&self, lane: LaneId, found: &mut Foldable<MessageId>) {
        let &Viewport { scope, buckets, has_lane } = self;
        let window = buckets.whole();
        let add = |found: &mut Foldable<MessageId>, message: Message| {
            let start = message.first.time;
            let is_seen = has_lane[lane] || scope.far_lane(&message.first).is_some_and(|far| has_lane[far]);
            if is_seen && (window.contains(start) || message.span().touches(window)) && scope.admits(&message) {
                found.add(message.id, start, 1, buckets);
            }
        };
        let all_count = has_lane[lane] && scope.admits_all();
        let Lane { sends, send_extents, .. } = &scope.trace.lanes[lane];
        let reach =
            Span { start: window.start.minus(send_extents.longest), end: window.end.plus(send_extents.longest) };
        let blocks = send_extents.blocks(window);
        for ExtentBlock { items, span } in blocks.take_while(|_| !scope.cancel.is_set()) {
            if all_count && found.add_block(items.len(), span, buckets) {
                continue;
            }
            let first = sends.without_partners().partition_point_in(items.clone(), |send| send.time < reach.start);
            for index in first..items.end {
                let start = sends.at(index).time;
                if start > reach.end {
                    break;
                }
                if all_count && window.contains(start) {
                    let id = MessageId { record: RecordRef { lane, index: index as u32 }, side: Side::Send };
                    found.add(id, start, 1, buckets);
                } else {
                    add(found, scope.sent_message(lane, index));
                }
            }
        }
        for message in scope.unmatched_receives(lane, window).until_cancelled(&scope.cancel) {
            add(found, message);
        }
    }

    /// The same for collectives. `weight` says what one with so many members takes of the budget.
    pub fn collectives(&self, budget: usize, weight: impl Fn(usize) -> usize) -> Foldable<CollectiveId> {
        let &Viewport { scope, buckets, has_lane } = self;
        let all = &scope.trace.collectives;
        let window = buckets.whole();
        let all_count = scope.admits_all() && scope.filter.hidden_groups.is_empty() && !has_lane.raw.contains(&false);
        let mut found = Foldable::new(buckets, budget);
        for ExtentBlock { items, span } in all.extents.blocks(window).take_while(|_| !scope.cancel.is_set()) {
            if all_count && found.add_block(items.len(), span, buckets) {
                continue;
            }
            for id in items.map(CollectiveId::from_usize) {
                let collective = &all.operations[id];
                let is_seen = || scope.trace.members(collective).any(|member| has_lane[member.lane]);
                if collective.span.touches(window) && (all_count || (is_seen() && scope.keeps_collective(collective))) {
                    found.add(id, collective.span.start, weight(collective.members as usize), buckets);
                }
            }
        }
        found
    }

    /// The same for the `wanted` plain records, which link their lane to their partner's.
    pub fn records(&self, most: usize, wanted: impl Fn(LaneId, &Record) -> bool + Sync) -> Foldable<RecordRef> {
        let &Viewport { scope, buckets, has_lane } = self;
        let window = buckets.whole();
        self.over_all_lanes(most, |found, lane| {
            let Lane { records, record_extents, .. } = &scope.trace.lanes[lane];
            for index in record_extents.candidates(window).take_while(|_| !scope.cancel.is_set()).flatten() {
                let record = &records[index];
                let id = RecordRef { lane, index: index as u32 };
                let is_seen = has_lane[lane] || record.partner.some().is_some_and(|partner| has_lane[partner.lane]);
                if is_seen && wanted(lane, record) && self.link_span(record).touches(window) && scope.keeps_record(id) {
                    found.add(id, record.span.start, 1, buckets);
                }
            }
        })
    }

    fn link_span(&self, record: &Record) -> Span {
        if record.is_transfer() {
            record.span
        } else {
            Span::between(record.span.start, self.scope.trace.record(record.partner).span.start)
        }
    }
}
