//! The visible range and its history. All arithmetic is in whole ticks.

use model::{Span, Tick};

const LONGEST_HISTORY: usize = 200;

pub struct Zoom {
    /// The run, at least a tick long.
    whole: Span,
    span: Span,
    earlier: Vec<Span>,
    later: Vec<Span>,
}

impl Zoom {
    pub(super) fn new(run: Span, span: Span) -> Self {
        let whole = Span { start: run.start, end: run.end.max(run.start.plus(1)) };
        let mut zoom = Zoom { whole, span: whole, earlier: Vec::new(), later: Vec::new() };
        zoom.span = zoom.placed(span.start, span.ticks());
        zoom
    }

    pub fn span(&self) -> Span {
        self.span
    }

    pub fn whole(&self) -> Span {
        self.whole
    }

    pub fn can_undo(&self) -> bool {
        !self.earlier.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.later.is_empty()
    }

    /// A range of this length, moved as little as needed to lie within the run.
    fn placed(&self, start: Tick, ticks: u64) -> Span {
        let ticks = ticks.max(1).min(self.whole.ticks());
        let start = start.clamp(self.whole.start, self.whole.end.minus(ticks));
        Span { start, end: start.plus(ticks) }
    }

    pub(super) fn show(&mut self, span: Span) {
        let span = self.placed(span.start, span.ticks());
        if span != self.span {
            self.earlier.push(self.span);
            self.earlier.drain(..self.earlier.len().saturating_sub(LONGEST_HISTORY));
            self.later.clear();
            self.span = span;
        }
    }

    /// The change belongs to the same gesture as the last, and one undo takes back both.
    pub(super) fn keep_showing(&mut self, span: Span) {
        if self.earlier.is_empty() {
            return self.show(span);
        }
        let span = self.placed(span.start, span.ticks());
        if span != self.span {
            self.later.clear();
            self.span = span;
        }
    }

    /// A view of everything stays one.
    pub(super) fn bound(&mut self, whole: Span) {
        let whole = Zoom::new(whole, whole).whole;
        let span = if self.span == self.whole { whole } else { self.span };
        self.whole = whole;
        self.span = self.placed(span.start, span.ticks());
    }

    pub(super) fn undo(&mut self) {
        if let Some(span) = self.earlier.pop() {
            self.later.push(self.span);
            self.span = span;
        }
    }

    pub(super) fn redo(&mut self) {
        if let Some(span) = self.later.pop() {
            self.earlier.push(self.span);
            self.span = span;
        }
    }

    /// The visible range `factor` times as long, with the instant at `anchor` (0 to 1) staying where it is.
    pub fn scaled(&self, factor: f64, anchor: f64) -> Span {
        let before = self.span.ticks();
        let exact = before as f64 * factor;
        // Rounding away from the old length keeps small steps working at a few ticks.
        let ticks = if factor < 1.0 { exact.floor() } else { exact.ceil() } as u64;
        self.placed(self.span.tick_at(anchor).minus((ticks.max(1) as f64 * anchor).round() as u64), ticks)
    }

    /// `span` moved by a `share` of its length, to later times if that is positive.
    pub fn panned(&self, span: Span, share: f64) -> Span {
        let ticks = (span.ticks() as f64 * share.abs()).ceil() as u64;
        self.placed(if share < 0.0 { span.start.minus(ticks) } else { span.start.plus(ticks) }, span.ticks())
    }

    /// `span` in the middle, with some of its surroundings.
    pub fn framing(&self, span: Span) -> Span {
        let margin = if span.ticks() == 0 { self.whole.ticks() / 2000 } else { span.ticks() / 2 }.max(1);
        self.placed(span.start.minus(margin), span.ticks().saturating_add(2 * margin))
    }

    /// The visible range if `span` can be made out in it, or else one in which it can.
    pub fn revealing(&self, span: Span) -> Span {
        const SMALLEST_SHARE: u64 = 100;
        let visible = self.span.ticks();
        if span.ticks() > visible || span.ticks() == 0 {
            self.framing(span)
        } else if span.ticks() < visible / SMALLEST_SHARE {
            self.framing(self.framing(span))
        } else if self.span.contains(span.start) && self.span.contains(span.end) {
            self.span
        } else {
            self.placed(span.start.minus((visible - span.ticks()) / 2), visible)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zooming_reaches_one_tick_and_comes_back_on_a_far_clock() {
        let far = Tick(1 << 62);
        let run = Span::between(far, far.plus(1_000_000_007));
        let mut zoom = Zoom::new(run, Span::between(Tick(0), Tick(u64::MAX)));
        for _ in 0..300 {
            zoom.keep_showing(zoom.scaled(0.9, 0.25));
        }
        assert_eq!(zoom.span().ticks(), 1);
        assert!(zoom.span().start.since(far).abs_diff(250_000_002) < 20);
        assert_eq!(zoom.panned(zoom.span(), 0.01).start, zoom.span().start.plus(1));
        for _ in 0..300 {
            zoom.keep_showing(zoom.scaled(1.1, 0.9));
        }
        assert_eq!(zoom.span(), zoom.whole());
    }
}
