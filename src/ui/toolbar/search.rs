//! The search box, with its count and its steps.

use std::sync::Arc;

use eframe::egui::{self, Key};

use crate::query::{Scope, function};
use crate::text;
use crate::ui::actions::Action;
use crate::ui::bench::Bench;
use crate::ui::job::{Latest, Same};
use crate::view::Paint;

#[derive(Default)]
pub struct SearchBox {
    pub wants_focus: bool,
    count: Latest<(Arc<Scope>, Same<Paint>), u64>,
}

impl SearchBox {
    pub fn ui(&mut self, ui: &mut egui::Ui, bench: &mut Bench) {
        let mut search = bench.view.colouring().search.clone();
        // In a narrow window it leaves room for the warnings on its line.
        let width = (ui.available_size_before_wrap().x - 170.0).clamp(110.0, 160.0);
        let field =
            ui.add(egui::TextEdit::singleline(&mut search.text).hint_text("Search functions").desired_width(width));
        let field = field.accessible_name("Search functions").on_hover_text(Action::Search.tooltip(ui.ctx()));
        // After the field is drawn, so that it does not also receive the key that asked for it.
        if std::mem::take(&mut self.wants_focus) {
            field.request_focus();
        }
        ui.toggle_value(&mut search.is_regex, ".*").on_hover_text("Take the search as a regular expression");
        if search != bench.view.colouring().search {
            bench.colour(|colouring| colouring.search = search);
        }
        if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            bench.act(Action::NextMatch);
        }
        match &bench.view.paint().found {
            None => {}
            Some(Err(problem)) => _ = ui.colored_label(ui.visuals().warn_fg_color, text::shortened(problem, 40)),
            Some(Ok(_)) => {
                let question = (bench.view.scope().clone(), Same(bench.view.paint().clone()));
                let count = self.count.ask(bench.jobs, question, |(scope, Same(paint))| match &paint.found {
                    Some(Ok(matches)) => function::count(&scope, scope.trace.clock.run, &|function| matches[function]),
                    _ => 0,
                });
                ui.label(count.map_or("…".into(), |count| text::counted(*count, "call")))
                    .on_hover_text("In the whole run, on the shown lanes");
                bench.button(ui, "Previous", Action::PreviousMatch);
                bench.button(ui, "Next", Action::NextMatch);
                bench.button(ui, "Longest", Action::LongestMatch);
            }
        }
    }
}
