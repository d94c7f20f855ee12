//! The ways to open an archive that is slow to load, or too big for memory.

use eframe::egui;
use model::query::{Access, Part};
use model::{NumberList, parse};

use super::page::Choice;
use crate::typed::{TypedError, optional};
use crate::widgets::Explained;
use crate::widgets::Prose;

/// As typed.
#[derive(Default)]
pub struct Alternatives {
    ranks: String,
    from: String,
    to: String,
}

impl Alternatives {
    pub(super) fn ui(&mut self, ui: &mut egui::Ui) -> Option<Choice> {
        let index = ui.horizontal_wrapped(offer_index).inner;
        let part = ui.horizontal_wrapped(|ui| self.offer_part(ui)).inner;
        index.or(part).map(Choice::Reopen)
    }

    fn part(&self) -> Result<Part, TypedError> {
        Ok(Part {
            ranks: optional(&self.ranks, NumberList::parse)?,
            from: optional(&self.from, parse::seconds)?,
            to: optional(&self.to, parse::seconds)?,
        })
    }

    fn offer_part(&mut self, ui: &mut egui::Ui) -> Option<Access> {
        let part = self.part();
        let is_narrower = part.as_ref().is_ok_and(|part| *part != Part::default());
        let button = ui
            .add_enabled(is_narrower, egui::Button::new("Load only this part"))
            .explained("Type ranks, a time range or both; the trace is marked as partial");
        field(ui, "Ranks", "0-7, 12", &mut self.ranks);
        field(ui, "From", "1.5 s", &mut self.from);
        field(ui, "To", "2 s", &mut self.to);
        match part {
            Ok(part) => button.clicked().then_some(Access::Part(part)),
            Err(problem) => {
                ui.warning(&problem.to_string());
                None
            }
        }
    }
}

fn offer_index(ui: &mut egui::Ui) -> Option<Access> {
    let hint = "It goes in your cache folder, and takes about 12 bytes for each event";
    let button = ui.button("Build an index").on_hover_text(hint);
    ui.weak("It then opens at once, and need not fit in memory.");
    button.clicked().then_some(Access::BuildIndex)
}

fn field(ui: &mut egui::Ui, name: &str, example: &str, typed: &mut String) {
    let label = ui.label(name);
    ui.add(egui::TextEdit::singleline(typed).hint_text(example).desired_width(80.0))
        .labelled_by(label.id)
        .on_hover_text(format!("Such as {example}; leave it empty for all"));
}
