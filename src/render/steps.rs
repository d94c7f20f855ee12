//! Communication in logical time: a column for each step, coloured by lateness.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::arrows::{Arrow, ArrowStyle};
use super::heat::ramp;
use super::ruler::{Ruler, round_step};
use super::scene::{Area, Image, Point, Scene, Shape, point};
use super::{Geometry, Theme};
use crate::analysis::steps::{Act, Stepped, Steps};
use crate::query::{Item, Scope};
use crate::text;
use crate::trace::{LaneId, RecordRef, Side, Span, Trace};

const MOST_ARROWS: usize = 1500;
/// In points. Narrower steps have no gaps and no arrows.
const NARROWEST_STEP: f32 = 5.0;

pub struct StepsPicture {
    pub scope: Arc<Scope>,
    steps: Arc<Steps>,
    pub geometry: Geometry,
    /// The steps of all that happens in the geometry's range.
    pub range: Range<u32>,
    /// The ticks of lateness at the top of the scale.
    pub latest: u64,
    pub scene: Scene,
}

pub fn item_of(trace: &Trace, lane: LaneId, act: Act) -> Item {
    match act {
        Act::Send(index) => Item::Message(trace.message_with(RecordRef { lane, index }, Side::Send)),
        Act::Receive(index) => Item::Message(trace.message_with(RecordRef { lane, index }, Side::Receive)),
        Act::Collective(id) => Item::Collective(id),
    }
}

impl StepsPicture {
    pub fn new(scope: Arc<Scope>, steps: Arc<Steps>, geometry: Geometry, theme: &Theme, scale: f32) -> Self {
        let of_lane = |&lane: &LaneId| {
            let own = &steps.lanes[lane];
            let inside = &own[own.partition_point(|own| own.time < geometry.span.start)..];
            let last = inside[..inside.partition_point(|own| own.time <= geometry.span.end)].last()?;
            Some(inside[0].step..last.step + 1)
        };
        let range = scope
            .lanes
            .iter()
            .filter_map(of_lane)
            .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
            .unwrap_or_default();
        let mut picture = StepsPicture { scope, steps, geometry, range, latest: 0, scene: Scene::default() };
        if !picture.range.is_empty() {
            picture.paint_cells(theme, scale);
            picture.draw_arrows(theme);
        }
        picture
    }

    fn step_width(&self) -> f32 {
        self.geometry.width / self.range.len() as f32
    }

    /// What passes the filters on a lane, within these steps.
    fn acts(&self, lane: LaneId, steps: Range<u32>) -> impl Iterator<Item = &Stepped> {
        let (own, trace, keeps_all) = (&self.steps.lanes[lane], &self.scope.trace, self.scope.admits_all());
        let inside =
            own[own.partition_point(|own| own.step < steps.start)..].iter().take_while(move |own| own.step < steps.end);
        inside.filter(move |own| {
            keeps_all
                || match item_of(trace, lane, own.act) {
                    Item::Collective(id) => self.scope.keeps_collective(&trace.collectives.operations[id]),
                    item => matches!(item, Item::Message(id) if self.scope.admits(&trace.message(id))),
                }
        })
    }

    fn paint_cells(&mut self, theme: &Theme, scale: f32) {
        let (layout, width) = (&self.geometry.layout, ((self.geometry.width * scale) as usize).max(1));
        let (columns, steps) = (width.min(self.range.len()), self.range.len());
        // For each row and column: the mean lateness, and whether it is a collective.
        let cells_of = |row: &crate::view::Row| {
            let mut sums = vec![(0.0, 0.0, false); columns];
            for own in row.lanes.iter().flat_map(|&lane| self.acts(lane, self.range.clone())) {
                let sum = &mut sums[(own.step - self.range.start) as usize * columns / steps];
                *sum = (sum.0 + self.steps.lateness(own) as f64, sum.1 + 1.0, matches!(own.act, Act::Collective(_)));
            }
            sums.into_iter()
                .map(|(ticks, count, is_collective)| (count > 0.0).then(|| (ticks / count, is_collective)))
                .collect::<Vec<_>>()
        };
        let rows: Vec<_> = layout.rows.par_iter().map(|placed| cells_of(&placed.row)).collect();
        let latest = rows.iter().flatten().flatten().map(|(ticks, _)| *ticks).fold(0.0, f64::max);
        let (height, is_wide) =
            (((layout.height() * scale).round() as usize).max(1), self.step_width() >= NARROWEST_STEP);
        let mut pixels = vec![theme.background; width * height];
        for (placed, cells) in layout.rows.iter().zip(rows) {
            let [top, bottom] = [placed.top, placed.bottom].map(|y| ((y * scale).round() as usize).min(height));
            let inset = (bottom - top) / 6;
            for x in 0..width {
                let is_gap = is_wide && x * columns / width != (x + scale.ceil() as usize) * columns / width;
                let Some((ticks, is_collective)) = cells[x * columns / width].filter(|_| !is_gap) else { continue };
                let (ys, colour) = (
                    if is_collective && is_wide { top..bottom } else { top + inset..bottom - inset },
                    ramp((ticks / latest.max(1.0)) as f32),
                );
                ys.for_each(|y| pixels[y * width + x] = colour);
            }
        }
        self.latest = latest as u64;
        self.scene.add(Shape::Image(
            Area::new(0.0..self.geometry.width, 0.0..height as f32 / scale),
            Arc::new(Image { width, pixels }),
        ));
    }

