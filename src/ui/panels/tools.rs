//! What stands beside the tabs: saving a panel's tables, its switches, and the range that it reports on.

use std::sync::Arc;

use eframe::egui;

use super::{Panels, findings};
use crate::report::Table;
use crate::settings::Tab;
use crate::text;
use crate::ui::actions::Action;
use crate::ui::analyst::Analyst;
use crate::ui::bench::{Bench, Request};
use crate::ui::widgets::Explained;

/// The end of a file's name, and the table once it is there.
type Savable = (&'static str, Option<Arc<dyn Table>>);

fn save_button(ui: &mut egui::Ui, bench: &mut Bench, label: &str, (name, table): Savable) {
    let button =
        ui.add_enabled(table.is_some(), egui::Button::new(label)).explained("Save this table as CSV, unrounded");
    if let Some(table) = table.filter(|_| button.clicked()) {
        bench.requests.push(Request::SaveTable { name, table });
    }
}

impl Panels {
    /// A panel's main table.
    fn table(&self, bench: &Bench, tab: Tab, analyst: &Analyst) -> Option<Savable> {
        Some(match tab {
            Tab::Findings => ("findings", analyst.findings.as_ref().map(|found| findings::table(bench, found))),
            Tab::Changes => ("changes", self.changes.shown.clone()),
            Tab::Waiting => ("waits", self.waits.shown.clone()),
            Tab::CriticalPath => ("critical-path", self.critical_path.shown.clone()),
            Tab::Efficiency => ("efficiency", self.efficiency.table.clone()),
            Tab::Profile => ("profile", self.profile.report.shown.clone()),
            Tab::CallTree => ("call-tree", self.call_tree.whole.clone()),
            Tab::Messages => ("messages", self.messages.report.shown.clone()),
            Tab::Collectives => ("collectives", self.collectives.shown.clone()),
            Tab::Matrix => ("matrix", self.matrix.report.shown.clone()),
            Tab::Transfers => ("transfers", self.transfers.shown.clone()),
            Tab::Gpus => ("devices", self.devices.shown.clone()),
            Tab::Counters => ("counters", self.counters.report.shown.clone()),
            Tab::Io => ("io", self.files.shown.clone()),
            Tab::Events => ("events", self.events.report.shown.clone()),
            Tab::Archive => return None,
        })
    }

    /// Where a panel has two tables: the labels of both, and the second.
    fn second_table(&self, tab: Tab) -> Option<([&'static str; 2], Savable)> {
        match tab {
            Tab::Waiting => Some((["Save the waits…", "Save their causes…"], ("causes", self.causes.shown.clone()))),
            Tab::Collectives => {
                Some((["Save the list…", "Save the sums…"], ("collective-sums", self.collective_sums.shown.clone())))
            }
            _ => None,
        }
    }

    pub(super) fn tools(&mut self, ui: &mut egui::Ui, bench: &mut Bench, tab: Tab, analyst: &Analyst) {
        let Some(main) = self.table(bench, tab, analyst) else { return };
        let rows = main
            .1
            .as_ref()
            .filter(|_| tab != Tab::Efficiency)
            .map(|table| format!(", {}", text::counted(table.rows() as u64, "row")));
        if let Some((labels, second)) = self.second_table(tab) {
            let buttons = |ui: &mut egui::Ui| {
                labels.into_iter().zip([main, second]).for_each(|(label, own)| save_button(ui, bench, label, own))
            };
            ui.menu_button("Save CSV ▾", buttons).response.on_hover_text("Save one of these tables");
        } else {
            save_button(ui, bench, "Save CSV…", main);
        }
        match tab {
            Tab::Transfers | Tab::Waiting => {
                ui.checkbox(&mut self.per_rank, "Per rank").on_hover_text("A row for each rank, in place of their sum");
            }
            Tab::Profile => self.counters.choose_for_groups(ui, bench),
            Tab::CriticalPath => {
                let mut is_drawn = bench.view.colouring().shows_critical_path;
                if ui.checkbox(&mut is_drawn, "Draw it").on_hover_text(Action::TogglePath.tooltip(ui.ctx())).changed() {
                    bench.act(Action::TogglePath);
                }
            }
            Tab::Findings => return,
            _ => {}
        }
        let which = if bench.view.measured().is_some() { "Measured" } else { "Visible" };
        let length = bench.trace().clock.duration(bench.view.focus().ticks());
        let words = format!("{which} {length}{}", rows.unwrap_or_default());
        ui.add(egui::Label::new(egui::RichText::new(words).weak()).truncate());
    }
}
