//! The analysis in the background: first the waits and the critical path, then the findings.

use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui;

use super::actions::Action;
use super::bench::Bench;
use super::job::{Job, Jobs};
use crate::analysis::{Analysis, Cancel};
use crate::findings::{self, Finding};
use crate::query::Filter;
use crate::threads;
use crate::trace::Trace;
use crate::view::{Command, View};

/// With more messages and collectives than this, it takes gigabytes, and starts only when asked to.
const MOST_UNASKED: usize = 30_000_000;

pub struct Analyst {
    /// None while it is not to run.
    cancel: Option<Arc<Cancel>>,
    analysing: Option<Job<Option<Analysis>>>,
    finding: Option<Job<Vec<Finding>>>,
    /// Of the whole run after start-up, whatever the view: they must not change when one leads somewhere.
    pub findings: Option<Arc<Vec<Finding>>>,
    is_due: bool,
}

impl Drop for Analyst {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Analyst {
    pub fn new(trace: &Trace) -> Self {
        let size: usize = trace.lanes.iter().map(|lane| lane.receives.len() + lane.collective_members.len()).sum();
        Analyst { cancel: None, analysing: None, finding: None, findings: None, is_due: size <= MOST_UNASKED }
    }

    pub fn is_running(&self) -> bool {
        self.cancel.is_some() || self.is_due
    }

    pub fn start(&mut self) {
        self.is_due = self.cancel.is_none() && self.findings.is_none();
    }

    pub fn stop(&mut self) {
        self.cancel.take().into_iter().for_each(|cancel| cancel.set());
        (self.analysing, self.finding, self.is_due) = (None, None, false);
    }

    /// Even on idle cores, its page faults and cache misses slow a gesture's pictures.
    pub fn hold_for(&self, time: Duration) {
        self.cancel.iter().for_each(|cancel| cancel.hold_until(Instant::now() + time));
    }

    /// Takes the next step, if the last one is done.
    pub fn advance(&mut self, view: &mut View, jobs: &Jobs) {
        if let Some(analysis) = Job::finish(&mut self.analysing).flatten() {
            view.apply(Command::Analysed(Arc::new(analysis)));
            self.is_due = true;
        }
        self.findings = Job::finish(&mut self.finding).map(Arc::new).or(self.findings.take());
        if std::mem::take(&mut self.is_due) {
            let (cancel, scope, span) = (
                self.cancel.get_or_insert_default().clone(),
                view.scope().filtered(Filter::default()),
                view.after_start_up(),
            );
            match scope.analysis {
                None => {
                    self.analysing = Some(jobs.start(move || threads::aside(|| Analysis::new(&scope.trace, &cancel))))
                }
                Some(_) => {
                    self.finding =
                        Some(jobs.start(move || threads::aside(|| findings::findings(&scope, span, &cancel))))
                }
            }
        }
        self.cancel.take_if(|_| self.analysing.is_none() && self.finding.is_none());
    }

    /// Stands in for a panel whose answer is not there yet.
    pub fn placeholder(&self, ui: &mut egui::Ui, bench: &mut Bench) {
        ui.vertical_centered(|ui| {
            ui.add_space(ui.available_height() / 4.0);
            let is_running = self.is_running();
            ui.weak(if is_running {
                "Looking for waiting and its causes…"
            } else {
                "The run has not been analysed. That takes about 4 bytes of memory for each event."
            });
            let action = if is_running { Action::StopAnalysis } else { Action::Analyse };
            bench.button(ui, action.label(), action);
        });
    }
}
