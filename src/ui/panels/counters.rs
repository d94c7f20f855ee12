//! The list of counters, with the controls that plot and derive them.

use std::collections::BTreeSet;
use std::sync::Arc;

use eframe::egui;

use crate::query::counters::{self, Track};
use crate::report::why_empty;
use crate::report::{Value, record_tables};
use crate::text;
use crate::trace::Trace;
use crate::ui::bench::{Bench, Request, changed, toggle};
use crate::ui::job::Job;
use crate::ui::widgets::table::Report;
use crate::ui::widgets::{Field, dropdown};
use crate::view::Shading;

#[derive(Default)]
pub struct CountersPanel {
    pub report: Report<Vec<Arc<Track>>>,
    /// The archive's counters, after those that the user derived.
    tracks: Vec<Arc<Track>>,
    /// The one that the controls act on.
    chosen: usize,
    /// The names of those that the profile can show.
    synchronous: Vec<String>,
    /// The group whose set of counters is being chosen; empty for the default set.
    group: String,
    formula: Field,
    deriving: Option<Job<Result<Track, String>>>,
}

impl CountersPanel {
    pub fn new(trace: &Trace) -> Self {
        let synchronous =
            counters::synchronous(trace).into_iter().map(|id| trace.counters[id].name.to_string()).collect();
        CountersPanel { tracks: counters::tracks(trace), synchronous, ..Self::default() }
    }

    pub fn ui(&mut self, ui: &mut egui::Ui, bench: &mut Bench) {
        match Job::finish(&mut self.deriving) {
            Some(Ok(track)) => {
                self.tracks.retain(|own| own.name != track.name);
                self.tracks.insert(0, Arc::new(track));
                self.chosen = 0;
                self.formula.reset();
            }
            Some(Err(problem)) => self.formula.problem = Some(problem),
            None => {}
        }
        let [mut table, mut controls] = super::split(ui, 0.7);
        let build = |scope: &_, span, tracks: Vec<_>| record_tables::counters(scope, span, &tracks);
        self.report.ui_with(&mut table, bench, (self.tracks.clone(), build), why_empty::COUNTERS);
        if let Some((row, table)) = self.report.view.clicked.zip(self.report.shown.as_ref()) {
            self.chosen =
                self.tracks.iter().position(|track| table.cell(row, 0) == Value::text(&*track.name)).unwrap_or(0);
        }
        egui::ScrollArea::vertical().auto_shrink(false).show(&mut controls, |ui| self.controls(ui, bench));
    }

    fn controls(&mut self, ui: &mut egui::Ui, bench: &mut Bench) {
        let Some(track) = self.tracks.get(self.chosen).cloned() else { return };
        let about = text::shortened(&track.description, 600);
        ui.label(egui::RichText::new(text::shortened(&track.name, 80)).size(14.5))
            .on_hover_text(format!("{about}\nClick a row to choose another counter"));
        let mut is_plotted = bench.view.arrangement().plotted.contains(&track);
        if ui
            .checkbox(&mut is_plotted, "Plot under its lanes")
            .on_hover_text("A row of its own under each lane that records it")
            .changed()
        {
            bench.arrange(|own| {
                if is_plotted { own.plotted.push(track.clone()) } else { own.plotted.retain(|other| *other != track) }
            });
        }
        for (is_heat, label, hint) in [
            (true, "Heat map over all lanes", "Its level as a colour, in place of the calls"),
            (false, "Lay over the timeline", "Its level as a line, over the calls"),
        ] {
            let shading = Some(Shading { track: track.clone(), is_heat });
            let mut is_on = bench.view.colouring().shading == shading;
            if ui.checkbox(&mut is_on, label).on_hover_text(hint).changed() {
                bench.colour(|colouring| colouring.shading = shading.filter(|_| is_on));
            }
        }
        let hint = "Accumulated counters show as rates. This adds one with the values themselves.";
        if track.mode.is_accumulated() && ui.button("Add as recorded").on_hover_text(hint).clicked() {
            self.deriving = Some(bench.jobs.start(move || Ok(track.as_recorded())));
        }
        let field = ui.horizontal(|ui| {
            let width = ui.available_width() - 56.0;
            self.formula
                .ui(ui, ["Derive", "ipc = instructions / cycles"], width, String::new(), |typed| Ok(typed.to_owned()))
        });
        if let Some(formula) = field.inner.filter(|formula| !formula.trim().is_empty()) {
            self.formula.keep(formula.clone());
            let (trace, tracks) = (bench.view.trace().clone(), self.tracks.clone());
            self.deriving = Some(bench.jobs.start(move || Track::derived(&trace, &tracks, &formula)));
        }
        self.formula.show_problem(ui);
    }

    /// Which counters the profile shows for each group's functions.
    pub fn choose_for_groups(&mut self, ui: &mut egui::Ui, bench: &mut Bench) {
        if self.synchronous.is_empty() {
            return;
        }
        let legend = &bench.view.scope().legend;
        dropdown(ui, "Counter columns", "Choose which counters go with each group of functions", false, |ui| {
            ui.set_width(320.0);
            ui.horizontal_wrapped(|ui| {
                ui.selectable_value(&mut self.group, String::new(), "Default")
                    .on_hover_text("For the groups that have no set of their own");
                for (_, group) in legend.groups.pairs().filter(|(id, _)| legend.group_of.contains(id)) {
                    ui.selectable_value(
                        &mut self.group,
                        group.name.clone(),
                        format!("For {}", text::shortened(&group.name, 30)),
                    )
                    .on_hover_text("Choose the counters for this group's functions");
                }
            });
            ui.separator();
            let (own, group) = (legend.counter_sets.get(&self.group), self.group.clone());
            let set: BTreeSet<_> = own
                .or(legend.counter_sets.get(""))
                .cloned()
                .unwrap_or_else(|| self.synchronous.iter().cloned().collect());
            for name in &self.synchronous {
                if ui
                    .checkbox(&mut set.contains(name), text::shortened(name, 50))
                    .on_hover_text("Give it a column in the profile")
                    .changed()
                {
                    bench.requests.push(Request::ChooseCounters {
                        group: group.clone(),
                        set: Some(changed(&set, |set| toggle(set, name.clone()))),
                    });
                }
            }
            if own.is_some() && ui.button("Forget this choice").on_hover_text("Go back to the default set").clicked() {
                bench.requests.push(Request::ChooseCounters { group, set: None });
            }
        });
    }
}
