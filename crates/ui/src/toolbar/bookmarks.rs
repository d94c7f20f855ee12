//! The bookmarks and the notes.

use eframe::egui;
use model::text;
use scene::{Bookmark, Command};

use crate::actions::Action;
use crate::frame::FrameContext;
use crate::widgets::Dropdown;

pub fn menu(ui: &mut egui::Ui, frame: &mut FrameContext) {
    Dropdown::new("Bookmarks", "Named time ranges and your notes, remembered with this archive").show(ui, |ui| {
        egui::ScrollArea::vertical().max_height(360.0).show(ui, |ui| {
            for bookmark in frame.view.bookmarks() {
                ui.horizontal(|ui| entry(ui, frame, bookmark));
            }
        });
        if Action::AddBookmark.entry(ui, Action::AddBookmark.is_possible(frame.view)) {
            frame.act(Action::AddBookmark);
            ui.close();
        }
        ui.separator();
        notes(ui, frame);
    });
}

fn notes(ui: &mut egui::Ui, frame: &mut FrameContext) {
    let label = ui.label("Notes");
    let mut notes = frame.view.notes().to_owned();
    let field =
        egui::TextEdit::multiline(&mut notes).desired_width(380.0).hint_text("They go into view files and reports");
    let field = egui::ScrollArea::vertical().id_salt("notes").max_height(200.0).show(ui, |ui| ui.add(field)).inner;
    if field.labelled_by(label.id).on_hover_text("What you found in this run").changed() {
        frame.apply(Command::Notes(notes));
    }
}

fn entry(ui: &mut egui::Ui, frame: &mut FrameContext, Bookmark { name, span }: &Bookmark) {
    let label = text::shortened(name, 50);
    let delete = ui.small_button("×").accessible_name(format!("Delete {label}"));
    if delete.on_hover_text("Delete this bookmark").clicked() {
        frame.apply(Command::RemoveBookmark(name.clone()));
    }
    if ui.link(label).on_hover_text("Show this range").clicked() {
        frame.apply(Command::Show(*span));
        ui.close();
    }
    let clock = &frame.catalogue().clock;
    ui.weak(format!("{} from {}", clock.duration(span.ticks()), clock.instant(span.start, span.ticks() / 10)));
}
