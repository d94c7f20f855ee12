//! The tables of one-sided transfers and of files.

use model::query::Value::{self, Bytes, BytesPerSecond, Count, Missing, Text};
use model::query::{Lead, Target};
use model::{Cancelled, Span};
use store::Direction;

use super::cells::{constant, rank, seconds};
use super::rows::{Row, TableOf};
use crate::scope::Scope;
use crate::sums::{self, AmountOf, FileSum, Ranks, TransferSum};

impl<K: Send + Sync + 'static> Row for AmountOf<K> {
    fn lead(&self) -> Lead {
        self.amount.longest.map_or(Lead::Nowhere, |longest| Lead::To(Target::Item(longest.which)))
    }
}

fn add_amount_columns<K: Send + Sync + 'static>(table: &mut TableOf<AmountOf<K>>) {
    table.column("count", "Count", |_, row| Count(row.amount.count));
    table.column("bytes", "Size", |_, row| Bytes(row.amount.bytes));
    table.column("time_s", "Time", |scope, row| seconds(scope, row.amount.ticks));
    table.column("bytes_per_second", "Rate", |scope, AmountOf { amount, .. }| {
        let has_rate = amount.bytes > 0 && amount.ticks > 0;
        if has_rate { BytesPerSecond(amount.bytes as f64 / scope.trace.clock.seconds(amount.ticks)) } else { Missing }
    });
}

pub fn transfers(scope: &Scope, span: Span, ranks: Ranks) -> Result<TableOf<TransferSum>, Cancelled> {
    let mut table = TableOf::new(sums::transfers(scope, span, ranks)?);
    if ranks == Ranks::Apart {
        table.column("rank", "Rank", |scope, row| rank(scope, row.key.process));
    }
    table.column("operation", "Operation", |_, row| Value::text(&*row.key.operation));
    table.column("region", "Called from", |scope, row| match row.key.function {
        Some(function) => Text(scope.trace.functions[function].name.clone()),
        None => constant(""),
    });
    table.column("side", "Side", |_, row| constant(if row.key.on_device { "device" } else { "host" }));
    table.column("direction", "Direction", |_, row| constant(row.key.direction.map_or("", Direction::name)));
    add_amount_columns(&mut table);
    Ok(table)
}

pub fn files(scope: &Scope, span: Span) -> Result<TableOf<FileSum>, Cancelled> {
    let mut table = TableOf::new(sums::files(scope, span)?);
    table.column("file", "File", |_, row| Text(row.key.file.clone()));
    table.column("layer", "Layer", |_, row| Value::or_missing(row.key.layer.clone(), Text));
    table.column("operation", "Operation", |_, row| constant(row.key.mode));
    add_amount_columns(&mut table);
    Ok(table)
}
