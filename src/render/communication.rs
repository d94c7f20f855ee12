//! Messages as arrows, and collectives as bands across their members.

use super::scene::{Area, Pen, Point, Scene, Shape, point};
use super::{Geometry, Theme};
use crate::analysis::Wait;
use crate::legend::Colour;
use crate::query::{Item, Kind, Scope};
use crate::trace::{Collective, CollectiveId, LaneId, Message, RecordKind, RecordRef, Side, Span, Tick};

/// How far an arrow reaches when its other end has no lane.
const STUB: f64 = 11.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ArrowStyle {
    Blocking,
    NonBlocking,
    /// The receive's completion was not recorded, so the arrow goes straight to the receiver's lane.
    Presumed,
    Unmatched,
    /// A one-sided transfer or a GPU copy, the way its data goes.
    Transfer,
    /// A fork or join, or a thread's creation or end.
    Thread,
}

impl ArrowStyle {
    pub const ALL: [ArrowStyle; 6] =
        [Self::Blocking, Self::NonBlocking, Self::Presumed, Self::Unmatched, Self::Transfer, Self::Thread];

    pub fn name(self) -> &'static str {
        match self {
            Self::Blocking => "Blocking message",
            Self::NonBlocking => "Non-blocking message",
            Self::Presumed => "Send, receive not recorded",
            Self::Unmatched => "Unmatched end",
            Self::Transfer => "One-sided transfer or copy",
            Self::Thread => "Fork or join",
        }
    }
}

/// The part of a message that is on screen.
#[derive(Clone, Copy, Debug)]
pub struct Arrow {
    pub from: Point,
    pub to: Point,
    pub style: ArrowStyle,
    /// The end that was not recorded.
    pub missing: Option<Side>,
}

/// The part of a line that lies in a rectangle at the origin, with a margin that hides the cut ends.
fn clipped(from: [f64; 2], to: [f64; 2], size: [f32; 2]) -> Option<[Point; 2]> {
    const MARGIN: f64 = 10.0;
    let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
    for axis in 0..2 {
        let (step, bounds) = (to[axis] - from[axis], -MARGIN..=f64::from(size[axis]) + MARGIN);
        if step != 0.0 {
            let (a, b) = ((bounds.start() - from[axis]) / step, (bounds.end() - from[axis]) / step);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        } else if !bounds.contains(&from[axis]) {
            return None;
        }
    }
    let at =
        |share: f64| point((from[0] + (to[0] - from[0]) * share) as f32, (from[1] + (to[1] - from[1]) * share) as f32);
    (enter <= leave).then(|| [at(enter), at(leave)])
}

fn position(scope: &Scope, geometry: &Geometry, lane: LaneId, entries: u32, time: Tick) -> Option<[f64; 2]> {
    Some([geometry.exact_x(time), geometry.row_middle(geometry.row_of_record(scope, lane, entries)?).into()])
}

impl Arrow {
    pub fn of(scope: &Scope, geometry: &Geometry, item: Item) -> Option<Arrow> {
        match item {
            Item::Message(id) => Arrow::of_message(scope, geometry, &scope.trace.message(id)),
            Item::Record(id) => Arrow::of_record(scope, geometry, id),
            _ => None,
        }
    }

    /// From the lane that was waited for, at the moment it came.
    pub fn of_wait(scope: &Scope, geometry: &Geometry, lane: LaneId, wait: &Wait) -> Option<Arrow> {
        let ends = [(wait.cause, wait.cause_entries), (lane, wait.entries)]
            .map(|(lane, entries)| position(scope, geometry, lane, entries, wait.span.end));
        Arrow::between(geometry, ends, ArrowStyle::Presumed, None)
    }

    fn of_record(scope: &Scope, geometry: &Geometry, id: RecordRef) -> Option<Arrow> {
        let (trace, record) = (&scope.trace, scope.trace.record(id));
        if let Some(transfer) = trace.transfer(id) {
            let at = |lane: Option<LaneId>, time| {
                position(scope, geometry, lane?, if lane == Some(id.lane) { record.entries } else { 0 }, time)
            };
            return Arrow::between(
                geometry,
                [at(transfer.source, record.span.start), at(transfer.destination, record.span.end)],
                ArrowStyle::Transfer,
                None,
            );
        }
        let mut ends = [id, record.partner.some().filter(|_| record.links_threads(id.lane))?]
            .map(|end| trace.record(end).site(end.lane));
        if record.kind() != RecordKind::ThreadTeamEnd {
            ends.reverse();
        }
        Arrow::between(
            geometry,
            ends.map(|site| position(scope, geometry, site.lane, site.entries, site.time)),
            ArrowStyle::Thread,
            None,
        )
    }

