//! The table of counters.

use std::sync::Arc;

use model::query::Lead;
use model::query::Value::{self, Count, Number, Text};
use model::{Cancelled, Span};
use store::Reading;

use super::cells::constant;
use super::rows::{Row, TableOf};
use crate::scope::Scope;
use crate::sums::{self, TrackSummary};
use crate::tracks::TrackSeries;

impl Row for TrackSummary {
    fn lead(&self) -> Lead {
        self.peak.map_or(Lead::Nowhere, |peak| Lead::Place { lane: peak.lane, time: Some(peak.time) })
    }
}

pub fn table(scope: &Scope, span: Span, tracks: &[Arc<TrackSeries>]) -> Result<TableOf<TrackSummary>, Cancelled> {
    let mut table = TableOf::new(sums::track_summaries(scope, span, tracks)?);
    table.column("name", "Counter", |_, row| Text(row.of.track.name.clone()));
    table.untitled("unit", |_, row| Text(row.of.track.recorded_unit.clone()));
    table.column("mode", "Mode", |_, row| Value::text(row.of.track.mode.name()));
    table.column("scope", "Scope", |_, row| coverage(&row.of));
    table.column("locations", "Lanes", |_, row| Count(row.locations));
    table.column("samples", "Samples", |_, row| Count(row.samples));
    table.untitled("min", |_, row| Value::or_missing(row.values, |values| recorded(values.least)));
    table.untitled("max", |_, row| Value::or_missing(row.values, |values| recorded(values.most)));
    table.column("level_min", "Min", |_, row| Value::or_missing(row.levels, |levels| Number(levels.least)));
    table.column("level_mean", "Mean", |_, row| Value::or_missing(row.levels, |levels| Number(levels.mean())));
    table.column("level_max", "Max", |_, row| Value::or_missing(row.levels, |levels| Number(levels.most)));
    table.column("level_unit", "Unit", |_, row| Text(row.of.track.unit.clone()));
    table.untitled("description", |_, row| Value::text(row.of.track.description.as_str()));
    Ok(table)
}

fn coverage(track: &TrackSeries) -> Value {
    match track.series.first().and_then(|series| series.coverage.as_ref()) {
        Some(only) if track.series.len() == 1 => Value::text(only.name.as_str()),
        Some(_) => constant("several"),
        None => constant("own lane"),
    }
}

/// A float, unless that would round it.
fn recorded(reading: Reading) -> Value {
    const LARGEST_EXACT: u128 = 1 << f64::MANTISSA_DIGITS;
    match reading.whole() {
        Some(number) if number.unsigned_abs() > LARGEST_EXACT => Value::Whole(number),
        _ => Number(reading.as_f64()),
    }
}
