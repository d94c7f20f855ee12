//! Every way in which the view can change.

use std::sync::Arc;

use model::query::{Analysed, Found, Selection, StackDepths};
use model::{CounterSets, Filter, LaneId, Span};

use super::derived::DerivedTrack;
use super::paint::Colouring;
use super::rows::Arrangement;

#[derive(Clone, Debug, PartialEq)]
pub struct Bookmark {
    pub name: String,
    pub span: Span,
}

pub enum Command {
    Show(Span),
    /// A step of a gesture that is under way. One undo takes back the whole gesture.
    KeepShowing(Span),
    UndoZoom,
    RedoZoom,
    /// Sets the range that can be shown, which is the run unless another is shown beside it.
    Bound(Span),
    Analysed(Analysed),
    Filter(Filter),
    /// Lifts those filters that keep a lane out of sight.
    ShowLane(LaneId),
    CounterSets(CounterSets),
    Arrange(Arrangement),
    /// The answer to the view's question on expanded lanes. It is ignored if the view has another by now.
    StackDepths {
        question: StackDepths,
        depths: Vec<u32>,
    },
    /// Moves lanes to where another one is.
    MoveLanes {
        lanes: Vec<LaneId>,
        to: LaneId,
    },
    Colour(Colouring),
    Select(Option<Arc<Selection>>),
    /// Describes the selected item anew, and keeps the way back. It is ignored if another is selected by now.
    RefreshSelection(Arc<Selection>),
    /// Selects an item, and moves the view so that it can be seen.
    Reveal(Found),
    JumpBack,
    Measure(Option<Span>),
    /// Zooms to the measured range, or else to the selected item.
    FrameSelection,
    /// Replaces any bookmark of the same name.
    AddBookmark(Bookmark),
    RemoveBookmark(String),
    Notes(String),
    Derived(DerivedTrack),
}