    fn of_message(scope: &Scope, geometry: &Geometry, message: &Message) -> Option<Arrow> {
        let position = |lane, entries, time| position(scope, geometry, lane, entries, time);
        let [sent, received] = [Side::Send, Side::Receive]
            .map(|side| message.end(side).and_then(|(lane, end)| position(lane, end.entries, end.time)));
        let missing = [Side::Send, Side::Receive].into_iter().find(|&side| message.end(side).is_none());
        let receiver_lost_completions =
            message.process(Side::Receive).is_some_and(|own| scope.trace.processes[own].has_unfinished_receives);
        let style = match Kind::of_message(message) {
            Kind::BlockingMessage => ArrowStyle::Blocking,
            Kind::NonBlockingMessage => ArrowStyle::NonBlocking,
            _ if missing == Some(Side::Receive) && receiver_lost_completions => ArrowStyle::Presumed,
            _ => ArrowStyle::Unmatched,
        };
        let presumed = || {
            position(scope.far_lane(message.first).filter(|_| style == ArrowStyle::Presumed)?, 0, message.first.time)
        };
        Arrow::between(geometry, [sent, received.or_else(presumed)], style, missing)
    }

    /// An end that has no place becomes a stub.
    fn between(
        geometry: &Geometry,
        ends: [Option<[f64; 2]>; 2],
        style: ArrowStyle,
        missing: Option<Side>,
    ) -> Option<Arrow> {
        let (from, to) = match ends.into() {
            (Some(from), Some(to)) => (from, to),
            (Some([x, y]), None) => ([x, y], [x + STUB, y - STUB * 0.6]),
            (None, Some([x, y])) => ([x - STUB, y - STUB * 0.6], [x, y]),
            (None, None) => return None,
        };
        clipped(from, to, [geometry.width, geometry.height()]).map(|[from, to]| Arrow { from, to, style, missing })
    }

    fn length(&self) -> f32 {
        (self.to.x - self.from.x).hypot(self.to.y - self.from.y)
    }

    pub fn distance_to(&self, at: Point) -> f32 {
        let (dx, dy) = (self.to.x - self.from.x, self.to.y - self.from.y);
        let along =
            (((at.x - self.from.x) * dx + (at.y - self.from.y) * dy) / (dx * dx + dy * dy).max(1e-6)).clamp(0.0, 1.0);
        (self.from.x + along * dx - at.x).hypot(self.from.y + along * dy - at.y)
    }

    pub fn draw(&self, scene: &mut Scene, colour: Colour, width: f32) {
        let dashes = match self.style {
            ArrowStyle::NonBlocking => Some((6.0, 3.0)),
            ArrowStyle::Presumed => Some((2.0, 3.0)),
            // egui takes a pixel off each dash.
            ArrowStyle::Thread => Some((1.6, 1.4)),
            ArrowStyle::Blocking | ArrowStyle::Unmatched | ArrowStyle::Transfer => None,
        };
        let (Arrow { from, to, .. }, length, solid) = (*self, self.length().max(1e-3), Pen::solid(colour, width));
        scene.line(from, to, Pen { dashes, ..solid });
        let (head, (dx, dy)) =
            ((7.0 * width).min(10.0).min(length * 0.4).max(3.0), ((to.x - from.x) / length, (to.y - from.y) / length));
        let barb = |side: f32| point(to.x - head * (dx + side * dy), to.y - head * (dy - side * dx));
        match self.style {
            ArrowStyle::Blocking => scene.add(Shape::Triangle([barb(0.45), to, barb(-0.45)], colour)),
            ArrowStyle::NonBlocking | ArrowStyle::Presumed => {
                scene.add(Shape::Line(vec![barb(0.45), to, barb(-0.45)], solid))
            }
            ArrowStyle::Transfer => {
                let waist = |side: f32| point(barb(side).x.midpoint(to.x), barb(side).y.midpoint(to.y));
                scene.add(Shape::Line(vec![to, waist(0.9), barb(0.0), waist(-0.9), to], solid));
            }
            ArrowStyle::Thread => {}
            ArrowStyle::Unmatched => {
                let Point { x, y } = if self.missing == Some(Side::Send) { from } else { to };
                scene.line(point(x - 3.0, y - 3.0), point(x + 3.0, y + 3.0), solid);
                scene.line(point(x - 3.0, y + 3.0), point(x + 3.0, y - 3.0), solid);
            }
        }
        if self.missing != Some(Side::Send) && self.style != ArrowStyle::Thread {
            scene.add(Shape::Dot(from, 0.5 + width, colour));
        }
    }
}

/// How much of each narrow column of the timeline the lines would cover, so that a crowd can be drawn fainter.
struct Ink {
    coverage: Vec<f32>,
    height: f32,
}

impl Ink {
    const COLUMN: f32 = 8.0;

    fn new(geometry: &Geometry) -> Self {
        Ink {
            coverage: vec![0.0; (geometry.width / Self::COLUMN) as usize + 1],
            height: geometry.height().min(geometry.layout.height()),
        }
    }

