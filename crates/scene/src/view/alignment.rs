//! How the time axes of two runs stand above each other.

use model::{Catalogue, Span, Tick};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Alignment {
    #[default]
    Start,
    AfterInit,
    End,
    /// Both runs fill the width, each on its own scale.
    Stretched,
}

/// One of two runs that are compared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Run {
    First,
    Second,
}

impl Run {
    fn other(self) -> Run {
        match self {
            Run::First => Run::Second,
            Run::Second => Run::First,
        }
    }
}

struct Axis {
    run: Span,
    /// The instant that stands level with the other axis's origin.
    origin: Tick,
    /// The ticks in a length that both axes share.
    unit: u64,
}

impl Axis {
    fn new(catalogue: &Catalogue, alignment: Alignment) -> Self {
        let run = catalogue.clock.run;
        let origin = match alignment {
            Alignment::Start | Alignment::Stretched => run.start,
            Alignment::AfterInit => catalogue.after_start_up.start,
            Alignment::End => run.end,
        };
        let unit = match alignment {
            Alignment::Stretched => run.ticks().max(1),
            _ => catalogue.clock.ticks_per_second,
        };
        Axis { run, origin, unit }
    }
}

/// Converts between the clocks of two runs.
pub struct ClockMapping {
    first: Axis,
    second: Axis,
}

impl ClockMapping {
    pub fn new(first: &Catalogue, second: &Catalogue, alignment: Alignment) -> Self {
        ClockMapping { first: Axis::new(first, alignment), second: Axis::new(second, alignment) }
    }

    fn axis(&self, run: Run) -> &Axis {
        match run {
            Run::First => &self.first,
            Run::Second => &self.second,
        }
    }

    fn carried_tick(&self, tick: Tick, to: Run) -> Tick {
        let second_per_first = self.second.unit as f64 / self.first.unit as f64;
        let factor = if to == Run::Second { second_per_first } else { 1.0 / second_per_first };
        let offset = tick.offset_from(self.axis(to.other()).origin) * factor;
        let origin = self.axis(to).origin;
        if offset < 0.0 { origin.minus(-offset.round() as u64) } else { origin.plus(offset.round() as u64) }
    }

    /// The range of the run `to` that stands level with `span` of the other.
    pub fn carried(&self, span: Span, to: Run) -> Span {
        Span { start: self.carried_tick(span.start, to), end: self.carried_tick(span.end, to) }
    }

    /// What can be shown of a run's axis: from when both have begun until both have ended.
    pub fn bounds(&self, run: Run) -> Span {
        let this = self.axis(run).run;
        let other = self.carried(self.axis(run.other()).run, run);
        Span { start: this.start.max(other.start), end: this.end.max(other.end) }
    }
}
