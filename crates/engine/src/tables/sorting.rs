//! A table's rows in another order.

use std::cmp::Ordering;

use model::Cancelled;
use model::query::{Sort, Table, Value};
use rayon::prelude::*;

use super::rows::AnyTable;
use crate::scope::Scope;

/// Equal rows keep their order, and missing values come last either way.
pub fn sorted_rows(table: &dyn AnyTable, scope: &Scope, sort: Sort) -> Result<Vec<usize>, Cancelled> {
    if table.row_count() == 0 {
        return Ok(Vec::new());
    }
    let is_text = table.cell(scope, 0, sort.column).is_text();
    let order = if is_text { by_text(table, scope, sort)? } else { by_number(table, scope, sort)? };
    let is_tree = table.tree_place(0).is_some();
    Ok(if is_tree { under_their_parents(table, &order) } else { order })
}

fn directed(order: Ordering, sort: Sort) -> Ordering {
    if sort.falling { order.reverse() } else { order }
}

/// A key for each row.
fn keys<K: Clone + Default + Send>(
    table: &dyn AnyTable,
    scope: &Scope,
    key_of: impl Fn(usize) -> K + Sync,
) -> Result<Vec<K>, Cancelled> {
    let mut keys = vec![K::default(); table.row_count()];
    keys.par_chunks_mut(Table::PAGE_ROWS).enumerate().try_for_each(|(block, keys)| {
        scope.cancel.check()?;
        for (row, key) in (block * Table::PAGE_ROWS..).zip(keys) {
            *key = key_of(row);
        }
        Ok(())
    })?;
    Ok(keys)
}

fn by_text(table: &dyn AnyTable, scope: &Scope, sort: Sort) -> Result<Vec<usize>, Cancelled> {
    let texts = keys(table, scope, |row| match table.cell(scope, row, sort.column) {
        Value::Text(text) | Value::Name(text) => Some(text),
        Value::Names(names) => Some(names.join(" ").into()),
        _ => None,
    })?;
    let folded = |row: usize| texts[row].as_deref().unwrap_or_default().bytes().map(|byte| byte.to_ascii_lowercase());
    let mut order: Vec<usize> = (0..texts.len()).collect();
    order.par_sort_by(|&a, &b| directed(folded(a).cmp(folded(b)), sort));
    Ok(order)
}

#[derive(Clone, Default)]
struct NumberedRow {
    number: f64,
    row: usize,
}

fn by_number(table: &dyn AnyTable, scope: &Scope, sort: Sort) -> Result<Vec<usize>, Cancelled> {
    let missing = if sort.falling { f64::NEG_INFINITY } else { f64::INFINITY };
    let number_of = |row| table.cell(scope, row, sort.column).number().unwrap_or(missing);
    let mut numbered = keys(table, scope, |row| NumberedRow { number: number_of(row), row })?;
    numbered.par_sort_unstable_by(|a, b| directed(a.number.total_cmp(&b.number), sort).then(a.row.cmp(&b.row)));
    Ok(numbered.into_iter().map(|numbered| numbered.row).collect())
}

/// Each row followed by its children, with siblings in the given order. The table's own order is nested like that.
fn under_their_parents(table: &dyn AnyTable, order: &[usize]) -> Vec<usize> {
    let mut parents = Vec::with_capacity(order.len());
    let mut ancestors = Vec::new();
    for row in 0..order.len() {
        ancestors.truncate(table.tree_place(row).map_or(0, |place| place.depth - 1));
        parents.push(ancestors.last().copied());
        ancestors.push(row);
    }
    // Both are stacks, so the first sibling goes in last.
    let mut pending = Vec::new();
    let mut children = vec![Vec::new(); order.len()];
    for &row in order.iter().rev() {
        match parents[row] {
            Some(parent) => children[parent].push(row),
            None => pending.push(row),
        }
    }
    let mut nested = Vec::with_capacity(order.len());
    while let Some(row) = pending.pop() {
        nested.push(row);
        pending.append(&mut children[row]);
    }
    nested
}
