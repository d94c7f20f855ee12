//! Searches that run in the background, and change the view when they end.

use super::bench::{Finder, changed};
use super::job::{Job, Jobs};
use super::timeline::Timeline;
use crate::query::{Item, function};
use crate::trace::{FunctionId, LaneId};
use crate::view::{Command, Order, View};

#[derive(Default)]
pub struct Errands {
    finding: Option<Job<(Option<Item>, bool)>>,
    sorting: Option<Job<Vec<LaneId>>>,
}

impl Errands {
    /// What it finds is selected, and if `go` the view moves there.
    pub fn find(&mut self, find: Finder, go: bool, jobs: &Jobs) {
        self.finding = Some(jobs.start(move || (find(), go)));
    }

    pub fn sort_lanes(&mut self, view: &View, function: FunctionId, jobs: &Jobs) {
        let (scope, span) = (view.scope().clone(), view.focus());
        self.sorting = Some(jobs.start(move || {
            let mut ranks = function::by_rank(&scope, span, function);
            ranks.sort_by_key(|(_, totals)| std::cmp::Reverse(totals.inclusive));
            ranks.into_iter().flat_map(|(process, _)| scope.trace.processes[process].lane_ids()).collect()
        }));
    }

    /// Carries out those that have ended. If a search has, it returns whether that found anything.
    pub fn finish(&mut self, view: &mut View, timeline: &mut Timeline) -> Option<bool> {
        if let Some(lanes) = Job::finish(&mut self.sorting) {
            timeline.scroll_to(lanes.first().copied());
            view.apply(Command::Arrange(changed(view.arrangement(), |own| own.order = Order::Listed(lanes))));
        }
        let (found, go) = Job::finish(&mut self.finding)?;
        if let Some(item) = found {
            view.apply(if go { Command::Reveal(item) } else { Command::Select(found) });
            timeline.scroll_to(view.selected_lane());
        }
        Some(found.is_some())
    }
}
