//! What egui leaves out for those who use only the keyboard.

use eframe::egui::{self, Id, Key, Rect, Sense, accesskit, vec2};

/// Shows where the keyboard is, on a control that paints itself.
pub fn mark_focus(ui: &egui::Ui, response: &egui::Response) {
    if response.has_focus() {
        ui.painter().rect_stroke(response.rect, 2.0, (1.5, ui.visuals().hyperlink_color), egui::StrokeKind::Inside);
    }
}

/// Asks of a control what a screen reader would, before it is drawn.
fn request(control: &egui::Response, action: accesskit::Action) {
    let target_node = control.id.accesskit_id();
    let request = accesskit::ActionRequest { action, target_tree: accesskit::TreeId::ROOT, target_node, data: None };
    control.ctx.input_mut(|input| input.events.push(egui::Event::AccessKitActionRequest(request)));
}

/// Call it first in a frame. `last` has the focus of the frame before.
pub fn follow_focus(ui: &egui::Ui, last: &mut Option<Id>) {
    let focused = ui.memory(|memory| memory.focused());
    let is_new = std::mem::replace(last, focused) != focused;
    let Some(control) = focused.and_then(|id| ui.ctx().read_response(id)) else { return };
    // Scrolling centres it both ways, which a row that is wider than its table must not be.
    let whole = control.rect.size();
    let seen = control.interact_rect.size();
    if is_new && (seen.x <= 0.0 || (seen.y < whole.y - 1.0 && seen.x >= whole.x - 1.0)) {
        request(&control, accesskit::Action::ScrollIntoView);
    }
    if control.sense.senses_drag() && whole.min_elem() <= 2.0 * ui.style().interaction.resize_grab_radius_side {
        move_panel_edge(ui, &control);
    }
}

/// Shows that the edge of the sidebar or the panels has the focus, and lets the arrow keys move it.
fn move_panel_edge(ui: &egui::Ui, edge: &egui::Response) {
    let painter = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Middle, edge.id));
    painter.rect_filled(edge.rect.shrink(edge.rect.size().min_elem() / 2.0 - 1.5), 0.0, ui.visuals().hyperlink_color);
    let arrows = egui::EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(edge.id, arrows));
    let is_pressed = |keys: [Key; 2]| ui.input(|input| keys.iter().any(|&key| input.key_pressed(key)));
    if is_pressed([Key::ArrowUp, Key::ArrowLeft]) {
        request(edge, accesskit::Action::Increment);
    } else if is_pressed([Key::ArrowDown, Key::ArrowRight]) {
        request(edge, accesskit::Action::Decrement);
    }
}

/// Follows text in a scroll area. If that overflows, Tab stops at it, and the arrow keys scroll it.
pub fn scroll_by_keys(ui: &egui::Ui) {
    const STEP: f32 = 40.0;
    if ui.min_rect().height() <= ui.clip_rect().height() {
        return;
    }
    let frame = Rect::from_x_y_ranges(ui.max_rect().x_range(), ui.clip_rect().y_range());
    let response = ui.interact(frame, ui.scope_id().with("keys"), Sense::FOCUSABLE);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ScrollView, true, "Scrolling text"));
    mark_focus(ui, &response);
    if response.has_focus() {
        let arrows = egui::EventFilter { vertical_arrows: true, ..Default::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, arrows));
        let presses = |key| ui.input(|input| input.num_presses(key)) as f32;
        ui.scroll_with_delta(vec2(0.0, STEP * (presses(Key::ArrowUp) - presses(Key::ArrowDown))));
    }
}
