//! The command line: a thin front end over reports and pictures.

mod arguments;
pub mod console;
mod index;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use clap::{CommandFactory, Parser};

use crate::load::Progress;
use crate::opening::{Failure, Source, configuration_folder};
use crate::query::Scope;
use crate::query::counters::{self, Track};
use crate::render::Theme;
use crate::render::page::Page;
use crate::report::{self, Format, glossary, info, record_tables, tables};
use crate::trace::Span;
use crate::view::{self, Colouring, View};
use arguments::{Arguments, Command, Input, Job, Render};

pub fn run() -> ExitCode {
    let Arguments { command, window } = Arguments::parse();
    let view = if let Some(Job::Report(command)) = &command { &command.input().view } else { &window.view };
    if view.from.zip(view.to).is_some_and(|(from, to)| from > to) {
        let message = "--from is later than --to. A time without a unit is in seconds.";
        Arguments::command().error(clap::error::ErrorKind::ArgumentConflict, message).exit();
    }
    let outcome = match command {
        Some(Job::Report(command)) => run_command(&command),
        Some(Job::Index(options)) => index::run(&options),
        None => open_window(&window),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            console::say(&format!("tracelane: {failure}"));
            ExitCode::FAILURE
        }
    }
}

fn open_window(input: &Input) -> Result<(), Failure> {
    #[cfg(feature = "gui")]
    let outcome = crate::ui::run(input.source(), input.way(), input.view.clone(), input.timings);
    #[cfg(not(feature = "gui"))]
    let outcome = Err("This tracelane was built without its window (the `gui` feature).");
    outcome.map_err(|cause| {
        let grammar = Arguments::command();
        let commands: Vec<_> = grammar.get_subcommands().map(|command| command.get_name()).collect();
        let archive = if input.source() == Some(Source::Example) { "--example" } else { "ARCHIVE" };
        format!("{cause}\nThese commands need no display: {}. Try `tracelane info {archive}`.", commands.join(", "))
            .into()
    })
}

fn run_command(command: &Command) -> Result<(), Failure> {
    let (input, progress) = (command.input(), Progress::default());
    let source = input.source().unwrap_or(Source::Example);
    let layers = input.view.layers(configuration_folder().as_deref())?;
    let trace = Arc::new(console::with_progress_bar(&progress, || {
        source.load(&input.way(), crate::index::cache_folder().as_deref(), &progress)
    })?);
    console::warn(&trace, matches!(command, Command::Info(_)));
    let (scope, span, started) = (input.view.scope(trace.clone(), &layers)?, input.view.span(&trace)?, Instant::now());
    let print_table = |table: Box<dyn report::Table>, format: Format| print(|out| report::write(&*table, format, out));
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
        Command::Glossary(_) => print(|out| glossary::write(&scope, out)),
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

fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), String> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("The report cannot be written: {error}."))
        }
        _ => Ok(()),
    }
}

fn render(
    scope: &Arc<Scope>,
    span: Span,
    Render { output: (path, format), size, colour, blend, dark, .. }: &Render,
) -> Result<(), String> {
    let mut view = View::new(scope.clone(), span);
    view.apply(view::Command::Colour(Colouring { by: *colour, blend: *blend, ..Colouring::default() }));
    let page = Page::of(&view, if *dark { Theme::DARK } else { Theme::LIGHT });
    crate::output::save(&scope.trace, path, |out| {
        out.write_all(&format.encode(&page, size.map(|side| side as f32), 1.0)?)
    })
}
