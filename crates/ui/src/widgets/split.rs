//! The room that is left, cut in two.

use eframe::egui::{self, Rect, Sense};

use super::basics::name_area;

pub struct Split {
    /// The left or the upper part.
    pub first: egui::Ui,
    pub second: egui::Ui,
}

impl Split {
    /// The line between the two can be dragged away from `left_share`.
    pub fn side_by_side(ui: &mut egui::Ui, left_share: f32) -> Self {
        const GAP: f32 = 5.0;
        let room = ui.available_rect_before_wrap();
        let left_share = drag_line(ui, room, left_share, GAP);
        let (left, right) = room.split_left_right_at_x((room.left() + room.width() * left_share).round());
        Split::new(ui, left.with_max_x(left.right() - GAP), right.with_min_x(right.left() + GAP))
    }

    pub fn stacked(ui: &mut egui::Ui) -> Self {
        let (top, bottom) = ui.max_rect().split_top_bottom_at_fraction(0.5);
        Split::new(ui, top, bottom)
    }

    fn new(ui: &mut egui::Ui, first: Rect, second: Rect) -> Self {
        let split = Split { first: part(ui, "first", first), second: part(ui, "second", second) };
        ui.advance_cursor_after_rect(first.union(second));
        split
    }
}

/// Returns the share of `room` that is left of the line.
fn drag_line(ui: &egui::Ui, room: Rect, first_share: f32, reach: f32) -> f32 {
    let id = ui.scope_id().with("split");
    let mut share = ui.data(|data| data.get_temp(id)).unwrap_or(first_share);
    let x = (room.left() + room.width() * share).round();
    let line = ui.interact(room.with_min_x(x - reach).with_max_x(x + reach), id, Sense::DRAG);
    name_area(&line, || "Divider".into());
    if let Some(pointer) = line.interact_pointer_pos() {
        share = ((pointer.x - room.left()) / room.width()).clamp(0.15, 0.92);
        ui.data_mut(|data| data.insert_temp(id, share));
    }
    let widgets = &ui.visuals().widgets;
    let stroke =
        if line.hovered() || line.dragged() { widgets.active.bg_stroke } else { widgets.noninteractive.bg_stroke };
    ui.painter().vline(x, room.y_range(), stroke);
    line.on_hover_and_drag_cursor(egui::CursorIcon::ResizeHorizontal).on_hover_text("Drag to share the width");
    share
}

fn part(ui: &mut egui::Ui, name: &str, rect: Rect) -> egui::Ui {
    let layout = egui::Layout::top_down(egui::Align::Min);
    let mut part = ui.new_child(egui::UiBuilder::new().id_salt(name).max_rect(rect).layout(layout));
    part.shrink_clip_rect(rect);
    part
}
