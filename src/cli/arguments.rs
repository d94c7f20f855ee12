//! The command line's grammar.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use crate::limits;
use crate::opening::{Source, ViewOptions, Way};
use crate::render::file::PictureFormat;
use crate::report::Format;
use crate::view::{Blend, ColourBy};

const EXAMPLES: &str = "\
Examples:
  tracelane run/traces.otf2 --comm row_0       open the window on one communicator
  tracelane info run/                          what the archive holds, and how far to trust it
  tracelane profile run/ --from 1.5s --to 2s   where the time goes in one phase
  tracelane messages run/ --format csv         every message, for a script
  tracelane render run/ -o timeline.png        a picture, with no display";

/// A viewer for OTF2 traces. Without a command it opens the window; the commands need no display.
#[derive(Parser)]
#[command(name = "tracelane", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
#[command(mut_arg("archive", |archive| archive.required_unless_present(clap::builder::Resettable::Reset)))]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Job>,
    #[command(flatten)]
    pub window: Input,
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
pub struct Render {
    /// The picture to write; its ending, .png or .svg, gives the format
    #[arg(short, long, value_name = "FILE", value_parser = clap::builder::TypedValueParser::try_map(clap::builder::PathBufValueParser::new(), picture_path))]
    pub output: (PathBuf, PictureFormat),
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1600x900", value_parser = picture_size)]
    pub size: [u32; 2],
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub colour: ColourBy,
    /// What a row shows where there are more lanes than pixels
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub blend: Blend,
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
}

impl Command {
    pub fn input(&self) -> &Input {
        match self {
            Command::Info(report) | Command::Profile(report) | Command::Messages { report, .. } => &report.input,
            Command::Collectives(report) | Command::Matrix(report) => &report.input,
            Command::Transfers { report, .. } | Command::Counters { report, .. } => &report.input,
            Command::Devices(report) | Command::Io(report) | Command::Events(report) => &report.input,
            Command::Glossary(input) => input,
            Command::Render(render) => &render.input,
        }
    }
}

fn picture_path(path: PathBuf) -> Result<(PathBuf, PictureFormat), String> {
    PictureFormat::of(&path).map(|format| (path, format))
}

fn picture_size(typed: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse::<u32>().ok().filter(|pixels| limits::PICTURE_PIXELS.contains(pixels));
    let size = typed.split_once(['x', 'X', '×', '*']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    let (least, most) = limits::PICTURE_PIXELS.into_inner();
    size.ok_or_else(|| format!("expected a size such as 1600x900, with sides from {least} to {most} pixels"))
}
