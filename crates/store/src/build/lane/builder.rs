//! Takes a lane's events one by one, and hands each to the columns that it belongs in.

use std::path::PathBuf;
use std::time::Instant;

use model::{Diagnostic, Diagnostics, InterruptionKind, LaneId, Place, RecordRef, Side, Span, Tick, limits};

use super::calls::{BuiltCalls, CallBuilder, Followed};
use super::communication::CommunicationBuilder;
use super::forecast::Forecast;
use super::interruptions::InterruptionBuilder;
use super::meter::Meter;
use super::samples::SeriesBuilder;
use crate::attributes::AttributesBuilder;
use crate::build::built_lane::{BuiltLane, push_record};
use crate::build::context::BuildContext;
use crate::build::error::BuildError;
use crate::build::event::{CallRun, Event, EventAttribute};
use crate::build::request_log::Action;
use crate::column::fitted;
use crate::schema::{self, AnyFields, MeasurementOnOff, RecordKind, RmaAtomic, RmaGet, RmaPut};
use crate::{Attribute, AttributeSite, Column, Extents, Lane, MessageEnds, Reading, Record, RecordCount, Rows, Site};

pub struct LaneBuilder<'a> {
    context: &'a BuildContext<'a>,
    id: LaneId,
    first_event: Option<Tick>,
    now: Tick,
    /// Where the range that is to be loaded starts, and after that where it ends.
    next_boundary: Tick,
    calls: CallBuilder<'a>,
    communication: CommunicationBuilder<'a>,
    series: SeriesBuilder<'a>,
    interruptions: InterruptionBuilder,
    attributes: Option<Box<AttributesBuilder>>,
    /// Those of the next event.
    attached: Vec<EventAttribute>,
    records: Vec<Record>,
    fields: Vec<u64>,
    record_counts: [u32; RecordKind::ALL.len()],
    diagnostics: Diagnostics,
    meter: Meter<'a>,
}

impl<'a> LaneBuilder<'a> {
    pub(super) fn new(
        context: &'a BuildContext,
        id: LaneId,
        open_calls: &'a mut Vec<u32>,
        forecast: Forecast,
        file: PathBuf,
    ) -> Result<Self, BuildError> {
        let meter = Meter::new(context, id, &forecast, file)?;
        // How much of a lane lies in a range is not known, so its columns grow as they must.
        let forecast = if context.range.is_some() { Forecast::default() } else { forecast };
        let mut calls = CallBuilder::new(id, forecast.enters, &context.definitions.functions, open_calls);
        if context.range.is_some() {
            calls.pause_recording();
        }
        Ok(LaneBuilder {
            context,
            id,
            first_event: None,
            now: Tick(0),
            next_boundary: context.range.map_or(Tick(u64::MAX), |range| range.start),
            calls,
            communication: CommunicationBuilder::new(context.definitions, id, &forecast),
            series: SeriesBuilder::new(&context.definitions.counters),
            interruptions: InterruptionBuilder::new(id),
            attributes: None,
            attached: Vec::new(),
            records: Vec::new(),
            fields: Vec::new(),
            record_counts: [0; _],
            diagnostics: Diagnostics::default(),
            meter,
        })
    }

    /// Gives the next event these attributes.
    #[inline]
    pub fn attach_to_next(&mut self, attributes: &[EventAttribute]) {
        // They are few, and a call to copy them would cost more.
        for &attribute in attributes {
            self.attached.push(attribute);
        }
    }

