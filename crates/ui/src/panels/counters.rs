//! The list of counters, with the controls that plot, derive and choose them.

use std::collections::BTreeSet;
use std::sync::Arc;

use eframe::egui;
use model::query::{TableKind, Value};
use model::{Failure, Legend, Priority, Track, text};
use report::why_empty;
use scene::{Command, DerivedTrack, Recipe, ShadedTrack};

use crate::edit::{changed, toggle};
use crate::frame::{FrameContext, Request};
use crate::table::PagedTable;
use crate::widgets::{Dropdown, Field, FieldLook, Split};
use crate::work::Job;

#[derive(Default)]
pub struct CountersPanel {
    pub table: PagedTable,
    /// The name of the one that the controls act on.
    chosen: Option<Arc<str>>,
    formula: Field,
    deriving: Option<Job<Result<DerivedTrack, Failure>>>,
}

impl CountersPanel {
    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        self.finish_deriving(frame);
        let tracks = frame.view.tracks();
        let mut split = Split::side_by_side(ui, 0.75);
        self.table.ask(frame, TableKind::Counters { tracks: tracks.iter().map(|track| track.id).collect() });
        if let Some(Value::Text(name)) = self.table.show(&mut split.first, frame, why_empty::COUNTERS).clicked {
            self.chosen = Some(name);
        }
        let Some(track) = tracks.iter().find(|track| Some(&track.name) == self.chosen.as_ref()).or(tracks.first())
        else {
            return;
        };
        egui::ScrollArea::vertical()
            .auto_shrink(false)
            .show(&mut split.second, |ui| self.controls(ui, frame, track.clone()));
    }

    fn controls(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext, track: Arc<Track>) {
        let about = text::shortened(&track.description, 600);
        ui.label(egui::RichText::new(text::shortened(&track.name, 80)).size(14.5))
            .on_hover_text(format!("{about}\nClick a row to choose another counter"));
        plot_switch(ui, frame, &track);
        shading_switch(ui, frame, ShadedTrack { track: track.clone(), is_heat: true });
        shading_switch(ui, frame, ShadedTrack { track: track.clone(), is_heat: false });
        let hint = "Accumulated counters show as rates. This adds one with the values themselves.";
        if track.mode.is_accumulated() && ui.button("Add as recorded").on_hover_text(hint).clicked() {
            self.derive(frame, Recipe::AsRecorded(track.name.to_string()));
        }
        let field = ui.horizontal(|ui| {
            let width = ui.available_width() - 56.0;
            self.formula.edit(
                ui,
                FieldLook { name: "Derive", example: "ipc = instructions / cycles", width },
                String::new(),
            )
        });
        match field.inner {
            Some(typed) if typed.trim().is_empty() => self.formula.reset(),
            Some(typed) => self.derive(frame, Recipe::Formula(typed)),
            None => {}
        }
        self.formula.show_problem(ui);
    }

    /// What is wrong with a formula goes under its field, and not into a notice.
    fn derive(&mut self, frame: &FrameContext, recipe: Recipe) {
        let among = frame.view.tracks();
        self.deriving =
            Some(frame.connection.start(Priority::Normal, move |asker| match recipe.derive(asker, &among) {
                Err(problem @ Failure::Formula { .. }) => Ok(Err(problem)),
                other => other.map(Ok),
            }));
    }

    fn finish_deriving(&mut self, frame: &mut FrameContext) {
        match Job::finish(&mut self.deriving) {
            Some(Ok(derived)) => {
                self.chosen = Some(derived.track.name.clone());
                frame.apply(Command::Derived(derived));
                self.formula.reset();
            }
            Some(Err(problem)) => self.formula.refuse(&problem),
            None => {}
        }
    }
}

fn plot_switch(ui: &mut egui::Ui, frame: &mut FrameContext, track: &Arc<Track>) {
    let mut is_plotted = frame.view.arrangement().plotted.contains(track);
    let switch = ui.checkbox(&mut is_plotted, "Plot under its lanes");
    if switch.on_hover_text("A row of its own under each lane that records it").changed() {
        frame.arrange(|arrangement| {
            arrangement.plotted.retain(|other| other != track);
            if is_plotted {
                arrangement.plotted.push(track.clone());
            }
        });
    }
}

fn shading_switch(ui: &mut egui::Ui, frame: &mut FrameContext, shading: ShadedTrack) {
    let mut is_on = frame.view.colouring().shading.as_ref() == Some(&shading);
    let switch = if shading.is_heat {
        ui.checkbox(&mut is_on, "Heat map over all lanes").on_hover_text("Its level as a colour, in place of the calls")
    } else {
        ui.checkbox(&mut is_on, "Lay over the timeline").on_hover_text("Its level as a line, over the calls")
    };
    if switch.changed() {
        frame.colour(|colouring| colouring.shading = is_on.then_some(shading));
    }
}

/// Which counters the profile shows for each group's functions.
#[derive(Default)]
pub struct CounterChooser {
    /// The group whose set of counters is being chosen; empty for the default set.
    group: String,
}

impl CounterChooser {
    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        if frame.catalogue().contents.synchronous_counters.is_empty() {
            return;
        }
        Dropdown::new("Counter columns", "Choose which counters go with each group of functions").show(ui, |ui| {
            ui.set_width(320.0);
            ui.horizontal_wrapped(|ui| self.groups(ui, &frame.catalogue().legend));
            ui.separator();
            self.counters(ui, frame);
        });
    }

    fn groups(&mut self, ui: &mut egui::Ui, legend: &Legend) {
        ui.selectable_value(&mut self.group, String::new(), "Default")
            .on_hover_text("For the groups that have no set of their own");
        for id in legend.groups.indices().filter(|id| legend.group_of.contains(id)) {
            let name = &legend.groups[id].name;
            ui.selectable_value(&mut self.group, name.clone(), format!("For {}", text::shortened(name, 30)))
                .on_hover_text("Choose the counters for this group's functions");
        }
    }

    fn counters(&self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let names = || frame.view.catalogue().contents.synchronous_counters.iter().map(|name| name.to_string());
        let sets = frame.view.counter_sets();
        let of_group = sets.get(&self.group);
        let set: BTreeSet<_> = of_group.or(sets.get("")).cloned().unwrap_or_else(|| names().collect());
        let choose = |set| Request::ChooseCounters { group: self.group.clone(), set };
        for name in names() {
            let switch = ui.checkbox(&mut set.contains(&name), text::shortened(&name, 50));
            if switch.on_hover_text("Give it a column in the profile").changed() {
                frame.request(choose(Some(changed(&set, |set| toggle(set, name)))));
            }
        }
        if of_group.is_some() && ui.button("Forget this choice").on_hover_text("Go back to the default set").clicked() {
            frame.request(choose(None));
        }
    }
}