    fn columns(&mut self, a: f32, b: f32) -> &mut [f32] {
        let [first, last] = [a.min(b), a.max(b)].map(|x| ((x / Self::COLUMN) as usize).min(self.coverage.len() - 1));
        &mut self.coverage[first..=last]
    }

    fn add(&mut self, a: f32, b: f32, length: f32) {
        let area = Self::COLUMN * self.height;
        let columns = self.columns(a, b);
        let each = length / area / columns.len() as f32;
        columns.iter_mut().for_each(|coverage| *coverage += each);
    }

    /// The opacity at which the lines between `a` and `b` leave the lanes visible.
    fn opacity(&mut self, a: f32, b: f32) -> f32 {
        const DARKEST: f32 = 0.2;
        let columns = self.columns(a, b);
        (DARKEST * columns.len() as f32 / columns.iter().sum::<f32>()).clamp(0.04, 1.0)
    }
}

pub fn draw(
    arrows: &[(Item, Arrow)],
    bands: &[(CollectiveId, Band)],
    geometry: &Geometry,
    theme: &Theme,
    scene: &mut Scene,
) {
    const HEAD_AND_DOT: f32 = 12.0;
    let mut ink = Ink::new(geometry);
    arrows.iter().for_each(|(_, arrow)| ink.add(arrow.from.x, arrow.to.x, arrow.length() + HEAD_AND_DOT));
    for piece in bands.iter().flat_map(|(_, band)| &band.pieces) {
        [piece.left, piece.right].into_iter().for_each(|x| ink.add(x, x, piece.height()));
    }
    for (_, band) in bands {
        let opacity = band.pieces.iter().map(|piece| ink.opacity(piece.right, piece.right)).fold(0.65, f32::min);
        band.draw(scene, theme.ink.with_opacity(opacity), 1.0);
    }
    let width = if geometry.layout.lane_height < 14.0 { 0.8 } else { 1.0 };
    for (_, arrow) in arrows {
        arrow.draw(scene, theme.ink.with_opacity(ink.opacity(arrow.from.x, arrow.to.x).min(0.9)), width);
    }
}

/// A collective on screen: for each row with a member, from its begin to its end.
#[derive(Clone, Debug)]
pub struct Band {
    /// From the top.
    pub pieces: Vec<Area>,
    is_blocking: bool,
}

impl Band {
    pub fn of(scope: &Scope, geometry: &Geometry, collective: &Collective) -> Band {
        let members = scope.trace.members(collective);
        let placed = members.filter_map(|(lane, member)| {
            Some((geometry.row_of_record(scope, lane, member.end_entries)?, member.span()))
        });
        let mut placed: Vec<(usize, Span)> = placed.collect();
        placed.sort_unstable_by_key(|(row, _)| *row);
        let pieces = placed.chunk_by(|a, b| a.0 == b.0).filter_map(|same_row| {
            let span = same_row.iter().map(|(_, span)| *span).reduce(Span::union)?;
            let ys = geometry.layout.visible_extent(same_row[0].0, geometry.scroll);
            (ys.end > ys.start).then(|| Area::new(geometry.xs(span), ys))
        });
        Band { pieces: pieces.collect(), is_blocking: collective.is_blocking() }
    }

    /// A sample for legends.
    pub fn covering(area: Area) -> Band {
        Band { pieces: vec![area], is_blocking: true }
    }

    /// Neighbouring members share one outline, and a thin line leads on across the rows between.
    pub fn draw(&self, scene: &mut Scene, colour: Colour, width: f32) {
        let pen = Pen { colour, width, dashes: (!self.is_blocking).then_some((6.0, 3.0)) };
        let mut above: Option<Point> = None;
        for run in self.pieces.chunk_by(|upper, lower| lower.top - upper.bottom < 0.5) {
            let down = run.iter().flat_map(|piece| [point(piece.right, piece.top), point(piece.right, piece.bottom)]);
            let up = run.iter().rev().flat_map(|piece| [point(piece.left, piece.bottom), point(piece.left, piece.top)]);
            let (start, last) = (point(run[0].right, run[0].top), run[run.len() - 1]);
            let mut outline: Vec<_> = down.chain(up).chain([start]).collect();
            outline.dedup_by(|a, b| (a.x - b.x).abs() < 0.3 && (a.y - b.y).abs() < 0.3);
            if self.is_blocking {
                run.iter().for_each(|&piece| scene.fill(piece, colour.with_opacity(0.16 * colour.opacity())));
            }
            scene.add(Shape::Line(outline, pen));
            if let Some(above) = above.replace(point(last.right, last.bottom)) {
                scene.line(above, start, Pen { colour: colour.with_opacity(0.7 * colour.opacity()), ..pen });
            }
        }
    }
}