    /// Takes the next event, and returns whether to go on. After a no, [`Self::finish`] tells whether it was a failure.
    #[inline(always)]
    pub fn add(&mut self, time: Tick, event: Event) -> bool {
        self.advance_to(time);
        if self.now >= self.next_boundary && !self.cross_boundary() {
            return false;
        }
        let kind = event.kind();
        self.record_counts[kind as usize] += 1;
        if !self.attached.is_empty() {
            self.keep_attributes(kind);
        }
        match event {
            Event::Enter { region } => {
                self.calls.enter(self.now, region);
                if self.calls.depth() > limits::STACK_DEPTH {
                    return self.check();
                }
            }
            // One out-of-order Leave can add a whole stack of paths, as can one calling context.
            Event::Leave { region } => {
                let was_empty = self.calls.depth() == 0;
                if !self.calls.leave(self.now, region, &mut self.diagnostics) {
                    if was_empty {
                        self.keep(schema::Leave { region }.into(), &[]);
                    }
                    return self.is_within_limits();
                }
            }
            Event::ContextEnter { context, unwind_distance } => return self.unwind(context, unwind_distance.max(2)),
            Event::ContextLeave { context } => self.leave_context(context),
            Event::Send { envelope, request } => {
                self.communication.message_end(self.site(), Side::Send, envelope, request, &mut self.diagnostics);
            }
            Event::Receive { envelope, request } => {
                self.communication.message_end(self.site(), Side::Receive, envelope, request, &mut self.diagnostics);
            }
            Event::SendCompleted { request } => self.log(Action::SendCompleted, Some(request)),
            Event::ReceivePosted { request } => self.log(Action::ReceivePosted, Some(request)),
            Event::MatchedReceive { message, bytes } => {
                self.communication.matched_receive(self.site(), Action::MatchedReceive, message, bytes);
            }
            Event::MatchedReceiveCompleted { request, bytes } => {
                self.communication.matched_receive(self.site(), Action::MatchedReceiveCompleted, request, bytes);
            }
            Event::CollectiveBegin { request } => self.log(Action::CollectiveBegin, request),
            Event::CollectiveEnd { comm, part, request } => {
                self.communication.collective_end(self.site(), comm, part, request);
            }
            Event::WindowCollectiveBegin => self.log(Action::CollectiveBegin, None),
            Event::WindowCollectiveEnd { window, part, synchronises_processes } => {
                self.communication.window_collective_end(self.site(), window, part, synchronises_processes);
            }
            Event::Metric { metric, values } => self.add_metric(metric, values),
            Event::ProgramBegin { program, arguments } => self.keep(schema::ProgramBegin { program }.into(), arguments),
            Event::Record(fields) => self.add_record(fields),
        }
        !self.meter.count_event() || self.check()
    }

    /// Takes as many of the run's calls as it quickly can, and returns how many. [`Self::add`] takes any other.
    #[inline(always)]
    pub fn add_calls(&mut self, run: &mut impl CallRun) -> u64 {
        if self.context.range.is_some() {
            return 0;
        }
        let Followed { calls, enters, now } = self.calls.follow(run, self.now, self.meter.room() as usize);
        self.now = now;
        self.record_counts[RecordKind::Enter as usize] += enters;
        self.record_counts[RecordKind::Leave as usize] += calls as u32 - enters;
        self.meter.count_events(calls as u64);
        calls as u64
    }

    /// Reports a flaw at the event that was added last.
    pub fn report(&mut self, kind: Diagnostic, detail: impl FnOnce() -> String) {
        self.diagnostics.add(kind, || Place::at(self.id, self.now, detail()));
    }

    #[inline]
    fn site(&self) -> Site {
        Site { time: self.now, lane: self.id, entries: self.calls.entries() }
    }

    #[inline(always)]
    fn log(&mut self, action: Action, request: Option<u64>) {
        self.communication.log(self.site(), action, request);
    }

    #[inline(always)]
    fn advance_to(&mut self, time: Tick) {
        self.first_event.get_or_insert(time);
        if time < self.now {
            std::hint::cold_path();
            let early = self.now.since(time);
            self.report(Diagnostic::TimeWentBackwards, move || format!("{early} ticks early"));
        } else {
            self.now = time;
        }
    }

    /// Enters the range that is to be loaded, or leaves it. Returns whether to go on.
    #[cold]
    fn cross_boundary(&mut self) -> bool {
        let Some(range) = self.context.range else { return true };
        self.calls.start_recording(range.start);
        self.next_boundary = range.end.plus(1);
        if self.now <= range.end {
            return true;
        }
        self.now = range.end;
        self.first_event = self.first_event.filter(|&first| first <= range.end);
        self.calls.close_down_to(range.end, 0);
        false
    }

    #[inline(never)]
    fn keep_attributes(&mut self, kind: RecordKind) {
        if self.calls.is_recording() {
            let site =
                AttributeSite { time: self.now, entries: self.calls.entries(), fields: self.fields.len() as u64 };
            let attributes = self.attributes.get_or_insert_with(AttributesBuilder::boxed);
            for &EventAttribute { id, value } in &self.attached {
                attributes.push(Attribute { site, kind, id, value });
            }
        }
        self.attached.clear();
    }

    fn keep(&mut self, fields: AnyFields, repeated: &[u32]) {
        let site = self.site();
        push_record(&mut self.records, &mut self.fields, site, fields, repeated);
    }

