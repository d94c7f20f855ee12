//! The buckets of which nothing is known.

use model::query::{Buckets, Gap};
use model::{LaneId, Span};
use store::Trace;

/// Where nothing was measured, and what follows the end of a damaged file. Empty if the lanes have neither.
pub fn gaps(trace: &Trace, lanes: &[LaneId], buckets: &Buckets) -> Vec<Option<Gap>> {
    let window = buckets.whole();
    let mut gaps = Vec::new();
    let mut cover = |span: Span, gap| {
        gaps.resize(buckets.count(), None);
        let first = buckets.index_of(span.start);
        let last = buckets.index_of(span.end).max(first + 1).min(buckets.count() - 1);
        gaps[first..=last].fill(Some(gap));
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
    gaps
}
