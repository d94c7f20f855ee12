//! What narrows or alters the view, each with one click to undo it.

use eframe::egui;
use model::{Diagnostic, text};
use report::filters::describe_filters;
use report::info::describe_repair;
use scene::Command;

use crate::actions::Action;
use crate::frame::FrameContext;

/// Returns whether it was clicked.
fn chip(ui: &mut egui::Ui, words: &str, hint: &str) -> bool {
    let button = egui::Button::new(format!("{words}  ×"))
        .selected(true)
        .corner_radius(9.0)
        .wrap_mode(egui::TextWrapMode::Extend);
    ui.add(button).on_hover_text(hint).clicked()
}

pub fn clock_repair(ui: &mut egui::Ui, frame: &mut FrameContext) {
    let backwards = frame.catalogue().diagnostics.count(Diagnostic::ReceiveBeforeSend);
    if let Some(shifts) = describe_repair(frame.catalogue()) {
        if chip(ui, &format!("Clock repair: {shifts}"), "Show the times as recorded") {
            frame.act(Action::RepairClocks);
        }
    } else if backwards > 0 {
        let verb = if backwards == 1 { "runs" } else { "run" };
        let warning = format!("{} {verb} backwards.", text::counted(backwards, "message"));
        ui.separator();
        ui.colored_label(ui.visuals().warn_fg_color, warning);
        frame.button(ui, "Repair clocks", Action::RepairClocks);
    }
}

pub fn of_view(ui: &mut egui::Ui, frame: &mut FrameContext) {
    let colouring = frame.view.colouring();
    if let Some(measured) = frame.view.measured() {
        let words = format!("Measured {}", frame.catalogue().clock.duration(measured.ticks()));
        if chip(ui, &words, "The panels report on this range. Click to drop it.") {
            frame.apply(Command::Measure(None));
        }
    }
    if !colouring.highlighted.is_empty() {
        let words = format!("{} highlighted", text::counted(colouring.highlighted.len() as u64, "function"));
        if chip(ui, &words, "Give all functions their colours back") {
            frame.colour(|colouring| colouring.highlighted.clear());
        }
    }
    if let Some(shading) = &colouring.shading {
        let words = format!("Showing {}", text::shortened(&shading.track.name, 32));
        if chip(ui, &words, "Take this counter off the lanes") {
            frame.colour(|colouring| colouring.shading = None);
        }
    }
    if colouring.shows_critical_path && chip(ui, "Critical path", "Take it off the lanes") {
        frame.act(Action::TogglePath);
    }
}

pub fn of_filters(ui: &mut egui::Ui, frame: &mut FrameContext) {
    let filters = describe_filters(frame.catalogue(), frame.view.filter());
    if filters.is_empty() {
        return;
    }
    for filter in filters {
        if chip(ui, &filter.words, "Remove this filter") {
            frame.apply(Command::Filter(filter.without));
        }
    }
    frame.button(ui, Action::ClearFilters.label(), Action::ClearFilters);
}