    /// Keeps a record that has no column to itself, and does what else its kind calls for.
    #[inline(never)]
    fn add_record(&mut self, fields: AnyFields) {
        let site = self.site();
        let index = self.records.len();
        self.keep(fields, &[]);
        match fields {
            AnyFields::BufferFlush(flush) => {
                self.interruptions.add(InterruptionKind::BufferFlush, self.now, flush.until, &mut self.diagnostics);
            }
            AnyFields::MeasurementOnOff(MeasurementOnOff { mode: MeasurementOnOff::OFF }) => {
                self.interruptions.switch_off(self.now);
            }
            AnyFields::MeasurementOnOff(_) => self.interruptions.switch_on(self.now, &mut self.diagnostics),
            AnyFields::MpiRequestCancelled(cancelled) => self.log(Action::Cancelled, Some(cancelled.request)),
            AnyFields::MpiProbe(probe) => self.communication.probe(site, probe, &mut self.diagnostics),
            AnyFields::MpiImrecvRequest(_) => self.log(Action::MatchedReceivePosted, Some(index as u64)),
            AnyFields::RmaPut(RmaPut { window, target, .. })
            | AnyFields::RmaGet(RmaGet { window, target, .. })
            | AnyFields::RmaAtomic(RmaAtomic { window, target, .. }) => {
                if let Some(lane) = self.communication.transfer(site, window, target, &mut self.diagnostics) {
                    self.records[index].partner = RecordRef { lane, index: 0 };
                }
            }
            AnyFields::CallingContextSample(sample) => {
                self.unwind(sample.context, sample.unwind_distance);
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn add_metric(&mut self, metric: u32, values: &[Reading]) {
        if self.calls.is_recording() && !self.series.add(self.now, metric, values) {
            self.keep(schema::Metric { metric }.into(), &[]);
            self.report(Diagnostic::UndefinedReference, || format!("metric {metric}"));
        }
    }

    /// Returns whether to go on.
    fn unwind(&mut self, context: u32, unwind_distance: u32) -> bool {
        if !self.meter.has_failed() {
            let frames = self.context.definitions.contexts.frames(context);
            self.calls.unwind(self.now, frames, unwind_distance.saturating_sub(1));
        }
        self.is_within_limits()
    }

    fn leave_context(&mut self, context: u32) {
        if self.calls.depth() == 0 {
            self.keep(schema::CallingContextLeave { context }.into(), &[]);
            self.report(Diagnostic::LeaveWithoutEnter, || format!("calling context {context}"));
        } else {
            self.unwind(context, 1);
            self.calls.close_down_to(self.now, self.calls.depth().saturating_sub(1));
        }
    }

    fn used_bytes(&self) -> u64 {
        // These grow by doubling.
        let records = (size_of_val(&*self.records) + size_of_val(&*self.fields)) * 3 / 2;
        let attributes = self.attributes.as_ref().map_or(0, |attributes| attributes.used_bytes());
        let columns = self.calls.used_bytes() + self.communication.used_bytes() + self.series.used_bytes();
        (size_of::<BuiltLane>() + records + attributes + columns) as u64
    }

    fn is_within_limits(&mut self) -> bool {
        self.meter.admit(&self.calls, self.used_bytes());
        !self.meter.has_failed()
    }

    #[cold]
    fn check(&mut self) -> bool {
        self.meter.report_progress();
        self.is_within_limits() && !self.context.progress.is_cancelled()
    }

    /// `events` is the number that the reader read.
    pub fn finish(mut self, events: u64) -> Result<BuiltLane, BuildError> {
        self.is_within_limits();
        self.meter.finish()?;
        let used_bytes = self.used_bytes();
        let interruptions = self.interruptions.finish(self.now, &mut self.diagnostics);
        // Sampled frames are never left by a record, so their being open at the end is no flaw.
        if self.record_counts[RecordKind::CallingContextSample as usize] > 0 {
            self.calls.close_down_to(self.now, 0);
        }
        let started = Instant::now();
        let BuiltCalls { calls, undefined_regions } = self.calls.finish(self.now, &mut self.diagnostics);
        self.context.progress.add_checkpoint_time(started.elapsed());
        let counts = (0..).zip(self.record_counts).map(|(kind_number, count)| RecordCount { kind_number, count });
        let traffic = self.communication.traffic();
        let lane = Lane {
            location: self.context.definitions.locations[self.id].clone(),
            events,
            record_counts: counts.filter(|counted| counted.count > 0).collect(),
            extent: self.first_event.map(|start| Span { start, end: self.now }),
            incomplete: false,
            calls,
            sends: MessageEnds::default(),
            receives: MessageEnds::default(),
            send_extents: Extents::default(),
            unmatched_receives: Column::default(),
            collective_members: Rows::default(),
            launches: Column::default(),
            interruptions,
            attributes: self.attributes.map(|attributes| attributes.finish()).unwrap_or_default(),
            records: fitted(self.records),
            fields: fitted(self.fields),
            record_extents: Extents::default(),
            series: self.series.finish(self.context.definitions.ticks_per_second),
        };
        Ok(BuiltLane {
            id: self.id,
            lane,
            unlinked: self.communication.unlinked,
            log: self.communication.log,
            probed: self.communication.probed,
            claimed: self.meter.settle(used_bytes),
            traffic,
            undefined_regions,
            diagnostics: self.diagnostics,
        })
    }
}
