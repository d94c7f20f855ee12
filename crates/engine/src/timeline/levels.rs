//! Counters in rows: as a plot of one series, or as one track on all lanes.

use model::query::{Buckets, LevelRange};
use model::{Cancel, Cancelled, IndexVec, LaneId, SeriesId, Span};
use rayon::prelude::*;
use store::{Levels, Series};

use crate::scope::Scope;
use crate::tracks::{TrackSeries, Tracks};

fn range_of(levels: Levels) -> Option<LevelRange> {
    levels.some().map(|Levels { least, most, .. }| LevelRange { least, most })
}

/// Each bucket's levels over all of `series`.
fn by_bucket(series: &[&Series], buckets: &Buckets, cancel: &Cancel) -> Result<Vec<Option<LevelRange>>, Cancelled> {
    let of_bucket = |bucket: usize| {
        cancel.check()?;
        let span = buckets.span(bucket..bucket + 1);
        Ok(range_of(series.iter().map(|series| series.levels_in(span)).fold(Levels::NONE, Levels::and)))
    };
    (0..buckets.count()).map(of_bucket).collect()
}

pub fn plot_levels(
    tracks: &Tracks,
    id: SeriesId,
    buckets: &Buckets,
    cancel: &Cancel,
) -> Result<Vec<Option<LevelRange>>, Cancelled> {
    by_bucket(&[&tracks.get(id.track).series[id.index as usize]], buckets, cancel)
}

/// The counter that is shown on all lanes, on one scale.
pub struct ShadedLanes<'a> {
    series_of: IndexVec<LaneId, Option<&'a Series>>,
    pub range: LevelRange,
}

impl<'a> ShadedLanes<'a> {
    /// None if no shown lane has a level in `span`.
    pub fn new(scope: &Scope, track: &'a TrackSeries, span: Span) -> Option<Self> {
        let series_of = track.by_lane(&scope.trace);
        let lanes = scope.shown.lanes.par_iter().filter(|_| !scope.cancel.is_set());
        let levels = lanes.filter_map(|&lane| series_of[lane]).map(|series| series.levels_in(span));
        let range = range_of(levels.reduce(|| Levels::NONE, Levels::and))?;
        Some(ShadedLanes { series_of, range })
    }

    pub fn levels(
        &self,
        lanes: &[LaneId],
        buckets: &Buckets,
        cancel: &Cancel,
    ) -> Result<Vec<Option<LevelRange>>, Cancelled> {
        let series: Vec<_> = lanes.iter().filter_map(|&lane| self.series_of[lane]).collect();
        by_bucket(&series, buckets, cancel)
    }
}
