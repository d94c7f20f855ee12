//! The trust report, and the badge that opens it.

use eframe::egui::{self, RichText};
use model::{Diagnostics, Occurrences, Place, Severity, Span, text};
use report::info::describe_place;
use scene::{Command, Theme};

use crate::actions::Action;
use crate::clocks::ClockForm;
use crate::frame::{FrameContext, Request};
use crate::style::rgba;
use crate::widgets::{Prose, scroll_by_keys};

/// How many kinds of flaw affect the numbers.
pub fn count_warnings(diagnostics: &Diagnostics) -> u64 {
    diagnostics.iter().filter(|found| found.kind.severity() != Severity::Note).count() as u64
}

pub fn badge(ui: &mut egui::Ui, frame: &mut FrameContext) {
    let diagnostics = &frame.catalogue().diagnostics;
    let button = match count_warnings(diagnostics) {
        0 if diagnostics.is_empty() => egui::Button::new(RichText::new("No warnings").weak()),
        0 => egui::Button::new(text::counted(diagnostics.iter().count() as u64, "note")),
        warnings => {
            let label = RichText::new(text::counted(warnings, "warning")).color(egui::Color32::BLACK);
            egui::Button::new(label).fill(rgba(Theme::DARK.warning))
        }
    };
    if ui.add(button).on_hover_text(Action::ShowTrust.tooltip(ui.ctx())).clicked() {
        frame.act(Action::ShowTrust);
    }
}

/// Only the first run has its clocks changed.
pub fn window(context: &egui::Context, frame: &mut FrameContext, clocks: Option<&mut ClockForm>, is_open: &mut bool) {
    let diagnostics = &frame.catalogue().diagnostics;
    let screen = context.content_rect();
    let window = egui::Window::new("Trust report")
        .open(is_open)
        .collapsible(false)
        .default_width(470.0)
        .max_height(screen.height() - 140.0)
        .pivot(egui::Align2::RIGHT_TOP)
        .default_pos(screen.right_top() + egui::vec2(-8.0, 60.0));
    window.show(context, |ui| {
        if diagnostics.is_empty() {
            ui.label("Every file is whole, and every record fits.");
        }
        egui::ScrollArea::vertical().show(ui, |ui| {
            if let Some(clocks) = clocks.filter(|_| frame.catalogue().processes.len() > 1) {
                clocks.ui(ui, frame);
                ui.add_space(8.0);
            }
            for found in diagnostics.iter() {
                show_kind(ui, frame, found);
            }
            scroll_by_keys(ui);
        });
    });
}

fn show_kind(ui: &mut egui::Ui, frame: &mut FrameContext, Occurrences { kind, count, places }: &Occurrences) {
    let colour = if kind.severity() == Severity::Note { ui.visuals().text_color() } else { ui.visuals().warn_fg_color };
    let title = RichText::new(format!("{}: {}", kind.title(), text::count(*count))).size(14.5).color(colour);
    ui.label(title).on_hover_text(kind.key());
    ui.prose(kind.effect());
    ui.indent(kind.key(), |ui| {
        for place in places {
            show_place(ui, frame, place);
        }
    });
    ui.add_space(8.0);
}

fn show_place(ui: &mut egui::Ui, frame: &mut FrameContext, place: &Place) {
    let words = describe_place(frame.catalogue(), place);
    let Some(lane) = place.lane else {
        ui.weak(words);
        return;
    };
    if ui.link(words).on_hover_text("Go there").clicked() {
        if let Some(time) = place.time {
            frame.zoom_to(Span::at(time));
            frame.apply(Command::Measure(None));
        }
        frame.request(Request::Point { lane, time: place.time });
    }
}
