//! Turns a sorted lane's calls into Enters and Leaves, with all else between them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use model::{CommId, Location};
use store::build::{BuildError, BuiltLane, Envelope, Event, EventAttribute, LaneBuilder};
use store::{AttributeValue, Reading};

use super::{BYTES, CORRELATION, Feeder, ProcessIds, STREAM};
use crate::staged::{Call, Lane, Moment, Point};

/// The first to end is the least, and of those the last to start.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct OpenCall {
    end: i64,
    index: Reverse<usize>,
}

pub struct Emitter<'a> {
    feeder: &'a Feeder,
    ids: &'a ProcessIds,
    metric: u32,
    lane: &'a Lane,
    builder: LaneBuilder<'a>,
    open: BinaryHeap<Reverse<OpenCall>>,
    later_points: &'a [Point],
    events: u64,
}

/// Each method that adds events returns nothing once the builder wants no more.
impl<'a> Emitter<'a> {
    pub fn new(feeder: &'a Feeder, location: &Location, lane: &'a Lane, builder: LaneBuilder<'a>) -> Self {
        let ids = &feeder.processes[location.process];
        Emitter {
            feeder,
            ids,
            metric: location.id as u32,
            lane,
            builder,
            open: BinaryHeap::new(),
            later_points: &lane.points,
            events: 0,
        }
    }

    pub fn finish(mut self) -> Result<BuiltLane, BuildError> {
        self.add_all();
        self.builder.finish(self.events)
    }

    fn add_all(&mut self) -> Option<()> {
        let lane = self.lane;
        for sample in &lane.samples {
            self.add(sample.time, Event::Metric { metric: self.metric, values: &[Reading::Real(sample.value)] })?;
        }
        for (index, &call) in lane.calls.iter().enumerate() {
            self.leave_until(call.start)?;
            self.add_points_until(call.start.saturating_sub(1))?;
            self.enter(index, call)?;
        }
        self.leave_until(i64::MAX)?;
        self.add_points_until(i64::MAX)
    }

    #[inline]
    fn add(&mut self, time: i64, event: Event) -> Option<()> {
        self.events += 1;
        self.builder.add(self.feeder.tick(time), event).then_some(())
    }

    #[inline(never)]
    fn add_communication(&mut self, time: i64, mut event: Event) -> Option<()> {
        if let Event::Send { envelope: Envelope { comm, .. }, .. }
        | Event::Receive { envelope: Envelope { comm, .. }, .. }
        | Event::CollectiveEnd { comm, .. } = &mut event
        {
            let CommId(place) = *comm;
            *comm = self.ids.comms[place as usize];
        }
        self.add(time, event)
    }

    fn enter(&mut self, index: usize, call: Call) -> Option<()> {
        let detail = self.lane.detail_of(call);
        if call.detail().is_some() {
            let correlation = detail.correlation.map(u64::from);
            let stream = correlation.and_then(|correlation| self.ids.awaited_streams.get(&correlation).copied());
            for (id, value) in [(CORRELATION, correlation), (BYTES, detail.bytes.map(u64::from)), (STREAM, stream)] {
                let attribute = value.map(|value| EventAttribute { id, value: AttributeValue::Unsigned(value) });
                self.builder.attach_to_next(attribute.as_slice());
            }
        }
        self.open.push(Reverse(OpenCall {
            end: call.start.saturating_add_unsigned(detail.duration),
            index: Reverse(index),
        }));
        self.add(call.start, Event::Enter { region: detail.function })?;
        self.add_inside(call, Moment::AfterEnter, call.start)
    }

    fn leave_until(&mut self, time: i64) -> Option<()> {
        while let Some(&Reverse(OpenCall { end, index: Reverse(index) })) = self.open.peek()
            && end <= time
        {
            self.open.pop();
            let call = self.lane.calls[index];
            self.add_points_until(end)?;
            self.add_inside(call, Moment::BeforeLeave, end)?;
            self.add(end, Event::Leave { region: self.lane.detail_of(call).function })?;
        }
        Some(())
    }

    fn add_inside(&mut self, call: Call, moment: Moment, time: i64) -> Option<()> {
        let Some(id) = call.detail() else { return Some(()) };
        let all = &self.lane.inside;
        let later = &all[all.partition_point(|inside| (inside.call, inside.moment) < (id, moment))..];
        for inside in later.iter().take_while(|inside| inside.call == id && inside.moment == moment) {
            self.add_communication(time, inside.event)?;
        }
        Some(())
    }

    fn add_points_until(&mut self, time: i64) -> Option<()> {
        while let Some((point, later)) = self.later_points.split_first().filter(|(point, _)| point.time <= time) {
            self.later_points = later;
            self.add_communication(point.time, point.event)?;
        }
        Some(())
    }
}
