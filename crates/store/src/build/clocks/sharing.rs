//! Which processes share a clock. The system tree cannot tell: some tracers give each process of a host its own zero.

use model::{IndexVec, MapItems, ProcessId, Span, Tick};

use super::evidence::ClockOf;
use super::fit::{Forest, Pair};
use super::pair::is_contradicted;

/// A cluster is this many times narrower than its distance from the next clock. Among thousands of clocks, some are
/// close by chance.
const ISOLATION: f64 = 4.0;

#[derive(Clone, Copy)]
struct Candidate {
    process: ProcessId,
    tree: ProcessId,
    /// Its shifts at the start and the end of the run.
    shifts: [f64; 2],
    tolerance: f64,
}

impl Candidate {
    fn distance(&self, other: &Candidate) -> f64 {
        (self.shifts[0] - other.shifts[0]).abs().max((self.shifts[1] - other.shifts[1]).abs())
    }
}

/// Clocks that are next to each other in order of their shifts.
struct Cluster<'a> {
    members: &'a [Candidate],
    /// From the nearest clock outside it.
    distance: f64,
}

impl Cluster<'_> {
    fn width(&self) -> f64 {
        let width_at = |end: usize| {
            let shifts = || self.members.iter().map(|member| member.shifts[end]);
            shifts().fold(f64::MIN, f64::max) - shifts().fold(f64::MAX, f64::min)
        };
        width_at(0).max(width_at(1))
    }

    fn is_tight(&self, tree_size: usize) -> bool {
        let width = self.width();
        let is_most = 2 * self.members.len() > tree_size;
        (is_most || ISOLATION * width <= self.distance) && self.members.iter().all(|member| width <= member.tolerance)
    }

    fn holds_a_contradiction(&self, contradicted: &IndexVec<ProcessId, Vec<ProcessId>>) -> bool {
        let mut processes: Vec<_> = self.members.iter().map(|member| member.process).collect();
        processes.sort_unstable();
        processes.iter().flat_map(|&process| &contradicted[process]).any(|other| processes.binary_search(other).is_ok())
    }

    /// At its widest gap.
    fn split(&self) -> [Self; 2] {
        let gap = |index: usize| self.members[index - 1].distance(&self.members[index]);
        let widest = (1..self.members.len()).max_by(|&a, &b| gap(a).total_cmp(&gap(b))).unwrap_or(1);
        let distance = self.distance.min(gap(widest));
        [&self.members[..widest], &self.members[widest..]].map(|members| Cluster { members, distance })
    }
}

/// Joins the clocks whose estimates differ by less than they can be trusted, unless they contradict each other.
pub fn shared_clocks(
    forest: &Forest,
    pairs: &[Pair],
    own_clocks: &ClockOf,
    lifetimes: &IndexVec<ProcessId, Span>,
    time_zero: Tick,
) -> ClockOf {
    let mut contradicted = forest.map(|_| Vec::new());
    for Pair { evidence, .. } in pairs {
        if is_contradicted(evidence) && evidence.lower.len() + evidence.upper.len() > 1 {
            contradicted[evidence.first].push(evidence.second);
        }
    }
    let mut candidates = Vec::new();
    for &process in own_clocks.iter().flatten() {
        let placed = forest[process];
        let run = lifetimes[placed.tree];
        let from_root = placed.line.inverse();
        let shifts = [run.start, run.end].map(|time| from_root.shift_at(time.offset_from(time_zero)));
        candidates.push(Candidate { process, tree: placed.tree, shifts, tolerance: placed.tolerance });
    }
    let middle = |candidate: &Candidate| candidate.shifts[0].midpoint(candidate.shifts[1]);
    candidates.sort_by(|a, b| a.tree.cmp(&b.tree).then(middle(a).total_cmp(&middle(b))));

    let mut clock_of = own_clocks.clone();
    for tree in candidates.chunk_by(|a, b| a.tree == b.tree) {
        let mut pending = vec![Cluster { members: tree, distance: f64::INFINITY }];
        while let Some(cluster) = pending.pop() {
            if cluster.is_tight(tree.len()) && !cluster.holds_a_contradiction(&contradicted) {
                let lowest = cluster.members.iter().map(|member| member.process).min();
                for member in cluster.members {
                    clock_of[member.process] = lowest;
                }
            } else if cluster.width() > 0.0 {
                pending.extend(cluster.split());
            }
        }
    }
    clock_of
}
