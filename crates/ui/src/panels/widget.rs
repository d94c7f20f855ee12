//! The tab bar, the tools beside it, and the chosen panel.

use eframe::egui::{self, Align, Layout};
use model::query::{Caveats, Table, TableKind};
use model::{Catalogue, text};
use report::why_empty;
use scene::font;

use super::archive::ArchivePanel;
use super::call_tree::CallTreePanel;
use super::changes::{ChangesPanel, SecondRun};
use super::counters::{CounterChooser, CountersPanel};
use super::efficiency::EfficiencyPanel;
use super::events::EventsPanel;
use super::findings;
use super::gpus::GpusPanel;
use super::matrix::MatrixPanel;
use super::messages::MessagesPanel;
use super::profile::ProfilePanel;
use super::saving::{SaveButton, save_buttons};
use super::source::SourcePanel;
use super::tabs::Tabs;
use crate::actions::Action;
use crate::analyst::{Analyst, subject_of_findings};
use crate::frame::FrameContext;
use crate::settings::{Preferences, Tab};
use crate::style::TEXT_SIZE;
use crate::table::PagedTable;
use crate::widgets::Split;
use crate::work::Latest;

#[derive(Default)]
pub struct Panels {
    pub tabs: Tabs,
    changes: ChangesPanel,
    caveats: Latest<Caveats>,
    waits: PagedTable,
    causes: PagedTable,
    critical_path: PagedTable,
    efficiency: EfficiencyPanel,
    profile: ProfilePanel,
    counter_chooser: CounterChooser,
    call_tree: CallTreePanel,
    source: SourcePanel,
    messages: MessagesPanel,
    collective_sums: PagedTable,
    collectives: PagedTable,
    matrix: MatrixPanel,
    transfers: PagedTable,
    /// Of the waits and the transfers.
    per_rank: bool,
    gpus: GpusPanel,
    counters: CountersPanel,
    files: PagedTable,
    events: EventsPanel,
    archive: ArchivePanel,
}

impl Panels {
    pub fn new(catalogue: &Catalogue) -> Self {
        Panels { tabs: Tabs::new(catalogue), ..Panels::default() }
    }

    /// Offers the table of changes, of which nothing is known yet.
    pub fn start_comparing(&mut self) {
        self.tabs.is_comparing = true;
        self.changes.forget_second_run();
    }

    pub fn stop_comparing(&mut self) {
        self.tabs.is_comparing = false;
        self.changes.forget_second_run();
    }

    pub fn ui(
        &mut self,
        ui: &mut egui::Ui,
        frame: &mut FrameContext,
        preferences: &mut Preferences,
        analyst: &Analyst,
        second: Option<SecondRun>,
    ) {
        const ROOM_FOR_TOOLS: f32 = 190.0;
        if !self.tabs.offers(preferences.tab) {
            preferences.tab = Tab::Findings;
        }
        let tab = preferences.tab;
        // A panel would otherwise shrink to its contents.
        ui.set_min_height(ui.available_height());
        ui.add_space(2.0);
        ui.horizontal(|ui| {
            let height = ui.spacing().interact_size.y;
            let room = egui::vec2((ui.available_width() - ROOM_FOR_TOOLS).max(ROOM_FOR_TOOLS), height);
            ui.allocate_ui_with_layout(room, Layout::left_to_right(Align::Center), |ui| {
                self.tabs.ui(ui, &mut preferences.tab)
            });
            let rest = egui::vec2(ui.available_width(), height);
            let from_right = Layout::right_to_left(Align::Center);
            ui.allocate_ui_with_layout(rest, from_right, |ui| self.tools(ui, frame, tab, analyst));
        });
        let rows_before = self.total_rows(tab);
        let had_efficiencies = self.efficiency.table().is_some();
        ui.push_id(tab as u8, |ui| match tab {
            Tab::Source => self.source.ui(ui, frame, preferences),
            _ => self.panel(ui, frame, tab, analyst, second),
        });
        // The tools were drawn before the panel took in its answer.
        if preferences.tab != tab
            || self.total_rows(tab) != rows_before
            || self.efficiency.table().is_some() != had_efficiencies
        {
            ui.ctx().request_repaint();
        }
    }

