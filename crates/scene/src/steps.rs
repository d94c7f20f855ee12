//! Communication in logical time: a column for each step, coloured by lateness.

use std::ops::Range;
use std::sync::Arc;

use model::query::{RowKind, StepAt, StepCell, StepMessage, Steps, StepsData, StepsSpan, Subject};
use model::{Catalogue, Colour, LaneId, LinkKind, text};

use crate::arrows::Arrow;
use crate::geometry::Geometry;
use crate::identity::ByIdentity;
use crate::ruler::{Ruler, RulerMark, round_step};
use crate::shapes::{Area, Image, Point, Scene, Size, point};
use crate::theme::{Theme, ramp};
use crate::view::{Layout, Row, View};

const MOST_ARROWS: usize = 1500;
/// In points. Narrower steps have no gaps and no arrows.
const NARROWEST_STEP: f32 = 5.0;
/// In points. Thinner lanes have no arrows.
const THINNEST_LANE: f32 = 8.0;

#[derive(Clone, PartialEq)]
pub struct StepsRequest {
    catalogue: ByIdentity<Catalogue>,
    subject: Subject,
    rows: ByIdentity<[Row]>,
    size: Size,
    theme: Theme,
    /// Pixels per point.
    scale: f32,
}

impl StepsRequest {
    pub fn new(view: &View, size: Size, theme: Theme, scale: f32) -> Self {
        StepsRequest {
            catalogue: ByIdentity::new(view.catalogue()),
            subject: view.subject(view.span()),
            rows: ByIdentity::new(view.rows()),
            size,
            theme,
            scale,
        }
    }

    /// It lays out all rows, so the window does this off its own thread.
    pub fn question(&self) -> Steps {
        let layout = self.layout();
        let has_arrows = layout.lane_height >= THINNEST_LANE;
        Steps {
            subject: self.subject.clone(),
            rows: layout.rows.into_iter().map(|placed| placed.row.lanes).collect(),
            most_columns: self.pixels_across(),
            most_steps_with_messages: if has_arrows { (self.size.width / NARROWEST_STEP) as usize } else { 0 },
            most_messages: MOST_ARROWS,
        }
    }

    fn pixels_across(&self) -> usize {
        ((self.size.width * self.scale) as usize).max(1)
    }

    /// The timeline's rows that communicate, with their call stacks folded, all fitted to the height.
    fn layout(&self) -> Layout {
        let lanes = &self.catalogue.lanes;
        let communicates = |row: &&Row| {
            row.kind != RowKind::Counter
                && !row.continues_a_stack()
                && row.lanes.iter().any(|&lane| lanes[lane].communicates)
        };
        let folded = |row: &Row| Row {
            kind: if row.level().is_some() { RowKind::Lane } else { row.kind },
            is_pinned: false,
            ..row.clone()
        };
        let rows: Vec<_> = self.rows.iter().filter(communicates).map(folded).collect();
        Layout::new(&rows, lanes.len(), self.size.height, None)
    }
}

pub struct StepsPicture {
    request: StepsRequest,
    pub geometry: Geometry,
    /// The steps of all that happens in the geometry's range.
    pub range: Range<u32>,
    /// The ticks of lateness at the top of the scale.
    pub latest: u64,
    pub scene: Scene,
}

impl StepsPicture {
    pub fn new(request: StepsRequest, data: StepsData) -> Self {
        let layout = Arc::new(request.layout());
        let geometry = Geometry { span: request.subject.span, width: request.size.width, layout, scroll: 0.0 };
        let latest = data.rows.iter().flatten().flatten().map(|cell| cell.lateness).fold(0.0, f64::max);
        let mut picture =
            StepsPicture { request, geometry, range: data.steps, latest: latest as u64, scene: Scene::default() };
        if !picture.range.is_empty() {
            picture.paint_cells(&data.rows, latest);
            picture.draw_arrows(&data.messages);
        }
        picture
    }

