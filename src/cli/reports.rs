//! The commands that open an archive and report on it.

use std::sync::Arc;
use std::time::Instant;

use super::arguments::{Command, Diagnosis, Render};
use super::{console, print};
use crate::analysis::{Analysis, Cancel, start_up};
use crate::load::{Phase, Progress};
use crate::opening::{Failure, Source, configuration_folder};
use crate::query::Scope;
use crate::query::counters::{self, Track};
use crate::render::Theme;
use crate::render::page::Page;
use crate::report::findings::Trimmed;
use crate::report::{self, Format, analysis_tables, chrome, glossary, info, record_tables, tables, why_empty};
use crate::trace::Span;
use crate::view::{self, Colouring, View};
use crate::{findings, output};

/// An archive as the command's options see it.
fn open(source: &Source, command: &Command, progress: &Progress) -> Result<(Arc<Scope>, Span), Failure> {
    let (input, cache) = (command.input(), crate::index::cache_folder());
    let layers = input.view.layers(configuration_folder().as_deref())?;
    let trace =
        console::with_progress_bar(progress, || input.view.load(source, &input.way(), cache.as_deref(), progress))?;
    console::warn(&trace, matches!(command, Command::Info(_)));
    let anchor = trace.facts.anchor.clone();
    let of_which = |problem: String| match command {
        Command::Compare { .. } => format!("In {}: {problem}", anchor.display()),
        _ => problem,
    };
    let (span, mut scope) =
        (input.view.span(&trace).map_err(of_which)?, input.view.scope(trace, &layers).map_err(of_which)?);
    if command.needs_analysis() {
        progress.begin(Phase::Analysis)?;
        scope = scope.changed(|scope| scope.analysis = Analysis::new(&scope.trace, &Cancel::default()).map(Arc::new));
        progress.finish();
    }
    Ok((scope, span))
}

/// The range without start-up and shut-down. An end that the user gave stays.
fn diagnosed_range(scope: &Scope, span: Span, Diagnosis { with_start_up, report }: &Diagnosis) -> Trimmed {
    let (after, view) = (start_up::after_start_up(&scope.trace), &report.input.view);
    let trimmed =
        Span { start: view.from.map_or(after.start, |_| span.start), end: view.to.map_or(after.end, |_| span.end) };
    Trimmed { span: if *with_start_up || trimmed.ticks() == 0 { span } else { trimmed }, asked: span }
}

fn reason_for_no_rows(command: &Command) -> Option<&'static str> {
    Some(match command {
        Command::Profile(_) => why_empty::CALLS,
        Command::Messages { unmatched: false, .. } => why_empty::PAIRS,
        Command::Messages { .. } | Command::Matrix(_) => why_empty::MESSAGES,
        Command::Collectives(_) => why_empty::COLLECTIVES,
        Command::Waits { .. } | Command::Causes(_) => why_empty::WAITS,
        Command::CriticalPath(_) => why_empty::PATH,
        Command::Compare { .. } => why_empty::CHANGES,
        Command::Transfers { .. } => why_empty::TRANSFERS,
        Command::Devices(_) => why_empty::DEVICES,
        Command::Counters { .. } => why_empty::COUNTERS,
        Command::Io(_) => why_empty::IO,
        Command::Events(_) => why_empty::EVENTS,
        _ => return None,
    })
}

