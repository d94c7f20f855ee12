//! The records that are neither calls, messages nor collectives.

use super::*;

const MEASUREMENT_OFF: u64 = 2;

impl LaneBuilder<'_> {
    pub(super) fn keep(&mut self, kind: RecordKind, fields: &[u64]) {
        let site = Site { time: self.now, lane: self.id, entries: self.calls.entries() };
        push_record(&mut self.records, &mut self.fields, site, kind, fields);
    }

    /// Keeps a record that has no column of its own, and does what else its kind calls for.
    #[inline(never)]
    pub(super) fn plain(&mut self, kind: RecordKind, fields: &[u64]) {
        use RecordKind::*;
        let (id, now, index) = (self.id, self.now, self.records.len());
        match (kind, fields) {
            (MpiMrecv, &[message, bytes]) => return self.matched_receive(Action::MatchedReceive, message, bytes),
            (MpiImrecv, &[request, bytes]) => {
                return self.matched_receive(Action::MatchedReceiveCompleted, request, bytes);
            }
            _ => self.keep(kind, fields),
        }
        match (kind, fields) {
            (BufferFlush, &[until]) => self.interrupt(InterruptionKind::BufferFlush, now, Tick(until)),
            (MeasurementOnOff, &[MEASUREMENT_OFF]) => _ = self.off_since.get_or_insert(now),
            (MeasurementOnOff, _) => self.resume_measurement(),
            (MpiRequestCancelled, &[request]) => self.log(Action::Cancelled, Some(request)),
            // A plain probe has no message id, and takes nothing out of the channel.
            (MpiProbe, &[rank, comm, tag, message]) if message != u64::MAX => {
                let peer = self.resolve(CommId(comm as u32), rank as u32).process;
                self.probed.push((peer, CommId(comm as u32), tag as u32));
                self.log(Action::Probed, Some(message));
            }
            (MpiImrecvRequest, _) => self.log(Action::MatchedReceivePosted, Some(index as u64)),
            (RmaPut | RmaGet | RmaAtomic, &[window, rank, ..]) => {
                let comm = self.comm_of_window(window as u32);
                self.comm(comm).1.one_sided += 1;
                self.records[index].partner =
                    self.resolve(comm, rank as u32).lane.map_or(RecordRef::NONE, |lane| RecordRef { lane, index: 0 });
            }
            (CallingContextSample, &[context, unwind_distance, _]) => {
                _ = self.unwind(context as u32, unwind_distance as u32)
            }
            (Unknown, _) => {
                let detail = || {
                    format!(
                        "{} has records that libotf2 {} cannot read",
                        self.context.events_path(id).display(),
                        otf2::library_version()
                    )
                };
                self.diagnostics.add(Diagnostic::UnknownRecord, || Place::at(id, now, detail()));
            }
            _ => {}
        }
    }

    pub(super) fn unwind(&mut self, context: u32, unwind_distance: u32) -> bool {
        if self.failure.is_none() {
            self.calls.unwind(self.now, self.context.contexts.frames(context), unwind_distance.saturating_sub(1));
        }
        self.is_within_limits()
    }

    pub(super) fn metric(&mut self, metric: u32, values: MetricValues) {
        if !self.samples.add(self.context.counters, self.now, metric, values) {
            self.keep(RecordKind::Metric, &[metric.into()]);
            self.diagnostics
                .add(Diagnostic::UndefinedReference, || Place::at(self.id, self.now, format!("metric {metric}")));
        }
    }

    pub(super) fn comm_of_window(&self, window: u32) -> CommId {
        self.context.windows.get(&window).map_or(CommId(otf2::UNDEFINED), |window| window.comm)
    }

    /// The receive of a probed message. Its envelope is the probe's, which linking fills in.
    pub(super) fn matched_receive(&mut self, action: Action, id: u64, bytes: u64) {
        let request = if action == Action::MatchedReceive { Site::BLOCKING } else { Site::UNRECORDED };
        let (time, entries, comm, peer) =
            (self.now, self.calls.entries(), CommId(otf2::UNDEFINED), MessageEnd::UNKNOWN_PEER);
        self.receives.push(MessageEnd { time, bytes, request, partner: RecordRef::NONE, entries, comm, tag: 0, peer });
        self.log(action, Some(id));
    }

    pub(super) fn interrupt(&mut self, kind: InterruptionKind, start: Tick, end: Tick) {
        let span = Span { start, end: end.max(start) };
        self.interruptions.push(Interruption { span, kind });
        let diagnostic =
            if kind == InterruptionKind::BufferFlush { Diagnostic::BufferFlush } else { Diagnostic::MeasurementOff };
        self.diagnostics.add(diagnostic, || Place::at(self.id, start, String::new()));
    }

    pub(super) fn resume_measurement(&mut self) {
        if let Some(start) = self.off_since.take() {
            self.interrupt(InterruptionKind::MeasurementOff, start, self.now);
        }
    }
}
