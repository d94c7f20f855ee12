//! The whole run in one strip, with the visible range marked. The range can be dragged, resized or drawn anew.

use std::sync::Arc;

use eframe::egui::{self, Align2, CursorIcon, FontId, Rect, Sense};

use crate::render::Theme;
use crate::render::overview;
use crate::render::scene::Image;
use crate::trace::{Span, Tick};
use crate::ui::bench::{Bench, Request, Subject};
use crate::ui::canvas::Texture;
use crate::ui::job::Latest;
use crate::ui::style::rgba;
use crate::ui::widgets::name_area;
use crate::view::Command;

pub const HEIGHT: f32 = 36.0;
/// How near to an end of the range the pointer must be to take hold of it.
const REACH: f32 = 5.0;

#[derive(Clone, Copy)]
enum Drag {
    /// One end follows the pointer, and this one stays.
    Stretch(Tick),
    /// The range that was held, and where.
    Move(Span, f32),
}

#[derive(Default)]
pub struct Overview {
    pub image: Latest<(Subject, [usize; 2], Theme), Arc<Image>>,
    texture: Texture,
    drag: Option<Drag>,
}

impl Overview {
    pub fn ui(&mut self, ui: &mut egui::Ui, bench: &mut Bench, rect: Rect) {
        let (zoom, theme, painter) = (bench.view.zoom(), bench.theme, ui.painter());
        let (whole, span, pixels) = (zoom.whole(), zoom.span(), rect.size() * ui.pixels_per_point());
        let size = [(pixels.x as usize).min(ui.input(|input| input.max_texture_side) - 2), pixels.y as usize];
        let draw = |((scope, whole), size, theme): (Subject, _, _)| Arc::new(overview(&scope, whole, size, &theme));
        if let Some(image) = bench.ask(&mut self.image, ((bench.view.scope().clone(), whole), size, theme), draw) {
            self.texture.paint(painter, rect, &image);
        }
        painter.text(
            rect.left_center() - egui::vec2(6.0, 0.0),
            Align2::RIGHT_CENTER,
            "Whole run",
            FontId::proportional(10.5),
            rgba(theme.weak_text),
        );
        let x = |tick: Tick| {
            rect.left() + (tick.offset_from(whole.start) / whole.ticks().max(1) as f64) as f32 * rect.width()
        };
        let tick = |x: f32| whole.tick_at(f64::from((x - rect.left()) / rect.width()));
        let window = rect.with_min_x(x(span.start)).with_max_x(x(span.end));
        for outside in [rect.with_max_x(window.left()), rect.with_min_x(window.right())] {
            painter.rect_filled(outside, 0.0, rgba(theme.panel.with_opacity(0.62)));
        }
        painter.rect_stroke(window, 2.0, (2.0, rgba(theme.text)), egui::StrokeKind::Middle);
        for bookmark in bench.view.bookmarks() {
            painter.circle_filled(
                egui::pos2(x(bookmark.span.tick_at(0.5).min(whole.end)), rect.top()),
                3.0,
                rgba(theme.text),
            );
        }

        let response = ui.interact(
            rect.expand2(egui::vec2(REACH, 0.0)),
            ui.scope_id().with("overview"),
            Sense::CLICK | Sense::DRAG,
        );
        name_area(&response, || "Overview".into());
        let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
        let hold_at = |x: f32| match [(window.left(), span.end), (window.right(), span.start)]
            .into_iter()
            .find(|(end, _)| (end - x).abs() <= REACH)
        {
            Some((_, other_end)) if window.width() > 3.0 * REACH => {
                (Drag::Stretch(other_end), CursorIcon::ResizeHorizontal)
            }
            _ if span != whole && window.x_range().expand(REACH).contains(x) => (Drag::Move(span, x), CursorIcon::Grab),
            _ => (Drag::Stretch(tick(x)), CursorIcon::Crosshair),
        };
        if response.drag_started() {
            self.drag = Some(hold_at(ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer).x).0);
        }
        let per_point = whole.ticks() as f64 / span.ticks().max(1) as f64 / f64::from(rect.width());
        let wanted = self.drag.map(|drag| match drag {
            Drag::Stretch(fixed) => Span::between(fixed, tick(pointer.x)),
            Drag::Move(held, from) => zoom.panned(held, f64::from(pointer.x - from) * per_point),
        });
        bench.requests.extend(wanted.filter(|&wanted| wanted != span).map(Request::Glide));
        self.drag.take_if(|_| !response.dragged());
        if response.clicked() {
            bench.apply(Command::Show(zoom.panned(span, f64::from(pointer.x - window.center().x) * per_point)));
        }
        let hint = "Each group's share of the time, over all shown lanes.\nDrag the frame or its ends, or drag out a new range.";
        response.on_hover_cursor(hold_at(pointer.x).1).on_hover_text_at_pointer(hint);
    }
}
