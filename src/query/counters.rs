//! Counters as they are plotted, derived and summed.

use std::sync::Arc;

use exmex::Express;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Scope;
use crate::text;
use crate::trace::*;

/// A counter, or a formula of counters, with its series on every lane that has one.
pub struct Track {
    pub name: Arc<str>,
    /// Of its levels, which are per second for an accumulated counter.
    pub unit: Arc<str>,
    /// Of its values.
    pub recorded_unit: Arc<str>,
    pub description: String,
    pub mode: CounterMode,
    /// Each with the lane that recorded it, in order of lane.
    pub series: Vec<(LaneId, Arc<Series>)>,
}

/// Tracks are compared to see whether an answer is still current, so identity is enough.
impl PartialEq for Track {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl std::fmt::Debug for Track {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.name.fmt(f)
    }
}

/// A track for each counter that has samples.
pub fn tracks(trace: &Trace) -> Vec<Arc<Track>> {
    let mut series_of = trace.counters.map(|_| Vec::new());
    for (id, lane) in trace.lanes.pairs() {
        lane.series.iter().for_each(|series| series_of[series.counter].push((id, series.clone())));
    }
    let track = |(counter, series): (&Counter, &mut Vec<_>)| Track {
        name: counter.name.clone(),
        unit: counter.level_unit().into(),
        recorded_unit: counter.unit.clone(),
        description: counter.description.to_string(),
        mode: counter.mode,
        series: std::mem::take(series),
    };
    trace
        .counters
        .iter()
        .zip(series_of.iter_mut())
        .map(track)
        .filter(|track| !track.series.is_empty())
        .map(Arc::new)
        .collect()
}

pub fn find<'a>(tracks: &'a [Arc<Track>], typed: &str) -> Result<&'a Arc<Track>, String> {
    let exact = tracks.iter().find(|track| &*track.name == typed);
    let similar: Vec<_> = tracks.iter().filter(|track| track.name.eq_ignore_ascii_case(typed.trim())).collect();
    let names = || text::shortened(&tracks.iter().map(|track| &*track.name).collect::<Vec<_>>().join(", "), 400);
    match (exact, similar.as_slice()) {
        (Some(track), _) | (None, &[track]) => Ok(track),
        _ if tracks.is_empty() => Err("This archive has no counters.".into()),
        (None, []) => Err(format!(
            "There is no counter `{typed}`. Put a name with spaces or signs in braces. These are known: {}.",
            names()
        )),
        _ => Err(format!("`{typed}` fits several counters; mind the letter case.")),
    }
}

impl Track {
    pub fn on(&self, lane: LaneId) -> impl Iterator<Item = &Arc<Series>> {
        let first = self.series.partition_point(|(own, _)| *own < lane);
        self.series[first..].iter().take_while(move |(own, _)| *own == lane).map(|(_, series)| series)
    }

    /// For each lane: the series that it recorded, or else one whose scope covers it.
    pub fn by_lane(&self, trace: &Trace) -> IdVec<LaneId, Option<&Series>> {
        let mut by_lane = trace.lanes.map(|_| None);
        for (_, series) in self.series.iter().rev() {
            series
                .coverage
                .iter()
                .flat_map(|coverage| &coverage.lanes)
                .for_each(|&lane| by_lane[lane] = Some(&**series));
        }
        self.series.iter().rev().for_each(|(lane, series)| by_lane[*lane] = Some(&**series));
        by_lane
    }

    /// The same counter with its recorded values as levels, in place of their rate.
    pub fn as_recorded(&self) -> Track {
        let held =
            |(lane, own): &(LaneId, Arc<Series>)| (*lane, held_series(own, own.ticks.to_vec(), own.values.to_vec()));
        let (name, unit) = (format!("{} (as recorded)", self.name).into(), self.recorded_unit.clone());
        let (description, series) = (self.description.clone(), self.series.par_iter().map(held).collect());
        Track { name, recorded_unit: unit.clone(), unit, description, mode: CounterMode::HELD, series }
    }

    /// From `name = formula`, or a formula alone. Accumulated counters enter it as their rates.
    pub fn derived(trace: &Trace, tracks: &[Arc<Track>], typed: &str) -> Result<Track, String> {
        const LONGEST_FORMULA: usize = 500;
        let (name, formula) = typed.split_once('=').filter(|(name, _)| !name.contains('{')).unwrap_or((typed, typed));
        if formula.len() > LONGEST_FORMULA {
            return Err(format!("A formula may have at most {LONGEST_FORMULA} characters."));
        }
        let expression = exmex::parse::<f64>(&spelled_for_exmex(formula))
            .map_err(|error| format!("The formula is not valid: {error}."))?;
        let operands = expression.var_names().iter().map(|name| find(tracks, name)).collect::<Result<Vec<_>, _>>()?;
        let mut finest_first = operands.clone();
        finest_first.sort_by_key(|track| std::cmp::Reverse(track.series.len()));
        let by_lane: Vec<_> = operands.iter().map(|track| track.by_lane(trace)).collect();
        let on_lane = |(lane, like): &(LaneId, Arc<Series>)| {
            // One lane may record a counter for several nodes.
            let coverage = |series: &Series| series.coverage.as_ref().map(|own| own.name.clone());
            let alike = operands.iter().map(|track| track.on(*lane).find(|own| coverage(own) == coverage(like)));
            let inputs = alike
                .zip(&by_lane)
                .map(|(alike, by_lane)| alike.map(|own| &**own).or(by_lane[*lane]))
                .collect::<Option<Vec<_>>>()?;
            let mut ticks: Vec<_> = inputs.iter().flat_map(|series| series.ticks.iter().copied()).collect();
            ticks.sort();
            ticks.dedup();
            let value_at = |&tick: &Tick| {
                expression
                    .eval(&inputs.iter().map(|series| series.level_at(tick)).collect::<Vec<_>>())
                    .unwrap_or(f64::NAN)
            };
            let values = ticks.iter().map(value_at).collect();
            Some((*lane, held_series(like, ticks, values)))
        };
        let mut candidates =
            finest_first.iter().map(|track| track.series.par_iter().filter_map(on_lane).collect::<Vec<_>>());
        let series = candidates
            .find(|series| !series.is_empty())
            .ok_or("The formula names no counter, or no lane has all that it names.")?;
        Ok(Track {
            name: name.trim().into(),
            unit: "".into(),
            recorded_unit: "".into(),
            description: formula.trim().into(),
            mode: CounterMode::HELD,
            series,
        })
    }
}