    fn middle(&self, lane: LaneId, step: u32) -> Option<Point> {
        let x = (f64::from(step) - f64::from(self.range.start) + 0.5) as f32 * self.step_width();
        Some(point(
            x.clamp(-self.geometry.width, 2.0 * self.geometry.width),
            self.geometry.row_middle(self.geometry.layout.rows_of(lane)?.start),
        ))
    }

    fn draw_arrows(&mut self, theme: &Theme) {
        let lanes = self.scope.lanes.iter().filter(|_| self.step_width() >= NARROWEST_STEP);
        let arrow = |(lane, own): (LaneId, &Stepped)| {
            let (sender, place) = self.steps.send_of(&self.scope.trace, lane, own.act)?;
            let (from, to) = (self.middle(sender, self.steps.lanes[sender][place].step)?, self.middle(lane, own.step)?);
            Some(Arrow { from, to, style: ArrowStyle::Blocking, missing: None })
        };
        let acts = lanes.flat_map(|&lane| self.acts(lane, self.range.clone()).map(move |own| (lane, own)));
        let arrows: Vec<_> = acts.filter_map(arrow).take(MOST_ARROWS + 1).collect();
        // Light, since the scale is mostly dark.
        let (colour, is_thin) = (
            theme.rule.mixed(crate::legend::Colour::WHITE, 0.5).mixed(theme.weak_text, 0.25),
            self.geometry.layout.lane_height < 8.0,
        );
        if arrows.len() <= MOST_ARROWS && !is_thin {
            arrows.iter().for_each(|arrow| arrow.draw(&mut self.scene, colour, 1.0));
        }
    }

    pub fn ruler(&self) -> Ruler {
        let every = round_step(f64::from(110.0 / self.step_width()).max(1.0)) as usize;
        let marked = (self.range.start.next_multiple_of(every.max(1) as u32)..self.range.end).step_by(every.max(1));
        let mark = |step: u32| {
            ((step - self.range.start) as f32 * self.step_width(), Some(format!("step {}", text::count(step.into()))))
        };
        Ruler { base: None, marks: marked.map(mark).collect() }
    }

    fn steps_under(&self, xs: Range<f32>) -> Range<u32> {
        let step = |x: f32| (self.range.start + (x / self.step_width()) as u32).min(self.range.end.saturating_sub(1));
        step(xs.start)..step(xs.end) + 1
    }

    /// The latest of what is drawn at a point, with its lateness.
    pub fn act_at(&self, at: Point) -> Option<(LaneId, Stepped, u64)> {
        let row = &self.geometry.layout.rows[self.geometry.layout.row_at(at.y, 0.0)?].row;
        let acts = row.lanes.iter().flat_map(|&lane| {
            self.acts(lane, self.steps_under(at.x..at.x + 1.0)).map(move |own| (lane, *own, self.steps.lateness(own)))
        });
        acts.max_by_key(|(.., lateness)| *lateness)
    }

    /// The time from the first to the last of these steps.
    pub fn span_under(&self, xs: Range<f32>) -> Option<Span> {
        let steps = self.steps_under(xs);
        Some(Span::between(
            *self.steps.earliest.get(steps.start as usize)?,
            *self.steps.earliest.get(steps.end as usize).or(self.steps.earliest.last())?,
        ))
    }
}
