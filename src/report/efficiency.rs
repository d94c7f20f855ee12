//! The `efficiency` report.

use std::io::{self, Write};
use std::sync::Arc;

use serde_json::json;

use super::Value::*;
use super::columns::{Column, rank, seconds, table};
use super::findings::{Trimmed, describe_range};
use super::{Format, Table, Target, write_json};
use crate::query::Scope;
use crate::query::efficiency::{self, Efficiency};
use crate::text;
use crate::trace::Trace;

pub const NO_EFFICIENCY: &str =
    "There is no efficiency: the range is empty, or no shown rank has a main thread with calls.";

pub fn efficiency_table(scope: &Arc<Scope>, rows: Vec<Efficiency>) -> Box<dyn Table> {
    type C = Column<Efficiency>;
    let columns = vec![
        C::shown("from_s", "From", |scope, row| Instant(scope.trace.clock.seconds_at(row.span.start))),
        C::shown("to_s", "To", |scope, row| Instant(scope.trace.clock.seconds_at(row.span.end))),
        C::shown("parallel_efficiency", "Parallel efficiency", |_, row| Share(row.parallel())),
        C::shown("load_balance", "Load balance", |_, row| Share(row.load_balance())),
        C::shown("communication_efficiency", "Communication efficiency", |_, row| Share(row.communication())),
        C::for_machines("ranks", |_, row| Count(row.ranks as u64)),
        C::for_machines("useful_mean_s", |scope, row| {
            Seconds(row.mean_useful / scope.trace.clock.ticks_per_second as f64)
        }),
        C::for_machines("useful_max_s", |scope, row| seconds(scope, row.most_useful)),
        C::shown("busiest_rank", "Busiest rank", |scope, row| {
            rank(scope, Some(scope.trace.lanes[row.busiest].location.process))
        }),
    ];
    table(scope, rows, |row| Target::Place(row.busiest, Some(row.span.start)), columns)
}

/// Each efficiency with its name, and what it is made of.
pub fn efficiency_lines(trace: &Trace, own: &Efficiency) -> [(&'static str, f64, String); 3] {
    let (mean, most) = (trace.clock.duration(own.mean_useful as u64), trace.clock.duration(own.most_useful));
    [
        (
            "Parallel efficiency",
            own.parallel(),
            format!(
                "The share of the time that {} outside MPI",
                if own.ranks == 1 { "the rank runs" } else { "the ranks run" }
            ),
        ),
        (
            "Load balance",
            own.load_balance(),
            format!("Useful time: {mean} on average, and {most} on rank {}", trace.process_of(own.busiest).rank),
        ),
        (
            "Communication efficiency",
            own.communication(),
            format!("That rank's useful time, out of {}", trace.clock.duration(own.span.ticks())),
        ),
    ]
}

/// With `parts`, also for so many equal parts of the range. In CSV the whole range is the first row.
pub fn write_efficiency(
    scope: &Arc<Scope>,
    range @ Trimmed { span, .. }: Trimmed,
    parts: usize,
    format: Format,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (whole, over_time) = (efficiency::efficiencies(scope, span, 1), efficiency::efficiencies(scope, span, parts));
    match format {
        Format::Csv => super::write(&*efficiency_table(scope, [whole, over_time].concat()), format, out),
        Format::Json => {
            let object = |table: &dyn Table, row: usize| -> serde_json::Map<_, _> {
                let cell = |column| if row < table.rows() { json!(table.cell(row, column)) } else { json!(null) };
                table.headings().into_iter().enumerate().map(|(column, heading)| (heading.key, cell(column))).collect()
            };
            let (mut whole, over_time) =
                (object(&*efficiency_table(scope, whole), 0), efficiency_table(scope, over_time));
            whole.insert("leaves_out_start_up".into(), range.leaves_out_start_up().into());
            whole.insert("leaves_out_shut_down".into(), range.leaves_out_shut_down().into());
            whole.insert("over_time".into(), (0..over_time.rows()).map(|row| object(&*over_time, row)).collect());
            write_json(&whole, out).and_then(|()| writeln!(out))
        }
        Format::Table => {
            let Some(whole) = whole.first() else { return writeln!(out, "{NO_EFFICIENCY}") };
            writeln!(out, "{}.", describe_range(&scope.trace, range))?;
            for (name, share, meaning) in efficiency_lines(&scope.trace, whole) {
                writeln!(out, "{name:<26}{:>6}  {meaning}", text::percent(share))?;
            }
            if over_time.is_empty() {
                Ok(())
            } else {
                writeln!(out).and_then(|()| super::write(&*efficiency_table(scope, over_time), format, out))
            }
        }
    }
}