    fn step_width(&self) -> f32 {
        self.geometry.width / self.range.len() as f32
    }

    fn paint_cells(&mut self, rows: &[Vec<Option<StepCell>>], latest: f64) {
        let StepsRequest { theme, scale, .. } = self.request;
        let layout = &self.geometry.layout;
        let width = self.request.pixels_across();
        let height = ((layout.height() * scale).round() as usize).max(1);
        let is_wide = self.step_width() >= NARROWEST_STEP;
        let line_at = |y: f32| ((y * scale).round() as usize).min(height);
        let mut image = Image::filled(width, height, theme.background);
        for (placed, cells) in layout.rows.iter().zip(rows) {
            let full = line_at(placed.top)..line_at(placed.bottom);
            let inset = full.start + full.len() / 6..full.end - full.len() / 6;
            let cell_under = |x: usize| x * cells.len() / width;
            for x in 0..width {
                let is_gap = is_wide && cell_under(x) != cell_under(x + scale.ceil() as usize);
                let Some(Some(cell)) = cells.get(cell_under(x)).filter(|_| !is_gap) else { continue };
                let colour = ramp((cell.lateness / latest.max(1.0)) as f32);
                let lines = if cell.is_collective && is_wide { full.clone() } else { inset.clone() };
                for y in lines {
                    *image.pixel_mut(x, y) = colour;
                }
            }
        }
        self.scene = Scene::of_image(Area::new(0.0..self.geometry.width, 0.0..height as f32 / scale), image);
    }

    fn middle(&self, lane: LaneId, step: u32) -> Option<Point> {
        let geometry = &self.geometry;
        let x = (f64::from(step) - f64::from(self.range.start) + 0.5) as f32 * self.step_width();
        Some(point(x.clamp(-geometry.width, 2.0 * geometry.width), geometry.row_middle(geometry.first_row_of(lane)?)))
    }

    fn draw_arrows(&mut self, messages: &[StepMessage]) {
        let theme = self.request.theme;
        // Light, since the scale is mostly dark.
        let colour = theme.rule.mixed(Colour::WHITE, 0.5).mixed(theme.weak_text, 0.25);
        for message in messages {
            if let Some(from) = self.middle(message.sender, message.sent_at)
                && let Some(to) = self.middle(message.receiver, message.received_at)
            {
                Arrow::new(from, to, LinkKind::Blocking).draw(&mut self.scene, colour, 1.0);
            }
        }
    }

    pub fn ruler(&self) -> Ruler {
        const POINTS_PER_LABEL: f32 = 110.0;
        let every = (round_step(f64::from(POINTS_PER_LABEL / self.step_width()).max(1.0)) as usize).max(1);
        let marked = (self.range.start.next_multiple_of(every as u32)..self.range.end).step_by(every);
        let mark = |step: u32| RulerMark {
            x: (step - self.range.start) as f32 * self.step_width(),
            label: Some(format!("step {}", text::count(step.into()))),
        };
        Ruler { base: None, marks: marked.map(mark).collect() }
    }

    fn steps_under(&self, xs: Range<f32>) -> Range<u32> {
        let step = |x: f32| (self.range.start + (x / self.step_width()) as u32).min(self.range.end.saturating_sub(1));
        step(xs.start)..step(xs.end) + 1
    }

    /// Asks for the latest of what is drawn at a point.
    pub fn step_question(&self, at: Point) -> Option<StepAt> {
        let row = self.geometry.row(self.geometry.row_at(at.y)?);
        let steps = self.steps_under(at.x..at.x + 1.0);
        Some(StepAt { subject: self.request.subject.clone(), lanes: row.lanes.clone(), steps })
    }

    /// Asks for the time from the first to the last of the steps under `xs`.
    pub fn span_question(&self, xs: Range<f32>) -> StepsSpan {
        StepsSpan { steps: self.steps_under(xs) }
    }
}
