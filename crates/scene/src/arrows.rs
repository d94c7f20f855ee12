//! Messages, transfers and links between threads, as arrows.

use std::ops::{Range, RangeInclusive};

use model::query::{Anchor, Link};
use model::{Colour, LinkKind, Side};

use crate::geometry::Geometry;
use crate::shapes::{Dashes, Pen, Point, Scene, Shape, point};

/// How far an arrow reaches when its other end has no lane.
const STUB: f64 = 11.0;

/// The part of a link that is on screen.
#[derive(Clone, Copy, Debug)]
pub struct Arrow {
    pub from: Point,
    pub to: Point,
    pub kind: LinkKind,
    /// The end that was not recorded.
    missing: Option<Side>,
    /// Whether each end is where the link's is, and not where it leaves the screen or runs under the pinned rows.
    has_tail: bool,
    has_head: bool,
    /// From 0, where it has room, to 1, where it is too dense to draw.
    pub(crate) crowding: f32,
}

/// A point that may lie too far off screen for an `f32`.
#[derive(Clone, Copy)]
struct Position {
    x: f64,
    y: f64,
    is_pinned: bool,
}

impl Position {
    fn of(anchor: Anchor, geometry: &Geometry) -> Option<Self> {
        let row = geometry.row_of_level(anchor.lane, anchor.level)?;
        let extent = geometry.extent(row);
        let is_pinned = extent.end <= geometry.layout.pinned_height() && geometry.row(row).is_pinned;
        Some(Position { x: geometry.exact_x(anchor.time), y: extent.start.midpoint(extent.end).into(), is_pinned })
    }

    /// The far end of a stub that reaches `across` from here.
    fn stub(self, across: f64) -> Self {
        Position { x: self.x + across, y: self.y - STUB * 0.6, ..self }
    }

    fn towards(self, other: Position, share: f64) -> Point {
        point((self.x + (other.x - self.x) * share) as f32, (self.y + (other.y - self.y) * share) as f32)
    }
}

/// Beyond the screen's edges, to hide the cut ends.
const MARGIN: f64 = 10.0;

/// The shares of the way between two coordinates that lie within `bounds`.
fn shares_within(from: f64, to: f64, bounds: RangeInclusive<f64>) -> Option<Range<f64>> {
    let step = to - from;
    if step == 0.0 {
        return bounds.contains(&from).then_some(0.0..1.0);
    }
    let at_start = (bounds.start() - from) / step;
    let at_end = (bounds.end() - from) / step;
    Some(at_start.min(at_end).max(0.0)..at_start.max(at_end).min(1.0))
}

impl Arrow {
    pub(crate) fn new(from: Point, to: Point, kind: LinkKind) -> Self {
        Arrow { from, to, kind, missing: None, has_tail: true, has_head: true, crowding: 0.0 }
    }

    /// An end that has no place becomes a stub, as does one that has scrolled under the pinned row at the other end.
    pub(crate) fn of(link: &Link, geometry: &Geometry) -> Option<Self> {
        let ends = [link.from, link.to].map(|anchor| Position::of(anchor?, geometry));
        let pinned_height = f64::from(geometry.layout.pinned_height());
        let touches_pins = ends.iter().flatten().any(|end| end.is_pinned);
        let is_covered = |end: &Position| touches_pins && !end.is_pinned && end.y < pinned_height;
        let [start, end] = ends.map(|end| end.filter(|end| !is_covered(end)));
        let from = start.or(end.map(|end| end.stub(-STUB)))?;
        let to = end.unwrap_or(from.stub(STUB));

        let top = if touches_pins || pinned_height == 0.0 { -MARGIN } else { pinned_height };
        let across = shares_within(from.x, to.x, -MARGIN..=f64::from(geometry.width) + MARGIN)?;
        let down = shares_within(from.y, to.y, top..=f64::from(geometry.height()) + MARGIN)?;
        let enter = across.start.max(down.start);
        let leave = across.end.min(down.end);
        (enter <= leave).then(|| Arrow {
            from: from.towards(to, enter),
            to: from.towards(to, leave),
            kind: link.kind,
            missing: link.missing,
            has_tail: enter == 0.0,
            has_head: leave == 1.0,
            crowding: 0.0,
        })
    }

