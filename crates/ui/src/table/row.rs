//! One row of a table.

use eframe::egui::{self, Align2, Color32, FontId, Rect, Sense, pos2, vec2};
use model::query::{Lead, TableRow, Target, Value};
use model::{demangled, text};
use scene::font;

use super::columns::{INDENT, PADDING, PlacedColumn, ROW_HEIGHT, SWATCH_WIDTH, TEXT_SIZE};
use crate::frame::FrameContext;
use crate::style::rgba;
use crate::widgets::{LEAD_HINT, mark_focus, name_area};

pub struct PlacedRow<'a> {
    /// In the whole table.
    pub index: usize,
    pub row: &'a TableRow,
    pub columns: &'a [PlacedColumn],
    pub rect: Rect,
}

pub struct RowResponse {
    pub is_clicked: bool,
    /// Its callees were asked to show or hide.
    pub is_toggled: bool,
    pub has_focus: bool,
}

impl PlacedRow<'_> {
    pub fn ui(&self, ui: &egui::Ui, frame: &mut FrameContext) -> RowResponse {
        let response = ui.interact(self.rect, ui.scope_id().with(self.index), Sense::click());
        name_area(&response, || self.joined(", "));
        ui.painter().rect_filled(self.rect, 0.0, self.background(ui, frame, &response));
        mark_focus(ui, &response);
        let depth = self.row.tree.map_or(0, |place| place.depth);
        let indent = (depth as f32 * INDENT).min(self.columns[0].xs.span() - 90.0).max(0.0);
        let is_toggled = self.expander(ui, frame, indent);
        self.cells(ui, frame, indent);
        frame.lead(&response, &self.row.lead);
        response.context_menu(|ui| self.menu(ui, frame));
        let response = response.on_hover_ui_at_pointer(|ui| self.tooltip(ui, frame));
        RowResponse { is_clicked: response.clicked(), is_toggled, has_focus: response.has_focus() }
    }

    fn joined(&self, separator: &str) -> String {
        let cells: Vec<_> = self.columns.iter().map(|column| self.row.cells[column.index].for_people()).collect();
        cells.join(separator)
    }

    fn background(&self, ui: &egui::Ui, frame: &FrameContext, response: &egui::Response) -> Color32 {
        let view = frame.view;
        let is_selected = view.selected().is_some_and(|item| self.row.lead == Lead::To(Target::Item(item)))
            || (self.row.function.is_some() && self.row.function == view.selected_function());
        if is_selected {
            ui.visuals().selection.bg_fill
        } else if response.hovered() {
            rgba(frame.theme.idle)
        } else if self.index % 2 == 1 {
            ui.visuals().faint_bg_color
        } else {
            Color32::TRANSPARENT
        }
    }

    /// The mark before a row with callees. Returns whether it was clicked.
    fn expander(&self, ui: &egui::Ui, frame: &FrameContext, indent: f32) -> bool {
        let Some(is_open) = self.row.tree.and_then(|place| place.is_open) else { return false };
        let rect =
            Rect::from_min_size(self.rect.min + vec2(indent - INDENT + 2.0, 0.0), vec2(INDENT + 4.0, ROW_HEIGHT));
        let response = ui.interact(rect, ui.scope_id().with((self.index, "toggle")), Sense::click());
        name_area(&response, || format!("Callees of {}", self.row.cells[self.columns[0].index].for_people()));
        let mark = if is_open { "▾" } else { "▸" };
        let colour = rgba(frame.theme.weak_text);
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, mark, FontId::proportional(14.0), colour);
        mark_focus(ui, &response);
        response.on_hover_text("Show or hide its callees").clicked()
    }

    fn cells(&self, ui: &egui::Ui, frame: &FrameContext, mut indent: f32) {
        if let Some(function) = self.row.function {
            let centre = pos2(self.rect.left() + PADDING + indent + 5.0, self.rect.center().y);
            let colour = frame.view.paint().colour_of[function];
            let colour = rgba(if self.row.is_dimmed { frame.theme.dimmed(colour) } else { colour });
            ui.painter().rect_filled(Rect::from_center_size(centre, vec2(10.0, 10.0)), 2.0, colour);
            indent += SWATCH_WIDTH;
        }
        for column in self.columns {
            let room = column.xs.span() - PADDING - indent;
            let text = match &self.row.cells[column.index] {
                Value::Text(text) => font::fitted(text, TEXT_SIZE, room).unwrap_or_default(),
                Value::Name(name) => {
                    font::fitted(&demangled(text::or_unnamed(name)), TEXT_SIZE, room).unwrap_or_default()
                }
                value => value.for_people(),
            };
            column.write(
                ui,
                self.rect,
                indent,
                text,
                if self.row.is_dimmed { frame.theme.weak_text } else { frame.theme.text },
            );
            indent = 0.0;
        }
    }

    fn menu(&self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        if let Some(function) = self.row.function {
            frame.function_menu(ui, function);
        }
        if ui.button("Copy row").on_hover_text("Copy its cells, with tabs between them").clicked() {
            ui.ctx().copy_text(self.joined("\t"));
        }
    }

    fn tooltip(&self, ui: &mut egui::Ui, frame: &FrameContext) {
        if let Some(function) = self.row.function {
            let catalogue = frame.catalogue();
            for line in [catalogue.functions[function].label(), &catalogue.legend.description_of[function]] {
                if !line.is_empty() {
                    ui.label(text::shortened(line, 600));
                }
            }
        }
        for column in self.columns.iter().skip(1).filter(|column| column.is_text) {
            let whole = self.row.cells[column.index].for_people();
            if font::width(&whole, TEXT_SIZE) > column.xs.span() - PADDING {
                ui.label(format!("{}: {whole}", column.title));
            }
        }
        ui.weak(LEAD_HINT);
    }
}
