//! From a path and the view options to a trace seen through them. The commands and the window share this.

use std::path::PathBuf;
use std::sync::Arc;

use crate::example::Example;
use crate::legend::Legend;
use crate::load::{self, LoadError, Progress};
use crate::query::parse::{self, NumberList};
use crate::query::{Filter, Scope};
use crate::trace::{Span, Trace};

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

impl Source {
    pub fn load(&self, progress: &Progress) -> Result<Trace, Failure> {
        Ok(match self {
            Source::Path(path) => load::load(path, progress)?,
            Source::Example => load::load(&Example::write()?.anchor, progress)?,
        })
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
}

impl ViewOptions {
    pub fn scope(&self, trace: Arc<Trace>) -> Result<Arc<Scope>, String> {
        let comms = self.comm.iter().map(|typed| parse::comm(&trace, typed)).collect::<Result<_, _>>()?;
        self.ranks.iter().try_for_each(|ranks| ranks.check_ranks(&trace))?;
        let legend = Arc::new(Legend::new(&trace));
        Ok(Scope::new(trace, legend, Filter { comms, ranks: self.ranks.clone(), ..Filter::default() }))
    }

    pub fn unfiltered(trace: Arc<Trace>) -> Arc<Scope> {
        Scope::new(trace.clone(), Arc::new(Legend::new(&trace)), Filter::default())
    }

    pub fn span(&self, trace: &Trace) -> Result<Span, String> {
        parse::window(&trace.clock, self.from, self.to)
    }
}
