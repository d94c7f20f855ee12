//! The call paths of all shown lanes, merged by function.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Scope;
use super::profile::{Totals, path_totals};
use crate::trace::*;

#[derive(Clone, Debug, Default)]
pub struct TreeNode {
    pub function: FunctionId,
    pub totals: Totals,
    /// By falling inclusive time.
    pub children: Vec<usize>,
    /// Names this call path in any window, so that the view can remember it.
    pub key: u64,
    /// The lane's path that has the most of this node's time, and that time.
    pub heaviest: (u128, LaneId, PathId),
}

/// The root is at index 0, and has no function. A hidden function's time and callees go to its caller.
pub fn call_tree(scope: &Scope, span: Span) -> Vec<TreeNode> {
    const LANES_AT_ONCE: usize = 256;
    let mut nodes = vec![TreeNode::default()];
    let mut known = FxHashMap::default();
    for lanes in scope.lanes.chunks(LANES_AT_ONCE) {
        let totals: Vec<_> = lanes.par_iter().map(|&lane| path_totals(&scope.trace.lanes[lane].calls, span)).collect();
        for (&lane, totals) in lanes.iter().zip(totals) {
            let paths = &scope.trace.lanes[lane].calls.paths;
            let mut is_needed = totals.map(|totals| !totals.is_zero());
            for (id, path) in paths.pairs().rev() {
                is_needed[path.parent] |= is_needed[id];
            }
            let mut node_of = paths.map(|_| 0);
            for (id, &CallPath { parent, function, .. }) in paths.pairs().skip(1).filter(|(id, _)| is_needed[*id]) {
                let parent = node_of[parent];
                node_of[id] = parent;
                if !scope.shows_function[function] {
                    nodes[parent].totals.exclusive += totals[id].exclusive;
                    continue;
                }
                node_of[id] = *known.entry((parent, function)).or_insert_with(|| {
                    let key =
                        std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, (nodes[parent].key, function, 1));
                    let index = nodes.len();
                    nodes[parent].children.push(index);
                    nodes.push(TreeNode { function, key, heaviest: (0, lane, id), ..TreeNode::default() });
                    index
                });
                let node = &mut nodes[node_of[id]];
                node.totals += totals[id];
                node.heaviest = node.heaviest.max((totals[id].inclusive, lane, id));
            }
        }
    }
    let inclusive: Vec<_> = nodes.iter().map(|node| node.totals.inclusive).collect();
    nodes[0].totals =
        Totals { inclusive: nodes[0].children.iter().map(|&child| inclusive[child]).sum(), ..Totals::default() };
    for node in &mut nodes {
        node.children.sort_by_key(|&child| std::cmp::Reverse(inclusive[child]));
    }
    nodes
}
