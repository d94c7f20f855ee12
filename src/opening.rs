//! From a path and the view options to a trace seen through them. The commands and the window share this.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::example::Example;
use crate::legend::{Layers, Legend};
use crate::load::{self, LoadError, Part, Phase, Progress};
use crate::query::parse::{self, NumberList};
use crate::query::{Filter, Scope};
use crate::trace::{Diagnostic, Place, Span, Trace};
use crate::{index, otf2};

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Path(PathBuf),
    Example,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error("{0}")]
    Other(String),
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Failure::Other(message)
    }
}

/// How to get at an archive.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Way {
    /// Through its index, if it has a sound one.
    #[default]
    Usual,
    WithoutIndex,
    BuildIndex,
    Part(Part),
}

impl Source {
    fn load(&self, way: &Way, cache: Option<&Path>, progress: &Progress) -> Result<Trace, Failure> {
        let read =
            |anchor: &Path, part| Ok(load::load_with(anchor, progress, &load::Options { part, ..Default::default() })?);
        let Source::Path(path) = self else { return read(&Example::write()?.anchor, Part::default()) };
        let paths = otf2::locate(path).map_err(LoadError::from)?;
        let indexed = match (way, cache) {
            (Way::Part(part), _) => return read(&paths.anchor, part.clone()),
            (Way::BuildIndex, Some(cache)) => {
                index::build(&paths, cache, None, progress).map(|_| index::open(cache, &paths))?
            }
            (Way::Usual, Some(cache)) => progress.begin(Phase::Mapping).map(|()| index::open(cache, &paths))?,
            _ => None,
        };
        progress.finish();
        match indexed {
            Some(Ok(trace)) => Ok(trace),
            Some(Err(flaw)) => read(&paths.anchor, Part::default()).map(|mut trace: Trace| {
                let detail = format!("the index of {} is {}, and is ignored", paths.anchor.display(), flaw.describe());
                trace.diagnostics.add(Diagnostic::IndexIgnored, || Place::elsewhere(detail));
                trace
            }),
            None => read(&paths.anchor, Part::default()),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "View options")]
pub struct ViewOptions {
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
    #[arg(long, value_name = "LIST", value_parser = NumberList::parse)]
    pub ranks: Option<NumberList>,
    /// Keep this group's functions and communication: MPI, OpenMP, "GPU kernels"; may be repeated
    #[arg(long, value_name = "NAME")]
    pub group: Vec<String>,
    /// A TOML file that gives functions their groups, colours and descriptions
    #[arg(long, value_name = "FILE")]
    pub legend: Option<PathBuf>,
    /// Move events later, as little as needed, until no message arrives before it is sent
    #[arg(long)]
    pub repair_clocks: bool,
}

/// tracelane's folder in the user's configuration.
pub fn configuration_folder() -> Option<PathBuf> {
    dirs::config_dir().map(|folder| folder.join("tracelane"))
}

impl ViewOptions {
    pub fn load(
        &self,
        source: &Source,
        way: &Way,
        cache: Option<&Path>,
        progress: &Progress,
    ) -> Result<Arc<Trace>, Failure> {
        let mut trace = source.load(way, cache, progress)?;
        if self.repair_clocks {
            progress.begin(Phase::Repair)?;
            load::repair_clocks(&mut trace);
            progress.finish();
        }
        Ok(Arc::new(trace))
    }

    pub fn layers(&self, configuration: Option<&Path>) -> Result<Layers, String> {
        Layers::read(configuration, self.legend.as_deref())
    }

    pub fn filter(&self, trace: &Trace, legend: &Legend) -> Result<Filter, String> {
        let comms = self.comm.iter().map(|typed| parse::comm(trace, typed)).collect::<Result<_, _>>()?;
        self.ranks.iter().try_for_each(|ranks| ranks.check_ranks(trace))?;
        let groups = self.group.iter().map(|typed| legend.find_group(typed)).collect::<Result<Vec<_>, _>>()?;
        let hidden_groups = legend.groups.ids().filter(|group| !groups.is_empty() && !groups.contains(group)).collect();
        Ok(Filter { comms, ranks: self.ranks.clone(), hidden_groups, ..Filter::default() })
    }

    pub fn scope(&self, trace: Arc<Trace>, layers: &Layers) -> Result<Arc<Scope>, String> {
        let legend = Legend::new(&trace, layers);
        self.filter(&trace, &legend).map(|filter| Scope::new(trace, Arc::new(legend), filter))
    }

    pub fn span(&self, trace: &Trace) -> Result<Span, String> {
        parse::window(&trace.clock, self.from, self.to)
    }

    /// Whether they say what to look at, so that a remembered view should not.
    pub fn narrow_the_view(&self) -> bool {
        *self != self.without_narrowing()
    }

    pub fn without_narrowing(&self) -> Self {
        ViewOptions { legend: self.legend.clone(), repair_clocks: self.repair_clocks, ..ViewOptions::default() }
    }
}
