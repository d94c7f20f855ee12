//! How the time axes of two runs are tied together.

use super::View;
use crate::trace::{Span, Tick};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Alignment {
    #[default]
    Start,
    AfterInit,
    End,
    /// Both runs fill the width, each on its own scale.
    Stretched,
}

pub struct Tie {
    /// The instants of the two runs that stand above each other.
    origins: [Tick; 2],
    /// The second run's ticks for each of the first's.
    factor: f64,
    runs: [Span; 2],
}

impl Tie {
    pub fn new(views: [&View; 2], alignment: Alignment) -> Self {
        let runs = views.map(|view| view.trace().clock.run);
        let origins = views.map(|view| match alignment {
            Alignment::Start | Alignment::Stretched => view.trace().clock.run.start,
            Alignment::AfterInit => view.after_start_up().start,
            Alignment::End => view.trace().clock.run.end,
        });
        let [a, b] = match alignment {
            Alignment::Stretched => runs.map(|run| run.ticks().max(1)),
            _ => views.map(|view| view.trace().clock.ticks_per_second),
        };
        Tie { origins, factor: b as f64 / a as f64, runs }
    }

    /// The range of the run `to` that stands level with `span` of the other.
    pub fn carried(&self, span: Span, to: usize) -> Span {
        let carry = |tick: Tick| {
            let offset = tick.offset_from(self.origins[1 - to]) * if to == 1 { self.factor } else { 1.0 / self.factor };
            if offset < 0.0 {
                self.origins[to].minus(-offset.round() as u64)
            } else {
                self.origins[to].plus(offset.round() as u64)
            }
        };
        Span { start: carry(span.start), end: carry(span.end) }
    }

    /// What can be shown of a run's axis: from when both have begun until both have ended.
    pub fn bounds(&self, run: usize) -> Span {
        let (own, other) = (self.runs[run], self.carried(self.runs[1 - run], run));
        Span { start: own.start.max(other.start), end: own.end.max(other.end) }
    }
}
