//! Names, hints and other small things.

use eframe::egui;

pub const LEAD_HINT: &str = "Click to mark it on the timeline, double-click to go there";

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

/// A button that opens a popup, which stays until a click outside it.
pub struct Dropdown<'a> {
    pub label: &'a str,
    pub hint: &'a str,
    pub is_active: bool,
}

impl<'a> Dropdown<'a> {
    pub fn new(label: &'a str, hint: &'a str) -> Self {
        Dropdown { label, hint, is_active: false }
    }

    pub fn show(self, ui: &mut egui::Ui, contents: impl FnOnce(&mut egui::Ui)) -> egui::Response {
        let button = egui::Button::new(format!("{} ▾", self.label)).selected(self.is_active);
        let button = ui.add(button.wrap_mode(egui::TextWrapMode::Extend)).on_hover_text(self.hint);
        egui::Popup::from_toggle_button_response(&button)
            .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
            .gap(3.0)
            .show(contents);
        button
    }
}
