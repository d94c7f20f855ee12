//! A range that is dragged out, with ends that snap to the edges of calls.

use model::query::NearestEdge;
use model::{Span, Tick};
use scene::{Geometry, Point};

use crate::work::{Connection, Latest, Superseded};

/// In points.
const REACH: f64 = 7.0;

struct End {
    at: Point,
    /// As it was when the pointer was there.
    geometry: Geometry,
    edges: Latest<NearestEdge>,
}

impl End {
    fn new(geometry: &Geometry, at: Point) -> Self {
        End { at, geometry: geometry.clone(), edges: Latest::default() }
    }

    fn question(&self) -> Option<NearestEdge> {
        let layout = &self.geometry.layout;
        let lane = layout.rows[layout.row_at(self.at.y, self.geometry.scroll)?].row.lane()?;
        Some(NearestEdge { lane, tick: self.geometry.tick_at(self.at.x) })
    }

    /// The call edge within reach in its row, or else the time at its place.
    fn tick(&mut self, connection: &Connection) -> Tick {
        let edge = self.nearest_edge(connection);
        let is_in_reach = |edge: &Tick| (self.geometry.exact_x(*edge) - f64::from(self.at.x)).abs() <= REACH;
        edge.filter(is_in_reach).unwrap_or(self.geometry.tick_at(self.at.x))
    }

    /// While the pointer moves along a lane, the answer for a place just before stands in.
    fn nearest_edge(&mut self, connection: &Connection) -> Option<Tick> {
        let question = self.question()?;
        let lane = question.lane;
        let last = self.edges.ask(connection, question, Superseded::Overtake)?;
        last.answer.filter(|_| last.question.lane == lane)
    }

    fn is_settled(&self) -> bool {
        self.question().is_none_or(|question| self.edges.is_settled(&question))
    }
}

pub struct SnappingRange {
    fixed: End,
    moving: End,
}

impl SnappingRange {
    pub fn new(geometry: &Geometry, at: Point) -> Self {
        SnappingRange { fixed: End::new(geometry, at), moving: End::new(geometry, at) }
    }

    pub fn move_to(&mut self, geometry: &Geometry, at: Point) {
        self.moving.at = at;
        self.moving.geometry = geometry.clone();
    }

    /// As far as the source has answered.
    pub fn span(&mut self, connection: &Connection) -> Span {
        Span::between(self.fixed.tick(connection), self.moving.tick(connection))
    }

    /// Whether the last [`Self::span`] is final.
    pub fn is_settled(&self) -> bool {
        self.fixed.is_settled() && self.moving.is_settled()
    }
}
