//! The search box, with its count and its steps.

use eframe::egui::{self, Key};
use model::query::CountCalls;
use model::text;

use crate::actions::Action;
use crate::frame::FrameContext;
use crate::work::{Latest, Superseded};

#[derive(Default)]
pub struct SearchBox {
    pub wants_focus: bool,
    count: Latest<CountCalls>,
}

impl SearchBox {
    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        self.field(ui, frame);
        match &frame.view.paint().found {
            None => self.count.cancel(),
            Some(Err(problem)) => {
                self.count.cancel();
                ui.colored_label(ui.visuals().warn_fg_color, text::shortened(&problem.to_string(), 40));
            }
            Some(Ok(functions)) => {
                let question = CountCalls { subject: frame.whole_run(), functions: functions.clone() };
                let last = self.count.ask(frame.connection, question, Superseded::Cancel);
                ui.label(last.map_or("…".into(), |last| text::counted(last.answer, "call")))
                    .on_hover_text("In the whole run, on the shown lanes");
                frame.button(ui, "Previous", Action::PreviousMatch);
                frame.button(ui, "Next", Action::NextMatch);
                frame.button(ui, "Longest", Action::LongestMatch);
            }
        }
    }

    fn field(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let mut search = frame.view.colouring().search.clone();
        // In a narrow window it leaves room for the warnings on its line.
        let width = (ui.available_size_before_wrap().x - 170.0).clamp(110.0, 160.0);
        let field = ui
            .add(egui::TextEdit::singleline(&mut search.text).hint_text("Search functions").desired_width(width))
            .accessible_name("Search functions")
            .on_hover_text(Action::Search.tooltip(ui.ctx()));
        // After the field is drawn, so that it does not also receive the key that asked for it.
        if std::mem::take(&mut self.wants_focus) {
            field.request_focus();
        }
        ui.toggle_value(&mut search.is_regex, ".*").on_hover_text("Take the search as a regular expression");
        if search != frame.view.colouring().search {
            frame.colour(|colouring| colouring.search = search);
        }
        if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            frame.act(Action::NextMatch);
        }
    }
}
