//! What each GPU spends its time on.

use std::collections::BTreeMap;
use std::sync::Arc;

use model::{
    Cancel, Cancelled, Function, FunctionId, IndexVec, Item, LaneCall, LaneId, MapItems, ProcessId, RecordRef, Span,
    Tick, Topology,
};
use store::{AttributeValue, Calls, Direction, Trace};

use super::idling::{self, IdlePart};
use crate::cancellable::Cancellable;
use crate::scope::Scope;

/// Times are ticks in which at least one of the device's streams does that, within the window.
pub struct DeviceUse {
    pub name: Arc<str>,
    pub streams: Vec<LaneId>,
    pub kernels: u64,
    /// Of the kernels, NCCL's and RCCL's, the others, and both at once.
    pub communication: u64,
    pub compute: u64,
    pub overlap: u64,
    /// The kernels that start in the window, and those of them whose launch is known.
    pub started: u64,
    pub started_with_launch: u64,
    pub to_device: Copies,
    pub to_host: Copies,
    pub on_device: Copies,
    pub idle: u64,
    /// They add up to `idle`.
    pub idle_parts: Vec<IdlePart>,
    /// Summed over the process's threads.
    pub host_synchronising: u128,
}

pub struct Copies {
    pub ticks: u64,
    pub bytes: u128,
}

pub fn devices(scope: &Scope, span: Span) -> Result<Vec<DeviceUse>, Cancelled> {
    let trace = &*scope.trace;
    let work_of = trace.functions.map(Work::of_function);
    let is_synchronisation = trace.functions.map(Function::is_gpu_synchronisation);
    let mut all = Vec::new();
    for &process in &scope.shown.processes {
        let mut by_name = BTreeMap::<_, Activity>::new();
        for lane in scope.lanes_of(process) {
            if let Some(name) = &trace.lanes[lane].location.device {
                let activity = by_name.entry(name.clone()).or_default();
                let calls = &trace.lanes[lane].calls;
                activity.streams.push(lane);
                let is_kernel =
                    |function: FunctionId| matches!(work_of[function], Some(Work::Compute | Work::Communication));
                activity.runs_kernels |= calls.paths_of(is_kernel).contains(&true);
                activity.add_starts(trace, lane, span, &work_of);
                activity.add_calls(calls, span, &work_of, &scope.cancel)?;
            }
        }
        if by_name.is_empty() {
            continue;
        }
        add_copies(scope, span, process, &mut by_name)?;
        keep_those_with_kernels(trace, &mut by_name);
        let host_synchronising = ticks_within(trace, span, process, &is_synchronisation);
        all.extend(by_name.into_iter().map(|(name, activity)| activity.summed(trace, name, span, host_synchronising)));
    }
    Ok(all)
}

