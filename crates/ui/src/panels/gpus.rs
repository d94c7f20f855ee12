//! The GPUs panel, which shows one of three tables.

use eframe::egui;
use model::query::TableKind;
use report::why_empty;

use crate::frame::FrameContext;
use crate::table::PagedTable;

#[derive(Clone, Copy, Default, PartialEq)]
enum Subject {
    #[default]
    Devices,
    Idling,
    Kernels,
}

#[derive(Default)]
pub struct GpusPanel {
    pub table: PagedTable,
    subject: Subject,
}

impl GpusPanel {
    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let before = self.subject;
        ui.horizontal(|ui| {
            for (subject, label, hint) in [
                (Subject::Devices, "Devices", "Compute, communication, copies and idle time"),
                (Subject::Idling, "Why idle", "What the host does before the next launch"),
                (Subject::Kernels, "Kernels by launcher", "Kernels, grouped by the function that launches them"),
            ] {
                ui.selectable_value(&mut self.subject, subject, label).on_hover_text(hint);
            }
        });
        if self.subject != before {
            self.table = PagedTable::default();
        }
        let kind = match self.subject {
            Subject::Devices => TableKind::Devices,
            Subject::Idling => TableKind::DeviceIdling,
            Subject::Kernels => TableKind::Kernels,
        };
        ui.push_id(self.subject as u8, |ui| self.table.ui(ui, frame, kind, why_empty::DEVICES));
    }
}
