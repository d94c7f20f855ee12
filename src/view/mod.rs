//! What the user looks at: time range, filters, rows, colours and selection. It changes only by commands.

mod alignment;
mod command;
mod layout;
mod paint;
mod rows;
mod zoom;

use std::sync::Arc;

pub use alignment::{Alignment, Tie};
pub use command::Command;
pub use layout::Layout;
pub use paint::{Blend, ColourBy, Colouring, Paint, Shading};
pub use rows::{Arrangement, Order, Row, RowKind};
pub use zoom::Zoom;

use crate::analysis::{WaitRef, start_up};
use crate::query::{Filter, Item, Scope};
use crate::trace::{LaneId, Span, Trace};

#[derive(Clone, Debug, PartialEq)]
pub struct Bookmark {
    pub name: String,
    pub span: Span,
}

pub struct View {
    scope: Arc<Scope>,
    zoom: Zoom,
    after_start_up: Span,
    arrangement: Arrangement,
    rows: Arc<[Row]>,
    colouring: Colouring,
    paint: Arc<Paint>,
    selected: Option<Item>,
    measured: Option<Span>,
    bookmarks: Vec<Bookmark>,
    /// Where jumps to a message's other end started, for the way back.
    trail: Vec<(Item, Span)>,
}

impl View {
    pub fn new(scope: Arc<Scope>, span: Span) -> Self {
        let zoom = Zoom::new(scope.trace.clock.run, span);
        let (arrangement, colouring) = (Arrangement::default(), Colouring::default());
        let (rows, paint) = (rows::arrange(&scope, &arrangement), Arc::new(Paint::new(&scope, &colouring)));
        View {
            after_start_up: start_up::after_start_up(&scope.trace),
            scope,
            zoom,
            arrangement,
            rows,
            colouring,
            paint,
            selected: None,
            measured: None,
            bookmarks: Vec::new(),
            trail: Vec::new(),
        }
    }

    pub fn trace(&self) -> &Arc<Trace> {
        &self.scope.trace
    }

    pub fn scope(&self) -> &Arc<Scope> {
        &self.scope
    }

    pub fn filter(&self) -> &Filter {
        &self.scope.filter
    }

    pub fn zoom(&self) -> &Zoom {
        &self.zoom
    }

    /// The visible range.
    pub fn span(&self) -> Span {
        self.zoom.span()
    }

    pub fn after_start_up(&self) -> Span {
        self.after_start_up
    }

    /// The range that the panels report on: the measured one, or else the visible one.
    pub fn focus(&self) -> Span {
        self.measured.unwrap_or(self.span())
    }

    pub fn arrangement(&self) -> &Arrangement {
        &self.arrangement
    }

    pub fn rows(&self) -> &Arc<[Row]> {
        &self.rows
    }

    /// The shown lanes, from the top.
    pub fn lanes_in_order(&self) -> Vec<LaneId> {
        let mut lanes: Vec<_> = self.rows.iter().flat_map(|row| &row.lanes).copied().collect();
        lanes.dedup();
        lanes
    }

    pub fn colouring(&self) -> &Colouring {
        &self.colouring
    }

    pub fn paint(&self) -> &Arc<Paint> {
        &self.paint
    }

    pub fn selected(&self) -> Option<Item> {
        self.selected
    }

    pub fn selected_lane(&self) -> Option<LaneId> {
        self.selected?.lane(self.trace())
    }

    /// The wait in the selected call.
    pub fn selected_wait(&self) -> Option<WaitRef> {
        let Item::Call(lane, call) = self.selected? else { return None };
        self.scope.wait_in(lane, call).map(|(id, _)| id)
    }

    pub fn measured(&self) -> Option<Span> {
        self.measured
    }

    pub fn bookmarks(&self) -> &[Bookmark] {
        &self.bookmarks
    }

    pub fn can_jump_back(&self) -> bool {
        !self.trail.is_empty()
    }
}

#[cfg(test)]
mod tests;
