//! Widgets that several parts of the window share.

pub mod bars;
mod focus;
pub mod table;

use eframe::egui::{self, Key, Rect, Sense};

pub use focus::{follow_focus, mark_focus, scroll_by_keys};

use super::style::rgba;
use crate::render::Theme;

pub const SCROLLBAR_WIDTH: f32 = 11.0;

/// Gives a painted area a name for screen readers.
pub fn name_area(response: &egui::Response, name: impl Fn() -> String) {
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, name()));
}

pub trait Explained {
    /// Gives a control a tooltip that also shows while it is disabled.
    fn explained(self, hint: &str) -> Self;
}

impl Explained for egui::Response {
    fn explained(self, hint: &str) -> Self {
        self.on_hover_text(hint).on_disabled_hover_text(hint)
    }
}

/// Says why there is nothing to show.
pub fn placeholder(ui: &mut egui::Ui, words: &str) {
    ui.centered_and_justified(|ui| ui.weak(words));
}

/// A scroll bar in `f64`, since egui's own loses whole rows among millions. `visible` and `total` are in `position`'s unit.
pub fn scrollbar(ui: &mut egui::Ui, rect: Rect, position: &mut f64, [visible, total]: [f64; 2], theme: &Theme) {
    let most = (total - visible).max(0.0);
    if most > 0.0 {
        let response = ui.interact(rect, ui.scope_id().with("scrollbar"), Sense::CLICK | Sense::DRAG);
        name_area(&response, || "Scroll bar".into());
        let length = (rect.height() * (visible / total) as f32)
            .max(24.0)
            .min(rect.height() / 2.0_f32.min((total / visible) as f32));
        let travel = f64::from(rect.height() - length).max(1.0);
        let thumb = |position: f64| {
            Rect::from_min_size(
                rect.min + egui::vec2(0.0, (position / most * travel) as f32),
                egui::vec2(rect.width(), length),
            )
        };
        match response.interact_pointer_pos() {
            Some(pointer) if ui.input(|input| input.pointer.any_pressed()) && !thumb(*position).contains(pointer) => {
                *position = f64::from(pointer.y - rect.top() - length / 2.0) / travel * most;
            }
            _ => *position += f64::from(response.drag_delta().y) / travel * most,
        }
        let colour =
            theme.rule.mixed(theme.weak_text, if response.hovered() || response.dragged() { 0.7 } else { 0.3 });
        ui.painter().rect_filled(thumb(position.clamp(0.0, most)).shrink(2.0), 4.0, rgba(colour));
    }
    *position = position.clamp(0.0, most);
}

/// A text field that shows a value, and takes a new one on Enter or on leaving it.
#[derive(Default)]
pub struct Field {
    /// What is being typed, or was typed and refused.
    draft: Option<String>,
    pub problem: Option<String>,
    pub wants_focus: bool,
}

impl Field {
    pub fn ui<T>(
        &mut self,
        ui: &mut egui::Ui,
        [name, hint]: [&str; 2],
        width: f32,
        current: String,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Option<T> {
        let label = ui.label(name);
        let mut text = self.draft.clone().unwrap_or(current);
        let colour = self.problem.as_ref().map(|_| ui.visuals().warn_fg_color);
        let mut edit = egui::TextEdit::singleline(&mut text)
            .desired_width(width)
            .hint_text(format!("such as {hint}"))
            .text_color_opt(colour)
            .show(ui);
        let response =
            (*edit.response).clone().labelled_by(label.id).on_hover_text(format!("Such as {hint}; Enter applies it"));
        if std::mem::take(&mut self.wants_focus) || response.gained_focus() {
            response.request_focus();
            edit.state.cursor.set_char_range(Some(egui::text::CCursorRange::select_all(&edit.galley)));
            edit.state.store(ui.ctx(), response.id);
        }
        if response.changed() {
            (self.draft, self.problem) = (Some(text), None);
        }
        if !response.lost_focus() {
            return None;
        }
        if ui.input(|input| input.key_pressed(Key::Escape)) {
            self.reset();
        }
        let parsed = parse(self.draft.as_ref()?).map_err(|problem| self.problem = Some(problem)).ok()?;
        self.reset();
        Some(parsed)
    }

    /// Keeps showing what was typed, while it is checked elsewhere.
    pub fn keep(&mut self, typed: String) {
        self.draft = Some(typed);
    }

    pub fn reset(&mut self) {
        (self.draft, self.problem) = (None, None);
    }

    pub fn show_problem(&self, ui: &mut egui::Ui) {
        if let Some(problem) = &self.problem {
            ui.colored_label(ui.visuals().warn_fg_color, crate::text::printable(problem));
        }
    }
}

/// A button that opens a popup, which stays until a click outside it.
pub fn dropdown(
    ui: &mut egui::Ui,
    label: &str,
    hint: &str,
    is_active: bool,
    contents: impl FnOnce(&mut egui::Ui),
) -> egui::Response {
    let button = ui
        .add(egui::Button::new(format!("{label} ▾")).selected(is_active).wrap_mode(egui::TextWrapMode::Extend))
        .on_hover_text(hint);
    egui::Popup::from_toggle_button_response(&button)
        .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
        .gap(3.0)
        .show(contents);
    button
}
