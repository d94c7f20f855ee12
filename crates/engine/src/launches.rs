//! A launch as seen from either of its ends.

use model::{FunctionId, Item, LaneCall, Side, Span, Tick};
use store::{Site, Trace};

use crate::items::span_of;

#[derive(Clone, Copy)]
pub struct LaunchLink {
    pub call: LaneCall,
    pub work: Item,
    pub start: Site,
}

impl LaunchLink {
    /// From the call's start to the work's.
    pub fn delay(&self) -> Span {
        Span::between(self.call.call.span.start, self.start.time)
    }

    pub fn end(&self, side: Side) -> Item {
        if side == Side::Send { Item::Call(self.call) } else { self.work }
    }

    pub fn origin(&self) -> Site {
        let LaneCall { lane, call } = self.call;
        Site { time: call.span.start, lane, entries: call.enter + 1 }
    }
}

/// The one that started `item`, or those that it makes.
pub fn launches_of(trace: &Trace, item: Item) -> impl Iterator<Item = LaunchLink> {
    let site = |lane, entries, time: Tick| Site { time, lane, entries };
    let start = match item {
        Item::Call(LaneCall { lane, call }) => Some(site(lane, call.enter + 1, call.span.start)),
        Item::Record(id) => Some(site(id.lane, 0, span_of(trace, item).start)),
        Item::Message(_) | Item::Collective(_) | Item::Marker(_) => None,
    };
    let own = trace.launch_of(item).zip(start).map(|(call, start)| LaunchLink { call, work: item, start });
    let call = if let Item::Call(call) = item { Some(call) } else { None };
    let made = call.into_iter().flat_map(|call| {
        trace.launched_by(call).map(move |work| LaunchLink { call, work: work.item, start: work.start })
    });
    own.into_iter().chain(made)
}

/// The innermost function around a launch that is not of the GPU's own interface.
pub fn launcher_of(trace: &Trace, LaneCall { lane, call }: LaneCall) -> Option<FunctionId> {
    const MOST_LOOKED_AT: usize = 16;
    let is_interface = |function: FunctionId| {
        let function = &trace.functions[function];
        let is_of_runtime =
            ["cuda", "hip", "opencl"].contains(&function.paradigm_name()) && function.role_name() == "wrapper";
        is_of_runtime || ["hip_api", "hsa_api"].contains(&&*function.category) || function.name.contains("LaunchKernel")
    };
    let callers = trace.lanes[lane].calls.ancestors(call.path).skip(1).take(MOST_LOOKED_AT);
    callers.map(|path| path.function).find(|&function| !is_interface(function))
}
