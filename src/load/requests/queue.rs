//! Operations of one kind in the order they started, and those that are still to complete.

use rustc_hash::FxHashMap;

use crate::trace::{RecordRef, Site};

/// An operation that has started, with its slot in the order.
#[derive(Clone, Copy)]
pub struct Pending {
    pub slot: usize,
    pub site: Site,
    pub step: usize,
    pub request: u64,
}

/// A slot stays empty until its record is known.
#[derive(Default)]
pub struct Queue {
    pub order: Vec<RecordRef>,
    pub pending: FxHashMap<u64, Pending>,
    /// Those whose id was reused before they completed, each with where that was.
    displaced: FxHashMap<u64, (Pending, Site)>,
    unfinished: Vec<Pending>,
}

impl Queue {
    pub fn reserve(&mut self, record: RecordRef, site: Site, step: usize, request: u64) -> Pending {
        self.order.push(record);
        Pending { slot: self.order.len() - 1, site, step, request }
    }

    pub fn start(&mut self, pending: Pending) {
        let replaced = self.pending.insert(pending.request, pending);
        self.unfinished.extend(
            replaced.and_then(|old| self.displaced.insert(old.request, (old, pending.site))).map(|(older, _)| older),
        );
    }

    /// The operation that a completion at `site` means. Within one tick the order of threads is unknown, so an id
    /// may seem to be reused by one thread before another has completed it.
    pub fn take(&mut self, request: u64, site: Site) -> Option<Pending> {
        let is_tied = |(_, reuse): &(Pending, Site)| reuse.time == site.time && reuse.lane != site.lane;
        if !self.displaced.is_empty() && self.displaced.get(&request).is_some_and(is_tied) {
            return self.displaced.remove(&request).map(|(old, _)| old);
        }
        self.pending.remove(&request)
    }

    /// Fills the slot of an operation that completes, or gives it a new one if its start is unknown.
    pub fn complete(&mut self, started: Option<Pending>, record: RecordRef) {
        match started {
            Some(pending) => self.order[pending.slot] = record,
            None => self.order.push(record),
        }
    }

    /// The order, and the operations that never completed.
    pub fn finish(mut self) -> (Vec<RecordRef>, Vec<Pending>) {
        self.unfinished.extend(self.pending.into_values().chain(self.displaced.into_values().map(|(old, _)| old)));
        self.unfinished.sort_unstable_by_key(|pending| pending.slot);
        self.order.retain(|record| record.some().is_some());
        (self.order, self.unfinished)
    }
}
