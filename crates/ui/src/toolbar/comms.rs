//! The searchable list of communicators.

use eframe::egui;
use model::{Catalogue, Comm, CommId, Topology, text};
use report::info::{busiest_comms, describe_comm};

use crate::edit::toggle;
use crate::frame::FrameContext;
use crate::widgets::{Dropdown, Explained};
use crate::work::Computed;

struct Entry {
    id: CommId,
    name: String,
    description: String,
    /// Its id and name in lower case.
    searched: String,
}

impl Entry {
    fn new(catalogue: &Catalogue, comm: &Comm) -> Self {
        let name = catalogue.comm_name(comm.id);
        Entry {
            id: comm.id,
            searched: format!("{} {}", comm.id, name.to_lowercase()),
            name: text::shortened(&name, 34),
            description: format!("id {}, {}", comm.id, describe_comm(comm)),
        }
    }

    fn ui(&self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let switch = ui.checkbox(&mut frame.view.filter().comms.contains(&self.id), &self.name);
        if switch.on_hover_text("Keep its messages, collectives and members").changed() {
            frame.filter(|filter| toggle(&mut filter.comms, self.id));
        }
        let description = egui::Label::new(egui::RichText::new(&self.description).weak()).truncate();
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| ui.add(description));
    }
}

fn entries(catalogue: &Catalogue) -> Vec<Entry> {
    busiest_comms(catalogue).into_iter().map(|comm| Entry::new(catalogue, comm)).collect()
}

#[derive(Default)]
pub struct CommList {
    search: String,
    wants_focus: bool,
    entries: Computed<Vec<Entry>>,
}

impl CommList {
    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let entries = self.entries.get(frame.connection.jobs(), frame.catalogue(), entries);
        let chosen = frame.view.filter().comms.len();
        let label = if chosen == 0 { "Communicator: all".into() } else { format!("Communicator: {chosen} chosen") };
        let hint = "Keep only the messages, collectives and members of some communicators";
        let dropdown = Dropdown { label: &label, hint, is_active: chosen > 0 };
        let button = dropdown.show(ui, |ui| self.list(ui, frame, &entries));
        self.wants_focus |= button.clicked();
    }

    fn list(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext, entries: &[Entry]) {
        ui.set_width(560.0);
        if entries.is_empty() {
            ui.weak("This archive has no communicators.");
            return;
        }
        ui.horizontal(|ui| self.search_row(ui, frame));
        let wanted = self.search.trim().to_lowercase();
        let found: Vec<_> = entries.iter().filter(|entry| entry.searched.contains(&wanted)).collect();
        if found.is_empty() {
            ui.weak("No communicator has that in its name or id.");
        }
        let height = ui.spacing().interact_size.y;
        let room = (entries.len() as f32 * (height + ui.spacing().item_spacing.y)).min(380.0);
        let list = egui::ScrollArea::vertical().auto_shrink(false).max_height(room).min_scrolled_height(room);
        list.show_rows(ui, height, found.len(), |ui, rows| {
            for entry in &found[rows] {
                ui.horizontal(|ui| entry.ui(ui, frame));
            }
        });
    }

    fn search_row(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let field = ui
            .add(egui::TextEdit::singleline(&mut self.search).hint_text("Name or id"))
            .accessible_name("Search communicators")
            .on_hover_text("List only those with this in their name or id");
        if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
            field.request_focus();
        }
        let keep_all = ui.add_enabled(!frame.view.filter().comms.is_empty(), egui::Button::new("Keep all"));
        if keep_all.explained("Remove this filter").clicked() {
            frame.filter(|filter| filter.comms.clear());
        }
    }
}
