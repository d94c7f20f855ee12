//! The call tree as rows of a table.

use std::sync::Arc;

use model::FunctionId;
use model::query::Value::{self, Count, Id, Share};
use model::query::{Lead, TreePlace, Unfolded};

use super::cells::{fractional_seconds, rank, seconds};
use super::rows::{Row, TableOf};
use crate::scope::Scope;
use crate::sums::{Amounts, CallTree, TreeNode};

/// A call path as a row.
pub struct TreeRow {
    tree: Arc<CallTree>,
    /// Into the tree's nodes, as is `parent`.
    index: usize,
    parent: usize,
    depth: usize,
    is_open: bool,
}

impl TreeRow {
    fn node(&self) -> &TreeNode {
        &self.tree.nodes[self.index]
    }
}

impl Row for TreeRow {
    fn lead(&self) -> Lead {
        self.function().map_or(Lead::Nowhere, |_| Lead::To(self.node().target()))
    }

    fn function(&self) -> Option<FunctionId> {
        self.node().callee.function()
    }

    fn tree_place(&self) -> Option<TreePlace> {
        let node = self.node();
        let has_callees = !node.children.is_empty();
        Some(TreePlace { key: node.key, depth: self.depth, is_open: has_callees.then_some(self.is_open) })
    }
}

pub fn table(scope: &Scope, tree: &Arc<CallTree>, unfolded: &Unfolded) -> TableOf<TreeRow> {
    let mut table = TableOf::new(visible_rows(tree, unfolded));
    table.untitled("node", |_, row| Id(row.index as u64));
    table.untitled("parent", |_, row| Id(row.parent as u64));
    table.untitled("depth", |_, row| Id(row.depth as u64));
    table.column("region", "Function", |scope, row| Value::Name(row.node().callee.name(&scope.trace)));
    table.column("calls", "Calls", |_, row| Count(row.node().totals.calls));
    table.column("inclusive_s", "Inclusive", |scope, row| seconds(scope, row.node().totals.inclusive));
    table.column("exclusive_s", "Exclusive", |scope, row| seconds(scope, row.node().totals.exclusive));
    table.column("share", "Share", |_, row| Share(row.tree.share_of(row.node())));
    if scope.analysis.is_some() {
        add_amount(&mut table, "wait", "Waits", |amounts| amounts.waiting);
        add_amount(&mut table, "caused", "Causes", |amounts| amounts.caused);
        add_amount(&mut table, "critical_path", "Critical", |amounts| amounts.critical);
    }
    let of_ranks = |title| (tree.ranks > 1).then_some(title);
    table.optionally_titled("rank_min_s", of_ranks("Rank min"), |scope, row| {
        seconds(scope, row.tree.spread_of(row.node()).least)
    });
    table.untitled("rank_mean_s", |scope, row| {
        fractional_seconds(scope, row.tree.ticks_of(row.node()) as f64 / row.tree.ranks.max(1) as f64)
    });
    table.optionally_titled("rank_max_s", of_ranks("Rank max"), |scope, row| {
        seconds(scope, row.tree.spread_of(row.node()).most)
    });
    table.optionally_titled("slowest_rank", of_ranks("On rank"), |scope, row| {
        rank(scope, row.function().map(|_| row.tree.spread_of(row.node()).slowest))
    });
    table.untitled("call_path", |scope, row| {
        Value::Names(row.tree.call_path(row.index).into_iter().map(|callee| callee.name(&scope.trace)).collect())
    });
    table
}

/// People see it with the callees', so that it leads them down the tree.
fn add_amount(table: &mut TableOf<TreeRow>, key: &str, title: &str, ticks: fn(Amounts) -> f64) {
    table.untitled(&format!("{key}_s"), move |scope, row| fractional_seconds(scope, ticks(row.node().amounts)));
    table.column(&format!("{key}_inclusive_s"), title, move |scope, row| {
        fractional_seconds(scope, ticks(row.node().inclusive_amounts))
    });
}

/// The nodes whose ancestors are all open, each followed by its children.
fn visible_rows(tree: &Arc<CallTree>, unfolded: &Unfolded) -> Vec<TreeRow> {
    let children_last_first = |parent: usize, depth: usize| {
        tree.nodes[parent].children.iter().rev().map(move |&index| {
            let is_open = is_open(&tree.nodes[index], depth, unfolded);
            TreeRow { tree: tree.clone(), index, parent, depth, is_open }
        })
    };
    let mut rows = Vec::new();
    let mut pending: Vec<_> = children_last_first(CallTree::ROOT, 1).collect();
    while let Some(row) = pending.pop() {
        if row.is_open {
            pending.extend(children_last_first(row.index, row.depth + 1));
        }
        rows.push(row);
    }
    rows
}

fn is_open(node: &TreeNode, depth: usize, unfolded: &Unfolded) -> bool {
    match unfolded {
        Unfolded::All => true,
        Unfolded::Above { depth: folded_from, toggled } => (depth < *folded_from) != toggled.contains(&node.key),
    }
}
