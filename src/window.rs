//! Starts the window, or says what works without one.

use std::path::PathBuf;
use std::process::ExitCode;

use model::Connect;
use model::query::Input;

use crate::arguments::{InputArguments, grammar};

#[cfg(feature = "gui")]
use ui::WindowError;

#[cfg(not(feature = "gui"))]
#[derive(Debug, thiserror::Error)]
#[error("This tracelane was built without its window (the `gui` feature).")]
struct WindowError;

#[derive(Debug, thiserror::Error)]
#[error("{cause}\nThese commands need no display: {}. Try `tracelane info {archive}`.", command_names())]
pub struct NoWindow {
    cause: WindowError,
    archive: &'static str,
}

fn command_names() -> String {
    let grammar = grammar();
    let listed = grammar.get_subcommands().filter(|command| !command.is_hide_set());
    listed.map(|command| command.get_name()).collect::<Vec<_>>().join(", ")
}

#[cfg(feature = "gui")]
fn run(arguments: &InputArguments, second: Option<PathBuf>, connect: Connect) -> Result<(), WindowError> {
    ui::run(ui::Launch {
        connect,
        input: arguments.input(),
        access: arguments.access(),
        options: arguments.view_options(),
        second: second.map(|path| Input::at(path, arguments.merge)),
        shows_timings: arguments.timings,
    })
}

#[cfg(not(feature = "gui"))]
fn run(_: &InputArguments, _: Option<PathBuf>, _: Connect) -> Result<(), WindowError> {
    Err(WindowError)
}

/// `second` is an archive to compare with.
pub fn open(arguments: &InputArguments, second: Option<PathBuf>, connect: Connect) -> Result<(), NoWindow> {
    let archive = if arguments.input() == Some(Input::Example) { "--example" } else { "ARCHIVE" };
    run(arguments, second, connect).map_err(|cause| NoWindow { cause, archive })
}

#[cfg(feature = "gui")]
use ui::ask_for_ssh;

#[cfg(not(feature = "gui"))]
fn ask_for_ssh(_: &str) -> Option<String> {
    None
}

/// If ssh has started this program to ask a question, it asks that and prints the answer.
pub fn answer_ssh() -> Option<ExitCode> {
    std::env::var_os(remote::ASKPASS_VARIABLE)?;
    // What stands in for ssh may pass its environment on to the far side.
    let prompt = std::env::args_os().nth(1).filter(|first| first != "serve")?;
    let is_answered =
        ask_for_ssh(&prompt.to_string_lossy()).is_some_and(|answer| crate::console::print_line(&answer).is_ok());
    Some(if is_answered { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
