//! The searchable list of communicators.

use eframe::egui;
use model::query::{CommTime, CommTimes, Subject};
use model::{Catalogue, Comm, CommId, Topology, text};
use report::info::{busiest_comms, describe_comm};

use crate::edit::toggle;
use crate::frame::FrameContext;
use crate::widgets::{Dropdown, Explained};
use crate::work::{Computed, Latest};

const NAME_WIDTH: f32 = 210.0;
const RANKS_WIDTH: f32 = 110.0;
const TIME_WIDTH: f32 = 86.0;

struct Entry {
    id: CommId,
    name: String,
    ranks: String,
    members: usize,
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
            name: if comm.name.is_empty() { format!("Comm {}", comm.id) } else { text::shortened(&name, 30) },
            ranks: text::shortened(&catalogue.rank_list(comm.members.iter().copied()), 24),
            members: comm.members.len(),
            description: format!("id {}, {}", comm.id, describe_comm(comm)),
        }
    }

    fn ui(&self, ui: &mut egui::Ui, frame: &mut FrameContext, times: &[CommTime]) {
        let mut is_chosen = frame.view.filter().comms.contains(&self.id);
        let switch = column(ui, NAME_WIDTH, |ui| ui.checkbox(&mut is_chosen, &self.name));
        if switch.on_hover_text("Keep its messages, collectives and members, and dim the calls on others").changed() {
            frame.filter(|filter| toggle(&mut filter.comms, self.id));
        }
        column(ui, RANKS_WIDTH, |ui| ui.label(&self.ranks));
        let time = times.binary_search_by_key(&self.id, |time| time.comm).map(|index| times[index].ticks);
        let per_rank = time.map(|ticks| frame.catalogue().clock.duration(ticks / self.members.max(1) as u128));
        column(ui, TIME_WIDTH, |ui| ui.label(per_rank.unwrap_or_default()));
        ui.add(egui::Label::new(egui::RichText::new(&self.description).weak()).truncate());
    }
}

fn column(ui: &mut egui::Ui, width: f32, add: impl FnOnce(&mut egui::Ui) -> egui::Response) -> egui::Response {
    let fill = |ui: &mut egui::Ui| {
        ui.set_width(width);
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        add(ui)
    };
    ui.scope(fill).inner
}

fn headings(ui: &mut egui::Ui) {
    column(ui, NAME_WIDTH, |ui| ui.weak("Name"));
    column(ui, RANKS_WIDTH, |ui| ui.weak("Ranks"));
    column(ui, TIME_WIDTH, |ui| ui.weak("Time per rank")).on_hover_text("In its calls, within the visible range");
    ui.weak("Over the whole run");
}

fn entries(catalogue: &Catalogue) -> Vec<Entry> {
    busiest_comms(catalogue).into_iter().map(|comm| Entry::new(catalogue, comm)).collect()
}

#[derive(Default)]
pub struct CommList {
    search: String,
    wants_focus: bool,
    entries: Computed<Vec<Entry>>,
    times: Latest<CommTimes>,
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
        ui.set_width(760f32.min(ui.ctx().content_rect().width() - 30.0));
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
        let last = frame
            .ask(&mut self.times, CommTimes { subject: Subject::whole(frame.catalogue()).during(frame.view.focus()) });
        let times = last.as_ref().map_or(&[][..], |last| &last.answer);
        ui.horizontal(headings);
        let height = ui.spacing().interact_size.y;
        let room = (entries.len() as f32 * (height + ui.spacing().item_spacing.y)).min(380.0);
        let list = egui::ScrollArea::vertical().auto_shrink(false).max_height(room).min_scrolled_height(room);
        list.show_rows(ui, height, found.len(), |ui, rows| {
            for entry in &found[rows] {
                ui.horizontal(|ui| entry.ui(ui, frame, times));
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
