//! Spans that do not overlap, each with an amount that is spread evenly over it.

use model::{Span, Tick};
use serde::{Deserialize, Serialize};
use store::{Column, Spillable};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SpanSums {
    spans: Column<Span>,
    /// The amounts of each span and of all before it.
    totals: Column<f64>,
}

impl SpanSums {
    /// What lies before the end of the last span is cut off, and the amount goes to the rest.
    pub fn push(&mut self, span: Span, amount: f64) {
        let start = self.end().max(span.start);
        let total = self.total() + amount;
        self.totals.in_memory().push(total);
        self.spans.in_memory().push(Span { start, end: span.end.max(start) });
    }

    /// A span whose amount is its ticks, if it has any after the end of the last span.
    pub fn push_ticks(&mut self, span: Span) {
        let ticks = span.end.since(self.end().max(span.start));
        if ticks > 0 {
            self.push(span, ticks as f64);
        }
    }

    pub(crate) fn columns(&mut self) -> [&mut dyn Spillable; 2] {
        [&mut self.spans, &mut self.totals]
    }

    /// Of the last span.
    pub fn end(&self) -> Tick {
        self.spans.last().map_or(Tick(0), |last| last.end)
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    pub fn total(&self) -> f64 {
        self.totals.last().copied().unwrap_or(0.0)
    }

    #[inline]
    pub fn within(&self, window: Span) -> f64 {
        if self.is_empty() { 0.0 } else { self.until(window.end) - self.until(window.start) }
    }

    /// The spans that have some time in `window`, cut to it.
    pub fn spans_in(&self, window: Span) -> impl Iterator<Item = Span> {
        let later = &self.spans[self.spans.partition_point(|span| span.end <= window.start)..];
        later.iter().take_while(move |span| span.start < window.end).map(move |span| span.within(window))
    }

    /// The parts of `window` that no span covers.
    pub fn gaps_in(&self, window: Span) -> impl Iterator<Item = Span> {
        let mut reached = window.start;
        let gap_before = move |span: Span| Span { start: std::mem::replace(&mut reached, span.end), end: span.start };
        self.spans_in(window).chain([Span::at(window.end)]).map(gap_before).filter(|gap| gap.ticks() > 0)
    }

    /// The last span that starts before `tick`.
    pub fn last_before(&self, tick: Tick) -> Option<Span> {
        self.spans[..self.spans.partition_point(|span| span.start < tick)].last().copied()
    }

    fn until(&self, tick: Tick) -> f64 {
        let ended = self.spans.partition_point(|span| span.end <= tick);
        let before = ended.checked_sub(1).map_or(0.0, |last| self.totals[last]);
        match self.spans.get(ended) {
            Some(span) if span.start < tick => {
                before + (self.totals[ended] - before) * tick.since(span.start) as f64 / span.ticks() as f64
            }
            _ => before,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn span(start: u64, end: u64) -> Span {
        Span { start: Tick(start), end: Tick(end) }
    }

    #[test]
    fn a_window_has_its_part_of_each_span() {
        let mut sums = SpanSums::default();
        sums.push(span(10, 20), 100.0);
        sums.push_ticks(span(15, 40));
        assert_eq!([span(0, 10), span(12, 30), span(0, 99)].map(|window| sums.within(window)), [0.0, 90.0, 120.0]);
        sums.push(span(20, 50), 5.0);
        assert_eq!(Vec::from_iter(sums.spans_in(span(30, 45))), [span(30, 40), span(40, 45)]);
        assert_eq!(Vec::from_iter(sums.gaps_in(span(5, 60))), [span(5, 10), span(50, 60)]);
    }
}
