//! The view options as the user gave them, and what they mean in one run.

use std::path::PathBuf;

use crate::parse::{self, RangeError};
use crate::query::{Access, Input, LegendText, Open};
use crate::{
    Catalogue, ClockOptions, CommId, Filter, GroupError, NoSuchRank, NumberList, RepairWhen, Span, Topology,
    TypedOffset, text,
};

/// Times are seconds after time zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ViewOptions {
    pub from: Option<f64>,
    pub to: Option<f64>,
    /// Names or ids.
    pub comms: Vec<String>,
    pub ranks: Option<NumberList>,
    pub groups: Vec<String>,
    pub legend: Option<PathBuf>,
    /// Nothing leaves it to the command.
    pub repair_clocks: Option<bool>,
    pub clock_offsets: Vec<TypedOffset>,
    pub joins_numbered: bool,
    /// The options above override it.
    pub view_file: Option<PathBuf>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum OptionError {
    #[error(transparent)]
    Comm(#[from] CommError),
    #[error(transparent)]
    Rank(#[from] NoSuchRank),
    #[error(transparent)]
    Group(#[from] GroupError),
    #[error(transparent)]
    Range(#[from] RangeError),
}

/// A `listing` has a line for each communicator.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum CommError {
    #[error("There is no communicator `{typed}`: this archive has none.")]
    NoneAtAll { typed: String },
    #[error("There is no communicator `{typed}`. These are known, by id and name:{listing}")]
    Unknown { typed: String, listing: String },
    #[error("`{typed}` fits several communicators. Choose one by its id, as in id:{first}.{listing}")]
    Ambiguous { typed: String, first: CommId, listing: String },
}

impl ViewOptions {
    /// `base`, with what these options replace of it.
    pub fn filter(&self, catalogue: &Catalogue, base: &Filter) -> Result<Filter, OptionError> {
        let legend = &catalogue.legend;
        let mut filter = base.clone();
        if !self.comms.is_empty() {
            filter.comms = self.comms.iter().map(|typed| find_comm(catalogue, typed)).collect::<Result<_, _>>()?;
        }
        if let Some(ranks) = &self.ranks {
            ranks.check_ranks(catalogue)?;
            filter.ranks = Some(ranks.clone());
        }
        if !self.groups.is_empty() {
            let kept = self.groups.iter().map(|typed| legend.find_group(typed)).collect::<Result<Vec<_>, _>>()?;
            filter.hidden_groups = legend.groups.indices().filter(|group| !kept.contains(group)).collect();
        }
        Ok(filter)
    }

    /// `base`, unless these options give either end.
    pub fn span(&self, catalogue: &Catalogue, base: Span) -> Result<Span, OptionError> {
        Ok(if self.gives_range() { parse::window(&catalogue.clock, self.from, self.to)? } else { base })
    }

    pub fn gives_range(&self) -> bool {
        self.from.is_some() || self.to.is_some()
    }

    /// `unasked` is as for [`Self::clocks`].
    pub fn open(&self, input: Input, access: Access, unasked: RepairWhen, legends: Vec<LegendText>) -> Open {
        Open { input, access, clocks: self.clocks(unasked), joins_numbered: self.joins_numbered, legends }
    }

    /// `unasked` holds where the user neither asks for a repair nor forbids it.
    fn clocks(&self, unasked: RepairWhen) -> ClockOptions {
        let repair = match self.repair_clocks {
            Some(true) => RepairWhen::Always,
            Some(false) => RepairWhen::Never,
            None => unasked,
        };
        ClockOptions { repair, offsets: self.clock_offsets.clone() }
    }

    /// Whether they say what to look at, so that a remembered view should not.
    pub fn narrow_the_view(&self) -> bool {
        *self != self.without_narrowing()
    }

    pub fn without_narrowing(&self) -> Self {
        ViewOptions {
            legend: self.legend.clone(),
            repair_clocks: self.repair_clocks,
            clock_offsets: self.clock_offsets.clone(),
            joins_numbered: self.joins_numbered,
            ..ViewOptions::default()
        }
    }
}

/// The communicator with this name or id. `id:3` and `name:3` tell the two apart.
fn find_comm(catalogue: &Catalogue, typed: &str) -> Result<CommId, CommError> {
    let typed = typed.trim();
    let all = || catalogue.comms.iter().map(|comm| comm.id);
    let name = typed.strip_prefix("name:").unwrap_or(typed).trim();
    let id = typed.strip_prefix("id:").unwrap_or(typed).trim().parse().ok().map(CommId);
    let mut found: Vec<_> =
        all().filter(|&comm| Some(comm) == id || catalogue.comm_name(comm).trim() == name).collect();
    if found.is_empty() {
        let name = name.to_lowercase();
        let is_named = |comm: &CommId| {
            let spellings = [catalogue.comm_name(*comm), format!("comm {comm}")];
            spellings.iter().any(|spelling| spelling.trim().to_lowercase() == name)
        };
        found = all().filter(is_named).collect();
    }
    let typed = text::printable(typed).into_owned();
    match found[..] {
        [only] => Ok(only),
        [] if catalogue.comms.is_empty() => Err(CommError::NoneAtAll { typed }),
        [] => Err(CommError::Unknown { typed, listing: listing(catalogue, all().collect()) }),
        [first, ..] => Err(CommError::Ambiguous { typed, first, listing: listing(catalogue, found) }),
    }
}

fn listing(catalogue: &Catalogue, mut comms: Vec<CommId>) -> String {
    const MOST: usize = 60;
    let is_idle = |id: &CommId| catalogue.comm(*id).is_none_or(|comm| comm.traffic.uses() == 0);
    comms.sort_by_key(is_idle);
    let lines =
        comms.iter().take(MOST).map(|&id| format!("\n  {id:>4}  {}", text::shortened(&catalogue.comm_name(id), 100)));
    let rest = (comms.len() > MOST)
        .then(|| format!("\n  and {} more; `tracelane info --format json` lists all", comms.len() - MOST));
    lines.chain(rest).collect()
}
