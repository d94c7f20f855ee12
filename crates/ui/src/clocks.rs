//! The clocks' part of the trust report: the offsets in force, and a field for the user's own.

use eframe::egui::{self, RichText};
use model::{Catalogue, RepairReason, TypedOffset, text};
use report::clocks::{OffsetRow, describe_repair, offset_rows};

use crate::actions::Action;
use crate::frame::{FrameContext, Request};
use crate::typed::{TypedError, optional};
use crate::widgets::{Field, FieldLook, Prose};

#[derive(Default)]
pub struct ClockForm {
    field: Field,
    /// Made when first shown, as there may be one for each of thousands of ranks.
    rows: Option<Vec<OffsetRow>>,
}

/// Whether offsets were fitted, and not only typed.
pub fn is_repaired(catalogue: &Catalogue) -> bool {
    catalogue.repair.as_ref().is_some_and(|repair| repair.reason != RepairReason::Typed)
}

impl ClockForm {
    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let catalogue = frame.catalogue();
        ui.label(RichText::new("Clocks").size(14.5));
        ui.label(summary(catalogue));
        show_rows(ui, self.rows.get_or_insert_with(|| offset_rows(catalogue)));
        ui.horizontal_wrapped(|ui| {
            let look = FieldLook { name: "Offset", example: "0=90ms or 4-7=-2us", width: 170.0 };
            let parse = |typed: &str| optional(typed, |typed| parse_offset(catalogue, typed));
            if let Some(offset) = self.field.ui(ui, look, String::new(), parse).flatten() {
                frame.request(Request::ChangeClocks(ClockChange::Add(offset)));
            }
            let has_typed = catalogue.repair.iter().flat_map(|repair| &repair.offsets).any(|offset| offset.is_typed);
            if has_typed && ui.button("Drop typed").on_hover_text("Take back all typed offsets").clicked() {
                frame.request(Request::ChangeClocks(ClockChange::DropTyped));
            }
            if Action::RepairClocks.is_possible(frame.view) {
                frame.button(
                    ui,
                    if is_repaired(catalogue) { "Undo the repair" } else { "Fit offsets" },
                    Action::RepairClocks,
                );
            }
        });
        self.field.show_problem(ui);
    }
}

/// Each opens the archive again.
pub enum ClockChange {
    Add(TypedOffset),
    DropTyped,
}

fn parse_offset(catalogue: &Catalogue, typed: &str) -> Result<TypedOffset, TypedError> {
    let offset = TypedOffset::parse(typed)?;
    offset.ticks_in(catalogue, &catalogue.clock)?;
    Ok(offset)
}

fn summary(catalogue: &Catalogue) -> String {
    let Some(done) = describe_repair(catalogue) else { return "The times are as recorded.".into() };
    match catalogue.repair.as_ref().map(|repair| repair.reason) {
        Some(RepairReason::Automatic) => {
            format!("They disagree enough to change the findings, and are repaired: {done}.")
        }
        Some(RepairReason::Typed) => format!("Only typed offsets apply: {done}."),
        _ => format!("They are repaired: {done}."),
    }
}

fn show_rows(ui: &mut egui::Ui, rows: &[OffsetRow]) {
    const MOST_ROWS: usize = 16;
    if rows.is_empty() {
        return;
    }
    egui::Grid::new("clock offsets").striped(true).spacing([18.0, 2.0]).show(ui, |ui| {
        for heading in ["Ranks", "Added", "Drift", "Source"] {
            ui.strong(heading);
        }
        ui.end_row();
        for OffsetRow { ranks, offset, drift, source } in rows.iter().take(MOST_ROWS) {
            for cell in [ranks.as_str(), offset, drift, source] {
                ui.label(cell);
            }
            ui.end_row();
        }
    });
    if rows.len() > MOST_ROWS {
        let rest = text::count((rows.len() - MOST_ROWS) as u64);
        ui.weak_prose(&format!("And {rest} smaller ones, which `tracelane info --repair-clocks --format json` lists."));
    }
}
