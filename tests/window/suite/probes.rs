//! What tests read out of a window.

use std::sync::Arc;

use eframe::egui::{OutputCommand, Rect};
use egui_kittest::kittest::{NodeT, Queryable};
use model::{FunctionId, Item, LaneId, Span, Tick};
use scene::{Image, Picture, Shape, View};

use super::driver::Window;

impl Window {
    pub fn view(&self) -> &View {
        &self.run().view
    }

    pub fn label_with(&self, words: &str) -> String {
        self.harness.get_all_by_label_contains(words).next().unwrap().accesskit_node().label().unwrap_or_default()
    }

    pub fn title(&self) -> String {
        self.view().catalogue().facts.title()
    }

    pub fn lanes_area(&self) -> Rect {
        self.run().timeline.viewport.area
    }

    pub fn picture(&self) -> Arc<Picture> {
        self.run().timeline.pictures.shown.clone().unwrap()
    }

    pub fn lanes_image(&self) -> Arc<Image> {
        let Shape::Image(_, image) = &self.picture().lanes.shapes[0] else { panic!("the lanes' image comes first") };
        image.clone()
    }

    /// The visible range, in percent of the run.
    pub fn range(&self) -> [u64; 2] {
        let span = self.view().span();
        let run = self.view().catalogue().clock.run;
        [span.start, span.end].map(|tick| (tick.since(run.start) as f64 * 100.0 / run.ticks() as f64).round() as u64)
    }

    pub fn visible_percent(&self) -> u64 {
        let [from, to] = self.range();
        to - from
    }

    /// Of the first four rows.
    pub fn first_lanes(&self) -> Vec<u32> {
        self.view().rows().iter().map(|row| row.lanes[0].0).take(4).collect()
    }

    pub fn function(&self, name: &str) -> FunctionId {
        self.view().catalogue().functions.position(|function| &*function.name == name).unwrap()
    }

    pub fn selected_function(&self) -> String {
        assert!(matches!(self.view().selected(), Some(Item::Call(_))), "no call is selected");
        self.view().catalogue().functions[self.view().selected_function().unwrap()].name.to_string()
    }

    pub fn selected_lane(&self) -> LaneId {
        self.view().selected_lane().unwrap()
    }

    /// What the inspector's button copies.
    pub fn copied(&mut self) -> String {
        self.harness.get_by_label("Copy").click_accesskit();
        self.harness.step();
        let copy = |command: &OutputCommand| match command {
            OutputCommand::CopyText(text) => Some(text.clone()),
            _ => None,
        };
        self.harness.output().platform_output.commands.iter().find_map(copy).unwrap()
    }
}

pub fn span(start: u64, end: u64) -> Span {
    Span { start: Tick(start), end: Tick(end) }
}

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} are not all in\n{text}");
}
