//! The commands that open an archive and report on it.

use std::mem::ManuallyDrop;
use std::time::Instant;

use model::Connect;
use model::query::{
    Caveats, DeriveTrack, Findings, Input, Summarise, Table, TableKind, Timings, TreeDirection, Unfolded,
    describe_doubts,
};
use report::efficiency::EfficiencyReport;
use report::findings::{Trimmed, findings_text};
use report::{Format, why_empty};

use crate::arguments::{Command, Diagnosis, Report};
use crate::error::Error;
use crate::opening::{OpenRun, open};
use crate::{compare, console, files};

pub fn run(command: &Command, connect: &Connect) -> Result<(), Error> {
    let arguments = command.input();
    for option in command.options_without_effect() {
        console::say(&format!("warning: {option} does not apply to this command, and changes nothing"));
    }
    // The process ends with the command, and freeing a large trace piece by piece would only delay that.
    let mut run = ManuallyDrop::new(open(arguments.input().unwrap_or(Input::Example), command, connect)?);
    let started = Instant::now();
    write(&mut run, command, connect)?;
    // A closed pipe cancels the report, and nothing more is to be asked or said.
    if run.asker.cancel.is_set() {
        return Ok(());
    }
    warn_of_caveats(&run, command)?;
    if arguments.timings {
        let took = started.elapsed();
        let phase = if matches!(command, Command::Render(_)) { "first picture" } else { "report" };
        console::say(&report::timings::lines_with(&run.asker.ask(Timings)?, phase, took).join("\n"));
    }
    Ok(())
}

/// Each finding has its own.
fn warn_of_caveats(run: &OpenRun, command: &Command) -> Result<(), Error> {
    let span = match command {
        Command::Efficiency { diagnosis, .. } => diagnosed_range(run, diagnosis).span,
        Command::Waits { .. } | Command::CallTree { .. } | Command::Causes(_) | Command::CriticalPath(_) => {
            run.subject.span
        }
        _ => return Ok(()),
    };
    if let Some(doubts) = describe_doubts(&run.asker.ask(Caveats { subject: run.subject.during(span) })?) {
        console::say(&format!("warning: {doubts} `tracelane info` says more."));
    }
    Ok(())
}

fn write(run: &mut OpenRun, command: &Command, connect: &Connect) -> Result<(), Error> {
    let table = |kind, report: &Report, if_empty| {
        print_table(run, Table::whole(run.subject.clone(), kind), report.format, if_empty)
    };
    match command {
        Command::Info(report) => info(run, report.format),
        Command::Profile { split_comms, report } => {
            table(TableKind::Profile { splits_comms: *split_comms }, report, why_empty::CALLS)
        }
        Command::CallTree { bottom_up, report } => {
            let direction = if *bottom_up { TreeDirection::BottomUp } else { TreeDirection::TopDown };
            table(TableKind::CallTree { direction, unfolded: Unfolded::All }, report, why_empty::CALLS)
        }
        Command::Messages { unmatched, report } => {
            let if_empty = if *unmatched { why_empty::MESSAGES } else { why_empty::PAIRS };
            table(TableKind::Messages { with_unmatched: *unmatched }, report, if_empty)
        }
        Command::Collectives(report) => table(TableKind::Collectives, report, why_empty::COLLECTIVES),
        Command::Matrix(report) => table(TableKind::Matrix, report, why_empty::MESSAGES),
        Command::Transfers { per_rank, report } => {
            table(TableKind::Transfers { per_rank: *per_rank }, report, why_empty::TRANSFERS)
        }
        Command::Devices { idle: true, report, .. } => table(TableKind::DeviceIdling, report, why_empty::DEVICES),
        Command::Devices { kernels: true, report, .. } => table(TableKind::Kernels, report, why_empty::DEVICES),
        Command::Devices { report, .. } => table(TableKind::Devices, report, why_empty::DEVICES),
        Command::Counters { derive, report } => table(counters(run, derive)?, report, why_empty::COUNTERS),
        Command::Io(report) => table(TableKind::Files, report, why_empty::IO),
        Command::Events(report) => table(TableKind::Events { lane: None }, report, why_empty::EVENTS),
        Command::Findings(options) => findings(run, options),
        Command::Waits { per_rank, report } => {
            table(TableKind::Waits { per_rank: *per_rank }, report, why_empty::WAITS)
        }
        Command::Causes(report) => table(TableKind::Causes, report, why_empty::WAITS),
        Command::CriticalPath(report) => table(TableKind::CriticalPath, report, why_empty::PATH),
        Command::Efficiency { parts, diagnosis } => efficiency(run, diagnosis, usize::from(*parts)),
        Command::Compare(options) => {
            let second =
                ManuallyDrop::new(open(Input::at(options.other.as_path(), command.input().merge), command, connect)?);
            compare::run(run, &second, options)
        }
        Command::Glossary(_) => {
            Ok(console::print(|out| report::glossary::write(&run.catalogue, &run.subject.filter, out))?)
        }
        Command::Export { output, .. } => files::export(run, output),
        Command::Report { output, .. } => files::report(run, output),
        Command::Render(options) => files::render(run, options),
    }
}

/// `if_empty` tells people why there is no row.
pub fn print_table(run: &OpenRun, table: Table, format: Format, if_empty: &str) -> Result<(), Error> {
    let mut row_count = None;
    console::print(|out| report::write_table(&run.asker, table, format, out).map(|rows| row_count = Some(rows)))?;
    if row_count == Some(0) && format == Format::Table {
        console::say(if_empty);
    }
    Ok(())
}

fn info(run: &OpenRun, format: Format) -> Result<(), Error> {
    let summary = run.asker.ask(Summarise { subject: run.subject.clone() })?;
    Ok(console::print(|out| report::info::write(&run.catalogue, run.subject.span, &summary, format, out))?)
}

/// A formula may use those before it.
fn counters(run: &OpenRun, formulas: &[String]) -> Result<TableKind, Error> {
    let mut tracks: Vec<_> = run.catalogue.tracks.indices().collect();
    for formula in formulas {
        let derived = run.asker.ask(DeriveTrack::Formula { typed: formula.clone(), among: tracks.clone() })?;
        tracks.push(derived.id);
    }
    Ok(TableKind::Counters { tracks })
}

fn diagnosed_range(run: &OpenRun, options: &Diagnosis) -> Trimmed {
    let range = run.trimmed_range();
    if options.with_start_up { Trimmed { span: range.asked, ..range } } else { range }
}

fn findings(run: &OpenRun, options: &Diagnosis) -> Result<(), Error> {
    let range = diagnosed_range(run, options);
    let subject = run.subject.during(range.span);
    let format = options.report.format;
    if format != Format::Table {
        let table = Table::whole(subject, TableKind::Findings);
        return Ok(console::print(|out| report::write_table(&run.asker, table, format, out).map(drop))?);
    }
    let diagnosis = run.asker.ask(Findings { subject })?;
    let text = findings_text(&run.catalogue, &run.subject.filter, range, &diagnosis);
    Ok(console::print(|out| out.write_all(text.as_bytes()))?)
}

fn efficiency(run: &OpenRun, options: &Diagnosis, parts: usize) -> Result<(), Error> {
    let range = diagnosed_range(run, options);
    let report = EfficiencyReport { catalogue: &run.catalogue, subject: run.subject.during(range.span), range, parts };
    Ok(console::print(|out| report.write(&run.asker, options.report.format, out))?)
}
