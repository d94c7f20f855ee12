//! Answers with pages, from the last table of each kind.

use std::mem::{Discriminant, discriminant};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use model::Cancelled;
use model::query::{Sort, Subject, Table, TableKind, TablePage};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::kinds::{TableInputs, count};
use super::rows::AnyTable;
use super::sorting::sorted_rows;
use crate::last::Last;
use crate::responder::Responder;
use crate::scope::Scope;

#[derive(PartialEq)]
struct TableKey {
    subject: Subject,
    kind: TableKind,
}

struct CountedTable {
    table: Box<dyn AnyTable>,
    order: Last<Sort, Vec<usize>>,
}

type LastTable = Last<TableKey, CountedTable>;

#[derive(Default)]
pub struct KeptTables {
    by_kind: Mutex<FxHashMap<Discriminant<TableKind>, Arc<LastTable>>>,
}

impl KeptTables {
    pub fn stream(&self, inputs: &TableInputs, question: &Table, responder: &mut Responder) -> Result<(), Cancelled> {
        let scope = inputs.scope;
        let key = TableKey { subject: question.subject.clone(), kind: question.kind.clone() };
        let counted = self.last_of(&question.kind).get(key, &scope.cancel, || {
            let table = count(inputs, &question.subject, &question.kind, responder)?;
            Ok(CountedTable { table, order: Last::default() })
        })?;
        let table = &*counted.table;
        // A sort may have outlived its column, such as a counter's in the profile.
        let sort = question.sort.filter(|sort| sort.column < table.column_count());
        let order_for =
            |sort| counted.order.get(sort, &scope.cancel, || responder.run(|| sorted_rows(table, scope, sort))?);
        let order = sort.map(order_for).transpose()?;
        let listing = Listing { scope, table, order: order.as_deref().map(Vec::as_slice) };
        let end = question.rows.end.min(table.row_count());
        let mut first = question.rows.start.min(end);
        loop {
            let next = end.min(first + Table::PAGE_ROWS);
            let page = responder.run(|| listing.page(first..next))?;
            responder.reply::<Table>(page);
            if next == end {
                return Ok(());
            }
            first = next;
        }
    }

    fn last_of(&self, kind: &TableKind) -> Arc<LastTable> {
        self.by_kind.lock().unwrap_or_else(PoisonError::into_inner).entry(discriminant(kind)).or_default().clone()
    }
}

/// A table in the order that was asked for.
struct Listing<'a> {
    scope: &'a Scope,
    table: &'a dyn AnyTable,
    order: Option<&'a [usize]>,
}

impl Listing<'_> {
    fn row_at(&self, place: usize) -> usize {
        self.order.map_or(place, |order| order[place])
    }

    fn page(&self, places: Range<usize>) -> TablePage {
        /// Fewer are not worth waking another thread.
        const LEAST_ROWS_PER_THREAD: usize = 128;
        let total_rows = self.table.row_count();
        let first_row = places.start;
        let rows = places.into_par_iter().with_min_len(LEAST_ROWS_PER_THREAD);
        TablePage {
            headings: self.table.headings(self.scope, (total_rows > 0).then(|| self.row_at(0))),
            total_rows,
            first_row,
            rows: rows.map(|place| self.table.row(self.scope, self.row_at(place))).collect(),
        }
    }
}
