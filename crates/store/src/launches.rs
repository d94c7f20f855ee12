//! What runs on a GPU's streams, and the calls that launched it.

use bytemuck::{Pod, Zeroable};
use model::{Call, FunctionId, Item, LaneCall, LaneId, RecordRef, Span, Topology};

use crate::{AttributeValue, Direction, Site, Trace};

/// It holds no time, so a repair of the clocks leaves it alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct Launch {
    pub(crate) work: WorkId,
    pub(crate) host: LaneId,
    /// The entry that opens the launching call.
    pub(crate) enter: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct WorkId {
    stream: LaneId,
    /// Score-P records a copy as a transfer, and not as a call.
    is_record: u32,
    /// Of that record, or of the entry that opens the call.
    index: u32,
}

impl WorkId {
    pub(crate) fn of_call(stream: LaneId, enter: u32) -> WorkId {
        WorkId { stream, is_record: 0, index: enter }
    }

    pub(crate) fn of(item: Item) -> Option<WorkId> {
        match item {
            Item::Call(LaneCall { lane, call }) => Some(WorkId::of_call(lane, call.enter)),
            Item::Record(RecordRef { lane, index }) => Some(WorkId { stream: lane, is_record: 1, index }),
            Item::Message(_) | Item::Collective(_) | Item::Marker(_) => None,
        }
    }

    pub(crate) fn stream(self) -> LaneId {
        self.stream
    }
}

/// A kernel or a copy.
#[derive(Clone, Copy, Debug)]
pub struct Work {
    pub item: Item,
    pub start: Site,
    pub end: Site,
    /// Nothing for a copy.
    pub kernel: Option<FunctionId>,
}

impl Work {
    pub fn stream(&self) -> LaneId {
        self.start.lane
    }

    pub fn span(&self) -> Span {
        Span { start: self.start.time, end: self.end.time }
    }
}

impl Trace {
    fn work_of_call(&self, lane: LaneId, call: Call) -> Work {
        let function = self.lanes[lane].calls.paths[call.path].function;
        Work {
            item: Item::call(lane, call),
            start: Site { time: call.span.start, lane, entries: call.enter + 1 },
            end: Site { time: call.span.end, lane, entries: call.leave },
            kernel: Some(function).filter(|&function| !self.functions[function].is_copy()),
        }
    }

    fn work_of_record(&self, id: RecordRef) -> Work {
        let record = self.record(id);
        let start = record.site(id.lane);
        Work { item: Item::Record(id), start, end: Site { time: record.span.end, ..start }, kernel: None }
    }

    pub(crate) fn work(&self, WorkId { stream, is_record, index }: WorkId) -> Work {
        match is_record {
            0 => self.work_of_call(stream, self.lanes[stream].calls.call_entered_at(index as usize)),
            _ => self.work_of_record(RecordRef { lane: stream, index }),
        }
    }

    /// The kernels and copies among a stream's calls that start in `span`, in order of start.
    pub(crate) fn working_calls_in(&self, stream: LaneId, span: Span) -> impl Iterator<Item = Call> {
        let calls = &self.lanes[stream].calls;
        let is_work =
            |function: FunctionId| !self.functions[function].is_idle() && !self.functions[function].is_allocation();
        calls.calls_among(calls.entries_in(span), calls.paths_of(is_work))
    }

    /// What starts on a stream in `span`, in order of start.
    pub fn work_in(&self, stream: LaneId, span: Span) -> Vec<Work> {
        let lane = &self.lanes[stream];
        let calls = self.working_calls_in(stream, span);
        let records = lane.records_in(span).map(|found| RecordRef { lane: stream, index: found.index });
        let copies =
            records.filter(|&id| self.transfer(id).is_some_and(|copy| copy.direction != Direction::BetweenRanks));
        let mut all: Vec<_> = calls.map(|call| self.work_of_call(stream, call)).collect();
        all.extend(copies.map(|id| self.work_of_record(id)));
        all.sort_by_key(|work| work.start.time);
        all
    }

    /// The call that launched a kernel or a copy.
    pub fn launch_of(&self, item: Item) -> Option<LaneCall> {
        let id = WorkId::of(item).filter(|id| self.location(id.stream).device.is_some())?;
        let launches = &self.lanes[id.stream].launches;
        let Launch { host, enter, .. } = launches[launches.binary_search_by_key(&id, |launch| launch.work).ok()?];
        Some(LaneCall { lane: host, call: self.lanes[host].calls.call_entered_at(enter as usize) })
    }

    /// What a call launches, in order of start.
    pub fn launched_by(&self, LaneCall { lane, call }: LaneCall) -> impl ExactSizeIterator<Item = Work> {
        let launches: &[Launch] = if self.location(lane).device.is_some() { &[] } else { &self.lanes[lane].launches };
        let first = launches.partition_point(|launch| launch.enter < call.enter);
        let end = launches.partition_point(|launch| launch.enter <= call.enter);
        launches[first..end].iter().map(|launch| self.work(launch.work))
    }

    /// The lane that an attribute of a record on `lane` names, if it names one of the same process.
    pub fn lane_named_by(&self, lane: LaneId, attribute: u32, value: AttributeValue) -> Option<LaneId> {
        let AttributeValue::Unsigned(id) = value else { return None };
        self.names.location_attributes.binary_search(&attribute).ok()?;
        self.process_of(lane).lane_ids().find(|&other| self.location(other).id == id)
    }

    /// The stream that a call launches to or waits for, where the tracer says so.
    pub fn stream_named_by(&self, LaneCall { lane, call }: LaneCall) -> Option<LaneId> {
        if self.names.location_attributes.is_empty() {
            return None;
        }
        let recorded = &self.lanes[lane];
        let attributes = recorded
            .attributes_at(call.span.start, call.enter)
            .chain(recorded.attributes_at(call.span.end, call.leave));
        let mut named = attributes.filter_map(|attribute| self.lane_named_by(lane, attribute.id, attribute.value));
        named.find(|&other| self.location(other).device.is_some())
    }
}
