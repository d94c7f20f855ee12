//! The trust report, and the badge that opens it.

use eframe::egui::{self, RichText};

use super::actions::Action;
use super::bench::{Bench, Request};
use crate::report::info::describe_place;
use crate::text;
use crate::trace::{Place, Severity, Span};
use crate::view::Command;

pub fn badge(ui: &mut egui::Ui, bench: &mut Bench) {
    let severities: Vec<_> = bench.trace().diagnostics.iter().map(|(kind, ..)| kind.severity()).collect();
    let label = match severities.iter().filter(|&&severity| severity != Severity::Note).count() as u64 {
        0 if severities.is_empty() => RichText::new("No warnings").weak(),
        0 => RichText::new(text::counted(severities.len() as u64, "note")),
        warnings => RichText::new(text::counted(warnings, "warning")).color(egui::Color32::BLACK),
    };
    let mut button = egui::Button::new(label);
    if severities.iter().any(|&severity| severity != Severity::Note) {
        button = button.fill(super::style::rgba(crate::render::Theme::DARK.warning));
    }
    if ui.add(button).on_hover_text(Action::ShowTrust.tooltip(ui.ctx())).clicked() {
        bench.act(Action::ShowTrust);
    }
}

pub fn window(context: &egui::Context, bench: &mut Bench, is_open: &mut bool) {
    let (trace, screen) = (bench.trace(), context.content_rect());
    let window = egui::Window::new("Trust report")
        .open(is_open)
        .collapsible(false)
        .default_width(470.0)
        .max_height(screen.height() - 140.0);
    window.pivot(egui::Align2::RIGHT_TOP).default_pos(screen.right_top() + egui::vec2(-8.0, 60.0)).show(
        context,
        |ui| {
            if trace.diagnostics.iter().next().is_none() {
                ui.label("Every file is whole, and every record fits.");
            }
            egui::ScrollArea::vertical().show(ui, |ui| {
                for (kind, count, places) in trace.diagnostics.iter() {
                    let colour = if kind.severity() == Severity::Note {
                        ui.visuals().text_color()
                    } else {
                        ui.visuals().warn_fg_color
                    };
                    ui.label(
                        RichText::new(format!("{}: {}", kind.title(), text::count(count))).size(14.5).color(colour),
                    )
                    .on_hover_text(kind.key());
                    ui.label(kind.effect());
                    ui.indent(kind.key(), |ui| places.iter().for_each(|place| show_place(ui, bench, place)));
                    ui.add_space(8.0);
                }
                super::widgets::scroll_by_keys(ui);
            });
        },
    );
}

fn show_place(ui: &mut egui::Ui, bench: &mut Bench, place: &Place) {
    let words = describe_place(bench.trace(), place);
    let Some(lane) = place.lane else { return drop(ui.weak(words)) };
    if ui.link(words).on_hover_text("Go there").clicked() {
        if let Some(time) = place.time {
            bench.apply(Command::Show(bench.view.zoom().framing(Span::at(time))));
            bench.apply(Command::Measure(None));
        }
        bench.requests.push(Request::Point { lane, time: place.time });
    }
}
