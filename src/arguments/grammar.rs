//! The whole grammar, and the commands that report on no archive.

use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser, Subcommand};

use super::commands::Command;
use super::input::{InputArguments, RemoteArguments, thread_count};

const EXAMPLES: &str = "\
Examples:
  tracelane --example                          open the window on a built-in run with one slow rank
  tracelane run/traces.otf2 --comm row_0       open it on one communicator
  tracelane login:/scratch/run                 open one on a cluster, over ssh
  tracelane findings run/                      why the run is slow
  tracelane profile run/ --from 1.5s --to 2s   where the time goes in one phase
  tracelane render run/ -o timeline.png        a picture, with no display

`tracelane COMMAND --help` has each command's options, and an example.";

/// For each command, what follows `tracelane` in the example of its help.
const COMMAND_EXAMPLES: &[&str] = &[
    "info run/ --format json",
    "findings run/",
    "profile run/ --from 1.5s --to 2s --group MPI",
    "call-tree run/ --bottom-up",
    "report run/ -o run.html",
    "waits run/ --per-rank",
    "causes run/ --from 1.5s --to 2s",
    "critical-path run/ --format csv",
    "efficiency run/ --parts 20",
    "compare before/ after/ --fail-above 5%",
    "messages run/ --comm row_0 --format csv",
    "collectives run/ --ranks 0-7",
    "matrix run/ --format csv",
    "transfers run/ --per-rank",
    "devices run/ --from 2s",
    "counters run/ --derive ipc=PAPI_TOT_INS/PAPI_TOT_CYC",
    "io run/",
    "events run/ --ranks 3 --to 1ms",
    "glossary run/ --legend legend.toml",
    "render run/ -o timeline.svg --size 1200x600 --colour waiting",
    "export run/ -o trace.json --from 1s --to 1.1s",
    "index run/ --folder /scratch/indices",
    "desktop install",
    "completions bash",
];

pub fn grammar() -> clap::Command {
    // The option then says what is wrong with a negative value, which clap would take for an unknown option.
    let taking_negatives = |argument: clap::Arg| {
        let takes_value = argument.get_action().takes_values() && !argument.is_positional();
        argument.allow_negative_numbers(takes_value)
    };
    Arguments::command().mut_args(taking_negatives).mut_subcommands(|command| {
        let example = COMMAND_EXAMPLES.iter().find(|line| line.split(' ').next() == Some(command.get_name()));
        command
            .mut_args(taking_negatives)
            .after_help(example.map(|line| format!("Example:\n  tracelane {line}")).unwrap_or_default())
    })
}

/// A viewer for OTF2 traces. Without a command it opens the window; the commands need no display.
#[derive(Parser)]
#[command(name = "tracelane", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
#[command(mut_arg("archive", |archive| archive.required_unless_present(clap::builder::Resettable::Reset)))]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Job>,
    #[command(flatten)]
    pub window: InputArguments,
    /// Show this second archive under the first, with linked zoom
    #[arg(long, value_name = "ARCHIVE", help_heading = None)]
    pub compare: Option<PathBuf>,
}

#[derive(Args)]
pub struct Index {
    /// The archive to index, or whose index to delete
    #[arg(required_unless_present_any = ["list", "delete_all"])]
    pub archive: Option<PathBuf>,
    /// Write it here, and not in the cache folder; later opens still find it
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["list", "delete", "delete_all"])]
    pub folder: Option<PathBuf>,
    /// Make one run of all the OTF2 archives in the folder
    #[arg(long)]
    pub merge: bool,
    /// List all indices, with their sizes
    #[arg(long, conflicts_with_all = ["archive", "delete", "delete_all"])]
    pub list: bool,
    /// Delete this archive's index
    #[arg(long)]
    pub delete: bool,
    /// Delete all indices
    #[arg(long, conflicts_with = "archive")]
    delete_all: bool,
    /// Print each phase's time and the peak memory on standard error
    #[arg(long)]
    pub timings: bool,
    #[command(flatten)]
    pub remote: RemoteArguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum DesktopChange {
    Install,
    Remove,
}

#[derive(Args)]
pub struct Desktop {
    #[arg(value_enum, ignore_case = true)]
    pub change: DesktopChange,
    /// The data folder, in place of ~/.local/share
    #[arg(long, value_name = "FOLDER")]
    pub folder: Option<PathBuf>,
    /// What a double-click starts, in place of this program where it is now
    #[arg(long, value_name = "FILE")]
    pub program: Option<PathBuf>,
    /// Leave the desktop's caches to a package manager
    #[arg(long)]
    pub staged: bool,
}

#[derive(Subcommand)]
pub enum Job {
    #[command(flatten)]
    Report(Box<Command>),
    /// Write an index, with which an archive opens at once and need not fit in memory
    Index(Index),
    /// Make a double-click on a .otf2 file open this program, or undo that; needs no root
    Desktop(Desktop),
    /// Print the script that completes commands and options in a shell
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Answer another tracelane on standard input and output; that one starts this through ssh
    #[command(hide = true)]
    Serve {
        #[arg(long, value_name = "COUNT", value_parser = thread_count())]
        threads: Option<usize>,
    },
    /// Write the man pages, for a package
    #[command(hide = true)]
    ManPages { folder: PathBuf },
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_an_example_that_parses() {
        for command in grammar().get_subcommands().filter(|command| !command.is_hide_set()) {
            let help = command.get_after_help().unwrap().to_string();
            let example = help.lines().nth(1).unwrap_or_else(|| panic!("{} has none", command.get_name()));
            assert_eq!(
                grammar().try_get_matches_from(example.split_whitespace()).unwrap().subcommand_name(),
                Some(command.get_name())
            );
        }
    }
}
