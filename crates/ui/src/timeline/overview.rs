//! The whole run in one strip, with the visible range marked. The range can be dragged, resized or drawn anew.

use std::sync::Arc;

use eframe::egui::{self, Align2, CursorIcon, FontId, Rect, Sense, pos2, vec2};
use model::{Asker, Failure, Span, Tick};
use scene::{Command, Image, OverviewRequest, Zoom};

use crate::canvas::{self, Texture};
use crate::frame::{FrameContext, Request};
use crate::style::rgba;
use crate::widgets::name_area;
use crate::work::{Latest, Task};

pub const OVERVIEW_HEIGHT: f32 = 36.0;
/// How near to an end of the range the pointer must be to take hold of it.
const REACH: f32 = 5.0;
const HINT: &str =
    "Each group's share of the time, over all shown lanes.\nDrag the frame or its ends, or drag out a new range.";

#[derive(Clone, PartialEq)]
struct DrawOverview(OverviewRequest);

impl Task for DrawOverview {
    type Output = Arc<Image>;

    fn run(self, asker: &Asker) -> Result<Arc<Image>, Failure> {
        let cells = asker.ask(self.0.question())?;
        Ok(Arc::new(self.0.image(&cells)))
    }
}

#[derive(Clone, Copy)]
enum Drag {
    /// One end follows the pointer, and the `fixed` one stays.
    Stretch {
        fixed: Tick,
    },
    Draw {
        from: Tick,
    },
    Move {
        held: Span,
        from_x: f32,
    },
}

impl Drag {
    fn cursor(self) -> CursorIcon {
        match self {
            Drag::Stretch { .. } => CursorIcon::ResizeHorizontal,
            Drag::Draw { .. } => CursorIcon::Crosshair,
            Drag::Move { .. } => CursorIcon::Grab,
        }
    }
}

/// Where times are in the strip.
struct Axis<'a> {
    rect: Rect,
    zoom: &'a Zoom,
}

impl Axis<'_> {
    fn x(&self, tick: Tick) -> f32 {
        let whole = self.zoom.whole();
        self.rect.left() + (tick.offset_from(whole.start) / whole.ticks().max(1) as f64) as f32 * self.rect.width()
    }

    fn tick(&self, x: f32) -> Tick {
        self.zoom.whole().tick_at(f64::from((x - self.rect.left()) / self.rect.width()))
    }

    /// The visible range.
    fn window(&self) -> Rect {
        let span = self.zoom.span();
        self.rect.with_min_x(self.x(span.start)).with_max_x(self.x(span.end))
    }

    fn moved(&self, span: Span, points: f32) -> Span {
        let windows = self.zoom.whole().ticks() as f64 / self.zoom.span().ticks().max(1) as f64;
        self.zoom.panned(span, f64::from(points) * (windows / f64::from(self.rect.width())))
    }

    fn drag_from(&self, x: f32) -> Drag {
        let span = self.zoom.span();
        let window = self.window();
        let holds = |end: f32| window.width() > 3.0 * REACH && (end - x).abs() <= REACH;
        if holds(window.left()) {
            Drag::Stretch { fixed: span.end }
        } else if holds(window.right()) {
            Drag::Stretch { fixed: span.start }
        } else if span != self.zoom.whole() && window.x_range().expand(REACH).contains(x) {
            Drag::Move { held: span, from_x: x }
        } else {
            Drag::Draw { from: self.tick(x) }
        }
    }

    fn dragged_to(&self, drag: Drag, x: f32) -> Span {
        match drag {
            Drag::Stretch { fixed } | Drag::Draw { from: fixed } => Span::between(fixed, self.tick(x)),
            Drag::Move { held, from_x } => self.moved(held, x - from_x),
        }
    }
}

#[derive(Default)]
pub struct OverviewStrip {
    images: Latest<DrawOverview>,
    texture: Texture,
    drag: Option<Drag>,
}

impl OverviewStrip {
    pub fn image(&self) -> Option<Arc<Image>> {
        Some(self.images.last()?.answer.clone())
    }

    pub fn ui(&mut self, ui: &egui::Ui, frame: &mut FrameContext, rect: Rect) {
        let pixels = rect.size() * ui.pixels_per_point();
        let width = (pixels.x as usize).min(canvas::most_pixels(ui));
        let request = OverviewRequest::new(frame.view, width, pixels.y as usize, frame.theme);
        frame.ask(&mut self.images, DrawOverview(request));
        if let Some(image) = self.image() {
            self.texture.paint(ui.painter(), rect, &image);
        }
        let axis = Axis { rect, zoom: frame.view.zoom() };
        paint_marks(ui.painter(), frame, &axis);
        self.pointer(ui, frame, &axis);
    }

    fn pointer(&mut self, ui: &egui::Ui, frame: &mut FrameContext, axis: &Axis) {
        let reached = axis.rect.expand2(vec2(REACH, 0.0));
        let response = ui.interact(reached, ui.scope_id().with("overview"), Sense::CLICK | Sense::DRAG);
        name_area(&response, || "Overview".into());
        let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
        let span = axis.zoom.span();
        if response.drag_started() {
            self.drag = Some(axis.drag_from(ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer).x));
        }
        if let Some(wanted) = self.drag.map(|drag| axis.dragged_to(drag, pointer.x))
            && wanted != span
        {
            frame.request(Request::Glide(wanted));
        }
        if !response.dragged() {
            self.drag = None;
        }
        if response.clicked() {
            frame.apply(Command::Show(axis.moved(span, pointer.x - axis.window().center().x)));
        }
        response.on_hover_cursor(axis.drag_from(pointer.x).cursor()).on_hover_text_at_pointer(HINT);
    }
}

/// The strip's name, the visible range and the bookmarks.
fn paint_marks(painter: &egui::Painter, frame: &FrameContext, axis: &Axis) {
    let theme = &frame.theme;
    let rect = axis.rect;
    let font = FontId::proportional(10.5);
    painter.text(rect.left_center() - vec2(6.0, 0.0), Align2::RIGHT_CENTER, "Whole run", font, rgba(theme.weak_text));
    let window = axis.window();
    for outside in [rect.with_max_x(window.left()), rect.with_min_x(window.right())] {
        painter.rect_filled(outside, 0.0, rgba(theme.panel.with_opacity(0.62)));
    }
    painter.rect_stroke(window, 2.0, (2.0, rgba(theme.text)), egui::StrokeKind::Middle);
    for bookmark in frame.view.bookmarks() {
        let middle = bookmark.span.tick_at(0.5).min(axis.zoom.whole().end);
        painter.circle_filled(pos2(axis.x(middle), rect.top()), 3.0, rgba(theme.text));
    }
}
