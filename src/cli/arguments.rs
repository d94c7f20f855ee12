//! The command line's grammar.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand};

use crate::limits;
use crate::opening::{Source, ViewOptions, Way};
use crate::render::file::PictureFormat;
use crate::report::Format;
use crate::view::{Blend, ColourBy};

const EXAMPLES: &str = "\
Examples:
  tracelane --example                          open the window on a built-in run with one slow rank
  tracelane run/traces.otf2 --comm row_0       open it on one communicator
  tracelane findings run/                      why the run is slow
  tracelane profile run/ --from 1.5s --to 2s   where the time goes in one phase
  tracelane render run/ -o timeline.png        a picture, with no display

`tracelane COMMAND --help` has each command's options, and an example.";

/// For each command, what follows `tracelane` in the example of its help.
const COMMAND_EXAMPLES: &[&str] = &[
    "info run/ --format json",
    "findings run/",
    "profile run/ --from 1.5s --to 2s --group MPI",
    "waits run/ --per-rank",
    "causes run/ --from 1.5s --to 2s",
    "critical-path run/ --format csv",
    "efficiency run/ --parts 20",
    "compare before/ after/",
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
    Arguments::command().mut_subcommands(|command| {
        let example = COMMAND_EXAMPLES.iter().find(|line| line.split(' ').next() == Some(command.get_name()));
        command.after_help(example.map(|line| format!("Example:\n  tracelane {line}")).unwrap_or_default())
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
    pub window: Input,
    /// Show this second archive under the first, with linked zoom
    #[arg(long, value_name = "ARCHIVE", help_heading = None)]
    pub compare: Option<PathBuf>,
}

#[derive(Args)]
pub struct Input {
    /// The .otf2 file, any other file of the archive, or a folder that holds one archive
    #[arg(required_unless_present = "example")]
    archive: Option<PathBuf>,
    /// Use the built-in synthetic example in place of an archive
    #[arg(long, conflicts_with = "archive")]
    example: bool,
    /// Read the archive itself, even if it has an index
    #[arg(long)]
    no_index: bool,
    /// Print each phase's time and the peak memory on standard error
    #[arg(long)]
    pub timings: bool,
    #[command(flatten)]
    pub view: ViewOptions,
}

#[derive(Args)]
pub struct Index {
    /// The archive to index, or whose index to delete
    #[arg(required_unless_present_any = ["list", "delete_all"])]
    pub archive: Option<PathBuf>,
    /// Write it here, and not in the cache folder; later opens still find it
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["list", "delete", "delete_all"])]
    pub folder: Option<PathBuf>,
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

impl Input {
    pub fn way(&self) -> Way {
        if self.no_index { Way::WithoutIndex } else { Way::Usual }
    }

    pub fn source(&self) -> Option<Source> {
        self.archive.clone().map(Source::Path).or(self.example.then_some(Source::Example))
    }
}

#[derive(Args)]
pub struct Report {
    /// CSV and JSON are never rounded or shortened
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Args)]
pub struct Diagnosis {
    /// Count MPI_Init and MPI_Finalize. Otherwise they are left out, unless --from or --to reaches into them
    #[arg(long)]
    pub with_start_up: bool,
    #[command(flatten)]
    pub report: Report,
}

#[derive(Args)]
pub struct Render {
    /// The picture to write; its ending, .png or .svg, gives the format
    #[arg(short, long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(picture_path))]
    pub output: (PathBuf, PictureFormat),
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1600x900", value_parser = picture_size)]
    pub size: [u32; 2],
    /// What the colours stand for
    #[arg(long, alias = "color", value_enum, default_value_t, ignore_case = true)]
    pub colour: ColourBy,
    /// What a row shows where there are more lanes than pixels
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub blend: Blend,
    /// Draw the critical path. This, and colouring by waiting, analyse the run first
    #[arg(long)]
    pub critical_path: bool,
    /// Draw on a dark background
    #[arg(long)]
    pub dark: bool,
    #[command(flatten)]
    pub input: Input,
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
    /// Write the man pages, for a package
    #[command(hide = true)]
    ManPages { folder: PathBuf },
}

