//! An offset and a drift for every clock, from the estimates for pairs.

use model::{IndexVec, MapItems, ProcessId, Span};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::evidence::{self, ClockOf, Evidence};
use super::line::Line;
use super::pair::{self, Estimate};
use super::soundness::Soundness;
use super::{relaxation, sharing};
use crate::Trace;

pub struct Pair {
    pub evidence: Evidence,
    pub estimate: Option<Estimate>,
}

/// A clock in a tree of the most reliable estimates.
#[derive(Clone, Copy)]
pub struct Placed {
    /// The tree's root.
    pub tree: ProcessId,
    /// To the clock that the others of its tree are set by.
    pub line: Line,
    /// That of the last estimate on the way from the root that found a difference.
    pub tolerance: f64,
}

pub type Forest = IndexVec<ProcessId, Placed>;

/// From its first event to its last.
pub fn lifetime(trace: &Trace, process: ProcessId) -> Span {
    let extents = trace.processes[process].lane_ids().filter_map(|lane| trace.lanes[lane].extent);
    extents.reduce(Span::union).unwrap_or(Span::at(trace.clock.run.start))
}

/// The line that corrects each process. Those that are `left_out` keep their times, and nothing goes by them.
pub fn fit(trace: &Trace, soundness: &Soundness, left_out: &IndexVec<ProcessId, bool>) -> IndexVec<ProcessId, Line> {
    let own_clocks: ClockOf =
        left_out.iter_enumerated().map(|(process, &is_out)| (!is_out).then_some(process)).collect();
    let lifetimes: IndexVec<_, _> = trace.processes.indices().map(|process| lifetime(trace, process)).collect();
    let mut pairs = estimate_all(trace, soundness, &own_clocks, &lifetimes);
    if !pairs.iter().any(|pair| pair::is_contradicted(&pair.evidence)) {
        return trace.processes.map(|_| Line::IDENTITY);
    }
    // Processes that turn out to share a clock are fitted again as one, so that noise does not part them.
    let mut forest = grow_forest(&pairs, own_clocks.len());
    let clock_of = sharing::shared_clocks(&forest, &pairs, &own_clocks, &lifetimes, trace.clock.run.start);
    if clock_of != own_clocks {
        pairs = estimate_all(trace, soundness, &clock_of, &lifetimes);
        forest = grow_forest(&pairs, own_clocks.len());
    }
    let clocks: Vec<_> = clock_of.iter().flatten().copied().collect();
    keep_the_commonest(&mut forest, &clocks);
    relaxation::relax(&mut forest, &pairs, &clocks);
    clock_of.map(|clock| clock.map_or(Line::IDENTITY, |clock| forest[clock].line))
}

fn estimate_all(
    trace: &Trace,
    soundness: &Soundness,
    clock_of: &ClockOf,
    lifetimes: &IndexVec<ProcessId, Span>,
) -> Vec<Pair> {
    let estimated = |evidence: Evidence| {
        let lifetime = lifetimes[evidence.second].ticks() as f64;
        let estimate = pair::estimate(&evidence, lifetime, trace.contradictions.largest as f64);
        Pair { evidence, estimate }
    };
    evidence::gather(trace, soundness, clock_of).into_par_iter().map(estimated).collect()
}

/// A neighbour in a tree.
#[derive(Clone, Copy)]
struct Link {
    clock: ProcessId,
    /// From the neighbour's times.
    line: Line,
    tolerance: f64,
}

/// Kruskal's spanning forest, by doubt.
fn most_reliable_links(pairs: &[Pair], clocks: usize) -> IndexVec<ProcessId, Vec<Link>> {
    fn root_of(parents: &mut IndexVec<ProcessId, ProcessId>, mut clock: ProcessId) -> ProcessId {
        while parents[clock] != clock {
            parents[clock] = parents[parents[clock]];
            clock = parents[clock];
        }
        clock
    }
    let mut estimated: Vec<_> = pairs.iter().filter_map(|pair| Some((&pair.evidence, pair.estimate?))).collect();
    estimated.sort_by(|(_, a), (_, b)| a.doubt.total_cmp(&b.doubt));
    let mut parents: IndexVec<ProcessId, _> = (0..clocks as u32).map(ProcessId).collect();
    let mut links = parents.map(|_| Vec::new());
    for (&Evidence { first, second, .. }, Estimate { line, tolerance, .. }) in estimated {
        let kept = root_of(&mut parents, first);
        let joined = root_of(&mut parents, second);
        if kept != joined {
            parents[joined] = kept;
            links[first].push(Link { clock: second, line, tolerance });
            links[second].push(Link { clock: first, line: line.inverse(), tolerance });
        }
    }
    links
}

fn grow_forest(pairs: &[Pair], clocks: usize) -> Forest {
    let links = most_reliable_links(pairs, clocks);
    let mut forest: Forest =
        links.indices().map(|tree| Placed { tree, line: Line::IDENTITY, tolerance: f64::INFINITY }).collect();
    let mut is_placed = links.map(|_| false);
    for root in links.indices() {
        let mut pending = vec![root];
        while let Some(clock) = pending.pop() {
            if std::mem::replace(&mut is_placed[clock], true) {
                continue;
            }
            let parent = forest[clock];
            for link in links[clock].iter().filter(|link| !is_placed[link.clock]) {
                let tolerance = if link.line == Line::IDENTITY { parent.tolerance } else { link.tolerance };
                forest[link.clock] = Placed { tree: root, line: link.line.then(parent.line), tolerance };
                pending.push(link.clock);
            }
        }
    }
    forest
}

/// Sets each tree by the clock that most of its processes have, or among equals by the middle one.
/// `clocks` has an item for each process.
fn keep_the_commonest(forest: &mut Forest, clocks: &[ProcessId]) {
    let mut sorted: Vec<_> = clocks.iter().map(|&clock| forest[clock]).collect();
    sorted.sort_by(|a, b| {
        a.tree.cmp(&b.tree).then(a.line.offset.total_cmp(&b.line.offset)).then(a.line.drift.total_cmp(&b.line.drift))
    });
    let mut references = FxHashMap::default();
    for tree in sorted.chunk_by(|a, b| a.tree == b.tree) {
        let alike = || tree.chunk_by(|a, b| a.line == b.line);
        let most = alike().map(<[_]>::len).max();
        let commonest: Vec<_> = alike().filter(|same| Some(same.len()) == most).map(|same| same[0].line).collect();
        let middle = [commonest[(commonest.len() - 1) / 2], commonest[commonest.len() / 2]];
        // Of two in the middle, the one nearer to the lowest rank's.
        references.insert(tree[0].tree, middle[usize::from(middle[1].offset.abs() < middle[0].offset.abs())]);
    }
    for placed in forest {
        if let Some(&reference) = references.get(&placed.tree) {
            placed.line = if placed.line == reference { Line::IDENTITY } else { placed.line.then(reference.inverse()) };
        }
    }
}
