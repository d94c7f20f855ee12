//! The call paths of all shown lanes, merged by function.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use model::query::{CallPathKey, Flame, FlameGraph, Target};
use model::{Cancelled, FunctionId, IndexVec, LaneId, MapItems, PathId, Span};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::profile::{Totals, path_totals};
use crate::scope::Scope;

pub struct CallTree {
    pub nodes: Vec<TreeNode>,
}

impl CallTree {
    /// Its node has no function.
    pub const ROOT: usize = 0;

    /// A node's inclusive time, out of all the time in calls.
    pub fn share_of(&self, node: &TreeNode) -> f64 {
        node.totals.inclusive as f64 / self.nodes[Self::ROOT].totals.inclusive.max(1) as f64
    }
}

#[derive(Default)]
pub struct TreeNode {
    pub function: FunctionId,
    pub totals: Totals,
    /// Indices into the tree's nodes, by falling inclusive time.
    pub children: Vec<usize>,
    pub key: CallPathKey,
    /// The lane's path that has the most of this node's time.
    heaviest: LanePath,
}

impl TreeNode {
    pub fn target(&self) -> Target {
        Target::Path { lane: self.heaviest.lane, path: self.heaviest.path }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct LanePath {
    inclusive: u128,
    lane: LaneId,
    path: PathId,
}

/// A hidden function's time and callees go to its caller.
pub fn call_tree(scope: &Scope, span: Span) -> Result<CallTree, Cancelled> {
    const LANES_AT_ONCE: usize = 256;
    let mut builder = TreeBuilder { nodes: vec![TreeNode::default()], children: FxHashMap::default() };
    for lanes in scope.shown.lanes.chunks(LANES_AT_ONCE) {
        let totals_of = |&lane: &LaneId| {
            scope.cancel.check()?;
            Ok(path_totals(&scope.trace.lanes[lane].calls, span))
        };
        let totals = lanes.par_iter().map(totals_of).collect::<Result<Vec<_>, Cancelled>>()?;
        for (&lane, totals) in lanes.iter().zip(totals) {
            builder.add_lane(scope, lane, &totals);
        }
    }
    Ok(builder.finish())
}

struct TreeBuilder {
    nodes: Vec<TreeNode>,
    /// By parent and function.
    children: FxHashMap<(usize, FunctionId), usize>,
}

impl TreeBuilder {
    fn add_lane(&mut self, scope: &Scope, lane: LaneId, totals: &IndexVec<PathId, Totals>) {
        let paths = &scope.trace.lanes[lane].calls.paths;
        let mut is_needed = totals.map(|totals| !totals.is_zero());
        for (id, path) in paths.iter_enumerated().rev() {
            is_needed[path.parent] |= is_needed[id];
        }
        let mut node_of = paths.map(|_| CallTree::ROOT);
        for (id, path) in paths.iter_enumerated().skip(1).filter(|&(id, _)| is_needed[id]) {
            let parent = node_of[path.parent];
            if !scope.shown.has_function[path.function] {
                node_of[id] = parent;
                self.nodes[parent].totals.exclusive += totals[id].exclusive;
                continue;
            }
            node_of[id] = self.child(parent, path.function);
            let node = &mut self.nodes[node_of[id]];
            node.totals += totals[id];
            node.heaviest = node.heaviest.max(LanePath { inclusive: totals[id].inclusive, lane, path: id });
        }
    }

    /// It is made if it is new.
    fn child(&mut self, parent: usize, function: FunctionId) -> usize {
        let nodes = &mut self.nodes;
        *self.children.entry((parent, function)).or_insert_with(|| {
            // Zeroes alone would hash to the root's key.
            let key = CallPathKey(FxBuildHasher.hash_one((nodes[parent].key, function, 1)));
            let child = nodes.len();
            nodes[parent].children.push(child);
            nodes.push(TreeNode { function, key, ..TreeNode::default() });
            child
        })
    }

    fn finish(self) -> CallTree {
        let mut nodes = self.nodes;
        let inclusive: Vec<_> = nodes.iter().map(|node| node.totals.inclusive).collect();
        let root = &mut nodes[CallTree::ROOT];
        root.totals =
            Totals { inclusive: root.children.iter().map(|&child| inclusive[child]).sum(), ..Totals::default() };
        for node in &mut nodes {
            node.children.sort_by_key(|&child| Reverse(inclusive[child]));
        }
        CallTree { nodes }
    }
}

/// A node's callees, and where the first of them goes.
struct Callees<'a> {
    nodes: &'a [usize],
    level: usize,
    offset: f64,
}

pub fn flame_graph(tree: &CallTree, question: &FlameGraph) -> Vec<Flame> {
    let mut flames = Vec::new();
    let mut pending = vec![Callees { nodes: &tree.nodes[CallTree::ROOT].children, level: 0, offset: 0.0 }];
    while let Some(Callees { nodes, level, mut offset }) = pending.pop() {
        if level >= question.most_levels {
            continue;
        }
        for node in nodes.iter().map(|&node| &tree.nodes[node]) {
            let share = tree.share_of(node);
            if share < question.least_share {
                break;
            }
            flames.push(Flame {
                function: node.function,
                level,
                offset,
                share,
                inclusive_ticks: node.totals.inclusive,
                calls: node.totals.calls,
                target: node.target(),
            });
            pending.push(Callees { nodes: &node.children, level: level + 1, offset });
            offset += share;
        }
    }
    flames
}
