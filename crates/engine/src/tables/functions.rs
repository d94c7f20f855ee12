//! The profile, and the changes between two runs' profiles.

use model::query::Value::{self, Count, Number, Ratio, Seconds, Share};
use model::query::{FunctionTime, Lead, Target};
use model::{Cancelled, CounterId, FunctionId, Span};
use rustc_hash::FxHashMap;

use super::cells::{function_name, seconds};
use super::rows::{Row, TableOf};
use crate::scope::Scope;
use crate::sums::{self, Change, FunctionProfile};
use crate::tracks;

impl Row for FunctionProfile {
    fn lead(&self) -> Lead {
        Lead::To(Target::Function(self.function))
    }

    fn function(&self) -> Option<FunctionId> {
        Some(self.function)
    }
}

pub fn profile(scope: &Scope, span: Span) -> Result<TableOf<FunctionProfile>, Cancelled> {
    let mut table = TableOf::new(sums::profile(scope, span)?);
    table.column("region", "Function", |scope, row| function_name(scope, row.function));
    table.column("group", "Group", |scope, row| Value::text(scope.legend().group(row.function).name.as_str()));
    table.column("calls", "Calls", |_, row| Count(row.totals.calls));
    table.column("inclusive_s", "Inclusive", |scope, row| seconds(scope, row.totals.inclusive));
    table.column("exclusive_s", "Exclusive", |scope, row| seconds(scope, row.totals.exclusive));
    table.column("share", "Share", |_, row| Share(row.share));
    table.column("rank_min_s", "Rank min", |scope, row| seconds(scope, row.least));
    table.column("rank_mean_s", "Rank mean", |scope, row| {
        Seconds(scope.trace.clock.seconds(row.totals.exclusive) / scope.shown.processes.len() as f64)
    });
    table.column("rank_max_s", "Rank max", |scope, row| seconds(scope, row.most));
    for counter in tracks::synchronous(&scope.trace) {
        add_counter(&mut table, scope, span, counter)?;
    }
    Ok(table)
}

/// A counter has a column if it is chosen for any of the rows, and a value in those rows.
fn add_counter(
    table: &mut TableOf<FunctionProfile>,
    scope: &Scope,
    span: Span,
    counter: CounterId,
) -> Result<(), Cancelled> {
    let name = &scope.trace.counters[counter].name;
    let functions = table.rows().iter().map(|row| row.function);
    let chosen: Vec<_> =
        functions.filter(|&function| scope.legend().shows_counter(&scope.counter_sets, function, name)).collect();
    if chosen.is_empty() {
        return Ok(());
    }
    let measured = sums::growth_by_function(scope, span, counter)?;
    let growth: FxHashMap<_, _> =
        chosen.into_iter().map(|function| (function, measured.get(&function).copied().unwrap_or(0.0))).collect();
    table.column(&format!("counter:{name}"), name, move |_, row| {
        Value::or_missing(growth.get(&row.function).copied(), Number)
    });
    Ok(())
}

impl Row for Change {
    /// To the first run, if that has the function.
    fn lead(&self) -> Lead {
        match self.first.function {
            Some(function) => Lead::To(Target::Function(function)),
            None => self.second.function.map_or(Lead::Nowhere, Lead::InSecondRun),
        }
    }

    fn function(&self) -> Option<FunctionId> {
        self.first.function
    }
}

pub fn changes(scope: &Scope, span: Span, second_run: &[FunctionTime]) -> Result<TableOf<Change>, Cancelled> {
    let mut table = TableOf::new(sums::changes(scope, span, second_run)?);
    table.column("region", "Function", |_, row| Value::Name(row.name.clone()));
    table.column("exclusive_a_s", "Exclusive in A", |_, row| Seconds(row.first.exclusive));
    table.column("exclusive_b_s", "Exclusive in B", |_, row| Seconds(row.second.exclusive));
    table.column("change_s", "Change", |_, row| Seconds(row.seconds()));
    table.column("ratio", "B over A", |_, row| Value::or_missing(row.ratio(), Ratio));
    table.column("calls_a", "Calls in A", |_, row| Count(row.first.calls));
    table.column("calls_b", "Calls in B", |_, row| Count(row.second.calls));
    table.untitled("inclusive_a_s", |_, row| Seconds(row.first.inclusive));
    table.untitled("inclusive_b_s", |_, row| Seconds(row.second.inclusive));
    Ok(table)
}
