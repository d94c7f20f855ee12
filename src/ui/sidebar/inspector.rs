//! Everything about the selected call, message or collective.

use std::sync::Arc;

use eframe::egui::{self, Label, RichText};

use crate::query::function::{self, Found, Lengths};
use crate::query::{Item, Scope};
use crate::report::details::{Details, Line};
use crate::text;
use crate::trace::{Clock, FunctionId};
use crate::ui::actions::Action;
use crate::ui::bench::Bench;
use crate::ui::job::Latest;
use crate::view::Command;

#[derive(Default)]
pub struct Inspector {
    lengths: Latest<(Arc<Scope>, FunctionId, Found), Option<Lengths>>,
}

fn comparison(clock: &Clock, others: Option<Lengths>) -> String {
    match others {
        None => "its only call on the shown lanes".into(),
        Some(Lengths { calls: 1, longest, .. }) => format!("its one other call takes {}", clock.duration(longest)),
        Some(Lengths { calls, total, shortest, longest, shorter }) => format!(
            "longer than {}% of {}; they take {} to {}, {} on average",
            shorter * 100 / calls,
            text::counted(calls, "other call"),
            clock.duration(shortest),
            clock.duration(longest),
            text::duration(clock.seconds(total) / calls as f64)
        ),
    }
}

impl Inspector {
    pub fn ui(&mut self, ui: &mut egui::Ui, bench: &mut Bench, item: Item) {
        let (trace, mut details) = (bench.trace(), Details::of(bench.view.scope(), item));
        if let (Some(function), Item::Call(lane, call)) = (bench.selected_function(), item) {
            let question = (bench.view.scope().clone(), function, (lane, call));
            let ask = |(scope, function, found): (Arc<Scope>, _, _)| {
                function::lengths(&scope, scope.trace.clock.run, function, Some(found))
            };
            let lengths =
                bench.ask(&mut self.lengths, question.clone(), ask).filter(|_| self.lengths.has_answered(&question));
            let value = lengths.map_or("…".into(), |lengths| comparison(&trace.clock, *lengths));
            details.lines.insert(4, Line { label: "Compared".into(), value, link: None, is_brief: false });
        }
        ui.add(Label::new(RichText::new(Details::shown(&details.title)).size(15.0)).wrap());
        ui.horizontal_wrapped(|ui| {
            bench.button(ui, "Zoom to", Action::FrameSelection);
            bench.button(ui, "Measure", Action::Measure);
            if let Item::Message(_) = item {
                bench.button(ui, "Sender", Action::ToSender);
                bench.button(ui, "Receiver", Action::ToReceiver);
            }
            if bench.view.selected_wait().is_some() {
                bench.button(ui, "Cause", Action::ToCause);
            }
            if bench.view.can_jump_back() {
                bench.button(ui, "Back", Action::JumpBack);
            }
            if ui.button("Copy").on_hover_text("Copy all of this as text").clicked() {
                ui.ctx().copy_text(details.as_text());
            }
            if let Some(function) = bench.selected_function() {
                ui.menu_button("More ▾", |ui| bench.function_menu(ui, function))
                    .response
                    .on_hover_text("Highlight or hide this function, or sort by it");
            }
        });
        ui.spacing_mut().item_spacing.y = 2.0;
        for line in &details.lines {
            ui.horizontal_top(|ui| {
                ui.allocate_ui_with_layout(egui::vec2(92.0, 0.0), egui::Layout::top_down(egui::Align::Min), |ui| {
                    ui.set_width(92.0);
                    ui.add(Label::new(RichText::new(text::shortened(&line.label, 60)).weak()).wrap());
                });
                ui.vertical(|ui| match line.link {
                    Some(target) if ui.link(Details::shown(&line.value)).on_hover_text("Go there").clicked() => {
                        bench.apply(Command::Reveal(target))
                    }
                    Some(_) => {}
                    None => _ = ui.add(Label::new(Details::shown(&line.value)).wrap()),
                });
            });
        }
    }
}
