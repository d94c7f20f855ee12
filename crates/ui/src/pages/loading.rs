//! The page that shows while an archive loads.

use std::sync::{Arc, OnceLock};

use eframe::egui::{self, mutex::Mutex};
use model::query::Input;
use model::{ProgressReport, text};

use super::alternatives::Alternatives;
use super::page::{Choice, page};

/// What a load has reported so far.
#[derive(Default)]
pub struct LoadStatus {
    pub progress: Mutex<Option<ProgressReport>>,
    /// Each lane's process and location.
    pub lane_names: OnceLock<Vec<[Arc<str>; 2]>>,
}

pub fn loading(
    ui: &mut egui::Ui,
    input: &Input,
    status: &LoadStatus,
    alternatives: Option<&mut Alternatives>,
) -> Option<Choice> {
    /// About three seconds' worth.
    const LARGE_BYTES: u64 = 1 << 30;
    ui.ctx().request_repaint_after_secs(0.2);
    page(ui, "Opening", |ui| {
        ui.label(match input {
            Input::Path(path) | Input::Merged(path) => text::shortened(&path.to_string_lossy(), 200),
            Input::Example => "The synthetic example".into(),
        });
        let progress = *status.progress.lock();
        match progress {
            Some(progress) => progress_bar(ui, progress),
            None => _ = ui.weak("Waiting for the login or the file system"),
        }
        let cancel = ui.button("Cancel").on_hover_text("Stop loading (Escape)");
        let alternatives = alternatives.filter(|_| progress.is_some_and(|progress| progress.total_bytes > LARGE_BYTES));
        let chosen = alternatives.and_then(|alternatives| alternatives.ui(ui));
        if let Some(names) = status.lane_names.get() {
            lane_list(ui, names);
        }
        if cancel.clicked() { Some(Choice::Back) } else { chosen }
    })
}

fn progress_bar(ui: &mut egui::Ui, ProgressReport { phase, read_bytes, total_bytes }: ProgressReport) {
    ui.add(egui::ProgressBar::new(read_bytes as f32 / total_bytes.max(1) as f32).desired_height(10.0));
    ui.weak(match total_bytes {
        0 => phase.activity().into(),
        _ => format!("{}: {} of {}", phase.activity(), text::bytes(read_bytes), text::bytes(total_bytes)),
    });
}

fn lane_list(ui: &mut egui::Ui, names: &[[Arc<str>; 2]]) {
    ui.heading(text::counted(names.len() as u64, "lane"));
    ui.spacing_mut().item_spacing.y = 2.0;
    let height = ui.text_style_height(&egui::TextStyle::Body);
    egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, height, names.len(), |ui, rows| {
        for name in &names[rows] {
            ui.label(text::shortened(&name.join(", "), 80));
        }
    });
}
