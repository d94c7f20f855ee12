//! Links each kernel and copy to the call that launched it: by correlation id, or else by stream and order.

use std::collections::BTreeMap;
use std::iter;

use model::{Function, Item, LaneCall, LaneId, MapItems, Process, Topology};
use rayon::prelude::*;

use crate::launches::WorkId;
use crate::schema::{ParameterUnsignedInt, RecordKind};
use crate::{AttributeValue, Launch, Trace, Work, partition_point_near};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Kernel,
    Copy,
    Fill,
}

impl Kind {
    fn launched_by(function: &Function) -> Option<Kind> {
        let name = &*function.name;
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        if name.starts_with("clEnqueue") {
            let kernel = has(&["Kernel", "Task"]).then_some(Kind::Kernel);
            return kernel.or(has(&["Read", "Write", "Copy"]).then_some(Kind::Copy));
        }
        let operation = ["cuda", "cu", "hip"].iter().find_map(|api| name.strip_prefix(api))?;
        match operation {
            _ if !operation.starts_with(char::is_uppercase) || has(&["HostFunc", "Node", "Occupancy"]) => None,
            _ if has(&["Launch"]) => Some(Kind::Kernel),
            _ if operation.starts_with("Memcpy") => Some(Kind::Copy),
            _ => operation.starts_with("Memset").then_some(Kind::Fill),
        }
    }

    /// HIP runs some copies, and all fills, as kernels of its own.
    fn of(trace: &Trace, work: &Work) -> Kind {
        match work.kernel.map(|kernel| &*trace.functions[kernel].name) {
            Some(name) if name.starts_with("__amd_rocclr_fill") => Kind::Fill,
            Some(name) if !name.starts_with("__amd_rocclr_copy") => Kind::Kernel,
            _ => Kind::Copy,
        }
    }
}

/// Work starts in the order of its launches within one of these.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Queue {
    Any(Kind),
    Stream(Kind, LaneId),
    /// Score-P's HIP adapter gives a launch and its kernel the same number.
    CallSite(u64),
}

pub fn link(trace: &mut Trace) {
    if trace.lanes.iter().all(|lane| lane.location.device.is_none()) {
        return;
    }
    let linker = Linker::new(trace);
    let found: Vec<_> = trace.processes.raw.par_iter().map(|process| linker.of_process(process)).collect();
    let mut counts = trace.lanes.map(|_| 0);
    for launch in found.iter().flatten() {
        counts[launch.work.stream()] += 1;
        counts[launch.host] += 1;
    }
    for (lane, count) in trace.lanes.iter_mut().zip(counts) {
        lane.launches.in_memory().reserve_exact(count);
    }
    for launch in found.into_iter().flatten() {
        trace.lanes[launch.work.stream()].launches.in_memory().push(launch);
        trace.lanes[launch.host].launches.in_memory().push(launch);
    }
    for lane in &mut trace.lanes {
        match lane.location.device {
            Some(_) => lane.launches.sort_unstable(),
            None => lane.launches.sort_by_key(|launch| launch.enter),
        }
    }
}

struct Linker<'a> {
    trace: &'a Trace,
    kinds: model::IndexVec<model::FunctionId, Option<Kind>>,
    correlation_attributes: Vec<u32>,
}

fn launch(work: &Work, host: LaneId, enter: u32) -> Option<Launch> {
    Some(Launch { work: WorkId::of(work.item)?, host, enter })
}

impl<'a> Linker<'a> {
    fn new(trace: &'a Trace) -> Self {
        let is_correlation = |name: &str| ["correlation", "correlation_id", "corr_id"].contains(&name);
        let correlations = trace.names.attributes.iter().filter(|(_, name)| is_correlation(name));
        let correlation_attributes = correlations.map(|(&id, _)| id).collect();
        Linker { trace, kinds: trace.functions.map(Kind::launched_by), correlation_attributes }
    }

    /// In order of the work's start.
    fn of_process(&self, process: &Process) -> Vec<Launch> {
        let trace = self.trace;
        let (streams, threads): (Vec<_>, Vec<_>) =
            process.lane_ids().partition(|&lane| trace.location(lane).device.is_some());
        if streams.iter().any(|&stream| self.correlations_on(stream).next().is_some()) {
            return self.by_correlation(&threads, &streams);
        }
        let mut work: Vec<_> = streams.iter().flat_map(|&stream| trace.work_in(stream, trace.clock.run)).collect();
        work.sort_by_key(|work| work.start.time);
        if work.is_empty() { Vec::new() } else { self.by_order(&threads, work) }
    }

