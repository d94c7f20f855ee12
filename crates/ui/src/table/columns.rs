//! Where a table's columns are, and writing into them.

use eframe::egui::{self, Align2, FontId, Rangef, Rect, pos2};
use model::query::{Heading, TableRow};
use model::{Colour, text};
use scene::font;

use crate::style::rgba;

pub const ROW_HEIGHT: f32 = 18.0;
pub const TEXT_SIZE: f32 = 12.5;
pub const PADDING: f32 = 6.0;
const NARROWEST_NAME: f32 = 130.0;

pub struct PlacedColumn {
    /// Among all of the table's columns, also those that only machines get.
    pub index: usize,
    pub title: String,
    pub is_text: bool,
    pub xs: Rangef,
}

impl PlacedColumn {
    /// As wide as `rows` need, and starting at 0. None if it is not for people.
    fn measure(index: usize, heading: &Heading, rows: &[TableRow], widest: f32) -> Option<Self> {
        let title = text::shortened(heading.title.as_ref()?, 30);
        let widths = rows.iter().map(|row| font::width(&row.cells[index].for_people(), TEXT_SIZE));
        let needed = widths.fold(font::width(&title, TEXT_SIZE) + 4.0, f32::max);
        // Rounded up, so that scrolling seldom moves a column.
        let width = (needed / 8.0).ceil() * 8.0 + 2.0 * PADDING;
        Some(PlacedColumn { index, title, is_text: heading.is_text, xs: Rangef::new(0.0, width.min(widest)) })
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
        let edge = ui.clip_rect().right();
        if self.is_text {
            put(self.xs.min + PADDING + indent, Align2::LEFT_CENTER, text);
        } else if right <= edge || text.is_empty() {
            put(right, Align2::RIGHT_CENTER, text);
        } else if self.xs.min + 3.0 * PADDING < edge {
            // Half a number reads as another number.
            put(edge, Align2::RIGHT_CENTER, "…".into());
        }
    }
}

fn total_width(columns: &[PlacedColumn]) -> f32 {
    columns.iter().map(|column| column.xs.span()).sum()
}

/// Numbers get the width they need, and a first column of functions gets what is left.
pub fn lay_out(headings: &[Heading], rows: &[TableRow], left: f32, room: f32) -> Vec<PlacedColumn> {
    let widest = if room > 800.0 { 460.0 } else { 260.0 };
    let measure = |index: usize| PlacedColumn::measure(index, &headings[index], rows, widest);
    let mut columns: Vec<_> = (0..headings.len()).filter_map(measure).collect();
    // Text gives way if everything then fits.
    let squeeze = (total_width(&columns) - room) / columns.iter().map(PlacedColumn::slack).sum::<f32>();
    if (0.0..=1.0).contains(&squeeze) {
        for column in &mut columns {
            column.xs.max -= (squeeze * column.slack()).ceil();
        }
    }
    let spare = room - total_width(&columns);
    let spare_for_each = spare.max(0.0) / columns.len() as f32;
    let has_functions = rows.first().is_some_and(|row| row.function.is_some());
    let mut x = left;
    for (nth, column) in columns.iter_mut().enumerate() {
        let width = match nth {
            0 if has_functions => (column.xs.span() + spare).max(NARROWEST_NAME),
            _ if has_functions => column.xs.span(),
            _ => column.xs.span() + spare_for_each,
        };
        column.xs = Rangef::new(x, x + width);
        x += width;
    }
    columns
}
