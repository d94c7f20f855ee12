//! Everything about the selected call, message or collective.

use eframe::egui::{self, Label, RichText};
use model::query::{CallLengths, CompareCall, DetailLine, Details, Selection, Target};
use model::{Clock, Item, LaneCall, text};

use crate::actions::Action;
use crate::frame::FrameContext;
use crate::lookup::Effect;
use crate::work::Latest;

/// Longer names and call paths are shortened on screen, but copied whole.
const LONGEST_SHOWN: usize = 600;
/// After the lane, the start, and the inclusive and exclusive times.
const PLACE_OF_COMPARISON: usize = 4;

#[derive(Default)]
pub struct Inspector {
    other_calls: Latest<CompareCall>,
}

impl Inspector {
    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext, selection: &Selection) {
        let mut details = selection.details.clone();
        if let Item::Call(call) = selection.item {
            details.lines.insert(PLACE_OF_COMPARISON, self.comparison(frame, call));
        }
        ui.add(Label::new(RichText::new(text::shortened(&details.title, LONGEST_SHOWN)).size(15.0)).wrap());
        ui.horizontal_wrapped(|ui| buttons(ui, frame, selection, &details));
        ui.spacing_mut().item_spacing.y = 2.0;
        for line in &details.lines {
            ui.horizontal_top(|ui| show_line(ui, frame, line));
        }
    }

    fn comparison(&mut self, frame: &FrameContext, call: LaneCall) -> DetailLine {
        let question = CompareCall { subject: frame.whole_run(), call };
        let last = frame.ask(&mut self.other_calls, question.clone()).filter(|last| last.question == question);
        let value = last.map_or("…".into(), |last| describe_others(&frame.catalogue().clock, last.answer));
        DetailLine { label: "Compared".into(), value, link: None, is_brief: false }
    }
}

fn describe_others(clock: &Clock, others: Option<CallLengths>) -> String {
    match others {
        None => "its only call on the shown lanes".into(),
        Some(CallLengths { calls: 1, longest, .. }) => format!("its one other call takes {}", clock.duration(longest)),
        Some(CallLengths { calls, total, shortest, longest, shorter }) => format!(
            "longer than {}% of {}; they take {} to {}, {} on average",
            shorter * 100 / calls,
            text::counted(calls, "other call"),
            clock.duration(shortest),
            clock.duration(longest),
            text::duration(clock.seconds(total) / calls as f64)
        ),
    }
}

fn buttons(ui: &mut egui::Ui, frame: &mut FrameContext, selection: &Selection, details: &Details) {
    frame.button(ui, "Zoom to", Action::FrameSelection);
    frame.button(ui, "Measure", Action::Measure);
    if let Item::Message(_) = selection.item {
        frame.button(ui, "Sender", Action::ToSender);
        frame.button(ui, "Receiver", Action::ToReceiver);
    }
    if selection.wait.is_some() {
        frame.button(ui, "Cause", Action::ToCause);
    }
    if selection.source.is_some() {
        frame.button(ui, "Source", Action::ShowSource);
    }
    if frame.view.can_jump_back() {
        frame.button(ui, "Back", Action::JumpBack);
    }
    if ui.button("Copy").on_hover_text("Copy all of this as text").clicked() {
        ui.ctx().copy_text(details.as_text());
    }
    if let Some(function) = selection.function {
        let menu = ui.menu_button("More ▾", |ui| frame.function_menu(ui, function));
        menu.response.on_hover_text("Highlight or hide this function, or sort by it");
    }
}

fn show_line(ui: &mut egui::Ui, frame: &mut FrameContext, line: &DetailLine) {
    const LABEL_WIDTH: f32 = 92.0;
    ui.allocate_ui_with_layout(egui::vec2(LABEL_WIDTH, 0.0), egui::Layout::top_down(egui::Align::Min), |ui| {
        ui.set_width(LABEL_WIDTH);
        ui.add(Label::new(RichText::new(text::shortened(&line.label, 60)).weak()).wrap());
    });
    let value = text::shortened(&line.value, LONGEST_SHOWN);
    ui.vertical(|ui| {
        let Some(item) = line.link else {
            ui.add(Label::new(value).wrap());
            return;
        };
        if ui.link(value).on_hover_text("Go there").clicked() {
            frame.look_up(Target::Item(item), Effect::Reveal);
        }
    });
}
