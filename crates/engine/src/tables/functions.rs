//! The profile.

use model::query::Value::{self, Count, Number, Seconds, Share};
use model::query::{Lead, Target};
use model::{Cancelled, CounterId, FunctionId, Span};
use rustc_hash::FxHashMap;

use super::cells::{constant, function_name, seconds};
use super::rows::{Row, TableOf};
use crate::scope::Scope;
use crate::sums::{self, FunctionProfile, OtherComms};
use crate::tracks;

impl Row for FunctionProfile {
    fn lead(&self) -> Lead {
        if self.is_on_other_comms { Lead::Nowhere } else { Lead::To(Target::Function(self.function)) }
    }

    fn function(&self) -> Option<FunctionId> {
        Some(self.function)
    }

    fn is_dimmed(&self) -> bool {
        self.is_on_other_comms
    }
}

pub fn profile(scope: &Scope, span: Span, other_comms: OtherComms) -> Result<TableOf<FunctionProfile>, Cancelled> {
    let mut table = TableOf::new(sums::split_profile(scope, span, other_comms)?);
    let is_split = table.rows().iter().any(|row| row.is_on_other_comms);
    table.column("region", "Function", |scope, row| function_name(scope, row.function));
    if is_split {
        table.column("communicators", "On", |_, row| {
            constant(if row.is_on_other_comms { "other communicators" } else { "" })
        });
    }
    let group_title = (!is_split).then_some("Group");
    table.optionally_titled("group", group_title, |scope, row| {
        Value::text(scope.legend().group(row.function).name.as_str())
    });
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
        Value::or_missing(growth.get(&row.function).copied().filter(|_| !row.is_on_other_comms), Number)
    });
    Ok(())
}
