//! The call tree as rows of a table.

use std::sync::Arc;

use super::Value::{self, *};
use super::columns::{Column, seconds, table};
use super::{Table, Target};
use crate::query::Scope;
use crate::query::call_tree::TreeNode;

/// A call path as a row. `node` and `parent` are indices into the tree.
#[derive(Clone)]
pub struct TreeRow {
    pub node: usize,
    pub parent: usize,
    pub depth: usize,
    tree: Arc<[TreeNode]>,
}

impl TreeRow {
    pub fn own(&self) -> &TreeNode {
        &self.tree[self.node]
    }
}

/// The nodes whose ancestors are all open, each followed by its children. `order` may sort siblings.
pub fn tree_rows(
    tree: &Arc<[TreeNode]>,
    is_open: impl Fn(&TreeRow) -> bool,
    order: impl Fn(&mut [usize]),
) -> Vec<TreeRow> {
    let (mut rows, mut pending) = (Vec::new(), vec![TreeRow { node: 0, parent: 0, depth: 0, tree: tree.clone() }]);
    while let Some(row) = pending.pop() {
        if row.node == 0 || is_open(&row) {
            let mut children = row.own().children.clone();
            order(&mut children);
            pending.extend(children.into_iter().rev().map(|node| TreeRow {
                node,
                parent: row.node,
                depth: row.depth + 1,
                tree: tree.clone(),
            }));
        }
        rows.extend((row.node != 0).then_some(row));
    }
    rows
}

pub fn tree_table(scope: &Arc<Scope>, rows: Vec<TreeRow>) -> Box<dyn Table> {
    type C = Column<TreeRow>;
    let columns = vec![
        C::for_machines("node", |_, row| Id(row.node as u64)),
        C::for_machines("parent", |_, row| Id(row.parent as u64)),
        C::for_machines("depth", |_, row| Id(row.depth as u64)),
        C::shown("region", "Function", |scope, row| Value::name(&*scope.trace.functions[row.own().function].name)),
        C::shown("calls", "Calls", |_, row| Count(row.own().totals.calls)),
        C::shown("inclusive_s", "Inclusive", |scope, row| seconds(scope, row.own().totals.inclusive)),
        C::shown("exclusive_s", "Exclusive", |scope, row| seconds(scope, row.own().totals.exclusive)),
        C::shown("share", "Share", |_, row| {
            Share(row.own().totals.inclusive as f64 / row.tree[0].totals.inclusive.max(1) as f64)
        }),
    ];
    table(scope, rows, |row| Target::Path(row.own().heaviest.1, row.own().heaviest.2), columns)
}
