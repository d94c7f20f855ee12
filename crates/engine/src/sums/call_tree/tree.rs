//! Merges the lanes' call paths, from the outermost call down or from each function up.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::iter::successors;
use std::sync::Arc;

use model::query::{CallPathKey, Target, TreeDirection};
use model::{Cancelled, FunctionId, IndexVec, LaneId, MapItems, PathId, ProcessId, Span};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use store::Trace;

use super::amounts::{Amounts, RunAmounts};
use crate::scope::Scope;
use crate::sums::profile::{Totals, path_totals};

/// From the bottom up, a deep recursion would otherwise grow with the square of its depth.
const MOST_CALLERS: usize = 32;

pub struct CallTree {
    /// A node comes after its parent.
    pub nodes: Vec<TreeNode>,
    pub direction: TreeDirection,
    pub ranks: usize,
}

impl CallTree {
    pub const ROOT: usize = 0;

    /// What the nodes are ordered by: inclusive time from the top down, and exclusive time from the bottom up.
    pub fn ticks_of(&self, node: &TreeNode) -> u128 {
        match self.direction {
            TreeDirection::TopDown => node.totals.inclusive,
            TreeDirection::BottomUp => node.totals.exclusive,
        }
    }

    /// How the ranks share that time.
    pub fn spread_of(&self, node: &TreeNode) -> Spread {
        match self.direction {
            TreeDirection::TopDown => node.inclusive_spread,
            TreeDirection::BottomUp => node.exclusive_spread,
        }
    }

    /// Out of all the time in calls.
    pub fn share_of(&self, node: &TreeNode) -> f64 {
        self.ticks_of(node) as f64 / self.nodes[Self::ROOT].totals.inclusive.max(1) as f64
    }

    /// Outermost first.
    pub fn call_path(&self, node: usize) -> Vec<Callee> {
        let upwards = successors(Some(node), |&node| Some(self.nodes[node].parent));
        let mut path: Vec<_> =
            upwards.take_while(|&node| node != Self::ROOT).map(|node| self.nodes[node].callee).collect();
        if self.direction == TreeDirection::TopDown {
            path.reverse();
        }
        path
    }
}

/// Waiting can be caused where no function runs, and then that has a node too.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Callee {
    Function(FunctionId),
    #[default]
    OutsideAnyCall,
    Tracer,
}

impl Callee {
    pub fn function(self) -> Option<FunctionId> {
        if let Callee::Function(function) = self { Some(function) } else { None }
    }

    pub fn name(self, trace: &Trace) -> Arc<str> {
        match self {
            Callee::Function(function) => trace.functions[function].name.clone(),
            Callee::OutsideAnyCall => "(outside any call)".into(),
            Callee::Tracer => "(the tracer)".into(),
        }
    }
}

#[derive(Default)]
pub struct TreeNode {
    pub callee: Callee,
    pub totals: Totals,
    pub amounts: Amounts,
    /// From the top down these are with the callees'.
    pub inclusive_amounts: Amounts,
    inclusive_spread: Spread,
    pub exclusive_spread: Spread,
    /// Indices into the tree's nodes. The children with the most time come first.
    pub parent: usize,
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

/// The ticks of the rank that has the fewest, and of the first that has the most.
#[derive(Clone, Copy, Default)]
pub struct Spread {
    pub least: u128,
    pub most: u128,
    pub slowest: ProcessId,
    ranks: usize,
}

impl Spread {
    fn add(&mut self, process: ProcessId, ticks: u128) {
        self.least = if self.ranks == 0 { ticks } else { self.least.min(ticks) };
        if self.ranks == 0 || ticks > self.most {
            self.most = ticks;
            self.slowest = process;
        }
        self.ranks += 1;
    }
}

struct LaneTotals {
    lane: LaneId,
    by_path: IndexVec<PathId, Totals>,
}

/// A hidden function's time and callees go to its caller.
pub fn call_tree(scope: &Scope, span: Span, direction: TreeDirection) -> Result<CallTree, Cancelled> {
    const RANKS_AT_ONCE: usize = 64;
    let tree = CallTree { nodes: vec![TreeNode::default()], direction, ranks: scope.shown.processes.len() };
    let amounts = RunAmounts::new(scope, span)?;
    let mut builder =
        TreeBuilder { scope, tree, amounts, children: FxHashMap::default(), of_rank: FxHashMap::default() };
    for processes in scope.shown.processes.chunks(RANKS_AT_ONCE) {
        let of_lane = |lane| LaneTotals { lane, by_path: path_totals(&scope.trace.lanes[lane].calls, span) };
        let of_process = |&process: &ProcessId| {
            scope.cancel.check()?;
            Ok(scope.lanes_of(process).map(of_lane).collect())
        };
        let totals = processes.par_iter().map(of_process).collect::<Result<Vec<Vec<_>>, Cancelled>>()?;
        for (&process, lanes) in processes.iter().zip(totals) {
            builder.add_rank(process, lanes);
        }
    }
    Ok(builder.finish())
}

struct TreeBuilder<'a> {
    scope: &'a Scope,
    tree: CallTree,
    amounts: RunAmounts,
    /// By parent and callee.
    children: FxHashMap<(usize, Callee), usize>,
    /// By node, for the rank that is being added.
    of_rank: FxHashMap<usize, Totals>,
}