/// A group that runs no kernel is no device. rocprofv3 has one for the CPU, whose copies come out of a GPU that it
/// does not name: each is given to the one that last finished something.
fn keep_those_with_kernels(trace: &Trace, by_name: &mut BTreeMap<Arc<str>, Activity>) {
    let others = by_name.values_mut().filter(|activity| !activity.runs_kernels);
    let copies: Vec<_> = others.flat_map(|other| std::mem::take(&mut other.spans[Work::CopyToHost as usize])).collect();
    by_name.retain(|_, activity| activity.runs_kernels);
    for copy in copies {
        if let Some(device) = by_name.values_mut().max_by_key(|device| device.last_finish(trace, copy.start)) {
            device.spans[Work::CopyToHost as usize].push(copy);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Work {
    CopyToDevice,
    CopyToHost,
    CopyOnDevice,
    Compute,
    Communication,
}

impl Work {
    const ALL: [Work; 5] =
        [Work::CopyToDevice, Work::CopyToHost, Work::CopyOnDevice, Work::Compute, Work::Communication];

    /// What a stream's call counts as.
    fn of_function(function: &Function) -> Option<Work> {
        if function.is_idle() || function.is_allocation() {
            None
        } else if !function.is_copy() {
            Some(if function.is_gpu_communication() { Work::Communication } else { Work::Compute })
        } else if function.name.contains("HOST_TO_DEVICE") || function.name.contains("HtoD") {
            Some(Work::CopyToDevice)
        } else if function.name.contains("DEVICE_TO_HOST") || function.name.contains("DtoH") {
            Some(Work::CopyToHost)
        } else {
            Some(Work::CopyOnDevice)
        }
    }

    fn of_transfer(direction: Direction) -> Option<Work> {
        match direction {
            Direction::BetweenRanks => None,
            Direction::ToDevice => Some(Work::CopyToDevice),
            Direction::ToHost => Some(Work::CopyToHost),
            Direction::OnDevice => Some(Work::CopyOnDevice),
        }
    }

    fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// All that one device does. The arrays have an item for each kind of [`Work`].
#[derive(Default)]
struct Activity {
    streams: Vec<LaneId>,
    /// Anywhere in the run.
    runs_kernels: bool,
    spans: [Vec<Span>; Work::ALL.len()],
    bytes: [u128; Work::ALL.len()],
    /// What starts in the window.
    started: Vec<store::Work>,
}

impl Activity {
    fn add_calls(
        &mut self,
        calls: &Calls,
        span: Span,
        work_of: &IndexVec<FunctionId, Option<Work>>,
        cancel: &Cancel,
    ) -> Result<(), Cancelled> {
        let mut open_work = calls.paths.map(|_| 0);
        for (id, path) in calls.paths.iter_enumerated().skip(1) {
            open_work[id] = open_work[path.parent] | work_of[path.function].map_or(0, Work::bit);
        }
        let ticks = calls.ticks();
        let inside = calls.entries_in(span);
        let touching = inside.start.saturating_sub(1)..inside.end.min(ticks.len().saturating_sub(1));
        for entry in touching.until_cancelled(cancel) {
            let open = open_work[calls.stack_after(entry + 1)];
            for work in Work::ALL.into_iter().filter(|work| open & work.bit() != 0) {
                self.spans[work as usize].push(Span::between(ticks.at(entry), ticks.at(entry + 1)));
            }
        }
        cancel.check()
    }

    fn add_starts(&mut self, trace: &Trace, stream: LaneId, span: Span, work_of: &IndexVec<FunctionId, Option<Work>>) {
        let lane = &trace.lanes[stream];
        for started in trace.work_in(stream, span) {
            self.started.push(started);
            let (Item::Call(LaneCall { call, .. }), None) = (started.item, started.kernel) else { continue };
            let Some(work) = work_of[lane.calls.paths[call.path].function] else { continue };
            for attribute in lane.attributes_at(call.span.start, call.enter) {
                if let AttributeValue::Unsigned(bytes) = attribute.value
                    && trace.names.attributes.get(&attribute.id).is_some_and(|name| &**name == "bytes")
                {
                    self.bytes[work as usize] += u128::from(bytes);
                }
            }
        }
    }

    /// When a call on one of its streams last ended, up to `time`.
    fn last_finish(&self, trace: &Trace, time: Tick) -> Option<Tick> {
        let on_stream = |&lane: &LaneId| {
            let calls = &trace.lanes[lane].calls;
            (0..calls.entries_until(time)).rfind(|&entry| !calls.is_enter(entry)).map(|entry| calls.ticks().at(entry))
        };
        self.streams.iter().filter_map(on_stream).max()
    }

    fn summed(mut self, trace: &Trace, name: Arc<str>, window: Span, host_synchronising: u128) -> DeviceUse {
        let busy = covered(&mut self.spans.concat(), window);
        let ticks = self.spans.each_mut().map(|spans| covered(spans, window).ticks);
        let kernels = covered(&mut self.spans[Work::Compute as usize..].concat(), window).ticks;
        let [compute, communication] = [Work::Compute, Work::Communication].map(|work| ticks[work as usize]);
        self.started.sort_by_key(|work| work.start.time);
        let started = || self.started.iter().filter(|work| work.kernel.is_some());
        let copies = |work: Work| Copies { ticks: ticks[work as usize], bytes: self.bytes[work as usize] };
        DeviceUse {
            name,
            kernels,
            compute,
            communication,
            overlap: compute - (kernels - communication),
            started: started().count() as u64,
            started_with_launch: started().filter(|work| trace.launch_of(work.item).is_some()).count() as u64,
            idle_parts: idling::split(trace, trace.main_lane_of(self.streams[0]), &busy.gaps, &self.started),
            to_device: copies(Work::CopyToDevice),
            to_host: copies(Work::CopyToHost),
            on_device: copies(Work::CopyOnDevice),
            streams: self.streams,
            idle: window.ticks() - busy.ticks,
            host_synchronising,
        }
    }
}

/// The copies that are recorded as transfers, on any of the process's lanes.
fn add_copies(
    scope: &Scope,
    span: Span,
    process: ProcessId,
    by_name: &mut BTreeMap<Arc<str>, Activity>,
) -> Result<(), Cancelled> {
    let trace = &*scope.trace;
    let device_of = |lane: Option<LaneId>| trace.lanes[lane?].location.device.as_ref();
    for lane in trace.processes[process].lane_ids() {
        let candidates = trace.lanes[lane].record_extents.candidates(span).flatten().until_cancelled(&scope.cancel);
        for copy in candidates.filter_map(|index| trace.transfer(RecordRef { lane, index: index as u32 })) {
            let Some(work) = Work::of_transfer(copy.direction) else { continue };
            let device = device_of(copy.destination).or_else(|| device_of(copy.source));
            let Some(activity) = device.and_then(|name| by_name.get_mut(name)) else { continue };
            activity.spans[work as usize].push(copy.record.span);
            if span.contains(copy.record.span.start) {
                activity.bytes[work as usize] += u128::from(copy.bytes);
            }
        }
    }
    scope.cancel.check()
}

/// The time of all a process's lanes in the `wanted` functions and their callees.
fn ticks_within(trace: &Trace, span: Span, process: ProcessId, wanted: &IndexVec<FunctionId, bool>) -> u128 {
    let of_lane = |lane: LaneId| {
        let calls = &trace.lanes[lane].calls;
        u128::from(calls.ticks_among(span, &calls.paths_within(|function| wanted[function])))
    };
    trace.processes[process].lane_ids().map(of_lane).sum()
}

/// How much of a window some spans cover, and the parts that they leave free.
struct Covered {
    ticks: u64,
    gaps: Vec<Span>,
}

fn covered(spans: &mut [Span], window: Span) -> Covered {
    spans.sort_unstable_by_key(|span| span.start);
    let mut covered = Covered { ticks: 0, gaps: Vec::new() };
    let mut reached = window.start;
    for span in spans.iter().map(|span| span.within(window)).chain([Span::at(window.end)]) {
        covered.gaps.extend((span.start > reached).then_some(Span { start: reached, end: span.start }));
        covered.ticks += span.end.since(span.start.max(reached));
        reached = reached.max(span.end);
    }
    covered
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use synthetic::{Archive, CATEGORIES, Process, Record};

    use super::devices;
    use crate::testing::scope_of;

    const HOST: u32 = 0;
    const CPU: u32 = 10;
    const GPUS: [u32; 2] = [12, 13];

    /// A stream of its own for one call.
    fn add(archive: &mut Archive, group: u32, name: &str, category: &str, time: Range<u64>) {
        let stream = archive.add_thread(group, "Queue");
        archive.locations[stream].accelerator = true;
        let category = CATEGORIES.iter().position(|known| *known == category).unwrap() as u32;
        let region = archive.region(name);
        archive.record(stream, time.start, Record::EnterAs(region, category));
        archive.record(stream, time.end, Record::Leave(region));
    }

    #[test]
    fn rocprofv3s_devices_are_the_groups_that_run_kernels_whatever_their_names() {
        let mut archive = Archive::mpi(1, 1);
        archive.call(0, "main", 0..1000, &[]);
        for (id, name) in [(CPU, "EPYC"), (GPUS[0], "gfx90a"), (GPUS[1], "gfx90a")] {
            archive.processes.push(Process { id, name: name.into(), node: 1, creator: Some(synthetic::UNDEFINED) });
        }
        add(&mut archive, GPUS[0], "MEMORY_ALLOCATION_ALLOCATE", "memory_allocation", 0..30);
        add(&mut archive, GPUS[0], "MEMORY_COPY_HOST_TO_DEVICE", "memory_copy", 30..38);
        add(&mut archive, GPUS[0], "stencil", "kernel_dispatch", 50..950);
        add(&mut archive, GPUS[1], "stencil", "kernel_dispatch", 50..150);
        add(&mut archive, CPU, "MEMORY_COPY_DEVICE_TO_HOST", "memory_copy", 160..165);
        add(&mut archive, CPU, "MEMORY_COPY_DEVICE_TO_HOST", "memory_copy", 952..979);
        add(&mut archive, HOST, "MEMORY_ALLOCATION_FREE", "memory_allocation", 980..1000);
        let scope = scope_of(&archive);
        let found = devices(&scope, scope.trace.clock.run).unwrap();
        let rows =
            found.iter().map(|gpu| (&*gpu.name, [gpu.kernels, gpu.to_device.ticks, gpu.to_host.ticks, gpu.idle]));
        assert_eq!(rows.collect::<Vec<_>>(), [("gfx90a #0", [900, 8, 27, 65]), ("gfx90a #1", [100, 0, 5, 895])]);
    }
}
