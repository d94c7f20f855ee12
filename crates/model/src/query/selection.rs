//! Finding one thing on the timeline, and all that is known of it.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Anchor, Link, SourcePlace, Subject};
use crate::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Find {
    pub subject: Subject,
    pub target: Target,
}

/// Where several calls fit, it means the longest in the subject's range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    Item(Item),
    /// What a row of one lane shows at a moment.
    At(Pick),
    Function(FunctionId),
    /// One lane's call path.
    Path {
        lane: LaneId,
        path: PathId,
    },
    /// A lane's path that ends in the most of these functions, which are listed from the outermost.
    Callers {
        lane: LaneId,
        functions: Vec<FunctionId>,
    },
    /// The call of a path that has the most time in `span`.
    PathIn {
        lane: LaneId,
        path: PathId,
        span: Span,
    },
    /// The call that one of a lane's entries opens or closes.
    Entry {
        lane: LaneId,
        entry: u32,
    },
    /// The call in which a wait is.
    Wait(WaitRef),
    /// One step up a chain: the wait that made this one's cause late, or else the call that did.
    Upstream(WaitRef),
    /// The call at that end of a message, of a call's first message, or of a launch.
    Follow {
        from: Item,
        to: Side,
    },
    /// Among the calls that have no callees. `lanes` are in their order on screen.
    /// With nothing to start `from`, it is the first lane's call in the middle of the subject.
    Neighbour {
        from: Option<LaneCall>,
        towards: Towards,
        lanes: Vec<LaneId>,
    },
    /// A call of one of `functions`, anywhere in the run.
    Match {
        functions: Arc<BTreeSet<FunctionId>>,
        which: Match,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pick {
    pub lane: LaneId,
    /// Of the row, if the lane shows its call stack.
    pub level: Option<u32>,
    /// Where to look for a call, if the row shows calls.
    pub call_at: Option<Tick>,
    /// Where to look for a mark, if the row has marks.
    pub mark_in: Option<Span>,
    pub prefers_mark: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Towards {
    Earlier,
    Later,
    Up,
    Down,
}

/// Without a call to step from, `Next` starts at the subject's start and `Previous` at its end. Both wrap around.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Match {
    Next { after: Option<LaneCall> },
    Previous { before: Option<LaneCall> },
    Longest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Found {
    pub selection: Arc<Selection>,
    /// What to bring into view: the selection, or the message that was followed to it.
    pub reveal: Span,
}

/// An item with all that a front end shows of it. It holds for the filters and the analysis that it was found with.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    pub item: Item,
    pub span: Span,
    /// The lane to bring on screen for it.
    pub lane: Option<LaneId>,
    /// Of a call.
    pub function: Option<FunctionId>,
    /// In a call.
    pub wait: Option<WaitRef>,
    /// Of a call, or of the nearest call around it that has one.
    pub source: Option<SourcePlace>,
    pub outline: Outline,
    pub details: Details,
}

/// Where a selection is on the timeline.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Outline {
    /// `awaited` runs from the lane that the call waited for, at the moment that it came.
    Call {
        level: u32,
        awaited: Option<Link>,
        /// From a kernel's launch to its start, whichever of the two is selected.
        launches: Vec<Link>,
    },
    Link(Link),
    Collective {
        is_blocking: bool,
        members: Vec<MemberSpan>,
    },
    /// The selection's span, on its lane.
    Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MemberSpan {
    pub end: Anchor,
    pub span: Span,
}

/// An item in words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Details {
    pub title: String,
    pub lines: Vec<DetailLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DetailLine {
    pub label: String,
    pub value: String,
    /// What the value names, if it can be gone to.
    pub link: Option<Item>,
    /// Important enough for a tooltip.
    pub is_brief: bool,
}

impl Details {
    pub fn as_text(&self) -> String {
        let line = |line: &DetailLine| format!("{}: {}\n", text::printable(&line.label), text::printable(&line.value));
        format!("{}\n{}", text::printable(&self.title), self.lines.iter().map(line).collect::<String>())
    }
}

/// The Enter or Leave of a lane that is nearest to a tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NearestEdge {
    pub lane: LaneId,
    pub tick: Tick,
}

/// How many calls of these functions are entered in the subject.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CountCalls {
    pub subject: Subject,
    pub functions: Arc<BTreeSet<FunctionId>>,
}

/// The lengths of the other calls of this call's function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CompareCall {
    pub subject: Subject,
    pub call: LaneCall,
}

/// In ticks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallLengths {
    pub calls: u64,
    pub total: u128,
    pub shortest: u64,
    pub longest: u64,
    /// How many are shorter than the call that they are compared with.
    pub shorter: u64,
}

/// The lanes of the shown ranks, by falling inclusive time of their rank in a function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LanesByTime {
    pub subject: Subject,
    pub function: FunctionId,
}
