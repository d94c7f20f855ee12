//! The command line as people type it.

use std::ffi::OsString;
use std::path::Path;

use clap::FromArgMatches;
use clap::error::ErrorKind;
use model::{NumberList, TypedOffset, parse};

use super::grammar::{Arguments, Job, grammar};

/// Mends what the shell splits without quotes: `--from 1.5 ms` and `--ranks 0-7, 12`.
fn rejoined(typed: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut words = Vec::<OsString>::new();
    for word in typed {
        let whole = match words.as_slice() {
            [.., option, value] if !Path::new(&word).exists() => {
                let whole = format!("{} {}", value.display(), word.display());
                let is_time = (option == "--from" || option == "--to") && parse::seconds(&whole).is_ok();
                let is_list = option == "--ranks"
                    && value.as_encoded_bytes().ends_with(b",")
                    && NumberList::parse(&whole).is_ok();
                let is_offset = option == "--clock-offset" && TypedOffset::parse(&whole).is_ok();
                (is_time || is_list || is_offset || (option == "--fail-above" && word == "%")).then_some(whole)
            }
            _ => None,
        };
        match whole.zip(words.last_mut()) {
            Some((whole, value)) => *value = whole.into(),
            None => words.push(word),
        }
    }
    words
}

/// clap takes a mistyped or misplaced command for the window's archive, and then blames what follows.
fn explained(error: clap::Error, words: &[OsString]) -> clap::Error {
    let mut grammar = grammar();
    let is_about_order = matches!(error.kind(), ErrorKind::ArgumentConflict | ErrorKind::UnknownArgument);
    let Some(first) = words.get(1).filter(|first| is_about_order && grammar.find_subcommand(first).is_none()) else {
        return error;
    };
    if let Some(command) = words[1..].iter().find(|word| grammar.find_subcommand(word).is_some()) {
        let message = format!("the command comes first, as in `tracelane {} ARCHIVE [OPTIONS]`", command.display());
        return grammar.error(ErrorKind::ArgumentConflict, message);
    }
    let is_a_word =
        first.to_str().is_some_and(|word| word.starts_with(char::is_alphabetic) && !word.contains(['/', '.']));
    if !is_a_word || Path::new(first).exists() {
        return error;
    }
    let commands_alone = clap::Command::new("tracelane").subcommands(grammar.get_subcommands().cloned());
    commands_alone.try_get_matches_from(&words[..2]).err().unwrap_or(error)
}

/// Exits on wrong usage, and after printing help.
pub fn parse() -> Arguments {
    let words = rejoined(std::env::args_os());
    let matches = grammar().try_get_matches_from(&words).unwrap_or_else(|error| explained(error, &words).exit());
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let view = match &arguments.command {
        Some(Job::Report(command)) => &command.input().view,
        _ => &arguments.window.view,
    };
    if let Some(from) = view.from
        && let Some(to) = view.to
        && from > to
    {
        let message = format!("--from is later than --to: {from} s against {to} s");
        grammar().error(ErrorKind::ArgumentConflict, message).exit();
    }
    arguments
}
