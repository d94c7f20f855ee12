//! Makes a table of rows and of a function for each column.

use std::sync::Arc;

use super::Value::{Id, Seconds};
use super::{Heading, Table, Target, Value};
use crate::query::Scope;
use crate::trace::ProcessId;

type CellOf<R> = dyn for<'a> Fn(&'a Scope, &R) -> Value<'a> + Send + Sync;

pub struct Column<R> {
    pub heading: Heading,
    cell: Box<CellOf<R>>,
}

impl<R> Column<R> {
    pub fn shown(
        key: &str,
        title: &str,
        cell: impl for<'a> Fn(&'a Scope, &R) -> Value<'a> + Send + Sync + 'static,
    ) -> Column<R> {
        Column { heading: Heading { key: key.into(), title: Some(title.into()) }, cell: Box::new(cell) }
    }

    pub fn for_machines(
        key: &str,
        cell: impl for<'a> Fn(&'a Scope, &R) -> Value<'a> + Send + Sync + 'static,
    ) -> Column<R> {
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

pub fn table<R: Send + Sync + 'static>(
    scope: &Arc<Scope>,
    rows: Vec<R>,
    target: fn(&R) -> Target,
    columns: Vec<Column<R>>,
) -> Box<dyn Table> {
    Box::new(Rows { scope: scope.clone(), rows, columns, target })
}

pub fn seconds(scope: &Scope, ticks: impl Into<u128>) -> Value<'_> {
    Seconds(scope.trace.clock.seconds(ticks))
}

pub fn rank(scope: &Scope, process: Option<ProcessId>) -> Value<'_> {
    Value::or_missing(process, |process| Id(scope.trace.processes[process].rank.into()))
}
