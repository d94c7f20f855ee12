//! Where a table's columns are, and writing into them.

use eframe::egui::{self, Align2, FontId, Rangef, Rect, pos2};
use model::query::{Heading, TableRow};
use model::{Colour, text};
use scene::font;

use crate::style::rgba;

pub const ROW_HEIGHT: f32 = 18.0;
pub const TEXT_SIZE: f32 = 12.5;
pub const PADDING: f32 = 5.0;
pub const INDENT: f32 = 12.0;
pub const SWATCH_WIDTH: f32 = 15.0;
const NARROWEST_NAME: f32 = 110.0;

pub struct PlacedColumn {
    /// Among all of the table's columns, also those that only machines get.
    pub index: usize,
    pub title: String,
    pub is_text: bool,
    is_first: bool,
    pub xs: Rangef,
}

impl PlacedColumn {
    /// As wide as `rows` need, and starting at 0. None if it is not for people.
    fn measure(index: usize, heading: &Heading, rows: &[TableRow], widest: f32) -> Option<Self> {
        let title = text::shortened(heading.title.as_ref()?, 30);
        let widths = rows.iter().map(|row| font::width(&row.cells[index].for_people(), TEXT_SIZE));
        let needed = widths.fold(font::width(&title, TEXT_SIZE) + 4.0, f32::max);
        // Rounded up, so that scrolling seldom moves a column.
        let width = (needed / 4.0).ceil() * 4.0 + 2.0 * PADDING;
        Some(PlacedColumn {
            index,
            title,
            is_text: heading.is_text,
            is_first: false,
            xs: Rangef::new(0.0, width.min(widest)),
        })
    }

    /// How much narrower it may get.
    fn slack(&self) -> f32 {
        if self.is_text { (self.xs.span() - NARROWEST_NAME).max(0.0) } else { 0.0 }
    }

    pub fn write(&self, ui: &egui::Ui, line: Rect, indent: f32, text: String, colour: Colour) {
        let put = |x: f32, anchor: Align2, text: String| {
            ui.painter().text(pos2(x, line.center().y), anchor, text, FontId::proportional(TEXT_SIZE), rgba(colour));
        };
        let right = self.xs.max - PADDING;
        // Half a number reads as another number. The scroll bar brings the rest.
        if right > ui.clip_rect().right() && !self.is_first {
            return;
        }
        if self.is_text {
            put(self.xs.min + PADDING + indent, Align2::LEFT_CENTER, text);
        } else {
            put(right, Align2::RIGHT_CENTER, text);
        }
    }
}

/// For its place in a tree, and its function's colour.
fn room_before_name(row: &TableRow) -> f32 {
    row.tree.map_or(0.0, |place| place.depth as f32 * INDENT) + if row.function.is_some() { SWATCH_WIDTH } else { 0.0 }
}

fn total_width(columns: &[PlacedColumn]) -> f32 {
    columns.iter().map(|column| column.xs.span()).sum()
}

/// Numbers get the width they need, and a first column of functions gets what is left.
pub fn lay_out(headings: &[Heading], rows: &[TableRow], left: f32, room: f32) -> Vec<PlacedColumn> {
    let widest = if room > 800.0 { 460.0 } else { 260.0 };
    let measure = |index: usize| PlacedColumn::measure(index, &headings[index], rows, widest);
    let mut columns: Vec<_> = (0..headings.len()).filter_map(measure).collect();
    if let Some(first) = columns.first_mut() {
        first.xs.max += rows.iter().map(room_before_name).fold(0.0, f32::max).min(widest / 2.0);
    }
    // Text gives way: all that it must if everything then fits, and otherwise half of what it can.
    let squeeze = (total_width(&columns) - room) / columns.iter().map(PlacedColumn::slack).sum::<f32>();
    if squeeze > 0.0 {
        for column in &mut columns {
            column.xs.max -= (if squeeze <= 1.0 { squeeze } else { 0.5 } * column.slack()).ceil();
        }
    }
    let spare = room - total_width(&columns);
    let spare_for_each = spare.max(0.0) / columns.len() as f32;
    let has_functions = rows.iter().any(|row| row.function.is_some());
    let mut x = left;
    for (nth, column) in columns.iter_mut().enumerate() {
        let width = match nth {
            0 if has_functions => column.xs.span() + spare.max(0.0),
            _ if has_functions => column.xs.span(),
            _ => column.xs.span() + spare_for_each,
        };
        column.is_first = nth == 0;
        column.xs = Rangef::new(x, x + width);
        x += width;
    }
    columns
}
