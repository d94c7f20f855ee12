//! The command line's grammar.

mod commands;
mod grammar;
mod input;
mod typing;
mod values;

pub use commands::{Command, Compare, Diagnosis, Render, Report};
pub use grammar::{Arguments, Desktop, DesktopChange, Index, Job, grammar};
pub use input::{InputArguments, RemoteArguments};
pub use typing::parse;
