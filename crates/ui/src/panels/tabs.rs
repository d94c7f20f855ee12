//! The tabs, and which of them a run has.

use eframe::egui;
use model::Catalogue;

use crate::settings::Tab;

struct TabEntry {
    tab: Tab,
    label: &'static str,
    hint: &'static str,
}

const fn entry(tab: Tab, label: &'static str, hint: &'static str) -> TabEntry {
    TabEntry { tab, label, hint }
}

const TABS: [TabEntry; 16] = [
    entry(Tab::Findings, "Findings", "Why the run is slow, in words"),
    entry(Tab::Changes, "Changes", "What differs most between the two runs"),
    entry(Tab::Waiting, "Waiting", "Who waits where, and what causes it"),
    entry(Tab::CriticalPath, "Critical path", "The work that decides how long the run takes"),
    entry(Tab::Efficiency, "Efficiency", "Load balance and communication efficiency, also over time"),
    entry(Tab::Profile, "Profile", "Calls and time per function"),
    entry(Tab::CallTree, "Call tree", "Time per call path, with a flame graph"),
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

    pub fn ui(&self, ui: &mut egui::Ui, chosen: &mut Tab) {
        ui.spacing_mut().item_spacing.x = 1.0;
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        for entry in TABS.iter().filter(|entry| self.offers(entry.tab)) {
            ui.selectable_value(chosen, entry.tab, entry.label).on_hover_text(entry.hint);
        }
    }
}
