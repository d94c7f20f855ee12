//! The commands that report on an archive.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, Subcommand};
use report::Format;
use scene::{Blend, ColourBy, Size};

use super::input::InputArguments;
use super::values::{PictureFile, export_path, picture_file, picture_size, share_from_percent};

#[derive(Args)]
pub struct Report {
    /// CSV and JSON are never rounded or shortened
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    #[command(flatten)]
    pub input: InputArguments,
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
    /// The picture to write; its ending, .png, .svg or .pdf, gives the format
    #[arg(short, long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(picture_file))]
    pub output: PictureFile,
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1600x900", value_parser = picture_size)]
    pub size: Size,
    /// What the colours stand for [default: function]
    #[arg(long, alias = "color", value_enum, ignore_case = true)]
    pub colour: Option<ColourBy>,
    /// What a row shows where there are more lanes than pixels [default: sum]
    #[arg(long, value_enum, ignore_case = true)]
    pub blend: Option<Blend>,
    /// Draw the critical path. This, and colouring by waiting, analyse the run first
    #[arg(long)]
    pub critical_path: bool,
    /// Draw on a dark background
    #[arg(long)]
    pub dark: bool,
    #[command(flatten)]
    pub input: InputArguments,
}

#[derive(Args)]
pub struct Compare {
    #[command(flatten)]
    pub report: Report,
    /// The second run. View options apply to both
    #[arg(value_name = "OTHER", index = 2, help_heading = None)]
    pub other: PathBuf,
    /// A row for each call path, with why it changed, leaving out start-up and shut-down
    #[arg(long)]
    pub by_path: bool,
    /// Exit with status 3 if the second run is longer by more than this, such as 5%, start-up and shut-down apart
    #[arg(long, value_name = "PERCENT", value_parser = share_from_percent, allow_hyphen_values = true)]
    pub fail_above: Option<f64>,
}

#[derive(Subcommand)]
pub enum Command {
    /// What the archive holds, and how far to trust it
    Info(Report),
    /// Calls and time per function
    Profile {
        /// With --comm, give the calls on other communicators rows of their own
        #[arg(long, requires = "comm")]
        split_comms: bool,
        #[command(flatten)]
        report: Report,
    },
    /// Time, waiting, caused waiting and the critical path for each call path
    CallTree {
        /// Start from each function's own time, and split that by its callers
        #[arg(long)]
        bottom_up: bool,
        #[command(flatten)]
        report: Report,
    },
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
    /// What differs between two runs, and why
    #[command(mut_arg("archive", |archive| archive.required_unless_present(clap::builder::Resettable::Reset).required(true).index(1)), mut_arg("example", |example| example.hide(true)))]
    Compare(Compare),
    /// One-sided transfers, synchronisation and GPU copies, by operation and calling function
    Transfers {
        /// A row for each rank, in place of their sum
        #[arg(long)]
        per_rank: bool,
        #[command(flatten)]
        report: Report,
    },
    /// Kernels, copies and idle time for each GPU
    Devices {
        /// Split each one's idle time by what its host does before the next launch
        #[arg(long)]
        idle: bool,
        /// Sum the kernels by the function that launches them
        #[arg(long, conflicts_with = "idle")]
        kernels: bool,
        #[command(flatten)]
        report: Report,
    },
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
    Glossary(InputArguments),
    /// Write one HTML file with the findings and their pictures, efficiency, profile and trust report
    Report {
        /// The file to write, or - for standard output
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        #[command(flatten)]
        input: InputArguments,
    },
    /// Draw the timeline as PNG, SVG or PDF
    Render(Render),
    /// Write Chrome trace JSON, which Perfetto opens
    Export {
        /// The file to write, or - for standard output
        #[arg(short, long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(export_path))]
        output: PathBuf,
        #[command(flatten)]
        input: InputArguments,
    },
}

impl Command {
    pub fn needs_analysis(&self) -> bool {
        match self {
            Command::Render(render) => render.critical_path || render.colour == Some(ColourBy::Waiting),
            Command::Compare(compare) => compare.by_path || compare.report.format == Format::Table,
            other => other.reports_analysis(),
        }
    }

    /// Such a command warns only of the flaws that are large enough to matter to it.
    pub fn reports_analysis(&self) -> bool {
        use Command::{CallTree, Causes, CriticalPath, Efficiency, Findings, Report, Waits};
        matches!(
            self,
            Findings(_)
                | Report { .. }
                | CallTree { .. }
                | Waits { .. }
                | Causes(_)
                | CriticalPath(_)
                | Efficiency { .. }
        )
    }

    /// The view options that were given, and make no sense for this command.
    pub fn options_without_effect(&self) -> Vec<&'static str> {
        let view = &self.input().view;
        let is_glossary = matches!(self, Command::Glossary(_));
        let ignores_groups =
            matches!(self, Command::Efficiency { .. } | Command::Devices { .. } | Command::Counters { .. });
        let options = [
            ("--group", ignores_groups && !view.group.is_empty()),
            ("--from", is_glossary && view.from.is_some()),
            ("--to", is_glossary && view.to.is_some()),
            ("--ranks", is_glossary && view.ranks.is_some()),
            ("--comm", is_glossary && !view.comm.is_empty()),
        ];
        options.into_iter().filter_map(|(option, is_ignored)| is_ignored.then_some(option)).collect()
    }

    pub fn input(&self) -> &InputArguments {
        match self {
            Command::Info(report) | Command::Profile { report, .. } | Command::Messages { report, .. } => &report.input,
            Command::Collectives(report) | Command::Matrix(report) => &report.input,
            Command::Transfers { report, .. } | Command::Counters { report, .. } => &report.input,
            Command::Devices { report, .. } | Command::Io(report) | Command::Events(report) => &report.input,
            Command::Waits { report, .. }
            | Command::Causes(report)
            | Command::CriticalPath(report)
            | Command::CallTree { report, .. }
            | Command::Compare(Compare { report, .. }) => &report.input,
            Command::Findings(diagnosis) | Command::Efficiency { diagnosis, .. } => &diagnosis.report.input,
            Command::Glossary(input) | Command::Export { input, .. } | Command::Report { input, .. } => input,
            Command::Render(render) => &render.input,
        }
    }
}
