//! The commands that open an archive and report on it.

use std::mem::ManuallyDrop;
use std::path::Path;
use std::time::Instant;

use model::query::{
    Caveats, DeriveTrack, Findings, FunctionTimes, Input, Summarise, Table, TableKind, Timings, describe_doubts,
};
use model::{Connect, Filter, Span};
use platform::output;
use report::efficiency::EfficiencyReport;
use report::findings::{Trimmed, findings_text};
use report::{Format, why_empty};
use scene::{Colouring, Page, Theme, View};

use crate::arguments::{Command, Diagnosis, Render, Report};
use crate::console;
use crate::error::Error;
use crate::opening::{OpenRun, open};

pub fn run(command: &Command, connect: &Connect) -> Result<(), Error> {
    let arguments = command.input();
    for option in command.options_without_effect() {
        console::say(&format!("warning: {option} does not apply to this command, and changes nothing"));
    }
    // The process ends with the command, and freeing a large trace piece by piece would only delay that.
    let run = ManuallyDrop::new(open(arguments.input().unwrap_or(Input::Example), command, connect)?);
    let started = Instant::now();
    write(&run, command, connect)?;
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
        Command::Waits { .. } | Command::Causes(_) | Command::CriticalPath(_) => run.subject.span,
        _ => return Ok(()),
    };
    if let Some(doubts) = describe_doubts(&run.asker.ask(Caveats { subject: run.subject.during(span) })?) {
        console::say(&format!("warning: {doubts} `tracelane info` says more."));
    }
    Ok(())
}

fn write(run: &OpenRun, command: &Command, connect: &Connect) -> Result<(), Error> {
    let table = |kind, report: &Report, if_empty| print_table(run, kind, report.format, if_empty);
    match command {
        Command::Info(report) => info(run, report.format),
        Command::Profile(report) => table(TableKind::Profile, report, why_empty::CALLS),
        Command::Messages { unmatched, report } => {
            let if_empty = if *unmatched { why_empty::MESSAGES } else { why_empty::PAIRS };
            table(TableKind::Messages { with_unmatched: *unmatched }, report, if_empty)
        }
        Command::Collectives(report) => table(TableKind::Collectives, report, why_empty::COLLECTIVES),
        Command::Matrix(report) => table(TableKind::Matrix, report, why_empty::MESSAGES),
        Command::Transfers { per_rank, report } => {
            table(TableKind::Transfers { per_rank: *per_rank }, report, why_empty::TRANSFERS)
        }
        Command::Devices(report) => table(TableKind::Devices, report, why_empty::DEVICES),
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
        Command::Compare { report, other } => {
            let second = open(Input::Path(other.as_path().into()), command, connect)?;
            let second_run = second.asker.ask(FunctionTimes { subject: second.subject })?;
            table(TableKind::Changes { second_run }, report, why_empty::CHANGES)
        }
        Command::Glossary(_) => {
            Ok(console::print(|out| report::glossary::write(&run.catalogue, &run.subject.filter, out))?)
        }
        Command::Export { output, .. } => export(run, output),
        Command::Render(options) => render(run, options),
    }
}

/// `if_empty` tells people why there is no row.
fn print_table(run: &OpenRun, kind: TableKind, format: Format, if_empty: &str) -> Result<(), Error> {
    let table = Table::whole(run.subject.clone(), kind);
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

/// The range without start-up and shut-down. An end that the user gave stays.
fn diagnosed_range(run: &OpenRun, options: &Diagnosis) -> Trimmed {
    let asked = run.subject.span;
    let after_start_up = run.catalogue.after_start_up;
    let view = &options.report.input.view;
    let trimmed = Span {
        start: if view.from.is_some() { asked.start } else { after_start_up.start },
        end: if view.to.is_some() { asked.end } else { after_start_up.end },
    };
    Trimmed { span: if options.with_start_up || trimmed.ticks() == 0 { asked } else { trimmed }, asked }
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

fn export(run: &OpenRun, path: &Path) -> Result<(), Error> {
    let write = |out: &mut dyn std::io::Write| report::write_export(&run.asker, run.subject.clone(), out);
    if path.as_os_str() == "-" {
        return Ok(console::print(write)?);
    }
    output::tidy_up_on_signal();
    Ok(output::save(&run.catalogue.facts.anchor, path, |out| Ok(write(out)?))?)
}

fn render(run: &OpenRun, options: &Render) -> Result<(), Error> {
    const PIXELS_PER_POINT: f32 = 1.0;
    let mut view = View::new(run.catalogue.clone(), Filter::clone(&run.subject.filter), run.subject.span);
    if let Some(analysed) = run.analysed {
        view.apply(scene::Command::Analysed(analysed));
    }
    view.apply(scene::Command::Colour(Colouring {
        by: options.colour,
        blend: options.blend,
        shows_critical_path: options.critical_path,
        ..Colouring::default()
    }));
    let page = Page::of(&view, if options.dark { Theme::DARK } else { Theme::LIGHT });
    let file = &options.output;
    output::tidy_up_on_signal();
    Ok(output::save(&run.catalogue.facts.anchor, &file.path, |out| {
        out.write_all(&file.format.encode(&page, &run.asker, options.size, PIXELS_PER_POINT)?)
    })?)
}
