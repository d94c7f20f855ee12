//! A scroll bar in `f64`, since egui's own loses whole rows among millions.

use eframe::egui::{self, Rect, Sense, vec2};
use scene::Theme;

use super::basics::name_area;
use crate::style::rgba;

pub const SCROLLBAR_WIDTH: f32 = 11.0;

pub struct Scrollbar {
    pub rect: Rect,
    /// Both are in the position's unit.
    pub visible: f64,
    pub total: f64,
}

impl Scrollbar {
    pub fn ui(&self, ui: &mut egui::Ui, position: &mut f64, theme: &Theme) {
        let most = (self.total - self.visible).max(0.0);
        if most > 0.0 {
            self.thumb(ui, position, most, theme);
        }
        *position = position.clamp(0.0, most);
    }

    fn thumb(&self, ui: &mut egui::Ui, position: &mut f64, most: f64, theme: &Theme) {
        let Scrollbar { rect, visible, total } = *self;
        let response = ui.interact(rect, ui.scope_id().with("scrollbar"), Sense::CLICK | Sense::DRAG);
        name_area(&response, || "Scroll bar".into());
        let longest = rect.height() / 2.0_f32.min((total / visible) as f32);
        let length = (rect.height() * (visible / total) as f32).max(24.0).min(longest);
        let travel = f64::from(rect.height() - length).max(1.0);
        let thumb = |position: f64| {
            Rect::from_min_size(rect.min + vec2(0.0, (position / most * travel) as f32), vec2(rect.width(), length))
        };
        match response.interact_pointer_pos() {
            Some(pointer) if ui.input(|input| input.pointer.any_pressed()) && !thumb(*position).contains(pointer) => {
                *position = f64::from(pointer.y - rect.top() - length / 2.0) / travel * most;
            }
            _ => *position += f64::from(response.drag_delta().y) / travel * most,
        }
        let shade = if response.hovered() || response.dragged() { 0.7 } else { 0.3 };
        let colour = rgba(theme.rule.mixed(theme.weak_text, shade));
        ui.painter().rect_filled(thumb(position.clamp(0.0, most)).shrink(2.0), 4.0, colour);
    }
}
