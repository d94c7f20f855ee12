//! The tooltip on the lanes.

use std::sync::Arc;

use eframe::egui::{self, TextWrapMode};
use model::query::{Details, Found, Selection, Subject};
use model::{Asker, Failure, Topology, text};
use scene::{CounterProbe, Hit, Picture, Point};

use crate::frame::FrameContext;
use crate::work::{Latest, Superseded, Task};

#[derive(Clone, PartialEq)]
struct FindHit {
    subject: Subject,
    hit: Hit,
}

impl Task for FindHit {
    type Output = Option<Found>;

    fn run(self, asker: &Asker) -> Result<Option<Found>, Failure> {
        self.hit.find(asker, &self.subject)
    }
}

#[derive(Clone, PartialEq)]
struct DescribeLevel(CounterProbe);

impl Task for DescribeLevel {
    type Output = Option<String>;

    fn run(self, asker: &Asker) -> Result<Option<String>, Failure> {
        let DescribeLevel(probe) = self;
        Ok(asker.ask(probe.question.clone())?.map(|reading| probe.describe(&reading)))
    }
}

/// It shows the last answer until the next comes, and so does not flicker while the pointer moves.
#[derive(Default)]
pub struct Tooltip {
    item: Latest<FindHit>,
    level: Latest<DescribeLevel>,
}

impl Tooltip {
    pub fn ui(&mut self, frame: &FrameContext, response: &egui::Response, picture: &Picture, at: Point) {
        let selection = self.item(frame, picture.hit(at));
        let note = self.level(frame, picture.counter_at(at)).or_else(|| describe_shared_row(frame, picture, at));
        if selection.is_none() && note.is_none() {
            return;
        }
        let anchor = egui::PopupAnchor::Pointer;
        egui::Tooltip::always_open(response.ctx.clone(), response.layer_id, response.id, anchor).gap(16.0).show(|ui| {
            ui.set_max_width(420.0);
            if let Some(note) = note {
                ui.label(note);
            }
            if let Some(selection) = selection {
                show_briefly(ui, &selection.details);
            }
        });
    }

    fn item(&mut self, frame: &FrameContext, hit: Option<Hit>) -> Option<Arc<Selection>> {
        let Some(hit) = hit else {
            self.item = Latest::default();
            return None;
        };
        let last =
            self.item.ask(frame.connection, FindHit { subject: frame.whole_run(), hit }, Superseded::Overtake)?;
        Some(last.answer.as_ref()?.selection.clone())
    }

    fn level(&mut self, frame: &FrameContext, probe: Option<CounterProbe>) -> Option<String> {
        let Some(probe) = probe else {
            self.level = Latest::default();
            return None;
        };
        self.level.ask(frame.connection, DescribeLevel(probe), Superseded::Overtake)?.answer.clone()
    }
}

fn describe_shared_row(frame: &FrameContext, picture: &Picture, at: Point) -> Option<String> {
    let geometry = &picture.request.geometry;
    let row = geometry.layout.row_at(at.y, geometry.scroll)?;
    let lanes = Some(geometry.layout.rows[row].row.lanes.len()).filter(|&lanes| lanes > 1)?;
    let which = match picture.representative(row) {
        Some(lane) => format!("{}, one of ", text::shortened(&frame.catalogue().lane_name(lane), 80)),
        None => String::new(),
    };
    Some(format!("{which}{lanes} lanes. Click the row's name to see each."))
}

fn show_briefly(ui: &mut egui::Ui, details: &Details) {
    ui.label(egui::RichText::new(text::shortened(&details.title, 600)).size(14.5));
    egui::Grid::new("tooltip").spacing([10.0, 0.0]).min_row_height(16.0).max_col_width(340.0).show(ui, |ui| {
        for line in details.lines.iter().filter(|line| line.is_brief) {
            let wrap_mode = if line.value.len() > 55 { TextWrapMode::Wrap } else { TextWrapMode::Extend };
            ui.weak(&line.label);
            ui.add(egui::Label::new(text::shortened(&line.value, 300)).wrap_mode(wrap_mode));
            ui.end_row();
        }
    });
}
