//! How much of each bucket nothing is known of.

use model::query::{Buckets, Gap, GapShare};
use model::{InterruptionKind, LaneId, Span};
use store::Trace;

const KINDS: [Gap; 3] =
    [Gap::Interruption(InterruptionKind::BufferFlush), Gap::Interruption(InterruptionKind::MeasurementOff), Gap::Lost];

/// Where nothing was measured, and what follows the end of a damaged file. Empty if the lanes have neither.
pub fn gaps(trace: &Trace, lanes: &[LaneId], buckets: &Buckets) -> Vec<Option<GapShare>> {
    let window = buckets.whole();
    let mut ticks_in = Vec::new();
    let mut cover = |span: Span, gap: Gap| {
        ticks_in.resize(buckets.count(), [0.0; KINDS.len()]);
        let kind = KINDS.iter().position(|&kind| kind == gap).unwrap_or(0);
        buckets.spread(span, |bucket, ticks| ticks_in[bucket][kind] += ticks as f64 / lanes.len() as f64);
    };
    for lane in lanes.iter().map(|&lane| &trace.lanes[lane]) {
        for interruption in lane.interruptions.iter().filter(|interruption| interruption.span.touches(window)) {
            cover(interruption.span, Gap::Interruption(interruption.kind));
        }
        let last_known = lane.extent.map_or(window.start, |extent| extent.end);
        if lane.incomplete && last_known <= window.end {
            cover(Span { start: last_known, end: window.end }, Gap::Lost);
        }
    }
    let largest = |(bucket, by_kind): (usize, &[f64; KINDS.len()])| {
        let each = KINDS
            .into_iter()
            .zip(by_kind)
            .map(|(gap, &ticks)| GapShare { gap, share: buckets.share_of(bucket, ticks) });
        each.max_by_key(|each| each.share).filter(|largest| largest.share > 0)
    };
    ticks_in.iter().enumerate().map(largest).collect()
}
