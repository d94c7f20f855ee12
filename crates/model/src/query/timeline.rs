//! What a picture of the timeline needs: a value for each bucket of each row, and the communication between rows.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Buckets, LevelRange, Subject};
use crate::*;

/// An expanded lane shows no deeper calls than these.
pub const MOST_LEVELS: u32 = 64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    pub subject: Subject,
    /// About so many.
    pub buckets: usize,
    /// Those on screen, from the top.
    pub rows: Vec<RowRequest>,
    /// Functions that must stay visible however little time they have.
    pub emphasised: Arc<BTreeSet<FunctionId>>,
    /// Lets one lane stand for a row of several, in place of their sum.
    pub representative: Option<Representative>,
    pub shading: Option<Shading>,
    pub waits: WaitDetail,
    pub budget: Budget,
    pub critical_path: Option<PathRequest>,
    /// Among thousands of lanes, a few may stand for each row's, and for the count of folded messages.
    pub may_sample: bool,
}

impl Timeline {
    pub fn cut_buckets(&self, clock: &Clock) -> Buckets {
        Buckets::new(clock.run.start, self.subject.span, self.buckets)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowRequest {
    pub kind: RowKind,
    /// Never empty. Several are summed.
    pub lanes: Vec<LaneId>,
    /// What it shows in place of calls.
    pub plot: Option<SeriesId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum RowKind {
    Lane,
    /// One level of a lane's call stack, counted from 1.
    Level(u32),
    /// A plot under its lane.
    Counter,
    Process,
    Node,
    /// Neighbouring rows that are too thin to tell apart.
    Merged,
}

impl RowKind {
    pub fn level(self) -> Option<u32> {
        if let RowKind::Level(level) = self { Some(level) } else { None }
    }

    /// Whether the strip of tasks, locks and other records runs along it.
    pub fn has_marks(self) -> bool {
        matches!(self, RowKind::Lane | RowKind::Level(1))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Representative {
    LeastMpi,
    MostMpi,
}

/// A counter shown on all rows but the plots, on one scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shading {
    pub track: TrackId,
    /// As a heat map in place of the calls, or else as a line over them.
    pub is_heat: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum WaitDetail {
    /// The waits of at least so many ticks, in rows of one lane that has at most four for each bucket.
    Each { shortest: u64 },
    /// Each kind's time in each bucket.
    ByKind,
}

/// Beyond these, communication is folded into a count. They bound the reply; the picture folds what it finds too dense.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    pub messages: usize,
    pub transfers: usize,
    pub thread_links: usize,
    /// The sum of [`Budget::collective_weight`].
    pub collectives: usize,
    /// What a collective on all rows weighs at least.
    pub least_full_weight: usize,
}

impl Budget {
    pub fn collective_weight(&self, members: usize, rows: usize) -> usize {
        const LIGHTEST: usize = 4;
        let covered = members.min(rows);
        covered.max(self.least_full_weight * covered / rows.max(1)).max(LIGHTEST)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PathRequest {
    /// With more stretches, it is cut into so many buckets, each on the row that has most of it.
    pub most_stretches: usize,
    /// Each lane's first row, on screen or not, in the front end's own numbering.
    pub row_of: Arc<IndexVec<LaneId, Option<u32>>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TimelineData {
    /// One for each that was asked for.
    pub rows: Vec<RowData>,
    /// Over all shown lanes. None if no shading was asked for or its track has no level here, and then no row is shaded.
    pub shading_range: Option<LevelRange>,
    /// Messages, then transfers, then links between threads. Each has an end on one of the rows.
    pub links: Vec<Link>,
    pub collectives: Vec<CollectiveRows>,
    pub folded: Folded,
    /// How many messages, transfers and collectives start in each bucket.
    pub density: Vec<u32>,
    /// In order of time.
    pub critical_path: Vec<PathStretch>,
    /// Whether rows and counts are estimated from some of the lanes.
    pub is_sampled: bool,
}

/// A vector with an item for each bucket is empty where the row has nothing of its kind.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct RowData {
    /// For each bucket. A plot and a heat map have none.
    #[serde(with = "super::cell_planes")]
    pub cells: Vec<Cell>,
    /// The lane that stands for several.
    pub representative: Option<LaneId>,
    pub waits: Vec<Span>,
    /// In order of bucket, and then of kind.
    pub wait_shares: Vec<WaitShare>,
    /// In order of bucket, and then of mark.
    pub marks: Vec<MarkShare>,
    /// For each bucket, the 255ths that the calls on communicators which are not chosen have.
    pub other_comms: Vec<u8>,
    /// For each bucket, of the shading's track if the row is shaded, and otherwise of its plot.
    pub levels: Vec<Option<LevelRange>>,
    /// For each bucket, the kind of gap that has the most of it.
    pub gaps: Vec<Option<GapShare>>,
}

/// One bucket of a row: the functions with the most time in it. In a dense lane, two buckets share one cell's values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// For up to three groups in their order, after the emphasised functions: the function with the most time.
    pub functions: [FunctionId; 3],
    /// Each layer's share of the bucket, in 255ths. What is left over is idle. Emphasised functions get at least 40%.
    pub shares: [u8; 3],
    /// Each function's share of its layer, in 255ths.
    pub leads: [u8; 3],
    /// A shown call starts or ends in this bucket.
    pub has_edge: bool,
}

impl Cell {
    /// The function that has nearly all of the bucket.
    pub fn filled_by(&self) -> Option<FunctionId> {
        const NEARLY_ALL: u8 = 235;
        (0..3).find(|&layer| self.shares[layer].min(self.leads[layer]) >= NEARLY_ALL).map(|layer| self.functions[layer])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WaitShare {
    pub bucket: u32,
    pub kind: WaitKind,
    /// Summed over the row's lanes, or of its representative. Never zero.
    pub ticks: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MarkShare {
    pub bucket: u32,
    pub mark: Mark,
    /// Tells tasks apart. It is below [`MarkShare::VARIANTS`], and 0 for other marks.
    pub variant: u8,
    /// In 255ths of the bucket. It is 0 for records of no length.
    pub share: u8,
}

impl MarkShare {
    pub const VARIANTS: usize = 6;
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GapShare {
    pub gap: Gap,
    /// In 255ths of the time of the row's lanes.
    pub share: u8,
}

/// Why nothing is known of a bucket.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Gap {
    Interruption(InterruptionKind),
    /// It follows the end of a damaged file.
    Lost,
}

/// Where a record stands.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    pub lane: LaneId,
    /// How many shown calls are open around it, up to [`MOST_LEVELS`].
    pub level: u32,
    pub time: Tick,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub item: Item,
    pub kind: LinkKind,
    /// An end has no anchor if its lane is not known.
    pub from: Option<Anchor>,
    pub to: Option<Anchor>,
    /// The end of a message that was not recorded.
    pub missing: Option<Side>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CollectiveRows {
    pub id: CollectiveId,
    pub is_blocking: bool,
    /// In order of row, for those that hold a member.
    pub rows: Vec<RowSpan>,
}

/// From the first begin to the last end of a row's members.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowSpan {
    /// An index into [`Timeline::rows`].
    pub row: u32,
    pub span: Span,
}

/// How many of each exceed their budget, and are left out. Messages and transfers stay where they are sparse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Folded {
    pub messages: u64,
    pub collectives: u64,
    pub transfers: u64,
    pub thread_links: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PathStretch {
    /// As in [`PathRequest::row_of`].
    pub row: Option<u32>,
    pub span: Span,
}

/// A cell for each of about so many buckets, anchored at the subject's start and summed over all shown lanes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub subject: Subject,
    pub buckets: usize,
}

/// For each of these lanes, the most calls of shown functions that are ever open at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StackDepths {
    pub subject: Subject,
    pub lanes: Vec<LaneId>,
}
