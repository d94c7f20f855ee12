//! Groups losses by the call path that explains them: the deepest that holds a good part of what its caller does.

use std::collections::BTreeMap;

use model::{CallPathId, IndexVec, MapItems};

use super::case::Case;
use super::rows::Rows;
use crate::sums;

/// A call path with those of its callees that are no hotspot of their own, or else all that is left over.
pub struct Hotspot<'a> {
    pub path: CallPathId,
    pub rows: Rows<'a>,
    /// How many more functions a hotspot of leftovers has.
    pub other_functions: usize,
    /// The paths whose time is the hotspot's.
    pub paths: IndexVec<CallPathId, bool>,
}

impl<'a> Hotspot<'a> {
    /// None without rows.
    pub fn of_leftovers(case: &Case, rows: Rows<'a>) -> Option<Self> {
        /// Of the leading function's cost. Less is not worth a mention.
        const LEAST_SHARE: f64 = 0.05;
        let functions = rows.by_function(case.analysis);
        let least = LEAST_SHARE * functions.first()?.cost;
        let other_functions = functions.iter().skip(1).filter(|function| function.cost >= least).count();
        Some(Hotspot { path: rows.leader(case.analysis).path, paths: rows.paths(case.analysis), other_functions, rows })
    }
}

pub struct Hotspots<'a> {
    /// The costliest first.
    pub large: Vec<Hotspot<'a>>,
    pub leftovers: Rows<'a>,
}

/// A hotspot is large if it costs `least_share` of the range.
pub fn split<'a>(case: &Case, rows: &Rows<'a>, least_share: f64) -> Hotspots<'a> {
    let owners = owners(case, rows, least_share);
    let mut by_owner = BTreeMap::<_, Vec<_>>::new();
    for &row in &rows.all {
        by_owner.entry(owners[row.path]).or_default().push(row);
    }
    let mut hotspots = Hotspots { large: Vec::new(), leftovers: Rows::new(Vec::new(), rows.cost_of) };
    for (path, all) in by_owner {
        let rows = Rows::new(all, rows.cost_of);
        if case.share(rows.cost()) >= least_share {
            hotspots.large.push(Hotspot { path, rows, other_functions: 0, paths: owners.map(|&owner| owner == path) });
        } else {
            hotspots.leftovers.all.extend(rows.all);
        }
    }
    hotspots.large.sort_by(|a, b| b.rows.cost().total_cmp(&a.rows.cost()));
    hotspots
}

/// The two largest inclusive costs among a path's callees.
#[derive(Clone, Copy, Default)]
struct LargestCallees {
    first: f64,
    second: f64,
}

/// For each path, the hotspot that it belongs to.
fn owners(case: &Case, rows: &Rows, least_share: f64) -> IndexVec<CallPathId, CallPathId> {
    /// Of its caller's cost. Five or more callees that share a cost evenly are named by their caller.
    const GOOD_PART: f64 = 0.25;
    let nodes = &case.analysis.call_paths.nodes;
    let mut inclusive = nodes.map(|_| 0.0);
    for row in &rows.all {
        inclusive[row.path] += (rows.cost_of)(row);
    }
    let mut largest = nodes.map(|_| LargestCallees::default());
    for (path, node) in nodes.iter_enumerated().skip(1).rev() {
        let cost = inclusive[path];
        inclusive[node.parent] += cost;
        let LargestCallees { first, second } = largest[node.parent];
        largest[node.parent] = LargestCallees { first: first.max(cost), second: second.max(first.min(cost)) };
    }
    let is_whole_program = whole_program_paths(case);
    let mut owners = nodes.map(|_| CallPathId::ROOT);
    for (path, node) in nodes.iter_enumerated().skip(1) {
        let cost = inclusive[path];
        let stands_out = case.share(cost) >= least_share && cost >= 2.0 * largest[node.parent].second;
        let is_good_part = owners[node.parent] == node.parent && cost >= GOOD_PART * inclusive[node.parent];
        let is_hotspot = is_whole_program[node.parent] || is_good_part || stands_out;
        owners[path] = if is_hotspot { path } else { owners[node.parent] };
    }
    owners
}

/// The paths, such as `main`, that are called once and hold nearly all of the range. To name one would say nothing.
pub fn whole_program_paths(case: &Case) -> IndexVec<CallPathId, bool> {
    const NEARLY_ALL: f64 = 0.9;
    let call_paths = &case.analysis.call_paths;
    let mut is_whole_program = call_paths.nodes.map(|_| false);
    is_whole_program[CallPathId::ROOT] = true;
    for (lane, recorded) in case.trace.lanes.iter_enumerated().filter(|(_, lane)| lane.is_thread_with_calls()) {
        for (path, totals) in sums::path_totals(&recorded.calls, case.span).iter_enumerated() {
            if totals.calls <= 1 && case.share(totals.inclusive as f64) >= NEARLY_ALL {
                is_whole_program[call_paths.of_lane[lane][path]] = true;
            }
        }
    }
    is_whole_program
}
