//! The few lanes that stand for a row of many, so that a picture's cost follows its rows and not the lanes.

use std::hash::BuildHasher;

use model::query::{Representative, Timeline};
use model::{IndexVec, LaneId, MapItems, Span};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use store::{Lane, Trace};

use super::strips::WeightedLane;

/// Beside the row's two extremes.
const STRATA: usize = 3;
const SLICES: usize = 32;

pub fn is_sampled(question: &Timeline) -> bool {
    const MOST_LANES: usize = 2048;
    let in_large_rows = question.rows.iter().map(|row| row.lanes.len()).filter(|&lanes| lanes > STRATA + 2);
    question.may_sample && in_large_rows.sum::<usize>() > MOST_LANES
}

/// Scatters lanes, so that no choice falls in step with a period in their order, such as that of a rank's threads.
pub fn scattered(lane: LaneId) -> u32 {
    (FxBuildHasher.hash_one(FxBuildHasher.hash_one(lane)) >> 32) as u32
}

/// Each lane's time in MPI, slice by slice of the run.
pub struct MpiTimes {
    run: Span,
    /// For the end of each slice, each lane's ticks until then. They are not numbers for a lane that never calls MPI.
    until: Vec<IndexVec<LaneId, f32>>,
}

fn slice_of(run: Span, slice: usize) -> Span {
    let edge = |slice: usize| run.start.plus((u128::from(run.ticks()) * slice as u128 / SLICES as u128) as u64);
    Span { start: edge(slice), end: edge(slice + 1) }
}

impl MpiTimes {
    pub fn new(trace: &Trace) -> Self {
        let run = trace.clock.run;
        let slices: [Span; SLICES] = std::array::from_fn(|slice| slice_of(run, slice));
        let is_mpi = trace.functions.map(|function| function.is_mpi());
        let of_lane = |Lane { calls, .. }: &Lane| {
            let mpi_paths = calls.paths_of(|function| is_mpi[function]);
            if !mpi_paths.raw.contains(&true) {
                return [f32::NAN; SLICES];
            }
            let mut so_far = 0;
            slices.map(|slice| {
                so_far += calls.ticks_among(slice, &mpi_paths);
                so_far as f32
            })
        };
        let by_lane: Vec<_> = trace.lanes.raw.par_iter().map(of_lane).collect();
        MpiTimes { run, until: (0..SLICES).map(|slice| by_lane.iter().map(|lane| lane[slice]).collect()).collect() }
    }

    /// The lanes with the least and the most time in MPI over the run, and the median of each third of the others.
    pub fn sample(&self, lanes: &[LaneId]) -> Vec<WeightedLane> {
        if lanes.len() <= STRATA + 2 {
            return WeightedLane::each(lanes);
        }
        let whole_run = &self.until[SLICES - 1];
        let key_of = |&lane: &LaneId| (whole_run[lane].to_bits(), scattered(lane), lane);
        let mut keys: Vec<_> = lanes.iter().map(key_of).collect();
        let mut take = |place: usize, weight: usize| {
            let (_, &mut (.., lane), _) = keys.select_nth_unstable(place);
            WeightedLane { lane, weight: weight as u32 }
        };
        let edge = |stratum: usize| 1 + (lanes.len() - 2) * stratum / STRATA;
        let mut sample = vec![take(0, 1), take(lanes.len() - 1, 1)];
        for stratum in 0..STRATA {
            sample.push(take(edge(stratum).midpoint(edge(stratum + 1)), edge(stratum + 1) - edge(stratum)));
        }
        sample
    }

    /// The few of `lanes` that are the most extreme in the slices which `span` touches.
    pub fn candidates(&self, lanes: &[LaneId], span: Span, which: Representative) -> Vec<LaneId> {
        const FEW: usize = 4;
        let first = (0..SLICES - 1).take_while(|&slice| slice_of(self.run, slice).end <= span.start).count();
        let last = (0..SLICES - 1).take_while(|&slice| slice_of(self.run, slice).end < span.end).count().max(first);
        let sign = if which == Representative::LeastMpi { 1.0 } else { -1.0 };
        let extremity = |lane: LaneId| {
            let ticks = self.until[last][lane] - first.checked_sub(1).map_or(0.0, |before| self.until[before][lane]);
            if ticks.is_nan() { f32::INFINITY } else { sign * ticks }
        };
        let mut ranked: Vec<_> = lanes.iter().map(|&lane| (extremity(lane), lane)).collect();
        if ranked.len() > FEW {
            ranked.select_nth_unstable_by(FEW, |(a, one), (b, other)| a.total_cmp(b).then(one.cmp(other)));
        }
        ranked.into_iter().take(FEW).map(|(_, lane)| lane).collect()
    }
}
