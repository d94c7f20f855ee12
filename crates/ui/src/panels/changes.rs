//! What differs between two runs. The second's source sums its times, and the first's compares.

use eframe::egui;
use model::Priority;
use model::query::{Breakdown, Subject, TableKind, TimeRun};
use report::comparison::Lengths;
use report::why_empty;

use crate::frame::FrameContext;
use crate::table::PagedTable;
use crate::work::{Connection, Latest, Superseded};

pub struct SecondRun {
    pub connection: Connection,
    /// The range that stands level with the first run's.
    pub subject: Subject,
    /// Of both whole runs, start-up and shut-down apart.
    pub lengths: Lengths,
}

#[derive(Default)]
pub struct ChangesPanel {
    pub table: PagedTable,
    by: Breakdown,
    second_times: Latest<TimeRun>,
}

impl ChangesPanel {
    pub fn forget_second_run(&mut self) {
        self.second_times = Latest::default();
    }

    pub fn switch(&mut self, ui: &mut egui::Ui) {
        let mut is_by_path = self.by == Breakdown::CallPath;
        if ui.checkbox(&mut is_by_path, "By call path").on_hover_text("Or else by function").changed() {
            self.by = if is_by_path { Breakdown::CallPath } else { Breakdown::Function };
            self.table = PagedTable::default();
        }
    }

    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext, second: SecondRun) {
        ui.label(format!("Start-up and shut-down apart, {}", second.lengths.describe()));
        // With the waits of only one run, all of them would seem a change.
        let with_analysis =
            self.by == Breakdown::CallPath && second.subject.with_analysis && frame.view.analysed().is_some();
        let question = TimeRun { subject: Subject { with_analysis, ..second.subject }, by: self.by };
        let last = if frame.is_calm {
            let priority = if with_analysis { Priority::Idle } else { Priority::Normal };
            self.second_times.ask_at(priority, &second.connection, question.clone(), Superseded::Cancel)
        } else {
            self.second_times.put_off(&question)
        };
        match last.filter(|last| last.question == question) {
            Some(times) => {
                let kind = TableKind::Changes { second_run: times.answer.clone() };
                self.table.ask_about(frame, Subject { with_analysis, ..frame.subject() }, kind)
            }
            None => self.table.cancel(),
        }
        self.table.show(ui, frame, why_empty::CHANGES);
    }
}