    fn panel(
        &mut self,
        ui: &mut egui::Ui,
        frame: &mut FrameContext,
        tab: Tab,
        analyst: &Analyst,
        second: Option<SecondRun>,
    ) {
        let per_rank = self.per_rank;
        if matches!(tab, Tab::Waiting | Tab::CriticalPath | Tab::Efficiency | Tab::CallTree)
            && frame.view.analysed().is_some()
        {
            let question = Caveats { subject: frame.view.subject(frame.view.focus()) };
            if let Some(last) = frame.ask(&mut self.caveats, question) {
                findings::caveat(ui, frame, &last.answer);
            }
        }
        match tab {
            Tab::Findings => match analyst.diagnosis() {
                Some(diagnosis) => findings::ui(ui, frame, diagnosis),
                None => analyst.placeholder(ui, frame),
            },
            Tab::Waiting | Tab::CriticalPath if frame.view.analysed().is_none() => analyst.placeholder(ui, frame),
            Tab::Waiting => {
                let mut split = Split::side_by_side(ui, 0.38);
                self.waits.ui(&mut split.first, frame, TableKind::Waits { per_rank }, why_empty::WAITS);
                self.causes.ui(&mut split.second, frame, TableKind::Causes, "");
            }
            Tab::CriticalPath => self.critical_path.ui(ui, frame, TableKind::CriticalPath, why_empty::PATH),
            Tab::Efficiency => self.efficiency.ui(ui, frame),
            Tab::Changes => {
                if let Some(second) = second {
                    self.changes.ui(ui, frame, second);
                }
            }
            Tab::Profile => self.profile.ui(ui, frame),
            Tab::CallTree => self.call_tree.ui(ui, frame),
            Tab::Messages => self.messages.ui(ui, frame),
            Tab::Collectives => {
                let mut split = Split::side_by_side(ui, 0.38);
                self.collective_sums.ui(&mut split.first, frame, TableKind::CollectiveSums, why_empty::COLLECTIVES);
                self.collectives.ui(&mut split.second, frame, TableKind::Collectives, "");
            }
            Tab::Matrix => self.matrix.ui(ui, frame),
            Tab::Transfers => self.transfers.ui(ui, frame, TableKind::Transfers { per_rank }, why_empty::TRANSFERS),
            Tab::Gpus => self.gpus.ui(ui, frame),
            Tab::Counters => self.counters.ui(ui, frame),
            Tab::Io => self.files.ui(ui, frame, TableKind::Files, why_empty::IO),
            Tab::Events => self.events.ui(ui, frame),
            Tab::Archive => self.archive.ui(ui, frame),
            Tab::Source => {}
        }
    }

    /// What stands beside the tabs: saving a panel's tables, its switches, and the range that it reports on.
    fn tools(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext, tab: Tab, analyst: &Analyst) {
        save_buttons(ui, frame, self.savable_tables(frame, tab, analyst));
        match tab {
            Tab::Findings | Tab::Archive | Tab::Source => return,
            Tab::CallTree => self.call_tree.switch(ui),
            Tab::Changes => self.changes.switch(ui),
            Tab::Transfers | Tab::Waiting => {
                ui.checkbox(&mut self.per_rank, "Per rank").on_hover_text("A row for each rank, in place of their sum");
            }
            Tab::Profile => self.counter_chooser.ui(ui, frame),
            Tab::CriticalPath => {
                let mut is_drawn = frame.view.colouring().shows_critical_path;
                if ui.checkbox(&mut is_drawn, "Draw it").on_hover_text(Action::TogglePath.tooltip(ui.ctx())).changed() {
                    frame.act(Action::TogglePath);
                }
            }
            _ => {}
        }
        let which = if frame.view.measured().is_some() { "Measured" } else { "Visible" };
        let length = frame.catalogue().clock.duration(frame.view.focus().ticks());
        let words = match self.total_rows(tab) {
            Some(rows) => format!("{which} {length}, {}", text::counted(rows as u64, "row")),
            None => format!("{which} {length}"),
        };
        if font::width(&words, TEXT_SIZE) < ui.available_width() {
            ui.weak(words);
        }
    }

    fn savable_tables(&self, frame: &FrameContext, tab: Tab, analyst: &Analyst) -> Vec<SaveButton> {
        let only = |name, table| vec![SaveButton { label: "Save CSV…", name, table }];
        match tab {
            Tab::Findings => {
                let table = |_| Table::whole(subject_of_findings(frame.view), TableKind::Findings);
                only("findings", analyst.diagnosis().map(table))
            }
            Tab::Waiting => vec![
                SaveButton { label: "Save the waits…", name: "waits", table: self.waits.whole() },
                SaveButton { label: "Save their causes…", name: "causes", table: self.causes.whole() },
            ],
            Tab::Collectives => vec![
                SaveButton { label: "Save the list…", name: "collectives", table: self.collectives.whole() },
                SaveButton { label: "Save the sums…", name: "collective-sums", table: self.collective_sums.whole() },
            ],
            Tab::Changes => only("changes", self.changes.table.whole()),
            Tab::CriticalPath => only("critical-path", self.critical_path.whole()),
            Tab::Efficiency => only("efficiency", self.efficiency.table()),
            Tab::Profile => only("profile", self.profile.table.whole()),
            Tab::CallTree => only("call-tree", self.call_tree.whole()),
            Tab::Messages => only("messages", self.messages.table.whole()),
            Tab::Matrix => only("matrix", self.matrix.table.whole()),
            Tab::Transfers => only("transfers", self.transfers.whole()),
            Tab::Gpus => only("devices", self.gpus.table.whole()),
            Tab::Counters => only("counters", self.counters.table.whole()),
            Tab::Io => only("io", self.files.whole()),
            Tab::Events => only("events", self.events.table.whole()),
            Tab::Archive | Tab::Source => Vec::new(),
        }
    }

    /// Of a panel's main table.
    fn total_rows(&self, tab: Tab) -> Option<usize> {
        let table = match tab {
            Tab::Findings | Tab::Efficiency | Tab::Archive | Tab::Source => return None,
            Tab::CallTree => return self.call_tree.total_rows(),
            Tab::Changes => &self.changes.table,
            Tab::Waiting => &self.waits,
            Tab::CriticalPath => &self.critical_path,
            Tab::Profile => &self.profile.table,
            Tab::Messages => &self.messages.table,
            Tab::Collectives => &self.collectives,
            Tab::Matrix => &self.matrix.table,
            Tab::Transfers => &self.transfers,
            Tab::Gpus => &self.gpus.table,
            Tab::Counters => &self.counters.table,
            Tab::Io => &self.files,
            Tab::Events => &self.events.table,
        };
        Some(table.page()?.total_rows)
    }
}
