//! The call around each of many records.

use model::{Call, LaneId, PathId, Tick};
use rustc_hash::FxHashMap;
use store::{Site, Trace};

pub struct CallFinder<'a> {
    trace: &'a Trace,
    /// Finding a long call's ends takes a search, which its many records should share.
    long_calls: FxHashMap<(LaneId, PathId), Call>,
}

impl<'a> CallFinder<'a> {
    pub fn new(trace: &'a Trace) -> Self {
        CallFinder { trace, long_calls: FxHashMap::default() }
    }

    /// The innermost call that is open at a record.
    #[inline]
    pub fn call_at(&mut self, Site { lane, entries, .. }: Site) -> Option<Call> {
        let calls = &self.trace.lanes[lane].calls;
        calls.leaf_after(entries as usize).or_else(|| {
            let key = (lane, calls.stack_after(entries as usize));
            let known = self.long_calls.get(&key).filter(|call| (call.enter + 1..=call.leave).contains(&entries));
            known.copied().or_else(|| {
                calls.innermost_after(entries as usize).inspect(|&call| _ = self.long_calls.insert(key, call))
            })
        })
    }

    /// A record outside any call acts as a call of no length.
    #[inline]
    pub fn start_of_call_at(&mut self, site: Site) -> Tick {
        let calls = &self.trace.lanes[site.lane].calls;
        if let Some(last) = (site.entries as usize).checked_sub(1).filter(|&last| calls.is_enter(last)) {
            return calls.ticks().at(last);
        }
        self.call_at(site).map_or(site.time, |call| call.span.start)
    }
}
