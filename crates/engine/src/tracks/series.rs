//! A track with its samples.

use std::sync::Arc;

use model::{Cancel, Cancelled, CounterId, CounterMode, IndexVec, LaneId, MapItems, Track, TrackId};
use rayon::prelude::*;
use store::{Readings, Series, Ticks, Trace};

/// A counter, or a formula of counters, with its series on every lane that has one.
pub struct TrackSeries {
    pub track: Arc<Track>,
    /// One for each of the track's lanes.
    pub series: Vec<Arc<Series>>,
}

impl TrackSeries {
    /// Each series with the lane that recorded it, in order of lane.
    pub fn with_lanes(&self) -> impl DoubleEndedIterator<Item = (LaneId, &Series)> {
        self.track.lanes.iter().copied().zip(self.series.iter().map(Arc::as_ref))
    }

    pub(super) fn recorded_by(&self, lane: LaneId) -> impl Iterator<Item = &Series> {
        self.track.series_on(lane).map(|id| &*self.series[id.index as usize])
    }

    /// For each lane: the series that it recorded, or else one whose scope covers it.
    pub fn by_lane(&self, trace: &Trace) -> IndexVec<LaneId, Option<&Series>> {
        let mut by_lane = trace.lanes.map(|_| None);
        for (_, series) in self.with_lanes().rev() {
            for &lane in series.coverage.iter().flat_map(|coverage| &coverage.lanes) {
                by_lane[lane] = Some(series);
            }
        }
        for (lane, series) in self.with_lanes().rev() {
            by_lane[lane] = Some(series);
        }
        by_lane
    }

    /// The same counter with its recorded values as levels, in place of their rate.
    pub(super) fn as_recorded(&self, cancel: &Cancel) -> Result<NewTrack, Cancelled> {
        let held = |(&lane, series): (&LaneId, &Arc<Series>)| {
            cancel.check()?;
            Ok(LaneSeries { lane, series: held_series(series, series.ticks.clone(), series.values.clone()) })
        };
        let track = &self.track;
        Ok(NewTrack {
            name: format!("{} (as recorded)", track.name).into(),
            unit: track.recorded_unit.clone(),
            recorded_unit: track.recorded_unit.clone(),
            description: track.description.clone(),
            mode: CounterMode::HELD,
            series: track.lanes.par_iter().zip(&self.series).map(held).collect::<Result<_, Cancelled>>()?,
        })
    }
}

pub(super) struct LaneSeries {
    pub lane: LaneId,
    pub series: Arc<Series>,
}

/// A [`Track`] that has no id yet.
pub(super) struct NewTrack {
    pub name: Arc<str>,
    pub unit: Arc<str>,
    pub recorded_unit: Arc<str>,
    pub description: String,
    pub mode: CounterMode,
    /// In order of lane.
    pub series: Vec<LaneSeries>,
}

impl NewTrack {
    pub fn with_id(self, id: TrackId) -> TrackSeries {
        let NewTrack { name, unit, recorded_unit, description, mode, series } = self;
        let lanes = series.iter().map(|recorded| recorded.lane).collect();
        TrackSeries {
            track: Arc::new(Track { id, name, unit, recorded_unit, description, mode, lanes }),
            series: series.into_iter().map(|recorded| recorded.series).collect(),
        }
    }
}

/// Values that each hold until the next, and that cover what `like` does.
pub(super) fn held_series(like: &Series, ticks: Ticks, values: Readings) -> Arc<Series> {
    let mut series = Series::new(like.counter, CounterMode::HELD, ticks, values, 1);
    series.coverage = like.coverage.clone();
    series.holds_on = false;
    Arc::new(series)
}

/// The counters whose growth can be given to functions.
pub fn synchronous(trace: &Trace) -> Vec<CounterId> {
    let mut is_synchronous = trace.counters.map(|_| false);
    for series in trace.lanes.iter().flat_map(|lane| &lane.series) {
        is_synchronous[series.counter] |= series.is_synchronous;
    }
    trace.counters.indices().filter(|&id| is_synchronous[id] && trace.counters[id].mode.is_accumulated()).collect()
}
