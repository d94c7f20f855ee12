//! What counters add up to, by track and by function.

use std::sync::Arc;

use model::{Cancelled, CounterId, FunctionId, IndexVec, LaneId, MapItems, PathId, Span, Tick};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use store::{Calls, Levels, Reading, Series};

use crate::cancellable::Cancellable;
use crate::scope::Scope;
use crate::tracks::TrackSeries;

pub struct TrackSummary {
    pub of: Arc<TrackSeries>,
    pub locations: u64,
    pub samples: u64,
    pub levels: Option<Levels>,
    /// Of the values as recorded.
    pub values: Option<ValueRange>,
    pub peak: Option<Peak>,
}

#[derive(Clone, Copy)]
pub struct ValueRange {
    pub least: Reading,
    pub most: Reading,
}

/// Where a level is highest.
#[derive(Clone, Copy)]
pub struct Peak {
    pub lane: LaneId,
    pub time: Tick,
}

struct SeriesLevels<'a> {
    lane: LaneId,
    series: &'a Series,
    levels: Levels,
}

/// Leaves out the tracks that no shown lane records.
pub fn track_summaries(scope: &Scope, span: Span, tracks: &[Arc<TrackSeries>]) -> Result<Vec<TrackSummary>, Cancelled> {
    let mut summaries = tracks.par_iter().map(|track| summarise(scope, span, track)).collect::<Result<Vec<_>, _>>()?;
    summaries.retain(|summary| summary.locations > 0);
    Ok(summaries)
}

fn summarise(scope: &Scope, span: Span, track: &Arc<TrackSeries>) -> Result<TrackSummary, Cancelled> {
    let mut shown = Vec::new();
    let mut samples = 0;
    let mut values = None;
    for (lane, series) in track.with_lanes().filter(|&(lane, _)| scope.shown.has_lane[lane]) {
        let inside = series.samples_in(span);
        let readings = inside.clone().until_cancelled(&scope.cancel).map(|sample| series.values.exact(sample));
        for value in readings.filter(|value| value.as_f64().is_finite()) {
            let range = values.get_or_insert(ValueRange { least: value, most: value });
            if value.is_below(range.least) {
                range.least = value;
            } else if range.most.is_below(value) {
                range.most = value;
            }
        }
        scope.cancel.check()?;
        samples += inside.len() as u64;
        shown.push(SeriesLevels { lane, series, levels: series.levels_in(span) });
    }
    let highest = shown.iter().max_by(|a, b| a.levels.most.total_cmp(&b.levels.most));
    Ok(TrackSummary {
        of: track.clone(),
        locations: shown.chunk_by(|a, b| a.lane == b.lane).count() as u64,
        samples,
        levels: shown.iter().map(|series| series.levels).fold(Levels::NONE, Levels::and).some(),
        values,
        peak: highest.map(|series| peak_of(series, span)),
    })
}

fn peak_of(&SeriesLevels { lane, series, levels }: &SeriesLevels, span: Span) -> Peak {
    let sample = series.samples_in(span).find(|&sample| series.level(sample) == levels.most);
    Peak { lane, time: sample.map_or(span.start, |sample| series.ticks.at(sample)) }
}

/// How much a counter grows while each function is the innermost call.
pub fn growth_by_function(
    scope: &Scope,
    span: Span,
    counter: CounterId,
) -> Result<FxHashMap<FunctionId, f64>, Cancelled> {
    let mut totals = FxHashMap::default();
    for lane in scope.shown.lanes.iter().map(|&lane| &scope.trace.lanes[lane]) {
        for series in lane.series.iter().filter(|series| series.counter == counter && series.is_synchronous) {
            let by_path = growth_by_path(scope, span, &lane.calls, series)?;
            for (path, growth) in lane.calls.paths.iter().zip(by_path).skip(1) {
                *totals.entry(path.function).or_default() += growth;
            }
        }
    }
    Ok(totals)
}

/// Between two samples a counter is taken to grow evenly.
fn growth_by_path(
    scope: &Scope,
    span: Span,
    calls: &Calls,
    series: &Series,
) -> Result<IndexVec<PathId, f64>, Cancelled> {
    let ticks_per_second = scope.trace.clock.ticks_per_second as f64;
    let inside = series.samples_in(span);
    let touching = inside.start.saturating_sub(1)..inside.end.min(series.ticks.len() - 1);
    let mut by_path = calls.paths.map(|_| 0.0);
    for sample in touching.until_cancelled(&scope.cancel).filter(|&sample| series.level(sample).is_finite()) {
        let part =
            Span { start: series.ticks.at(sample).max(span.start), end: series.ticks.at(sample + 1).min(span.end) };
        calls.time_by_path(part, calls.entries_in(part), &mut |path, ticks| {
            by_path[path] += series.level(sample) * ticks as f64 / ticks_per_second;
        });
    }
    scope.cancel.check()?;
    Ok(by_path)
}
