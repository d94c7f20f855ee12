//! The room that is left, cut in two.

use eframe::egui::{self, Rect};

pub struct Split {
    /// The left or the upper part.
    pub first: egui::Ui,
    pub second: egui::Ui,
}

impl Split {
    pub fn side_by_side(ui: &mut egui::Ui, left_share: f32) -> Self {
        const GAP: f32 = 5.0;
        let room = ui.available_rect_before_wrap();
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

fn part(ui: &mut egui::Ui, name: &str, rect: Rect) -> egui::Ui {
    let layout = egui::Layout::top_down(egui::Align::Min);
    let mut part = ui.new_child(egui::UiBuilder::new().id_salt(name).max_rect(rect).layout(layout));
    part.shrink_clip_rect(rect);
    part
}
