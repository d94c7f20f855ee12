//! What narrows or alters the view, each with one click to undo it.

use eframe::egui;

use crate::report::filters::describe_filters;
use crate::report::info::describe_repair;
use crate::text;
use crate::trace::Diagnostic;
use crate::ui::actions::Action;
use crate::ui::bench::Bench;
use crate::view::Command;

pub fn clock_repair(ui: &mut egui::Ui, bench: &mut Bench) {
    let backwards = bench.trace().diagnostics.count(Diagnostic::ReceiveBeforeSend);
    match describe_repair(bench.trace()) {
        Some(shifts) if chip(ui, &format!("Clock repair: {shifts}"), "Show the times as recorded") => {
            bench.act(Action::RepairClocks)
        }
        None if backwards > 0 => {
            ui.separator();
            ui.colored_label(
                ui.visuals().warn_fg_color,
                format!(
                    "{} backwards.",
                    text::counted(backwards, "message") + if backwards == 1 { " runs" } else { " run" }
                ),
            );
            bench.button(ui, "Repair clocks", Action::RepairClocks);
        }
        _ => {}
    }
}

fn chip(ui: &mut egui::Ui, words: &str, hint: &str) -> bool {
    let button = egui::Button::new(format!("{words}  ×"))
        .selected(true)
        .corner_radius(9.0)
        .wrap_mode(egui::TextWrapMode::Extend);
    ui.add(button).on_hover_text(hint).clicked()
}

pub fn chips(ui: &mut egui::Ui, bench: &mut Bench) {
    if let Some(measured) = bench.view.measured()
        && chip(
            ui,
            &format!("Measured {}", bench.trace().clock.duration(measured.ticks())),
            "The panels report on this range. Click to drop it.",
        )
    {
        bench.apply(Command::Measure(None));
    }
    let highlighted = bench.view.colouring().highlighted.len() as u64;
    if highlighted > 0
        && chip(
            ui,
            &format!("{} highlighted", text::counted(highlighted, "function")),
            "Give all functions their colours back",
        )
    {
        bench.colour(|colouring| colouring.highlighted.clear());
    }
    if let Some(shading) = &bench.view.colouring().shading
        && chip(ui, &format!("Showing {}", text::shortened(&shading.track.name, 32)), "Take this counter off the lanes")
    {
        bench.colour(|colouring| colouring.shading = None);
    }
    if bench.view.colouring().shows_critical_path && chip(ui, "Critical path", "Take it off the lanes") {
        bench.act(Action::TogglePath);
    }
    let filters = describe_filters(bench.view.scope());
    let count = filters.len();
    for (words, without) in filters {
        if chip(ui, &words, "Remove this filter") {
            bench.apply(Command::Filter(without));
        }
    }
    if count > 0 {
        bench.button(ui, Action::ClearFilters.label(), Action::ClearFilters);
    }
}
