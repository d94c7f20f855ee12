//! A viewer for OTF2 traces. Its interface is the `tracelane` command; docs/architecture.md describes the inside.

mod arguments;
mod compare;
mod connect;
mod console;
mod desktop;
mod error;
mod files;
mod index;
mod opening;
mod reports;
mod serving;
mod window;

use std::process::ExitCode;

use arguments::{Arguments, Job, grammar};
use error::Error;
use platform::fatal::{self, Work};

/// Runs the command line, as the `tracelane` binary does.
pub fn run() -> ExitCode {
    if let Some(status) = window::answer_ssh() {
        return status;
    }
    let arguments = arguments::parse();
    fatal::install(if matches!(arguments.command, Some(Job::Index(_))) { Work::Indexing } else { Work::Viewing });
    match remote::blaming_replies(|| carry_out(arguments)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console::say(&format!("tracelane: {error}"));
            error.status()
        }
    }
}

fn carry_out(Arguments { command, window, compare }: Arguments) -> Result<(), Error> {
    let local = connect::to_engine()?;
    let anywhere = |arguments: &arguments::RemoteArguments| connect::anywhere(local.clone(), arguments, None);
    match command {
        Some(Job::Report(command)) => reports::run(&command, &anywhere(&command.input().remote)),
        Some(Job::Index(options)) => index::run(&options, &anywhere(&options.remote)),
        Some(Job::Serve { threads }) => Ok(serving::run(threads, &local)?),
        Some(Job::Desktop(options)) => Ok(desktop::run(&options)?),
        Some(Job::Completions { shell }) => {
            // clap_complete panics on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut grammar(), "tracelane", &mut script);
            Ok(console::print(|out| out.write_all(&script))?)
        }
        Some(Job::ManPages { folder }) => {
            clap_mangen::generate_to(grammar(), &folder).map_err(|error| Error::ManPages { folder, error })
        }
        None => {
            Ok(window::open(&window, compare, connect::anywhere(local, &window.remote, std::env::current_exe().ok()))?)
        }
    }
}
