//! The `compare` command.

use model::Shown;
use model::query::{Breakdown, Subject, Table, TableKind, TimeRun};
use report::comparison::{Lengths, RunLength};
use report::{Format, why_empty};

use crate::arguments::Compare;
use crate::console;
use crate::error::Error;
use crate::opening::OpenRun;
use crate::reports::print_table;

fn length_of(run: &OpenRun) -> RunLength {
    RunLength {
        seconds: run.catalogue.clock.seconds(run.trimmed_range().span.ticks()),
        ranks: Shown::new(&run.catalogue, &run.subject.filter).processes.len(),
    }
}

fn changes(first: &OpenRun, second: &OpenRun, by: Breakdown) -> Result<Table, Error> {
    let subject_of = |run: &OpenRun| -> Subject {
        run.subject.during(if by == Breakdown::CallPath { run.trimmed_range().span } else { run.subject.span })
    };
    let second_run = second.asker.ask(TimeRun { subject: subject_of(second), by })?;
    Ok(Table::whole(subject_of(first), TableKind::Changes { second_run }))
}

fn print(first: &OpenRun, second: &OpenRun, lengths: Lengths, options: &Compare) -> Result<(), Error> {
    const LARGEST_CHANGES: usize = 6;
    let format = options.report.format;
    let by = if options.by_path { Breakdown::CallPath } else { Breakdown::Function };
    if format == Format::Table {
        console::print_line(&format!("Start-up and shut-down apart, {}\n", lengths.describe()))?;
    }
    if format == Format::Table && by == Breakdown::Function {
        let largest = Table { rows: 0..LARGEST_CHANGES, ..changes(first, second, Breakdown::CallPath)? };
        console::print_line("The call paths that changed most; --by-path lists all")?;
        print_table(first, largest, format, why_empty::CHANGES)?;
        if first.asker.cancel.is_set() {
            return Ok(());
        }
        console::print_line("\nAll functions, with start-up and shut-down")?;
    }
    print_table(first, changes(first, second, by)?, format, why_empty::CHANGES)
}

pub fn run(first: &OpenRun, second: &OpenRun, options: &Compare) -> Result<(), Error> {
    /// A run that is longer by exactly the limit must not fail for a rounding.
    const ROUNDING: f64 = 1e-12;
    let lengths = Lengths { first: length_of(first), second: length_of(second) };
    print(first, second, lengths, options)?;
    match options.fail_above {
        Some(limit) if lengths.growth() > limit + ROUNDING => Err(Error::Exceeded { limit, lengths }),
        _ => Ok(()),
    }
}
