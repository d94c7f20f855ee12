//! The tabs, and which of them a run has.

use eframe::egui;
use model::Catalogue;
use scene::font;

use crate::settings::Tab;
use crate::style::TEXT_SIZE;

struct TabEntry {
    tab: Tab,
    label: &'static str,
    hint: &'static str,
}

const fn entry(tab: Tab, label: &'static str, hint: &'static str) -> TabEntry {
    TabEntry { tab, label, hint }
}

const TABS: [TabEntry; 17] = [
    entry(Tab::Findings, "Findings", "Why the run is slow, in words"),
    entry(Tab::Changes, "Changes", "What differs most between the two runs"),
    entry(Tab::Waiting, "Waiting", "Who waits where, and what causes it"),
    entry(Tab::CriticalPath, "Critical path", "The work that decides how long the run takes"),
    entry(Tab::Efficiency, "Efficiency", "Load balance and communication efficiency, also over time"),
    entry(Tab::Profile, "Profile", "Calls and time per function"),
    entry(Tab::CallTree, "Call tree", "Time and waiting per call path, with a flame graph"),
    entry(Tab::Source, "Source", "The source of the selected call"),
    entry(Tab::Messages, "Messages", "Every message, and a histogram of their sizes"),
    entry(Tab::Collectives, "Collectives", "Collectives by operation and communicator, and each one"),
    entry(Tab::Matrix, "Matrix", "Who sends how much to whom"),
    entry(Tab::Transfers, "Transfers", "One-sided operations and GPU copies, by calling function"),
    entry(Tab::Gpus, "GPUs", "Kernels, copies and idle time for each device"),
    entry(Tab::Counters, "Counters", "Plot, derive and choose counters"),
    entry(Tab::Io, "I/O", "Reads and writes by file"),
    entry(Tab::Events, "Events", "Every record of one lane"),
    entry(Tab::Archive, "Archive", "Producer, date, clock and machine"),
];

#[derive(Clone, Copy)]
pub enum Turn {
    Next,
    Previous,
}

#[derive(Default)]
pub struct Tabs {
    /// Those for which this run has nothing.
    absent: Vec<Tab>,
    pub is_comparing: bool,
}

impl Tabs {
    pub fn new(catalogue: &Catalogue) -> Self {
        let has_data = |tab: Tab| match tab {
            Tab::Transfers => catalogue.contents.has_one_sided,
            Tab::Gpus => catalogue.lanes.iter().any(|lane| lane.location.device.is_some()),
            Tab::Counters => catalogue.contents.has_counters,
            Tab::Source => catalogue.contents.has_sources,
            Tab::Io => catalogue.contents.has_io,
            _ => true,
        };
        Tabs { absent: TABS.iter().map(|entry| entry.tab).filter(|&tab| !has_data(tab)).collect(), is_comparing: false }
    }

    pub fn offers(&self, tab: Tab) -> bool {
        !self.absent.contains(&tab) && (tab != Tab::Changes || self.is_comparing)
    }

    /// The tab after or before `tab`, round the ends.
    pub fn beside(&self, tab: Tab, turn: Turn) -> Tab {
        let offered: Vec<_> = TABS.iter().map(|entry| entry.tab).filter(|&tab| self.offers(tab)).collect();
        let place = offered.iter().position(|&other| other == tab).unwrap_or(0);
        let step = match turn {
            Turn::Next => 1,
            Turn::Previous => offered.len() - 1,
        };
        offered[(place + step) % offered.len()]
    }

    /// Those that do not fit on the line go into a menu. The chosen one always shows.
    pub fn ui(&self, ui: &mut egui::Ui, chosen: &mut Tab) {
        const PADDING: f32 = 5.0;
        const MENU_WIDTH: f32 = 64.0;
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().button_padding.x = PADDING;
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        let width = |tabs: &[&TabEntry]| {
            tabs.iter().map(|entry| font::width(entry.label, TEXT_SIZE) + 2.0 * PADDING + 1.0).sum::<f32>()
        };
        let mut shown: Vec<_> = TABS.iter().filter(|entry| self.offers(entry.tab)).collect();
        let room = ui.available_width() - if width(&shown) > ui.available_width() { MENU_WIDTH } else { 0.0 };
        let mut in_menu = Vec::new();
        while let Some(last) = shown.iter().rposition(|entry| entry.tab != *chosen).filter(|_| width(&shown) > room) {
            in_menu.insert(0, shown.remove(last));
        }
        let mut list = |ui: &mut egui::Ui, entries: &[&TabEntry]| {
            for entry in entries {
                ui.selectable_value(chosen, entry.tab, entry.label).on_hover_text(entry.hint);
            }
        };
        list(ui, &shown);
        if !in_menu.is_empty() {
            ui.menu_button("Others ▾", |ui| list(ui, &in_menu)).response.on_hover_text("The other panels");
        }
    }
}
