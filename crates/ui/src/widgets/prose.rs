//! Messages as labels, with what stands between backticks set as code.

use eframe::egui::text::LayoutJob;
use eframe::egui::{self, Color32, FontId, TextFormat};
use model::text;

use crate::style::TEXT_SIZE;

pub fn sized_prose(message: &str, colour: Color32, size: f32) -> LayoutJob {
    let mut job = LayoutJob::default();
    for piece in text::pieces(&text::printable_lines(message)) {
        let font_id = if piece.is_code { FontId::monospace(0.92 * size) } else { FontId::proportional(size) };
        job.append(piece.text, 0.0, TextFormat { font_id, color: colour, ..TextFormat::default() });
    }
    job
}

pub trait Prose {
    fn prose(&mut self, message: &str) -> egui::Response;
    fn weak_prose(&mut self, message: &str) -> egui::Response;
    fn warning(&mut self, message: &str) -> egui::Response;
}

impl Prose for egui::Ui {
    fn prose(&mut self, message: &str) -> egui::Response {
        self.label(sized_prose(message, self.visuals().text_color(), TEXT_SIZE))
    }

    fn weak_prose(&mut self, message: &str) -> egui::Response {
        self.label(sized_prose(message, self.visuals().weak_text_color(), TEXT_SIZE))
    }

    fn warning(&mut self, message: &str) -> egui::Response {
        self.label(sized_prose(message, self.visuals().warn_fg_color, TEXT_SIZE))
    }
}
