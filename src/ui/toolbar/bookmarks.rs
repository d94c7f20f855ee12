//! The list of bookmarks.

use eframe::egui;

use crate::text;
use crate::ui::actions::Action;
use crate::ui::bench::Bench;
use crate::ui::widgets::dropdown;
use crate::view::Command;

pub fn bookmarks(ui: &mut egui::Ui, bench: &mut Bench) {
    let clock = &bench.trace().clock;
    dropdown(ui, "Bookmarks", "Named time ranges, remembered with this archive", false, |ui| {
        egui::ScrollArea::vertical().max_height(360.0).show(ui, |ui| {
            for bookmark in bench.view.bookmarks() {
                ui.horizontal(|ui| {
                    let name = text::shortened(&bookmark.name, 50);
                    if ui
                        .small_button("×")
                        .accessible_name(format!("Delete {name}"))
                        .on_hover_text("Delete this bookmark")
                        .clicked()
                    {
                        bench.apply(Command::RemoveBookmark(bookmark.name.clone()));
                    }
                    if ui.link(name).on_hover_text("Show this range").clicked() {
                        bench.apply(Command::Show(bookmark.span));
                        ui.close();
                    }
                    let span = bookmark.span;
                    ui.weak(format!(
                        "{} from {}",
                        clock.duration(span.ticks()),
                        clock.instant(span.start, span.ticks() / 10)
                    ));
                });
            }
        });
        if Action::AddBookmark.entry(ui, true) {
            bench.act(Action::AddBookmark);
            ui.close();
        }
    });
}
