//! A table in another order.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Heading, Table, Target, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sort {
    pub column: usize,
    pub falling: bool,
}

pub struct Sorted {
    table: Arc<dyn Table>,
    /// The rows of `table`, in their new order.
    pub order: Vec<usize>,
}

impl Sorted {
    /// Equal rows keep their order, and missing values come last either way.
    pub fn new(table: Arc<dyn Table>, Sort { column, falling }: Sort) -> Self {
        let directed = |order: std::cmp::Ordering| if falling { order.reverse() } else { order };
        let rows = (0..table.rows()).into_par_iter();
        let order = if table.rows() > 0 && table.cell(0, column).is_text() {
            let key = |row| {
                if let Value::Text(text) | Value::Name(text) = table.cell(row, column) { text } else { "".into() }
            };
            let keys: Vec<_> = rows.map(key).collect();
            let folded = |text| str::bytes(text).map(|byte| byte.to_ascii_lowercase());
            let mut order: Vec<usize> = (0..keys.len()).collect();
            order.par_sort_by(|&a, &b| directed(folded(&keys[a]).cmp(folded(&keys[b]))));
            order
        } else {
            let missing = if falling { f64::NEG_INFINITY } else { f64::INFINITY };
            let mut keyed: Vec<_> =
                rows.map(|row| (table.cell(row, column).number().unwrap_or(missing), row)).collect();
            keyed.par_sort_unstable_by(|a, b| directed(a.0.total_cmp(&b.0)).then(a.1.cmp(&b.1)));
            keyed.into_iter().map(|(_, row)| row).collect()
        };
        Sorted { table, order }
    }
}

impl Table for Sorted {
    fn headings(&self) -> Vec<Heading> {
        self.table.headings()
    }

    fn rows(&self) -> usize {
        self.order.len()
    }

    fn cell(&self, row: usize, column: usize) -> Value<'_> {
        self.table.cell(self.order[row], column)
    }

    fn target(&self, row: usize) -> Target {
        self.table.target(self.order[row])
    }
}
