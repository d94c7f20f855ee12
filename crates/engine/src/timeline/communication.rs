//! The messages, collectives and linking records that touch a window of the timeline.

use model::query::Buckets;
use model::{CollectiveId, Idx, IndexVec, LaneId, MessageId, RecordRef, Span};
use rayon::prelude::*;
use store::{ExtentBlock, Message, Record};

use super::folding::Foldable;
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
        self.over_all_lanes(most, |found, lane| self.add_messages_from(lane, found))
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
            let is_seen = has_lane[lane] || scope.far_lane(message.first).is_some_and(|far| has_lane[far]);
            if is_seen && (window.contains(start) || message.span().touches(window)) && scope.admits(&message) {
                found.add(message.id, start, 1, buckets);
            }
        };
        let all_count = has_lane[lane] && scope.admits_all();
        let blocks = scope.trace.lanes[lane].send_extents.blocks(window);
        for ExtentBlock { items, span } in blocks.take_while(|_| !scope.cancel.is_set()) {
            if all_count && found.add_block(items.len(), span, buckets) {
                continue;
            }
            for index in items {
                add(found, scope.sent_message(lane, index));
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
            let store::Lane { records, record_extents, .. } = &scope.trace.lanes[lane];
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