    /// Of several calls with one id, the last counts.
    fn by_correlation(&self, threads: &[LaneId], streams: &[LaneId]) -> Vec<Launch> {
        let trace = self.trace;
        let mut calls: Vec<_> = threads.iter().flat_map(|&thread| self.correlations_on(thread)).collect();
        calls.sort_unstable();
        let mut launches = Vec::new();
        let mut calls_passed = 0;
        for &stream in streams {
            let mut correlations = self.correlations_on(stream).peekable();
            for call in trace.working_calls_in(stream, trace.clock.run) {
                let passed = iter::from_fn(|| correlations.next_if(|found| found.enter <= call.enter));
                let Some(own) = passed.last().filter(|found| found.enter == call.enter) else { continue };
                calls_passed = partition_point_near(&calls, calls_passed, |found| found.id <= own.id);
                if let Some(host) = calls[..calls_passed].last().filter(|found| found.id == own.id) {
                    let work = WorkId::of_call(stream, call.enter);
                    launches.push(Launch { work, host: host.lane, enter: host.enter });
                }
            }
        }
        if streams.len() > 1 {
            launches.sort_by_cached_key(|launch| trace.work(launch.work).start.time);
        }
        launches
    }

    fn correlations_on(&self, lane: LaneId) -> impl Iterator<Item = Correlation> {
        let attributes =
            self.trace.lanes[lane].attributes.iter().take_while(|_| !self.correlation_attributes.is_empty());
        attributes.filter_map(move |attribute| {
            let AttributeValue::Unsigned(id) = attribute.value else { return None };
            let is_it = attribute.kind == RecordKind::Enter && self.correlation_attributes.contains(&attribute.id);
            is_it.then_some(Correlation { id, lane, enter: attribute.site.entries })
        })
    }

    /// Of a runtime's call and the driver's inside it, only the inner one.
    fn launching_calls(&self, lane: LaneId) -> Vec<LaneCall> {
        let calls = &self.trace.lanes[lane].calls;
        let mut all = Vec::<LaneCall>::new();
        for call in calls.calls_of_paths(calls.paths_of(|function| self.kinds[function].is_some())) {
            all.pop_if(|outer| outer.call.leave > call.leave);
            all.push(LaneCall { lane, call });
        }
        all
    }

    fn call_site(&self, LaneCall { lane, call }: LaneCall) -> Option<Queue> {
        let lane = &self.trace.lanes[lane];
        let inside = lane.records_in(call.span).find(|found| found.record.entries > call.enter)?.record;
        let ParameterUnsignedInt { parameter, value } = lane.fields_as(inside)?;
        let is_it =
            inside.entries == call.enter + 1 && &**self.trace.names.parameters.get(&parameter)? == "callsite id";
        is_it.then_some(Queue::CallSite(value))
    }

    fn function_of(&self, LaneCall { lane, call }: LaneCall) -> model::FunctionId {
        self.trace.lanes[lane].calls.paths[call.path].function
    }

    fn by_order(&self, threads: &[LaneId], work: Vec<Work>) -> Vec<Launch> {
        let mut calls: Vec<_> = threads.iter().flat_map(|&thread| self.launching_calls(thread)).collect();
        calls.sort_by_key(|launch| launch.call.span.start);
        let mut queues = BTreeMap::<Queue, Queued>::new();
        for call in calls {
            let Some(kind) = self.kinds[self.function_of(call)] else { continue };
            let of_stream = || self.trace.stream_named_by(call).map(|stream| Queue::Stream(kind, stream));
            let queue = self.call_site(call).or_else(of_stream).unwrap_or(Queue::Any(kind));
            queues.entry(queue).or_default().calls.push(call);
        }
        for work in work {
            let kind = Kind::of(self.trace, &work);
            let of_site = if let Item::Call(call) = work.item { self.call_site(call) } else { None };
            let mut candidates = of_site.into_iter().chain([Queue::Stream(kind, work.stream()), Queue::Any(kind)]);
            if let Some(queue) = candidates.find(|queue| queues.contains_key(queue)) {
                queues.entry(queue).or_default().work.push(work);
            }
        }
        queues.values().flat_map(|queued| self.pair(queued)).collect()
    }

    /// Where the counts differ, the n-th is not the n-th. Then a launch counts only if it alone can be meant.
    fn pair(&self, Queued { calls, work }: &Queued) -> Vec<Launch> {
        let linked = |work, call: &LaneCall| launch(work, call.lane, call.call.enter);
        let is_graph = |&call: &LaneCall| self.trace.functions[self.function_of(call)].name.contains("Graph");
        if calls.len() == work.len() && !calls.iter().any(is_graph) {
            return work.iter().zip(calls).filter_map(|(work, call)| linked(work, call)).collect();
        }
        let mut launches = Vec::new();
        let mut made_before = 0;
        let mut graph = None;
        // Launches whose work is yet to come. Any of them may be the one.
        let mut pending = 0;
        for work in work {
            let made = calls.partition_point(|launch| launch.call.span.start <= work.start.time);
            let new = &calls[made_before..made];
            if !new.is_empty() {
                graph = new.first().filter(|&call| new.len() == 1 && pending == 0 && is_graph(call));
            }
            pending += new.len();
            let only = new.first().filter(|_| pending == 1);
            launches.extend(only.or(graph).and_then(|call| linked(work, call)));
            pending = pending.saturating_sub(1);
            made_before = made;
        }
        launches
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Correlation {
    id: u64,
    lane: LaneId,
    enter: u32,
}

/// Both are in order of start.
#[derive(Default)]
struct Queued {
    calls: Vec<LaneCall>,
    work: Vec<Work>,
}
