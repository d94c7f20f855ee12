//! Messages, transfers and links between threads, as arrows.

use super::Geometry;
use super::scene::{Pen, Point, Scene, Shape, point};
use crate::analysis::Wait;
use crate::legend::Colour;
use crate::query::{Item, Kind, Scope};
use crate::trace::{LaneId, Message, RecordKind, RecordRef, Side, Tick};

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

    pub fn length(&self) -> f32 {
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