pub fn run(command: &Command) -> Result<(), Failure> {
    let (input, progress) = (command.input(), Progress::default());
    for option in command.options_without_effect() {
        console::say(&format!("warning: {option} does not apply to this command, and changes nothing"));
    }
    let (scope, span) = open(&input.source().unwrap_or(Source::Example), command, &progress)?;
    let (trace, started) = (scope.trace.clone(), Instant::now());
    if matches!(command, Command::Export { .. } | Command::Render(_)) {
        output::tidy_up_on_signal();
    }
    let print_table = |table: Box<dyn report::Table>, format: Format| {
        print(|out| report::write(&*table, format, out))?;
        if let Some(reason) =
            reason_for_no_rows(command).filter(|_| table.rows() == 0 && matches!(format, Format::Table))
        {
            console::say(reason);
        }
        Ok(())
    };
    match command {
        Command::Info(report) => print(|out| info::write(&scope, span, report.format, out)),
        Command::Profile(report) => print_table(tables::profile(&scope, span), report.format),
        Command::Messages { unmatched, report } => {
            print_table(tables::messages(&scope, span, *unmatched), report.format)
        }
        Command::Collectives(report) => print_table(tables::collectives(&scope, span), report.format),
        Command::Matrix(report) => print_table(tables::matrix(&scope, span), report.format),
        Command::Transfers { per_rank, report } => {
            print_table(record_tables::transfers(&scope, span, *per_rank), report.format)
        }
        Command::Devices(report) => print_table(record_tables::devices(&scope, span), report.format),
        Command::Counters { derive, report } => {
            let mut tracks = counters::tracks(&trace);
            for formula in derive {
                tracks.push(Arc::new(Track::derived(&trace, &tracks, formula)?));
            }
            print_table(record_tables::counters(&scope, span, &tracks), report.format)
        }
        Command::Io(report) => print_table(record_tables::files(&scope, span), report.format),
        Command::Events(report) => print_table(record_tables::events(&scope, span, None), report.format),
        Command::Findings(options) => {
            let range = diagnosed_range(&scope, span, options);
            let found = findings::findings(&scope, range.span, &Cancel::default());
            match options.report.format {
                Format::Table => {
                    print(|out| out.write_all(report::findings::findings_text(&scope, range, &found).as_bytes()))
                }
                format => print_table(report::findings::findings_table(&scope, range.span, found), format),
            }
        }
        Command::Waits { per_rank, report } => {
            print_table(analysis_tables::waits(&scope, span, *per_rank), report.format)
        }
        Command::Causes(report) => print_table(analysis_tables::causes(&scope, span), report.format),
        Command::CriticalPath(report) => print_table(analysis_tables::critical_path(&scope, span), report.format),
        Command::Efficiency { parts, diagnosis: options } => print(|out| {
            report::efficiency::write_efficiency(
                &scope,
                diagnosed_range(&scope, span, options),
                (*parts).into(),
                options.report.format,
                out,
            )
        }),
        Command::Compare { report, other } => {
            let (other, other_span) = open(&Source::Path(other.clone()), command, &Progress::default())?;
            print_table(analysis_tables::comparison((&scope, span), (&other, other_span)), report.format)
        }
        Command::Glossary(_) => print(|out| glossary::write(&scope, out)),
        Command::Export { output, .. } if output.as_os_str() == "-" => print(|out| chrome::write(&scope, span, out)),
        Command::Export { output, .. } => output::save(&trace, output, |out| chrome::write(&scope, span, out)),
        Command::Render(options) => render(&scope, span, options),
    }?;
    if input.timings {
        let phase = if matches!(command, Command::Render(_)) { "first picture" } else { "report" };
        console::timings(&progress, &trace, Some((phase, started.elapsed())));
    }
    // The process is about to end, and freeing a large trace piece by piece would only delay that.
    std::mem::forget(trace);
    Ok(())
}

fn render(
    scope: &Arc<Scope>,
    span: Span,
    Render { output: (path, format), size, colour, blend, critical_path, dark, .. }: &Render,
) -> Result<(), String> {
    let mut view = View::new(scope.clone(), span);
    view.apply(view::Command::Colour(Colouring {
        by: *colour,
        blend: *blend,
        shows_critical_path: *critical_path,
        ..Colouring::default()
    }));
    let page = Page::of(&view, if *dark { Theme::DARK } else { Theme::LIGHT });
    output::save(&scope.trace, path, |out| out.write_all(&format.encode(&page, size.map(|side| side as f32), 1.0)?))
}
