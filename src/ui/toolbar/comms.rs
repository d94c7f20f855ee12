//! The searchable list of communicators.

use std::sync::Arc;

use eframe::egui;

use crate::report::info::{busiest_comms, describe_comm};
use crate::text;
use crate::trace::{CommId, Trace};
use crate::ui::bench::{Bench, toggle};
use crate::ui::job::{Latest, Same};
use crate::ui::widgets::{Explained, dropdown};

struct Entry {
    id: CommId,
    name: String,
    description: String,
    /// Its id and name in lower case.
    searched: String,
}

#[derive(Default)]
pub struct CommList {
    search: String,
    wants_focus: bool,
    entries: Latest<Same<Trace>, Vec<Entry>>,
}

fn entries(Same(trace): Same<Trace>) -> Vec<Entry> {
    let entry = |comm: &crate::trace::Comm| {
        let name = trace.comm_name(comm.id);
        let description = format!("id {}, {}", comm.id, describe_comm(comm));
        Entry {
            id: comm.id,
            searched: format!("{} {}", comm.id, name.to_lowercase()),
            name: text::shortened(&name, 34),
            description,
        }
    };
    busiest_comms(&trace).into_iter().map(entry).collect()
}

impl CommList {
    pub fn ui(&mut self, ui: &mut egui::Ui, bench: &mut Bench) {
        let (entries, chosen) =
            (self.entries.ask(bench.jobs, Same(bench.view.trace().clone()), entries), &bench.view.filter().comms);
        let label = if chosen.is_empty() {
            "Communicator: all".into()
        } else {
            format!("Communicator: {} chosen", chosen.len())
        };
        let hint = "Keep only the messages, collectives and members of some communicators";
        let button =
            dropdown(ui, &label, hint, !chosen.is_empty(), |ui| self.list(ui, bench, &entries.unwrap_or_default()));
        self.wants_focus |= button.clicked();
    }

    fn list(&mut self, ui: &mut egui::Ui, bench: &mut Bench, entries: &Arc<Vec<Entry>>) {
        ui.set_width(560.0);
        if entries.is_empty() {
            return drop(ui.weak("This archive has no communicators."));
        }
        let chosen = &bench.view.filter().comms;
        ui.horizontal(|ui| {
            let field = ui
                .add(egui::TextEdit::singleline(&mut self.search).hint_text("Name or id"))
                .accessible_name("Search communicators")
                .on_hover_text("List only those with this in their name or id");
            if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
                field.request_focus();
            }
            if ui
                .add_enabled(!chosen.is_empty(), egui::Button::new("Keep all"))
                .explained("Remove this filter")
                .clicked()
            {
                bench.filter(|filter| filter.comms.clear());
            }
        });
        let wanted = self.search.trim().to_lowercase();
        let found: Vec<_> = entries.iter().filter(|entry| entry.searched.contains(&wanted)).collect();
        if found.is_empty() {
            ui.weak("No communicator has that in its name or id.");
        }
        let height = ui.spacing().interact_size.y;
        let room = (entries.len() as f32 * (height + ui.spacing().item_spacing.y)).min(380.0);
        egui::ScrollArea::vertical().auto_shrink(false).max_height(room).min_scrolled_height(room).show_rows(
            ui,
            height,
            found.len(),
            |ui, rows| {
                for entry in &found[rows] {
                    ui.horizontal(|ui| {
                        if ui
                            .checkbox(&mut chosen.contains(&entry.id), &entry.name)
                            .on_hover_text("Keep its messages, collectives and members")
                            .changed()
                        {
                            bench.filter(|filter| toggle(&mut filter.comms, entry.id));
                        }
                        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                            ui.add(egui::Label::new(egui::RichText::new(&entry.description).weak()).truncate())
                        });
                    });
                }
            },
        );
    }
}
