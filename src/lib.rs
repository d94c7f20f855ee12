//! A viewer for OTF2 traces. Its interface is the `tracelane` command; docs/architecture.md describes the inside.

// Without the window, what only the window calls is still compiled and tested.
#![cfg_attr(not(feature = "gui"), allow(dead_code, unused_imports))]

mod analysis;
mod cli;
mod example;
mod findings;
mod index;
mod legend;
mod limits;
mod load;
mod opening;
mod otf2;
mod output;
mod query;
mod render;
mod report;
mod settings;
#[cfg(test)]
mod testing;
mod text;
mod threads;
mod trace;
#[cfg(feature = "gui")]
mod ui;
mod view;

/// Runs the command line, as the `tracelane` binary does.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
