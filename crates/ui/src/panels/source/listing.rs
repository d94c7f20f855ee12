//! Numbered lines of source.

use eframe::egui::{self, Label, RichText};
use model::query::SourceText;
use model::text;
use scene::Theme;

use crate::style::rgba;
use crate::widgets::scroll_by_keys;

const LINE_HEIGHT: f32 = 15.0;

/// The lines that call the callee are marked, or else the `start`. With `scroll_to`, that line comes into view.
pub fn ui(ui: &mut egui::Ui, source: &SourceText, start: u32, scroll_to: Option<u32>, theme: &Theme) {
    const LINES_ABOVE: u32 = 3;
    ui.painter().rect_filled(ui.available_rect_before_wrap(), 0.0, rgba(theme.background));
    ui.spacing_mut().item_spacing.y = 0.0;
    let mut area = egui::ScrollArea::both().auto_shrink(false);
    if let Some(line) = scroll_to {
        area = area.vertical_scroll_offset(line.saturating_sub(source.first_line + LINES_ABOVE) as f32 * LINE_HEIGHT);
    }
    area.show_rows(ui, LINE_HEIGHT, source.lines.len(), |ui, rows| {
        for index in rows {
            let number = source.first_line + index as u32;
            let line = text::printable(&source.lines[index].replace('\t', "    ")).into_owned();
            let mut words =
                RichText::new(format!("{number:>5}  {line}")).monospace().size(12.0).line_height(Some(LINE_HEIGHT));
            if source.call_lines.contains(&number) || (number == start && source.call_lines.is_empty()) {
                words = words.background_color(ui.visuals().selection.bg_fill);
            }
            ui.add(Label::new(words).extend());
        }
        scroll_by_keys(ui);
    });
}
