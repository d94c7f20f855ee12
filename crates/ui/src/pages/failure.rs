//! The page that says why an archive did not open, and what else to try.

use std::path::Path;

use eframe::egui;
use model::{Failure, SourcePath, text};

use super::alternatives::Alternatives;
use super::page::{Choice, open_buttons, page, path_link};
use crate::widgets::Prose;

#[derive(Clone, Copy)]
pub enum BackTo {
    OpenArchive,
    StartPage,
}

pub fn failure(
    ui: &mut egui::Ui,
    failure: &Failure,
    back_to: BackTo,
    alternatives: &mut Alternatives,
) -> Option<Choice> {
    let is_a_choice = matches!(failure, Failure::SeveralArchives { .. });
    page(ui, if is_a_choice { "Choose an archive" } else { "This cannot be opened" }, |ui| {
        let chosen = match failure {
            Failure::SeveralArchives { folder, anchors, .. } => choose_anchor(ui, folder, anchors),
            Failure::TooLarge { .. } => {
                explain(ui, failure);
                alternatives.ui(ui)
            }
            _ => {
                explain(ui, failure);
                None
            }
        };
        ui.horizontal_wrapped(|ui| buttons(ui, back_to)).inner.or(chosen)
    })
}

fn choose_anchor(ui: &mut egui::Ui, folder: &Path, anchors: &[SourcePath]) -> Option<Choice> {
    ui.label(format!("{} holds {} archives.", text::printable(&folder.to_string_lossy()), anchors.len()));
    let merge = ui
        .button("Open all as one run")
        .on_hover_text("For a tracer that writes an archive for each process, as rocprofv3 does");
    let mut chosen = merge.clicked().then(|| Choice::Merged(folder.into()));
    for anchor in anchors {
        if path_link(ui, &anchor.strip_prefix(folder).unwrap_or(anchor).to_string_lossy()) {
            chosen = Some(Choice::OneOfSeveral(anchor.to_path_buf()));
        }
    }
    chosen
}

fn explain(ui: &mut egui::Ui, failure: &Failure) {
    let message = failure.to_string();
    let (cause, advice) = message.split_once('\n').unwrap_or((&message, ""));
    ui.warning(cause);
    ui.prose(advice);
}

fn buttons(ui: &mut egui::Ui, back_to: BackTo) -> Option<Choice> {
    let chosen = open_buttons(ui);
    let hint = match back_to {
        BackTo::OpenArchive => "Return to the archive that is open",
        BackTo::StartPage => "Return to the start page",
    };
    if ui.button("Back").on_hover_text(hint).clicked() { Some(Choice::Back) } else { chosen }
}
