//! The analysis in the background: first the waits and the critical path, then the findings.

use std::task::Poll;
use std::time::Duration;

use eframe::egui;
use model::query::{Analyse, Analysed, Diagnosis, Findings, HoldIdleWork, Subject};
use model::{Catalogue, Filter, Priority, Storage};
use scene::{Command, View};

use crate::actions::Action;
use crate::frame::FrameContext;
use crate::work::{Connection, Job};

/// With more messages and collectives than this, it takes gigabytes. Without an index it then starts only when asked to.
const MOST_UNASKED: u64 = 30_000_000;

enum Stage {
    Stopped,
    Due,
    Analysing(Job<Analysed>),
    Diagnosing(Job<Diagnosis>),
    Done(Diagnosis),
}

pub struct Analyst {
    stage: Stage,
    holding: Option<Job<()>>,
}

/// The whole run after start-up, whatever the view: the findings must not change when one leads somewhere.
pub fn subject_of_findings(view: &View) -> Subject {
    view.subject(view.catalogue().after_start_up).filtered(Filter::default())
}

impl Analyst {
    pub fn new(catalogue: &Catalogue) -> Self {
        let is_cheap = catalogue.storage == Storage::Indexed || catalogue.contents.possible_waits <= MOST_UNASKED;
        let stage = if is_cheap { Stage::Due } else { Stage::Stopped };
        Analyst { stage, holding: None }
    }

    pub fn diagnosis(&self) -> Option<&Diagnosis> {
        if let Stage::Done(diagnosis) = &self.stage { Some(diagnosis) } else { None }
    }

    pub fn is_running(&self) -> bool {
        matches!(self.stage, Stage::Due | Stage::Analysing(_) | Stage::Diagnosing(_))
    }

    pub fn can_start(&self) -> bool {
        matches!(self.stage, Stage::Stopped)
    }

    pub fn start(&mut self) {
        if self.can_start() {
            self.stage = Stage::Due;
        }
    }

    pub fn stop(&mut self) {
        if self.is_running() {
            self.stage = Stage::Stopped;
        }
    }

    /// Even on idle cores, its page faults and cache misses slow a gesture's pictures.
    pub fn hold_for(&mut self, duration: Duration, connection: &Connection) {
        Job::finish(&mut self.holding);
        self.holding.get_or_insert_with(|| connection.ask(HoldIdleWork { duration }, Priority::Normal));
    }

    /// Takes the next step, if the last one is done.
    pub fn advance(&mut self, view: &mut View, connection: &Connection) {
        let diagnose = |view: &View| {
            Stage::Diagnosing(connection.ask(Findings { subject: subject_of_findings(view) }, Priority::Idle))
        };
        self.stage = match &self.stage {
            Stage::Stopped | Stage::Done(_) => return,
            Stage::Due if view.analysed().is_some() => diagnose(view),
            Stage::Due => Stage::Analysing(connection.ask(Analyse, Priority::Idle)),
            Stage::Analysing(job) => match job.poll() {
                Poll::Pending => return,
                Poll::Ready(None) => Stage::Stopped,
                Poll::Ready(Some(analysed)) => {
                    view.apply(Command::Analysed(analysed));
                    diagnose(view)
                }
            },
            Stage::Diagnosing(job) => match job.poll() {
                Poll::Pending => return,
                Poll::Ready(diagnosis) => diagnosis.map_or(Stage::Stopped, Stage::Done),
            },
        };
    }

    /// Stands in for a panel whose answer is not there yet.
    pub fn placeholder(&self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        ui.vertical_centered(|ui| {
            ui.add_space(ui.available_height() / 4.0);
            let action = if self.is_running() {
                ui.weak("Looking for waiting and its causes…");
                Action::StopAnalysis
            } else {
                ui.weak("The run has not been analysed. That takes about 7 bytes of memory for each event.");
                Action::Analyse
            };
            frame.button(ui, action.label(), action);
        });
    }
}
