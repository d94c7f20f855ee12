//! Reports as tables, in pages. The commands print them and the panels show them, so both give the same numbers.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{RunTimes, Subject, Target, Value};
use crate::{FunctionId, LaneId, Tick, TrackId};

/// Answers with pages of at most [`Table::PAGE_ROWS`] rows, and with an empty one if there is no row.
/// The source keeps the last table of each kind, so a further page costs only its rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub subject: Subject,
    pub kind: TableKind,
    pub sort: Option<Sort>,
    /// It may reach beyond the table's end.
    pub rows: Range<usize>,
}

impl Table {
    pub const PAGE_ROWS: usize = 4096;

    /// Every row, in the report's own order.
    pub fn whole(subject: Subject, kind: TableKind) -> Self {
        Table { subject, kind, sort: None, rows: 0..usize::MAX }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TableKind {
    Profile {
        /// The calls on communicators that are not chosen get rows of their own, after the others.
        splits_comms: bool,
    },
    /// Siblings are sorted among themselves.
    CallTree {
        direction: TreeDirection,
        unfolded: Unfolded,
    },
    Messages {
        with_unmatched: bool,
    },
    Collectives,
    /// By operation and communicator.
    CollectiveSums,
    Matrix,
    Transfers {
        per_rank: bool,
    },
    Devices,
    /// Each device's idle time, by what its host does meanwhile.
    DeviceIdling,
    /// By the function that launches them.
    Kernels,
    /// One row for each of these that a shown lane records.
    Counters {
        tracks: Vec<TrackId>,
    },
    Files,
    /// Of one lane, or of all that are shown.
    Events {
        lane: Option<LaneId>,
    },
    Waits {
        per_rank: bool,
    },
    Causes,
    CriticalPath,
    Findings,
    /// The rows of [`super::Efficiencies`].
    Efficiency {
        parts: usize,
    },
    /// The subject as run A, against the times of run B, and broken down as they are.
    Changes {
        second_run: Arc<RunTimes>,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum TreeDirection {
    /// Callees under their callers.
    #[default]
    TopDown,
    /// Each function's own time, split by its callers.
    BottomUp,
}

/// Which call paths show their callees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Unfolded {
    All,
    /// Those shallower than `depth`, counted from 1, with the reverse for the `toggled` ones.
    Above {
        depth: usize,
        toggled: BTreeSet<CallPathKey>,
    },
}

/// Names a call path in any range, so that a front end can remember it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CallPathKey(pub u64);

/// Equal rows keep their order, and missing values come last either way.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sort {
    pub column: usize,
    pub falling: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TablePage {
    pub headings: Vec<Heading>,
    pub total_rows: usize,
    /// The place of `rows` in the table.
    pub first_row: usize,
    pub rows: Vec<TableRow>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Heading {
    /// Its name in CSV and JSON. Keys are a promise to scripts: add some, but never rename or remove one.
    pub key: String,
    /// Its name for people. Without one, only CSV and JSON have the column.
    pub title: Option<String>,
    /// Whether the table's first row has text in it, so that every page lays it out alike.
    pub is_text: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TableRow {
    pub cells: Vec<Value>,
    pub lead: Lead,
    /// The function that the row stands for, in the profile, the call tree and the changes.
    pub function: Option<FunctionId>,
    pub tree: Option<TreePlace>,
    /// As its calls are on the timeline.
    pub is_dimmed: bool,
}

/// Where a row leads on the timeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Lead {
    To(Target),
    /// To a function that only the second of two compared runs has.
    InSecondRun(FunctionId),
    Place {
        lane: LaneId,
        time: Option<Tick>,
    },
    Nowhere,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TreePlace {
    pub key: CallPathKey,
    /// Counted from 1.
    pub depth: usize,
    /// For a row with callees: whether they show.
    pub is_open: Option<bool>,
}