    pub(crate) fn length(&self) -> f32 {
        (self.to.x - self.from.x).hypot(self.to.y - self.from.y)
    }

    /// A click on its line is meant for the call under it, unless it hits closely and the arrow stands alone.
    pub(crate) fn is_hit_at(&self, at: Point) -> bool {
        const REACH_OF_ENDS: f32 = 3.5;
        const REACH_OF_LINE: f32 = 1.5;
        let is_near = |end: Point| (end.x - at.x).hypot(end.y - at.y) <= REACH_OF_ENDS;
        is_near(self.from) || is_near(self.to) || (self.crowding == 0.0 && self.distance_to(at) <= REACH_OF_LINE)
    }

    pub(crate) fn distance_to(&self, at: Point) -> f32 {
        let dx = self.to.x - self.from.x;
        let dy = self.to.y - self.from.y;
        let projected = (at.x - self.from.x) * dx + (at.y - self.from.y) * dy;
        let along = (projected / (dx * dx + dy * dy).max(1e-6)).clamp(0.0, 1.0);
        (self.from.x + along * dx - at.x).hypot(self.from.y + along * dy - at.y)
    }

    pub(crate) fn draw(&self, scene: &mut Scene, colour: Colour, width: f32) {
        let dashes = match self.kind {
            LinkKind::NonBlocking => Some(Dashes::NON_BLOCKING),
            LinkKind::Presumed => Some(Dashes { dash: 2.0, gap: 3.0 }),
            // egui takes a pixel off each dash.
            LinkKind::Thread => Some(Dashes { dash: 1.6, gap: 1.4 }),
            LinkKind::Blocking | LinkKind::Unmatched | LinkKind::Transfer => None,
        };
        scene.line(self.from, self.to, Pen { colour, width, dashes });
        if self.has_head {
            self.draw_head(scene, Pen::solid(colour, width));
        }
        if self.has_tail && self.missing != Some(Side::Send) && self.kind != LinkKind::Thread {
            scene.add(Shape::Dot { centre: self.from, radius: 0.5 + width, colour });
        }
    }

    fn draw_head(&self, scene: &mut Scene, pen: Pen) {
        let Arrow { from, to, .. } = *self;
        let length = self.length().max(1e-3);
        let head = (7.0 * pen.width).min(10.0).min(length * 0.4).max(3.0);
        let dx = (to.x - from.x) / length;
        let dy = (to.y - from.y) / length;
        let barb = |side: f32| point(to.x - head * (dx + side * dy), to.y - head * (dy - side * dx));
        match self.kind {
            LinkKind::Blocking => scene.add(Shape::Triangle([barb(0.45), to, barb(-0.45)], pen.colour)),
            LinkKind::NonBlocking | LinkKind::Presumed => {
                scene.add(Shape::Line(vec![barb(0.45), to, barb(-0.45)], pen))
            }
            LinkKind::Transfer => {
                let waist = |side: f32| point(barb(side).x.midpoint(to.x), barb(side).y.midpoint(to.y));
                scene.add(Shape::Line(vec![to, waist(0.9), barb(0.0), waist(-0.9), to], pen));
            }
            LinkKind::Thread => {}
            LinkKind::Unmatched => {
                let Point { x, y } = if self.missing == Some(Side::Send) { from } else { to };
                scene.line(point(x - 3.0, y - 3.0), point(x + 3.0, y + 3.0), pen);
                scene.line(point(x - 3.0, y + 3.0), point(x + 3.0, y - 3.0), pen);
            }
        }
    }
}
