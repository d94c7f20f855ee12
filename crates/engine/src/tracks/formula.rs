//! A track from a formula of other tracks.

use std::cmp::Reverse;
use std::sync::Arc;

use exmex::{ExError, Express, FlatEx};
use model::{Cancel, Cancelled, CounterMode, Failure, IndexVec, LaneId, Tick, text};
use rayon::prelude::*;
use regex::{Captures, Regex};
use store::{Series, Trace};

use super::series::{LaneSeries, NewTrack, TrackSeries, held_series};
use crate::cancellable::Cancellable;

const LONGEST_FORMULA: usize = 500;

#[derive(Debug, thiserror::Error)]
pub enum FormulaError {
    #[error("A formula may have at most {LONGEST_FORMULA} characters.")]
    TooLong,
    #[error("The formula is not valid: {0}.")]
    Invalid(#[from] ExError),
    #[error("This archive has no counters.")]
    NoCounters,
    #[error("There is no counter `{typed}`. Put a name with spaces or signs in braces. These are known: {known}.")]
    Unknown { typed: String, known: String },
    #[error("`{typed}` fits several counters; mind the letter case.")]
    Ambiguous { typed: String },
    #[error("The formula names no counter, or no lane has all that it names.")]
    NoLane,
}

impl From<FormulaError> for Failure {
    fn from(error: FormulaError) -> Self {
        Failure::Formula { message: error.to_string() }
    }
}

/// From `name = formula`, or a formula alone. Accumulated counters enter it as their rates.
pub fn derive(trace: &Trace, among: &[Arc<TrackSeries>], typed: &str, cancel: &Cancel) -> Result<NewTrack, Failure> {
    let (name, source) = typed.split_once('=').filter(|(name, _)| !name.contains('{')).unwrap_or((typed, typed));
    let formula = Formula::parse(trace, among, source)?;
    let mut finest_first: Vec<_> = formula.operands.iter().map(|operand| operand.track).collect();
    finest_first.sort_by_key(|track| Reverse(track.series.len()));
    for track in finest_first {
        let series = formula.on_lanes_of(track, cancel)?;
        if !series.is_empty() {
            return Ok(NewTrack {
                name: name.trim().into(),
                unit: "".into(),
                recorded_unit: "".into(),
                description: source.trim().into(),
                mode: CounterMode::HELD,
                series,
            });
        }
    }
    Err(FormulaError::NoLane.into())
}

struct Formula<'a> {
    expression: FlatEx<f64>,
    /// In the order of the expression's variables.
    operands: Vec<Operand<'a>>,
}

struct Operand<'a> {
    track: &'a TrackSeries,
    by_lane: IndexVec<LaneId, Option<&'a Series>>,
}

impl<'a> Formula<'a> {
    fn parse(trace: &Trace, among: &'a [Arc<TrackSeries>], source: &str) -> Result<Self, FormulaError> {
        if source.len() > LONGEST_FORMULA {
            return Err(FormulaError::TooLong);
        }
        let expression = exmex::parse::<f64>(&spelled_for_exmex(source))?;
        let mut operands = Vec::new();
        for name in expression.var_names() {
            let track = find(among, name)?;
            operands.push(Operand { track, by_lane: track.by_lane(trace) });
        }
        Ok(Formula { expression, operands })
    }

    /// A series for each of the track's whose lane has all the operands.
    fn on_lanes_of(&self, track: &TrackSeries, cancel: &Cancel) -> Result<Vec<LaneSeries>, Cancelled> {
        let recorded = track.track.lanes.par_iter().zip(&track.series).filter(|_| !cancel.is_set());
        let series = recorded.filter_map(|(&lane, like)| self.on_lane(lane, like, cancel)).collect();
        cancel.check()?;
        Ok(series)
    }

    fn on_lane(&self, lane: LaneId, like: &Series, cancel: &Cancel) -> Option<LaneSeries> {
        let inputs = self.operands.iter().map(|operand| operand.series_like(lane, like)).collect::<Option<Vec<_>>>()?;
        let mut ticks: Vec<_> = inputs.iter().flat_map(|series| series.ticks.iter()).collect();
        ticks.sort();
        ticks.dedup();
        let mut values = Vec::with_capacity(ticks.len());
        values.extend(ticks.iter().until_cancelled(cancel).map(|&tick| self.value_at(&inputs, tick)));
        cancel.check().ok()?;
        Some(LaneSeries { lane, series: held_series(like, ticks.into_iter().collect(), values.into_iter().collect()) })
    }

    fn value_at(&self, inputs: &[&Series], tick: Tick) -> f64 {
        let levels: Vec<_> = inputs.iter().map(|series| series.level_at(tick)).collect();
        self.expression.eval(&levels).unwrap_or(f64::NAN)
    }
}

impl Operand<'_> {
    /// One lane may record a counter for several nodes, so the series that covers the same as `like` comes first.
    fn series_like(&self, lane: LaneId, like: &Series) -> Option<&Series> {
        let alike = self.track.recorded_by(lane).find(|series| coverage_name(series) == coverage_name(like));
        alike.or(self.by_lane[lane])
    }
}

fn coverage_name(series: &Series) -> Option<&str> {
    series.coverage.as_ref().map(|coverage| coverage.name.as_str())
}

fn find<'a>(among: &'a [Arc<TrackSeries>], typed: &str) -> Result<&'a TrackSeries, FormulaError> {
    if let Some(exact) = among.iter().find(|known| &*known.track.name == typed) {
        return Ok(exact);
    }
    let similar: Vec<_> = among.iter().filter(|known| known.track.name.eq_ignore_ascii_case(typed.trim())).collect();
    match similar[..] {
        [only] => Ok(only),
        [] if among.is_empty() => Err(FormulaError::NoCounters),
        [] => {
            let names: Vec<_> = among.iter().map(|known| &*known.track.name).collect();
            Err(FormulaError::Unknown { typed: typed.into(), known: text::shortened(&names.join(", "), 400) })
        }
        _ => Err(FormulaError::Ambiguous { typed: typed.into() }),
    }
}

/// exmex reads no `1e9`, and takes a name that starts like one of its operators for that operator unless it is in braces.
fn spelled_for_exmex(formula: &str) -> String {
    const WORDS: &str = r"\{[^}]*\}|[A-Za-z_]\w*\s*\(|(?<name>[A-Za-z_][\w:]*)|(?<digits>[\d.]+)[eE](?<power>[+-]?\d+)";
    let respell = |word: &Captures| {
        if let Some(name) = word.name("name") {
            format!("{{{}}}", name.as_str())
        } else if let Some(digits) = word.name("digits") {
            format!("({}*10^({}))", digits.as_str(), &word["power"])
        } else {
            word[0].to_owned()
        }
    };
    Regex::new(WORDS).expect("the expression is valid").replace_all(formula, respell).into_owned()
}
