//! Where on its lane a delay's excess lies. A replay must take it from there, and not from a wait beside it.

use analysis::{Activity, SpanSums};
use model::{CallPathId, IndexVec, LaneId, MapItems, PathId, Span, Tick};
use store::{Calls, partition_point_near};

use crate::findings::case::Case;

#[derive(Clone, Copy, PartialEq)]
enum Time {
    InHotspot,
    OtherWork,
    /// Other lanes may depend on what happens there.
    Synchronising,
}

/// Calls of the hotspot with nothing but other work between them.
struct Piece {
    span: Span,
    ticks: f64,
    saved: f64,
    /// In all earlier pieces.
    saved_before: f64,
}

impl Piece {
    fn share_after(&self, tick: Tick) -> f64 {
        (self.span.end.since(tick) as f64 / self.span.ticks() as f64).min(1.0)
    }

    fn room_after(&self, tick: Tick) -> f64 {
        (self.ticks - self.saved).max(0.0) * self.share_after(tick)
    }
}

pub struct Placement<'a> {
    calls: &'a Calls,
    time_of: IndexVec<PathId, Time>,
    /// In order of time.
    pieces: Vec<Piece>,
    scanned_until: Tick,
    next_entry: usize,
}

impl<'a> Placement<'a> {
    pub fn new(case: &Case<'a>, lane: LaneId, hotspot: &IndexVec<CallPathId, bool>) -> Self {
        let call_paths = &case.analysis.call_paths;
        let time_of = call_paths.of_lane[lane].map(|&path| match call_paths.nodes[path].activity {
            Activity::Work if hotspot[path] => Time::InHotspot,
            Activity::Work => Time::OtherWork,
            _ => Time::Synchronising,
        });
        let calls = &case.trace.lanes[lane].calls;
        Placement { calls, time_of, pieces: Vec::new(), scanned_until: Tick(0), next_entry: 0 }
    }

    /// Saves as much more as `span` needs to hold `ticks`, and returns that. Spans must come in order of end.
    pub fn raise_to(&mut self, span: Span, ticks: f64) -> f64 {
        /// Many spans may reach far back, and each must not go through all pieces again.
        const MOST_REVISITED: usize = 64;
        let known = self.pieces.len();
        self.add_pieces(Span { start: span.start.max(self.scanned_until), end: span.end });
        let first = partition_point_near(&self.pieces, known, |piece| piece.span.end <= span.start);
        let Some(straddling) = self.pieces.get(first) else { return 0.0 };
        let outside = straddling.saved_before + straddling.saved * (1.0 - straddling.share_after(span.start));
        let wanted = ticks - (self.total() - outside);
        let open = &mut self.pieces[first.max(known.saturating_sub(MOST_REVISITED))..];
        let room: f64 = open.iter().map(|piece| piece.room_after(span.start)).sum();
        let more = wanted.min(room);
        if more <= 0.0 {
            return 0.0;
        }
        let mut so_far = open[0].saved_before;
        for piece in open {
            piece.saved += more * piece.room_after(span.start) / room;
            piece.saved_before = so_far;
            so_far += piece.saved;
        }
        more
    }

    /// Saves what the hotspot takes in `span` beyond `most`. Spans must come in order of end.
    pub fn lower_to(&mut self, span: Span, most: f64) {
        let mut spent = 0;
        self.calls.time_by_path(span, self.calls.entries_near(span, self.next_entry), &mut |path, ticks| {
            spent += if self.time_of[path] == Time::InHotspot { ticks } else { 0 };
        });
        self.raise_to(span, spent as f64 - most);
    }

    fn total(&self) -> f64 {
        self.pieces.last().map_or(0.0, |last| last.saved_before + last.saved)
    }

    pub fn finish(self) -> SpanSums {
        let mut sums = SpanSums::default();
        for piece in self.pieces.iter().filter(|piece| piece.saved > 0.0) {
            sums.push(piece.span, piece.saved);
        }
        sums
    }

    fn add_pieces(&mut self, span: Span) {
        self.scanned_until = span.end;
        let saved_before = self.total();
        let entries = self.calls.entries_near(span, self.next_entry);
        self.next_entry = entries.end;
        let mut start = span.start;
        let mut is_open = false;
        for entry in entries.start..=entries.end {
            let end = if entry < entries.end { self.calls.ticks().at(entry) } else { span.end };
            let ticks = end.since(start);
            match (self.time_of[self.calls.stack_after(entry)], self.pieces.last_mut()) {
                (Time::InHotspot, Some(last)) if is_open => {
                    last.span.end = end;
                    last.ticks += ticks as f64;
                }
                (Time::InHotspot, _) if ticks > 0 => {
                    self.pieces.push(Piece {
                        span: Span { start, end },
                        ticks: ticks as f64,
                        saved: 0.0,
                        saved_before,
                    });
                    is_open = true;
                }
                (Time::Synchronising, _) => is_open = false,
                _ => {}
            }
            start = end;
        }
    }
}
