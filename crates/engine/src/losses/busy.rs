//! What each lane does in a range when it does not wait.

use std::ops::Range;

use analysis::{Analysis, Profile};
use model::{CallPathId, Cancelled, Idx, IndexVec, LaneId, Span, Topology};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::scope::Scope;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct PathTicks {
    pub path: CallPathId,
    pub ticks: f64,
}

/// Exclusive times, in order of path.
#[derive(Default, Serialize, Deserialize)]
pub struct Busy {
    pub all: Vec<PathTicks>,
    /// The part of a main thread's time in which its workers have nothing to do.
    pub serial: Vec<PathTicks>,
}

impl Busy {
    pub fn of_lanes(scope: &Scope, analysis: &Analysis, span: Span) -> Result<IndexVec<LaneId, Busy>, Cancelled> {
        Self::of_some(scope, analysis, 0..scope.trace.lanes.len(), span).map(IndexVec::from)
    }

    pub fn of_some(
        scope: &Scope,
        analysis: &Analysis,
        lanes: Range<usize>,
        span: Span,
    ) -> Result<Vec<Busy>, Cancelled> {
        let trace = &*scope.trace;
        let of_lane = |profile: &mut Profile, lane| {
            scope.cancel.check()?;
            let lane = LaneId::from_usize(lane);
            let Some(life) = trace.lanes[lane].extent.map(|extent| extent.within(span)) else {
                return Ok(Busy::default());
            };
            let team = &analysis.teams[trace.location(lane).process];
            profile.clear();
            if team.is_outstayed_by(lane) {
                for employed in analysis.lanes[lane].idle.gaps_in(life) {
                    profile.add(lane, employed);
                }
            } else {
                profile.add(lane, life);
            }
            let all = listed(profile);
            profile.clear();
            if trace.main_lane_of(lane) == lane {
                for serial in team.serial.spans_in(life) {
                    profile.add(lane, serial);
                }
            }
            Ok(Busy { all, serial: listed(profile) })
        };
        lanes.into_par_iter().map_init(|| Profile::new(trace, analysis), of_lane).collect()
    }

    pub fn ticks_in(&self, path: CallPathId) -> f64 {
        self.all.binary_search_by_key(&path, |busy| busy.path).map_or(0.0, |index| self.all[index].ticks)
    }

    pub fn ticks_among(&self, wanted: &IndexVec<CallPathId, bool>) -> f64 {
        self.all.iter().filter(|busy| wanted[busy.path]).map(|busy| busy.ticks).sum()
    }
}

fn listed(profile: &Profile) -> Vec<PathTicks> {
    let all = profile.paths().iter().map(|&path| PathTicks { path, ticks: profile.ticks(path) });
    let mut all: Vec<_> = all.filter(|busy| busy.ticks > 0.0).collect();
    all.sort_unstable_by_key(|busy| busy.path);
    all
}
