//! What narrows or alters the view, each with one click to undo it, and the offers beside them.

use eframe::egui;
use model::{Catalogue, Diagnostic, Storage, numbered_names, text};
use report::clocks::outline_repair;
use report::filters::describe_filters;
use scene::Command;

use crate::actions::Action;
use crate::clocks::{ClockChange, is_repaired};
use crate::frame::{FrameContext, Request};

/// Returns whether it was clicked.
fn chip(ui: &mut egui::Ui, words: &str, hint: &str) -> bool {
    let button = egui::Button::new(format!("{words}  ×"))
        .selected(true)
        .corner_radius(9.0)
        .wrap_mode(egui::TextWrapMode::Extend);
    ui.add(button).on_hover_text(hint).clicked()
}

pub fn clock_repair(ui: &mut egui::Ui, frame: &mut FrameContext) {
    let catalogue = frame.catalogue();
    let is_repaired = is_repaired(catalogue);
    if let Some(shifts) = outline_repair(catalogue) {
        if is_repaired
            && chip(ui, &format!("Clock repair: {shifts}"), "Undo it. The trust report (T) lists the offsets.")
        {
            frame.act(Action::RepairClocks);
        }
        if !is_repaired && chip(ui, &format!("Typed offsets: {shifts}"), "Show the times as recorded") {
            frame.request(Request::ChangeClocks(ClockChange::DropTyped));
        }
    }
    if !is_repaired && catalogue.contradictions.count > 0 {
        let largest = catalogue.clock.duration(catalogue.contradictions.largest);
        ui.separator();
        ui.colored_label(ui.visuals().warn_fg_color, format!("Clocks disagree by {largest} or more."));
        frame.button(ui, "Repair clocks", Action::RepairClocks);
    }
}

pub fn offer_of_index(ui: &mut egui::Ui, frame: &mut FrameContext) {
    /// About 30 million events. Fewer load and are analysed in a second or two.
    const LEAST_BYTES: u64 = 512 << 20;
    let catalogue = frame.catalogue();
    if let Storage::InMemory { index_bytes: bytes @ LEAST_BYTES.. } = catalogue.storage
        && catalogue.diagnostics.count(Diagnostic::PartialLoad) == 0
    {
        ui.separator();
        frame.button(ui, &format!("Keep an index (about {})", text::bytes(bytes)), Action::BuildIndex);
    }
}

/// An offer to join the functions that differ only in a thread's number, if they are many.
pub fn numbered_family(catalogue: &Catalogue) -> Option<String> {
    const MANY: usize = 8;
    let families = numbered_names(&catalogue.functions);
    let count: usize = families.iter().map(|names| names.functions.len()).sum();
    let is_worth_it = families.iter().any(|names| names.functions.len() >= MANY);
    is_worth_it.then(|| format!("Join {} numbered functions", text::count(count as u64)))
}

pub fn numbered(ui: &mut egui::Ui, frame: &mut FrameContext, family: Option<&str>, is_joined: bool) {
    if is_joined && chip(ui, "Numbered functions joined", "Tell them apart again") {
        frame.act(Action::JoinNumbered);
    }
    if let Some(words) = family {
        ui.separator();
        frame.button(ui, words, Action::JoinNumbered);
    }
}

pub fn of_view(ui: &mut egui::Ui, frame: &mut FrameContext) {
    let colouring = frame.view.colouring();
    let catalogue = frame.catalogue();
    let skips_start_up = catalogue.is_mostly_start_up() && frame.view.span() == catalogue.after_start_up;
    if skips_start_up
        && chip(ui, "Start-up skipped", "MPI_Init and MPI_Finalize fill most of the run. Click to see them.")
    {
        frame.act(Action::ShowAll);
    }
    let pinned = &frame.view.arrangement().pinned;
    if !pinned.is_empty() && chip(ui, &format!("{} pinned", text::counted(pinned.len() as u64, "lane")), "Unpin all") {
        frame.arrange(|arrangement| arrangement.pinned.clear());
    }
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
