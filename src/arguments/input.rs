//! Which archive to open, and what to keep of it.

use std::path::PathBuf;

use clap::Args;
use model::query::{Access, Input};
use model::{NumberList, TypedOffset, ViewOptions, parse};

#[derive(Args)]
pub struct InputArguments {
    /// The .otf2 file, any other file of the archive, or a folder that holds one archive; or a trace of PyTorch, Chrome or Nsight Systems, or a folder of them. HOST:PATH opens it over ssh
    #[arg(required_unless_present = "example")]
    archive: Option<PathBuf>,
    /// Use the built-in synthetic example in place of an archive
    #[arg(long, conflicts_with = "archive")]
    example: bool,
    /// Make one run of all the OTF2 archives in the folder
    #[arg(long)]
    pub merge: bool,
    /// Read the archive itself, even if it has an index
    #[arg(long)]
    no_index: bool,
    /// Print each phase's time and the peak memory on standard error
    #[arg(long)]
    pub timings: bool,
    #[command(flatten)]
    pub remote: RemoteArguments,
    #[command(flatten)]
    pub view: ViewArguments,
}

#[derive(Args, Clone, Default)]
pub struct RemoteArguments {
    /// For HOST:PATH: tracelane's path there, or a prefix such as srun. It is remembered for that host
    #[arg(long, value_name = "PROGRAM")]
    pub remote_program: Option<String>,
    /// For HOST:PATH: how many threads to use there [default: 4, or in a batch job all of its cores]
    #[arg(long, value_name = "COUNT", value_parser = thread_count())]
    pub threads: Option<usize>,
}

pub fn thread_count() -> clap::builder::RangedU64ValueParser<usize> {
    (1..=4096).into()
}

#[derive(Args)]
#[command(next_help_heading = "View options")]
pub struct ViewArguments {
    /// Start of the time range, after the first event: 1.5s, 200ms, 3us, 40ns; a bare number is seconds
    #[arg(long, value_name = "TIME", value_parser = parse::seconds, allow_hyphen_values = true)]
    pub from: Option<f64>,
    /// End of the time range
    #[arg(long, value_name = "TIME", value_parser = parse::seconds, allow_hyphen_values = true)]
    pub to: Option<f64>,
    /// Keep this communicator's messages and collectives, and its members' lanes; may be repeated
    #[arg(long, value_name = "NAME|ID")]
    pub comm: Vec<String>,
    /// Keep these ranks' lanes, and the communication that they take part in: 0-7,12
    #[arg(long, value_name = "LIST", value_parser = NumberList::parse, allow_hyphen_values = true)]
    pub ranks: Option<NumberList>,
    /// Keep this group's functions and communication: MPI, OpenMP, "GPU kernels"; may be repeated
    #[arg(long, value_name = "NAME")]
    pub group: Vec<String>,
    /// A view that the window saved: range, filters, lanes and plots. The options above override it
    #[arg(long = "view", value_name = "FILE")]
    pub view_file: Option<PathBuf>,
    /// Make one function of those that differ only in a thread's number, such as `worker (4711)`
    #[arg(long)]
    pub join_numbered: bool,
    /// A TOML file that gives functions their groups, colours and descriptions
    #[arg(long, value_name = "FILE")]
    pub legend: Option<PathBuf>,
    /// Fit an offset and a drift to each rank's clock, and move what still contradicts later
    #[arg(long)]
    pub repair_clocks: bool,
    /// Keep the clocks as recorded, also where `findings` or the window would repair them
    #[arg(long, conflicts_with = "repair_clocks")]
    pub no_repair_clocks: bool,
    /// Add this time to these ranks' clocks, in place of a fitted offset: 0=90ms, 4-7=-1.5us; may be repeated
    #[arg(long, value_name = "RANKS=TIME", value_parser = TypedOffset::parse, allow_hyphen_values = true)]
    pub clock_offset: Vec<TypedOffset>,
}

impl InputArguments {
    pub fn access(&self) -> Access {
        if self.no_index { Access::WithoutIndex } else { Access::PreferIndex }
    }

    pub fn input(&self) -> Option<Input> {
        let archive = self.archive.clone().map(|path| Input::at(path, self.merge));
        archive.or(self.example.then_some(Input::Example))
    }

    pub fn view_options(&self) -> ViewOptions {
        let view = &self.view;
        ViewOptions {
            from: view.from,
            to: view.to,
            comms: view.comm.clone(),
            ranks: view.ranks.clone(),
            groups: view.group.clone(),
            legend: view.legend.clone(),
            repair_clocks: (view.repair_clocks || view.no_repair_clocks).then_some(view.repair_clocks),
            clock_offsets: view.clock_offset.clone(),
            joins_numbered: view.join_numbered,
            view_file: view.view_file.clone(),
        }
    }
}
