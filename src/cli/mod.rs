//! The command line: a thin front end over reports and pictures.

mod arguments;
pub mod console;
mod desktop;
mod index;
mod reports;
mod typing;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::FromArgMatches;

use crate::opening::{Failure, Source};
use arguments::{Arguments, Input, Job, grammar};

pub fn run() -> ExitCode {
    let Arguments { command, window, compare } =
        Arguments::from_arg_matches(&typing::matches()).unwrap_or_else(|error| error.exit());
    let view = if let Some(Job::Report(command)) = &command { &command.input().view } else { &window.view };
    if let Some((from, to)) = view.from.zip(view.to).filter(|(from, to)| from > to) {
        let message = format!("--from is later than --to: {from} s against {to} s");
        grammar().error(clap::error::ErrorKind::ArgumentConflict, message).exit();
    }
    let outcome = match command {
        Some(Job::Report(command)) => reports::run(&command),
        Some(Job::Index(options)) => index::run(&options),
        Some(Job::Desktop(options)) => desktop::run(options).map_err(Failure::from),
        Some(Job::Completions { shell }) => {
            // clap_complete panics on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut grammar(), "tracelane", &mut script);
            print(|out| out.write_all(&script)).map_err(Failure::from)
        }
        Some(Job::ManPages { folder }) => clap_mangen::generate_to(grammar(), &folder)
            .map_err(|error| format!("{} cannot be written to: {error}.", folder.display()).into()),
        None => open_window(&window, compare.map(Source::Path)),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            console::say(&format!("tracelane: {failure}"));
            ExitCode::FAILURE
        }
    }
}

#[cfg_attr(not(feature = "gui"), allow(unused_variables))]
fn open_window(input: &Input, second: Option<Source>) -> Result<(), Failure> {
    #[cfg(feature = "gui")]
    let outcome = crate::ui::run(input.source(), input.way(), input.view.clone(), second, input.timings);
    #[cfg(not(feature = "gui"))]
    let outcome = Err("This tracelane was built without its window (the `gui` feature).");
    outcome.map_err(|cause| {
        let grammar = grammar();
        let commands: Vec<_> = grammar
            .get_subcommands()
            .filter(|command| !command.is_hide_set())
            .map(|command| command.get_name())
            .collect();
        let archive = if input.source() == Some(Source::Example) { "--example" } else { "ARCHIVE" };
        format!("{cause}\nThese commands need no display: {}. Try `tracelane info {archive}`.", commands.join(", "))
            .into()
    })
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
