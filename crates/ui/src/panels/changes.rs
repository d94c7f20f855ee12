//! What differs between two runs. The second's source sums its functions, and the first's compares.

use eframe::egui;
use model::query::{FunctionTimes, Subject, TableKind};
use report::why_empty;

use crate::frame::FrameContext;
use crate::table::PagedTable;
use crate::work::{Connection, Latest, Superseded};

pub struct SecondRun {
    pub connection: Connection,
    /// The range that stands level with the first run's.
    pub subject: Subject,
}

#[derive(Default)]
pub struct ChangesPanel {
    pub table: PagedTable,
    second_times: Latest<FunctionTimes>,
}

impl ChangesPanel {
    pub fn forget_second_run(&mut self) {
        self.second_times = Latest::default();
    }

    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext, second: SecondRun) {
        let question = FunctionTimes { subject: second.subject };
        let last = if frame.is_calm {
            self.second_times.ask(&second.connection, question.clone(), Superseded::Cancel)
        } else {
            self.second_times.put_off(&question)
        };
        match last.filter(|last| last.question == question) {
            Some(times) => self.table.ask(frame, TableKind::Changes { second_run: times.answer.clone() }),
            None => self.table.cancel(),
        }
        self.table.show(ui, frame, why_empty::CHANGES);
    }
}