/// exmex reads no `1e9`, and takes a name that starts like one of its operators for that operator unless it is in braces.
fn spelled_for_exmex(formula: &str) -> String {
    let words = regex::Regex::new(
        r"\{[^}]*\}|[A-Za-z_]\w*\s*\(|(?<name>[A-Za-z_][\w:]*)|(?<digits>[\d.]+)[eE](?<power>[+-]?\d+)",
    );
    let respell = |word: &regex::Captures| match (word.name("name"), word.name("digits")) {
        (Some(name), _) => format!("{{{}}}", name.as_str()),
        (_, Some(digits)) => format!("({}*10^({}))", digits.as_str(), &word["power"]),
        _ => word[0].to_owned(),
    };
    words.expect("the expression is valid").replace_all(formula, respell).into_owned()
}

fn held_series(like: &Series, ticks: Vec<Tick>, values: Vec<f64>) -> Arc<Series> {
    let mut series = Series::new(like.counter, CounterMode::HELD, ticks, values, 1);
    (series.coverage, series.holds_on) = (like.coverage.clone(), false);
    Arc::new(series)
}

pub struct TrackSummary {
    pub track: Arc<Track>,
    pub locations: u64,
    pub samples: u64,
    pub levels: Option<Levels>,
    /// The least and most of the values as recorded.
    pub values: Option<(f64, f64)>,
    /// Where the level is highest.
    pub peak: Option<(LaneId, Tick)>,
}

/// Leaves out the tracks that no shown lane records.
pub fn summaries(scope: &Scope, span: Span, tracks: &[Arc<Track>]) -> Vec<TrackSummary> {
    let summarise = |track: &Arc<Track>| {
        let shown: Vec<_> = track.series.iter().filter(|(lane, _)| scope.shows_lane[*lane]).collect();
        let values = || shown.iter().flat_map(|(_, series)| &series.values[series.samples_in(span)]).copied();
        let range = values()
            .filter(|value| value.is_finite())
            .map(|value| (value, value))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let each: Vec<_> = shown.iter().map(|(lane, series)| (*lane, series, series.levels_in(span))).collect();
        let peak = each.iter().max_by(|a, b| a.2.most.total_cmp(&b.2.most)).map(|(lane, series, levels)| {
            (
                *lane,
                series
                    .samples_in(span)
                    .find(|&sample| series.levels[sample] == levels.most)
                    .map_or(span.start, |sample| series.ticks[sample]),
            )
        });
        let (levels, samples) =
            (each.iter().map(|own| own.2).fold(Levels::NONE, Levels::and).some(), values().count() as u64);
        TrackSummary {
            track: track.clone(),
            locations: shown.chunk_by(|a, b| a.0 == b.0).count() as u64,
            samples,
            levels,
            values: range,
            peak,
        }
    };
    tracks.par_iter().map(summarise).filter(|summary| summary.locations > 0).collect()
}

/// The counters whose growth can be given to functions.
pub fn synchronous(trace: &Trace) -> Vec<CounterId> {
    let mut is_synchronous = trace.counters.map(|_| false);
    trace
        .lanes
        .iter()
        .flat_map(|lane| &lane.series)
        .for_each(|series| is_synchronous[series.counter] |= series.is_synchronous);
    trace.counters.ids().filter(|&id| is_synchronous[id] && trace.counters[id].mode.is_accumulated()).collect()
}

/// How much a counter grows while each function is the innermost call. Between two samples it is taken to grow evenly.
pub fn by_function(scope: &Scope, span: Span, counter: CounterId) -> FxHashMap<FunctionId, f64> {
    let rate = scope.trace.clock.ticks_per_second as f64;
    let add_lane = |mut totals: FxHashMap<FunctionId, f64>, &lane: &LaneId| {
        let Lane { calls, series, .. } = &scope.trace.lanes[lane];
        for series in series.iter().filter(|series| series.counter == counter && series.is_synchronous) {
            let (inside, mut by_path) = (series.samples_in(span), calls.paths.map(|_| 0.0));
            for sample in (inside.start.saturating_sub(1)..inside.end.min(series.ticks.len() - 1))
                .filter(|&sample| series.levels[sample].is_finite())
            {
                let part =
                    Span { start: series.ticks[sample].max(span.start), end: series.ticks[sample + 1].min(span.end) };
                calls.time_by_path(part, calls.entries_in(part), &mut |path, ticks| {
                    by_path[path] += series.levels[sample] * ticks as f64 / rate
                });
            }
            calls
                .paths
                .iter()
                .zip(by_path.iter())
                .skip(1)
                .for_each(|(path, growth)| *totals.entry(path.function).or_default() += growth);
        }
        totals
    };
    scope.lanes.iter().fold(FxHashMap::default(), add_lane)
}
