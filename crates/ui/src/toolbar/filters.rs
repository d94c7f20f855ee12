//! The filters on ranks, kind of communication, tag and size.

use eframe::egui;
use model::{Catalogue, CommunicationKind, NumberList, parse, text};

use crate::edit::toggle;
use crate::frame::FrameContext;
use crate::typed::{TypedError, optional};
use crate::widgets::{Dropdown, Field, FieldLook};

const WIDTH: f32 = 170.0;
const RANKS: FieldLook = FieldLook { name: "Ranks", example: "0-7, 12", width: WIDTH };
const TAGS: FieldLook = FieldLook { name: "Tags", example: "1, 20-29", width: WIDTH };
const LEAST: FieldLook = FieldLook { name: "Size at least", example: "8 KiB", width: WIDTH };
const MOST: FieldLook = FieldLook { name: "Size at most", example: "1 MiB", width: WIDTH };

/// An empty field removes its filter.
#[derive(Default)]
pub struct FilterForm {
    ranks: Field,
    tags: Field,
    least: Field,
    most: Field,
}

impl FilterForm {
    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        Dropdown::new("Filter", "Ranks, kinds of communication, tags and sizes").show(ui, |ui| {
            ui.set_width(290.0);
            egui::Grid::new("filters").num_columns(2).show(ui, |ui| self.fields(ui, frame));
            for field in [&self.ranks, &self.tags, &self.least, &self.most] {
                field.show_problem(ui);
            }
            ui.separator();
            for kind in CommunicationKind::ALL {
                kind_switch(ui, frame, kind);
            }
            ui.separator();
            ui.weak("To hide a function or a group, untick it in the legend.");
        });
    }

    fn fields(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let filter = frame.view.filter();
        let catalogue = frame.catalogue();
        let list = |list: &Option<NumberList>| list.as_ref().map(NumberList::to_string).unwrap_or_default();
        let size = |bytes: Option<u64>| bytes.map(text::bytes).unwrap_or_default();
        let parse_size = |typed: &str| optional(typed, parse::bytes);
        if let Some(ranks) = self.ranks.ui(ui, RANKS, list(&filter.ranks), |typed| parse_ranks(catalogue, typed)) {
            frame.filter(|filter| filter.ranks = ranks);
        }
        ui.end_row();
        if let Some(tags) = self.tags.ui(ui, TAGS, list(&filter.tags), |typed| optional(typed, NumberList::parse)) {
            frame.filter(|filter| filter.tags = tags);
        }
        ui.end_row();
        if let Some(bytes) = self.least.ui(ui, LEAST, size(filter.least_bytes), parse_size) {
            frame.filter(|filter| filter.least_bytes = bytes);
        }
        ui.end_row();
        if let Some(bytes) = self.most.ui(ui, MOST, size(filter.most_bytes), parse_size) {
            frame.filter(|filter| filter.most_bytes = bytes);
        }
        ui.end_row();
    }
}

fn parse_ranks(catalogue: &Catalogue, typed: &str) -> Result<Option<NumberList>, TypedError> {
    let ranks = optional(typed, NumberList::parse)?;
    if let Some(ranks) = &ranks {
        ranks.check_ranks(catalogue)?;
    }
    Ok(ranks)
}

fn kind_switch(ui: &mut egui::Ui, frame: &mut FrameContext, kind: CommunicationKind) {
    let switch = ui.checkbox(&mut !frame.view.filter().hidden_kinds.contains(&kind), kind.name());
    if switch.on_hover_text("Untick to leave these out of the timeline and the tables").changed() {
        frame.filter(|filter| toggle(&mut filter.hidden_kinds, kind));
    }
}
