//! Single waits and the critical path, seen through the filters.

use analysis::{Analysis, Stretch, Wait};
use model::{Call, Item, LaneId, Span, WaitRef};
use store::{Site, Trace};

use crate::calls::call_at;
use crate::cancellable::Cancellable;
use crate::scope::Scope;

impl Scope {
    /// Whether a wait is on a shown lane, in a shown function and on a chosen communicator.
    pub fn keeps_wait(&self, lane: LaneId, wait: &Wait) -> bool {
        let is_in_shown_function = || {
            let function = self.trace.lanes[lane].calls.function_after(wait.entries);
            function.is_none_or(|function| self.shown.has_function[function])
        };
        self.shown.has_lane[lane] && self.keeps_comm(wait.comm) && (self.shows_all_functions || is_in_shown_function())
    }

    /// The wait in a call, once the analysis is done.
    pub fn wait_in(&self, lane: LaneId, call: Call) -> Option<(WaitRef, &Wait)> {
        let analysis = self.analysis.as_ref()?;
        analysis.wait_in(&self.trace, lane, call).map(|id| (id, analysis.wait(id)))
    }

    /// The kept waits of a lane that have some time in `span`. There are none before the analysis.
    pub fn waits(&self, lane: LaneId, span: Span) -> impl Iterator<Item = (WaitRef, &Wait)> {
        let all = self.analysis.iter().flat_map(move |analysis| analysis.lanes[lane].waits.touching(span));
        all.until_cancelled(&self.cancel)
            .filter(move |(_, wait)| self.keeps_wait(lane, wait))
            .map(move |(index, wait)| (WaitRef { lane, index }, wait))
    }

    /// The stretches of the critical path that have some time in `span`, cut to it.
    pub fn critical_path(&self, span: Span) -> impl ExactSizeIterator<Item = Stretch> {
        let path = self.analysis.as_ref().map_or(&[][..], |analysis| &analysis.path[..]);
        let later = &path[path.partition_point(|stretch| stretch.span.end <= span.start)..];
        let inside = &later[..later.partition_point(|stretch| stretch.span.start < span.end)];
        inside.iter().map(move |stretch| Stretch::new(stretch.lane, stretch.span.within(span)))
    }
}

pub fn waiting_call(trace: &Trace, analysis: &Analysis, id: WaitRef) -> Option<Item> {
    let wait = analysis.wait(id);
    call_at(trace, Site { time: wait.span.start, lane: id.lane, entries: wait.entries })
}

/// The call in which a wait's cause came at last.
pub fn awaited_call(trace: &Trace, wait: &Wait) -> Option<Item> {
    call_at(trace, Site { time: wait.span.end, lane: wait.cause, entries: wait.cause_entries })
}
