//! The spans in which the measurement did not watch a lane.

use model::{Diagnostic, Diagnostics, InterruptionKind, LaneId, Place, Span, Tick};

use crate::Interruption;

pub struct InterruptionBuilder {
    lane: LaneId,
    found: Vec<Interruption>,
    off_since: Option<Tick>,
}

impl InterruptionBuilder {
    pub fn new(lane: LaneId) -> Self {
        InterruptionBuilder { lane, found: Vec::new(), off_since: None }
    }

    pub fn add(&mut self, kind: InterruptionKind, start: Tick, end: Tick, diagnostics: &mut Diagnostics) {
        self.found.push(Interruption { span: Span { start, end: end.max(start) }, kind });
        let diagnostic = match kind {
            InterruptionKind::BufferFlush => Diagnostic::BufferFlush,
            InterruptionKind::MeasurementOff => Diagnostic::MeasurementOff,
        };
        diagnostics.add(diagnostic, || Place::at(self.lane, start, String::new()));
    }

    pub fn switch_off(&mut self, time: Tick) {
        self.off_since.get_or_insert(time);
    }

    pub fn switch_on(&mut self, time: Tick, diagnostics: &mut Diagnostics) {
        if let Some(start) = self.off_since.take() {
            self.add(InterruptionKind::MeasurementOff, start, time, diagnostics);
        }
    }

    pub fn finish(mut self, last_event: Tick, diagnostics: &mut Diagnostics) -> Vec<Interruption> {
        self.switch_on(last_event, diagnostics);
        self.found.sort_by_key(|interruption| interruption.span.start);
        self.found
    }
}
