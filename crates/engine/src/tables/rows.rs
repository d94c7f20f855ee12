//! A table as its rows and a function for each column. Cells are made on demand, since there may be millions of rows.

use model::FunctionId;
use model::query::{Heading, Lead, TableRow, TreePlace, Value};

use crate::scope::Scope;

/// What a row has besides its cells.
pub trait Row: Send + Sync + 'static {
    fn lead(&self) -> Lead;

    fn function(&self) -> Option<FunctionId> {
        None
    }

    fn tree_place(&self) -> Option<TreePlace> {
        None
    }

    fn is_dimmed(&self) -> bool {
        false
    }
}

type MakeCell<R> = dyn Fn(&Scope, &R) -> Value + Send + Sync;

struct TableColumn<R> {
    key: String,
    title: Option<String>,
    cell: Box<MakeCell<R>>,
}

pub struct TableOf<R> {
    rows: Vec<R>,
    columns: Vec<TableColumn<R>>,
}

impl<R: Row> TableOf<R> {
    pub fn new(rows: Vec<R>) -> Self {
        TableOf { rows, columns: Vec::new() }
    }

    pub fn rows(&self) -> &[R] {
        &self.rows
    }

    pub fn column(&mut self, key: &str, title: &str, cell: impl Fn(&Scope, &R) -> Value + Send + Sync + 'static) {
        self.optionally_titled(key, Some(title), cell);
    }

    /// A column that only CSV and JSON have.
    pub fn untitled(&mut self, key: &str, cell: impl Fn(&Scope, &R) -> Value + Send + Sync + 'static) {
        self.optionally_titled(key, None, cell);
    }

    pub fn optionally_titled(
        &mut self,
        key: &str,
        title: Option<&str>,
        cell: impl Fn(&Scope, &R) -> Value + Send + Sync + 'static,
    ) {
        self.columns.push(TableColumn { key: key.into(), title: title.map(String::from), cell: Box::new(cell) });
    }
}

/// A table of any kind of row. `scope` must be of the subject that it was counted for.
pub trait AnyTable: Send + Sync {
    fn row_count(&self) -> usize;
    fn column_count(&self) -> usize;
    /// `first_row` decides which columns are laid out as text.
    fn headings(&self, scope: &Scope, first_row: Option<usize>) -> Vec<Heading>;
    fn cell(&self, scope: &Scope, row: usize, column: usize) -> Value;
    fn row(&self, scope: &Scope, row: usize) -> TableRow;
    fn tree_place(&self, row: usize) -> Option<TreePlace>;
}

impl<R: Row> AnyTable for TableOf<R> {
    fn row_count(&self) -> usize {
        self.rows.len()
    }

    fn column_count(&self) -> usize {
        self.columns.len()
    }

    fn headings(&self, scope: &Scope, first_row: Option<usize>) -> Vec<Heading> {
        let heading = |column: &TableColumn<R>| Heading {
            key: column.key.clone(),
            title: column.title.clone(),
            is_text: first_row.is_some_and(|row| (column.cell)(scope, &self.rows[row]).is_text()),
        };
        self.columns.iter().map(heading).collect()
    }

    fn cell(&self, scope: &Scope, row: usize, column: usize) -> Value {
        (self.columns[column].cell)(scope, &self.rows[row])
    }

    fn row(&self, scope: &Scope, row: usize) -> TableRow {
        let row = &self.rows[row];
        TableRow {
            cells: self.columns.iter().map(|column| (column.cell)(scope, row)).collect(),
            lead: row.lead(),
            function: row.function(),
            tree: row.tree_place(),
            is_dimmed: row.is_dimmed(),
        }
    }

    fn tree_place(&self, row: usize) -> Option<TreePlace> {
        self.rows[row].tree_place()
    }
}
