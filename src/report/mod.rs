//! Answers as tables. The commands print them and the panels show them, so both give the same numbers.

pub mod details;
pub mod info;
mod sorted;
pub mod tables;
mod value;
mod write;

use std::sync::Arc;

pub use sorted::{Sort, Sorted};
pub use value::Value;
pub use write::{Format, write, write_json};

use crate::query::{Item, Scope, function};
use crate::trace::{FunctionId, LaneId, PathId, Span};

#[derive(Clone, Copy)]
pub struct Heading {
    /// Its name in CSV and JSON.
    pub key: &'static str,
    /// Its name for people. Without one, only CSV and JSON have the column.
    pub title: Option<&'static str>,
}

/// Where a row leads on the timeline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Item(Item),
    Function(FunctionId),
    /// One lane's call path.
    Path(LaneId, PathId),
}

impl Target {
    /// The item that stands for it in `span`: for many calls, the longest.
    pub fn item(self, scope: &Scope, span: Span) -> Option<Item> {
        match self {
            Target::Item(item) => Some(item),
            Target::Function(id) => {
                function::longest(scope, span, &|own| own == id).map(|(lane, call)| Item::Call(lane, call))
            }
            Target::Path(lane, path) => {
                function::longest_of_path(&scope.trace.lanes[lane].calls, span, path).map(|call| Item::Call(lane, call))
            }
        }
    }
}

/// Cells are made on demand, since a table may have millions of rows.
pub trait Table: Send + Sync {
    fn headings(&self) -> Vec<Heading>;
    fn rows(&self) -> usize;
    fn cell(&self, row: usize, column: usize) -> Value<'_>;
    fn target(&self, row: usize) -> Target;
}

type CellOf<R> = for<'a> fn(&'a Scope, &R) -> Value<'a>;

struct Column<R> {
    heading: Heading,
    cell: CellOf<R>,
}

fn shown<R>(key: &'static str, title: &'static str, cell: CellOf<R>) -> Column<R> {
    Column { heading: Heading { key, title: Some(title) }, cell }
}

fn for_machines<R>(key: &'static str, cell: CellOf<R>) -> Column<R> {
    Column { heading: Heading { key, title: None }, cell }
}

struct Rows<R> {
    scope: Arc<Scope>,
    rows: Vec<R>,
    columns: Vec<Column<R>>,
    target: fn(&R) -> Target,
}

impl<R: Send + Sync> Table for Rows<R> {
    fn headings(&self) -> Vec<Heading> {
        self.columns.iter().map(|column| column.heading).collect()
    }

    fn rows(&self) -> usize {
        self.rows.len()
    }

    fn cell(&self, row: usize, column: usize) -> Value<'_> {
        (self.columns[column].cell)(&self.scope, &self.rows[row])
    }

    fn target(&self, row: usize) -> Target {
        (self.target)(&self.rows[row])
    }
}
