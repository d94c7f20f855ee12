//! The call tree as rows of a table.

use std::sync::Arc;

use model::FunctionId;
use model::query::Value::{Count, Id, Share};
use model::query::{Lead, TreePlace, Unfolded};

use super::cells::{function_name, seconds};
use super::rows::{Row, TableOf};
use crate::sums::{CallTree, TreeNode};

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
        Lead::To(self.node().target())
    }

    fn function(&self) -> Option<FunctionId> {
        Some(self.node().function)
    }

    fn tree_place(&self) -> Option<TreePlace> {
        let node = self.node();
        let has_callees = !node.children.is_empty();
        Some(TreePlace { key: node.key, depth: self.depth, is_open: has_callees.then_some(self.is_open) })
    }
}

pub fn table(tree: &Arc<CallTree>, unfolded: &Unfolded) -> TableOf<TreeRow> {
    let mut table = TableOf::new(visible_rows(tree, unfolded));
    table.untitled("node", |_, row| Id(row.index as u64));
    table.untitled("parent", |_, row| Id(row.parent as u64));
    table.untitled("depth", |_, row| Id(row.depth as u64));
    table.column("region", "Function", |scope, row| function_name(scope, row.node().function));
    table.column("calls", "Calls", |_, row| Count(row.node().totals.calls));
    table.column("inclusive_s", "Inclusive", |scope, row| seconds(scope, row.node().totals.inclusive));
    table.column("exclusive_s", "Exclusive", |scope, row| seconds(scope, row.node().totals.exclusive));
    table.column("share", "Share", |_, row| Share(row.tree.share_of(row.node())));
    table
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
