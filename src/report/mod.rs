//! Answers as tables. The commands print them and the panels show them, so both give the same numbers.

pub mod analysis_tables;
pub mod chrome;
pub mod details;
pub mod diagnosis;
pub mod filters;
pub mod glossary;
pub mod info;
pub mod record_tables;
mod records;
mod sorted;
pub mod tables;
mod value;
mod write;

use std::sync::Arc;

pub use sorted::{Sort, Sorted};
pub use value::Value;
pub use write::{Format, write, write_json};

use crate::analysis::WaitRef;
use crate::query::{Item, Scope, function, profile, waiting};
use crate::trace::{FunctionId, LaneId, PathId, Span, Tick};

#[derive(Clone)]
pub struct Heading {
    /// Its name in CSV and JSON.
    pub key: String,
    /// Its name for people. Without one, only CSV and JSON have the column.
    pub title: Option<String>,
}

/// Where a row leads on the timeline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Item(Item),
    Function(FunctionId),
    /// One lane's call path.
    Path(LaneId, PathId),
    /// The call that one of a lane's entries opens or closes.
    Entry(LaneId, u32),
    PathIn(LaneId, PathId, Span),
    Wait(WaitRef),
    /// The call of this function that led to a wait.
    Cause(WaitRef, Option<FunctionId>),
    Place(LaneId, Option<Tick>),
    Nowhere,
}

impl Target {
    /// The item that stands for it in `span`: for many calls, the longest.
    pub fn item(self, scope: &Scope, span: Span) -> Option<Item> {
        match self {
            Target::Item(item) => Some(item),
            Target::Entry(lane, entry) => {
                Some(Item::Call(lane, scope.trace.lanes[lane].calls.call_of_entry(entry as usize)))
            }
            Target::Place(..) | Target::Nowhere => None,
            Target::PathIn(lane, path, span) => {
                function::most_within(&scope.trace.lanes[lane].calls, span, path).map(|call| Item::Call(lane, call))
            }
            Target::Wait(id) => waiting::waiting_call(&scope.trace, scope.analysis.as_ref()?, id),
            Target::Cause(id, function) => {
                let wait = scope.analysis.as_ref()?.wait(id);
                let (calls, span) =
                    (&scope.trace.lanes[wait.cause].calls, Span { start: wait.since, end: wait.span.end });
                let totals = profile::path_totals(calls, span);
                let path = totals
                    .ids()
                    .filter(|&path| calls.function_of(path) == function)
                    .max_by_key(|&path| totals[path].exclusive)?;
                Target::PathIn(wait.cause, path, span)
                    .item(scope, span)
                    .or_else(|| waiting::awaited_call(&scope.trace, wait))
            }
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

type CellOf<R> = dyn for<'a> Fn(&'a Scope, &R) -> Value<'a> + Send + Sync;

struct Column<R> {
    heading: Heading,
    cell: Box<CellOf<R>>,
}

impl<R> Column<R> {
    fn shown(
        key: &str,
        title: &str,
        cell: impl for<'a> Fn(&'a Scope, &R) -> Value<'a> + Send + Sync + 'static,
    ) -> Column<R> {
        Column { heading: Heading { key: key.into(), title: Some(title.into()) }, cell: Box::new(cell) }
    }

    fn for_machines(key: &str, cell: impl for<'a> Fn(&'a Scope, &R) -> Value<'a> + Send + Sync + 'static) -> Column<R> {
        Column { heading: Heading { key: key.into(), title: None }, cell: Box::new(cell) }
    }
}

struct Rows<R> {
    scope: Arc<Scope>,
    rows: Vec<R>,
    columns: Vec<Column<R>>,
    target: fn(&R) -> Target,
}

impl<R: Send + Sync> Table for Rows<R> {
    fn headings(&self) -> Vec<Heading> {
        self.columns.iter().map(|column| column.heading.clone()).collect()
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
