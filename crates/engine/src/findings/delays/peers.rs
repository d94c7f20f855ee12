//! How long a lane spends in a hotspot, beside those that it can be compared with.

use model::{LaneId, Process, Topology};

use crate::findings::case::Case;
use crate::findings::hotspots::Hotspot;
use crate::findings::pattern::median;

#[derive(Clone, Copy)]
pub struct Spent {
    pub lane: LaneId,
    pub ticks: f64,
}

impl Spent {
    pub fn of(case: &Case, hotspot: &Hotspot, lane: LaneId) -> Spent {
        Spent { lane, ticks: case.losses.busy[lane].ticks_among(&hotspot.paths) }
    }
}

pub struct Peers {
    /// The least first. Never empty.
    pub all: Vec<Spent>,
    /// Those that are not suspected of being slow, the least first.
    pub others: Vec<Spent>,
}

impl Peers {
    /// Each rank by its lane with the most time in the hotspot. `suspects` is sorted.
    pub fn among_ranks(case: &Case, hotspot: &Hotspot, suspects: &[LaneId]) -> Peers {
        let busiest = |process: &Process| {
            let lanes = process.lanes.clone().rev().map(LaneId).filter(|&lane| !case.losses.busy[lane].all.is_empty());
            lanes.map(|lane| Spent::of(case, hotspot, lane)).max_by(|a, b| a.ticks.total_cmp(&b.ticks))
        };
        let is_suspect =
            |lane| case.trace.process_of(lane).lane_ids().any(|lane| suspects.binary_search(&lane).is_ok());
        Peers::new(case.trace.processes.iter().filter_map(busiest).collect(), is_suspect)
    }

    /// The threads of the process that `lane` is in. `suspects` is sorted.
    pub fn among_threads(case: &Case, hotspot: &Hotspot, lane: LaneId, suspects: &[LaneId]) -> Peers {
        let workers = &case.analysis.teams[case.trace.location(lane).process].workers;
        let threads = workers.iter().copied().chain([case.trace.main_lane_of(lane)]);
        let all = threads.map(|thread| Spent::of(case, hotspot, thread)).collect();
        Peers::new(all, |thread| suspects.binary_search(&thread).is_ok())
    }

    fn new(mut all: Vec<Spent>, is_suspect: impl Fn(LaneId) -> bool) -> Peers {
        all.sort_by(|a, b| a.ticks.total_cmp(&b.ticks));
        let others = all.iter().copied().filter(|peer| !is_suspect(peer.lane)).collect();
        Peers { all, others }
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// The median of the others that run the hotspot at all, or else the one with the least time.
    pub fn typical(&self) -> Option<Spent> {
        let running = &self.others[self.others.partition_point(|peer| peer.ticks == 0.0)..];
        running.get(running.len().saturating_sub(1) / 2).or(self.all.first()).copied()
    }

    /// How far the largest of so many times lies above the usual ones, if they all scatter normally.
    pub fn widest_scatter(&self) -> f64 {
        const SIGMA_PER_DEVIATION: f64 = 1.4826;
        let middle = median(self.all.iter().map(|peer| peer.ticks));
        let sigma = SIGMA_PER_DEVIATION * median(self.all.iter().map(|peer| (peer.ticks - middle).abs()));
        sigma * (2.5 + (2.0 * (self.all.len() as f64).ln()).sqrt())
    }
}
