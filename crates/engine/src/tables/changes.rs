//! The table of what differs between two runs.

use std::sync::Arc;

use model::query::Value::{self, Count, Ratio, Seconds};
use model::query::{Breakdown, Lead, RunTimes, Subject, Target, TimeRun};
use model::{Cancelled, FunctionId};

use super::rows::{Row, TableOf};
use crate::scope::Scope;
use crate::sums::{self, Change, Changes};

pub struct ChangeRow {
    changes: Arc<Changes>,
    index: usize,
}

impl std::ops::Deref for ChangeRow {
    type Target = Change;

    fn deref(&self) -> &Change {
        &self.changes.all[self.index]
    }
}

impl Row for ChangeRow {
    /// To the first run, if that has the function.
    fn lead(&self) -> Lead {
        match self.first.sums.function {
            Some(function) => Lead::To(Target::Function(function)),
            None => self.second.sums.function.map_or(Lead::Nowhere, Lead::InSecondRun),
        }
    }

    fn function(&self) -> Option<FunctionId> {
        self.first.sums.function
    }
}

/// People see means per rank, unless the table is of functions and both runs have as many ranks.
pub fn table(scope: &Scope, subject: &Subject, second: &RunTimes) -> Result<TableOf<ChangeRow>, Cancelled> {
    let first = sums::run_times(scope, &TimeRun { subject: subject.clone(), by: second.by })?;
    let changes = Arc::new(Changes::new(&first, second));
    let is_by_path = second.by == Breakdown::CallPath;
    let shows_means = is_by_path || first.ranks != second.ranks;
    let of_sums = |title| (!shows_means).then_some(title);
    let of_means = |title| shows_means.then_some(title);
    let rows = changes.order().into_iter().map(|index| ChangeRow { changes: changes.clone(), index });
    let mut table = TableOf::new(rows.collect());
    table.column("region", "Function", |_, row| Value::Name(row.name.clone()));
    if is_by_path {
        table.column("caller", "Called from", |_, row| {
            Value::or_missing(row.caller, |caller| Value::Name(row.changes.all[caller].name.clone()))
        });
    }
    table.optionally_titled("exclusive_a_s", of_sums("Exclusive in A"), |_, row| Seconds(row.first.sums.exclusive));
    table.optionally_titled("exclusive_b_s", of_sums("Exclusive in B"), |_, row| Seconds(row.second.sums.exclusive));
    table.optionally_titled("change_s", of_sums("Change"), |_, row| {
        Value::Change(row.second.sums.exclusive - row.first.sums.exclusive)
    });
    table.optionally_titled("ratio", of_sums("B over A"), |_, row| Value::or_missing(row.ratio(), Ratio));
    table.optionally_titled("calls_a", of_sums("Calls in A"), |_, row| Count(row.first.sums.calls));
    table.optionally_titled("calls_b", of_sums("Calls in B"), |_, row| Count(row.second.sums.calls));
    table.untitled("inclusive_a_s", |_, row| Seconds(row.first.sums.inclusive));
    table.untitled("inclusive_b_s", |_, row| Seconds(row.second.sums.inclusive));
    table.optionally_titled("mean_a_s", of_means("Per rank in A"), |_, row| Seconds(row.first.mean()));
    table.optionally_titled("mean_b_s", of_means("Per rank in B"), |_, row| Seconds(row.second.mean()));
    table.optionally_titled("mean_change_s", of_means("Change"), |_, row| Value::Change(row.seconds()));
    table.optionally_titled("mean_ratio", of_means("B over A"), |_, row| Value::or_missing(row.ratio(), Ratio));
    if is_by_path {
        table.column("reason", "Why", |_, row| Value::text(row.changes.reason(row).unwrap_or_default()));
        table.untitled("mean_wait_change_s", |_, row| Value::Change(row.change_of(|sums| sums.waiting)));
        table.untitled("mean_caused_change_s", |_, row| Value::Change(row.change_of(|sums| sums.caused)));
        table.untitled("call_path", |_, row| Value::Names(row.changes.call_path(row.index)));
    }
    Ok(table)
}
