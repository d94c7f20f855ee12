//! Offsets for the bounds that the trees leave unmet, as where data flows one way only. Clocks move no more than needed.

use model::{IndexVec, MapItems, ProcessId};

use super::evidence::Sample;
use super::fit::{Forest, Pair};
use super::pair::wild_among;

/// `effect` must move later than `cause` by at least `ticks`, which are negative where there is slack.
#[derive(Clone, Copy)]
struct Need {
    cause: ProcessId,
    effect: ProcessId,
    ticks: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Followers {
    /// A clock that had no quarrel with a moved one, but has now, most likely shares it.
    MoveAlike,
    MoveLeast,
}

type Shifts = IndexVec<ProcessId, f64>;

/// `clocks` has an item for each process.
pub fn relax(forest: &mut Forest, pairs: &[Pair], clocks: &[ProcessId]) {
    let tree_of = forest.map(|placed| placed.tree);
    let mut between_trees = needs(forest, pairs);
    for need in &mut between_trees {
        *need = Need { cause: tree_of[need.cause], effect: tree_of[need.effect], ..*need };
    }
    between_trees.retain(|need| need.cause != need.effect);
    let trees: Vec<_> = clocks.iter().map(|&clock| tree_of[clock]).collect();
    let solve = |followers| fewest_moved(forest, &between_trees, &trees, followers);
    if let Some(shifts) = solve(Followers::MoveAlike).or_else(|| solve(Followers::MoveLeast)) {
        for placed in forest.iter_mut() {
            placed.line.offset += shifts[placed.tree];
        }
    }
    if let Some(shifts) = fewest_moved(forest, &needs(forest, pairs), clocks, Followers::MoveLeast) {
        for (placed, shift) in forest.iter_mut().zip(shifts) {
            placed.line.offset += shift;
        }
    }
}

fn needs(forest: &Forest, pairs: &[Pair]) -> Vec<Need> {
    let mut needs = Vec::new();
    for Pair { evidence, .. } in pairs.iter().filter(|pair| pair.estimate.is_none_or(|estimate| estimate.is_linear)) {
        let first = forest[evidence.first];
        let second = forest[evidence.second];
        let lead_now = |bound: &Sample| {
            bound.lead + first.line.shift_at(bound.time + bound.lead) - second.line.shift_at(bound.time)
        };
        let is_in_one_tree = first.tree == second.tree;
        let mut add = |cause, effect, excesses| {
            needs.extend(tame_excess(excesses, is_in_one_tree).map(|ticks| Need { cause, effect, ticks }));
        };
        add(evidence.first, evidence.second, evidence.lower.iter().map(lead_now).collect());
        add(evidence.second, evidence.first, evidence.upper.iter().map(|bound| -lead_now(bound)).collect());
    }
    needs
}

/// The largest, unless it stands alone. Against what a tree says, one bound is never enough.
fn tame_excess(mut excesses: Vec<f64>, is_in_one_tree: bool) -> Option<f64> {
    const NEAR: f64 = 1.25;
    excesses.sort_unstable_by(|a, b| b.total_cmp(a));
    let supported = *excesses.get(wild_among(excesses.len()).max(is_in_one_tree.into()))?;
    let largest = excesses[0];
    Some(if largest <= NEAR * supported.max(0.0) { largest } else { supported }.round())
}

/// Moves effects later or causes earlier, whichever moves fewer of `weighed`. Nothing if the needs contradict each other.
fn fewest_moved(forest: &Forest, needs: &[Need], weighed: &[ProcessId], followers: Followers) -> Option<Shifts> {
    let mirrored: Vec<_> = needs.iter().map(|need| Need { cause: need.effect, effect: need.cause, ..*need }).collect();
    let later = least_shifts(forest, needs, followers);
    let earlier = least_shifts(forest, &mirrored, followers).map(|shifts| shifts.map(|shift| -shift));
    let moved = |shifts: &Shifts| weighed.iter().filter(|&&clock| shifts[clock] != 0.0).count();
    later.into_iter().chain(earlier).min_by_key(moved)
}

/// Bellman and Ford's longest paths. Sweeps go up and down the ranks in turn, so a chain of ranks takes one.
fn least_shifts(forest: &Forest, needs: &[Need], followers: Followers) -> Option<Shifts> {
    const MOST_SWEEPS: usize = 100;
    let mut shifts = forest.map(|_| 0.0);
    let mut needs = needs.to_vec();
    for _ in 0..MOST_SWEEPS {
        let mut is_settled = true;
        for &Need { cause, effect, ticks } in &needs {
            if shifts[cause] + ticks > shifts[effect] {
                shifts[effect] = shifts[cause] + if followers == Followers::MoveAlike { ticks.max(0.0) } else { ticks };
                is_settled = false;
            }
        }
        if is_settled {
            return Some(shifts);
        }
        needs.reverse();
    }
    None
}
