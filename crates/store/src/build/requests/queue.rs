//! Operations of one kind in the order they started, and those that are still to complete.

use model::RecordRef;
use rustc_hash::FxHashMap;

use super::by_request::ByRequest;
use super::steps::Step;
use crate::Site;

/// An operation that has started.
#[derive(Clone, Copy)]
pub struct Pending {
    /// In the order.
    pub slot: usize,
    /// The number of its step.
    pub start: usize,
}

/// An operation whose id was reused before it completed.
struct Displaced {
    pending: Pending,
    reuse: Site,
}

/// A slot stays empty until its record is known.
#[derive(Default)]
pub struct Queue {
    pub order: Vec<RecordRef>,
    pub pending: ByRequest<Pending>,
    displaced: FxHashMap<u64, Displaced>,
    unfinished: Vec<Pending>,
}

pub struct FinishedQueue {
    pub order: Vec<RecordRef>,
    pub never_completed: Vec<Pending>,
}

impl Queue {
    pub fn with_capacity(operations: usize) -> Self {
        Queue { order: Vec::with_capacity(operations), ..Queue::default() }
    }

    #[inline(always)]
    pub fn reserve(&mut self, record: RecordRef, start: Step) -> Pending {
        self.order.push(record);
        Pending { slot: self.order.len() - 1, start: start.number }
    }

    #[inline(always)]
    pub fn start(&mut self, pending: Pending, Step { request, site, .. }: Step) {
        if let Some(replaced) = self.pending.insert(request, pending) {
            self.displace(request, Displaced { pending: replaced, reuse: site });
        }
    }

    #[cold]
    fn displace(&mut self, request: u64, displaced: Displaced) {
        if let Some(older) = self.displaced.insert(request, displaced) {
            self.unfinished.push(older.pending);
        }
    }

    /// The operation that a completion means. Within one tick the order of threads is unknown, so an id may seem to be
    /// reused by one thread before another has completed it.
    #[inline(always)]
    pub fn take(&mut self, completion: Step) -> Option<Pending> {
        let Step { request, site, .. } = completion;
        let is_simultaneous = |old: &Displaced| old.reuse.time == site.time && old.reuse.lane != site.lane;
        if !self.displaced.is_empty() && self.displaced.get(&request).is_some_and(is_simultaneous) {
            return self.displaced.remove(&request).map(|old| old.pending);
        }
        self.pending.remove(request)
    }

    /// Fills the slot of an operation that completes, or gives it a new one if its start is unknown.
    #[inline(always)]
    pub fn complete(&mut self, started: Option<Pending>, record: RecordRef) {
        match started {
            Some(pending) => self.order[pending.slot] = record,
            None => self.order.push(record),
        }
    }

    pub fn finish(mut self) -> FinishedQueue {
        self.unfinished.extend(self.pending.into_values());
        self.unfinished.extend(self.displaced.into_values().map(|old| old.pending));
        self.unfinished.sort_unstable_by_key(|pending| pending.slot);
        self.order.retain(|record| record.some().is_some());
        FinishedQueue { order: self.order, never_completed: self.unfinished }
    }
}