#[derive(Subcommand)]
pub enum Command {
    /// What the archive holds, and how far to trust it
    Info(Report),
    /// Calls and time per function
    Profile(Report),
    /// Point-to-point messages, in order of their sends
    Messages {
        /// Also list sends and receives that found no partner
        #[arg(long)]
        unmatched: bool,
        #[command(flatten)]
        report: Report,
    },
    /// Collective operations, in order of start
    Collectives(Report),
    /// Messages and bytes for each pair of ranks
    Matrix(Report),
    /// Why the run is slow: a ranked list in plain words
    Findings(Diagnosis),
    /// Waiting time by kind and function
    Waits {
        /// A row for each rank, in place of their sum
        #[arg(long)]
        per_rank: bool,
        #[command(flatten)]
        report: Report,
    },
    /// The waiting that each function and rank causes, directly and down the chain
    Causes(Report),
    /// The critical path's time by function and location
    CriticalPath(Report),
    /// Load balance, communication efficiency and parallel efficiency
    Efficiency {
        /// Also give them for so many equal parts of the range
        #[arg(long, value_name = "NUMBER", default_value_t = 0, hide_default_value = true, value_parser = clap::value_parser!(u16).range(0..=10_000))]
        parts: u16,
        #[command(flatten)]
        diagnosis: Diagnosis,
    },
    /// The functions whose time differs most between two runs
    #[command(mut_arg("archive", |archive| archive.required_unless_present(clap::builder::Resettable::Reset).required(true).index(1)), mut_arg("example", |example| example.hide(true)))]
    Compare {
        #[command(flatten)]
        report: Report,
        /// The second run. View options apply to both
        #[arg(value_name = "OTHER", index = 2, help_heading = None)]
        other: PathBuf,
    },
    /// One-sided transfers, synchronisation and GPU copies, by operation and calling function
    Transfers {
        /// A row for each rank, in place of their sum
        #[arg(long)]
        per_rank: bool,
        #[command(flatten)]
        report: Report,
    },
    /// Kernels, copies and idle time for each GPU
    Devices(Report),
    /// Each counter with its unit, samples and range
    Counters {
        /// Add a counter computed from others, such as "ipc = instructions / cycles"; may be repeated
        #[arg(long, value_name = "NAME=FORMULA")]
        derive: Vec<String>,
        #[command(flatten)]
        report: Report,
    },
    /// I/O operations by file
    Io(Report),
    /// Every record, location by location
    Events(Report),
    /// Every function with its group and description, as Markdown
    Glossary(Input),
    /// Draw the timeline as PNG or SVG
    Render(Render),
    /// Write Chrome trace JSON, which Perfetto opens
    Export {
        /// The file to write, or - for standard output
        #[arg(short, long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(export_path))]
        output: PathBuf,
        #[command(flatten)]
        input: Input,
    },
}

impl Command {
    pub fn needs_analysis(&self) -> bool {
        match self {
            Command::Render(render) => render.critical_path || render.colour == ColourBy::Waiting,
            other => matches!(
                other,
                Command::Findings(_) | Command::Waits { .. } | Command::Causes(_) | Command::CriticalPath(_)
            ),
        }
    }

    /// The view options that were given, and make no sense for this command.
    pub fn options_without_effect(&self) -> Vec<&'static str> {
        let view = &self.input().view;
        let options: &[_] = match self {
            Command::Efficiency { .. } | Command::Devices(_) | Command::Counters { .. } => {
                &[("--group", !view.group.is_empty())]
            }
            Command::Glossary(_) => &[
                ("--from", view.from.is_some()),
                ("--to", view.to.is_some()),
                ("--ranks", view.ranks.is_some()),
                ("--comm", !view.comm.is_empty()),
            ],
            _ => &[],
        };
        options.iter().filter(|(_, is_given)| *is_given).map(|(option, _)| *option).collect()
    }

    pub fn input(&self) -> &Input {
        match self {
            Command::Info(report) | Command::Profile(report) | Command::Messages { report, .. } => &report.input,
            Command::Collectives(report) | Command::Matrix(report) => &report.input,
            Command::Transfers { report, .. } | Command::Counters { report, .. } => &report.input,
            Command::Devices(report) | Command::Io(report) | Command::Events(report) => &report.input,
            Command::Waits { report, .. }
            | Command::Causes(report)
            | Command::CriticalPath(report)
            | Command::Compare { report, .. } => &report.input,
            Command::Findings(diagnosis) | Command::Efficiency { diagnosis, .. } => &diagnosis.report.input,
            Command::Glossary(input) | Command::Export { input, .. } => input,
            Command::Render(render) => &render.input,
        }
    }
}

fn picture_path(path: PathBuf) -> Result<(PathBuf, PictureFormat), String> {
    PictureFormat::of(&path).map(|format| (path, format))
}

fn export_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("gz" | "zip" | "xz" | "bz2" | "zst") => {
            Err("export writes plain JSON; to compress it, use a pipe such as `-o - | gzip > trace.json.gz`")
        }
        _ => Ok(path),
    }
}

fn picture_size(typed: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse::<u32>().ok().filter(|pixels| limits::PICTURE_PIXELS.contains(pixels));
    let size = typed.split_once(['x', 'X', '×', '*']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    let (least, most) = limits::PICTURE_PIXELS.into_inner();
    size.ok_or_else(|| format!("expected a size such as 1600x900, with sides from {least} to {most} pixels"))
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