impl TreeBuilder<'_> {
    fn add_rank(&mut self, process: ProcessId, lanes: Vec<LaneTotals>) {
        for lane in lanes {
            self.add_lane(lane);
        }
        for (node, totals) in self.of_rank.drain() {
            let node = &mut self.tree.nodes[node];
            node.totals += totals;
            node.inclusive_spread.add(process, totals.inclusive);
            node.exclusive_spread.add(process, totals.exclusive);
        }
    }

    fn add_lane(&mut self, LaneTotals { lane, by_path: mut totals }: LaneTotals) {
        let scope = self.scope;
        let paths = &scope.trace.lanes[lane].calls.paths;
        let is_shown = |path: PathId| scope.shown.has_function[paths[path].function];
        let mut amounts = self.amounts.take(scope, lane);
        let mut is_needed = totals.map(|totals| !totals.is_zero());
        for id in paths.indices().skip(1).rev() {
            let parent = paths[id].parent;
            is_needed[id] |= amounts[id] != Amounts::default();
            is_needed[parent] |= is_needed[id];
            if !is_shown(id) {
                totals[parent].exclusive += totals[id].exclusive;
                let of_hidden = amounts[id];
                amounts[parent] += of_hidden;
            }
        }
        self.add_without_function(Callee::OutsideAnyCall, amounts[PathId::ROOT]);
        let mut shown_caller = paths.map(|_| PathId::ROOT);
        let mut node_of = paths.map(|_| CallTree::ROOT);
        for (id, path) in paths.iter_enumerated().skip(1).filter(|&(id, _)| is_needed[id]) {
            let is_callers_turn = path.parent == PathId::ROOT || is_shown(path.parent);
            shown_caller[id] = if is_callers_turn { path.parent } else { shown_caller[path.parent] };
            if !is_shown(id) {
                continue;
            }
            let place = LanePath { inclusive: totals[id].inclusive, lane, path: id };
            if self.tree.direction == TreeDirection::TopDown {
                node_of[id] = self.child(node_of[shown_caller[id]], Callee::Function(path.function));
                self.add_to(node_of[id], totals[id], amounts[id], place);
                continue;
            }
            // Recursion counts once, as in the profile.
            let inclusive = if path.recursion == 0 { totals[id].inclusive } else { 0 };
            let mut node = CallTree::ROOT;
            let upwards = successors(Some(id), |&path| Some(shown_caller[path]).filter(|&path| path != PathId::ROOT));
            for caller in upwards.take(1 + MOST_CALLERS) {
                node = self.child(node, Callee::Function(paths[caller].function));
                self.add_to(node, Totals { inclusive, ..totals[id] }, amounts[id], place);
            }
        }
    }

    fn add_to(&mut self, node: usize, totals: Totals, amounts: Amounts, place: LanePath) {
        *self.of_rank.entry(node).or_default() += totals;
        let node = &mut self.tree.nodes[node];
        node.amounts += amounts;
        node.heaviest = node.heaviest.max(place);
    }

    fn add_without_function(&mut self, callee: Callee, amounts: Amounts) {
        if amounts != Amounts::default() {
            let node = self.child(CallTree::ROOT, callee);
            self.tree.nodes[node].amounts += amounts;
        }
    }

    /// It is made if it is new.
    fn child(&mut self, parent: usize, callee: Callee) -> usize {
        let nodes = &mut self.tree.nodes;
        *self.children.entry((parent, callee)).or_insert_with(|| {
            // Zeroes alone would hash to the root's key.
            let key = CallPathKey(FxBuildHasher.hash_one((nodes[parent].key, callee, 1)));
            let child = nodes.len();
            nodes[parent].children.push(child);
            nodes.push(TreeNode { callee, key, parent, ..TreeNode::default() });
            child
        })
    }

    fn finish(mut self) -> CallTree {
        self.add_without_function(Callee::Tracer, self.amounts.of_tracer);
        let mut tree = self.tree;
        let ticks: Vec<_> = tree.nodes.iter().map(|node| tree.ticks_of(node)).collect();
        for index in (0..tree.nodes.len()).rev() {
            let node = &mut tree.nodes[index];
            node.children.sort_by_key(|&child| Reverse(ticks[child]));
            node.inclusive_amounts += node.amounts;
            for spread in [&mut node.inclusive_spread, &mut node.exclusive_spread] {
                spread.least = if spread.ranks < tree.ranks { 0 } else { spread.least };
            }
            let TreeNode { parent, inclusive_amounts, .. } = *node;
            if tree.direction == TreeDirection::TopDown && index != CallTree::ROOT {
                tree.nodes[parent].inclusive_amounts += inclusive_amounts;
            }
        }
        let root = &mut tree.nodes[CallTree::ROOT];
        root.totals.inclusive = root.children.iter().map(|&child| ticks[child]).sum();
        tree
    }
}
