//! Says that a run's source does not answer, and tries it again. The view stays meanwhile.

use eframe::egui;
use model::query::{LoadTimings, Timings};
use model::{Failure, Priority};

use crate::actions::Action;
use crate::widgets::Prose;
use crate::work::{Connection, Job};

const SECONDS_BETWEEN_ATTEMPTS: f64 = 5.0;

#[derive(Default)]
pub struct OutageBar {
    /// Any cheap question reconnects.
    attempt: Option<Job<LoadTimings>>,
    /// On egui's clock.
    next_attempt: Option<f64>,
}

impl OutageBar {
    pub fn ui(&mut self, ui: &mut egui::Ui, connection: &Connection, id: &'static str) -> Option<Action> {
        Job::finish(&mut self.attempt);
        let cause = connection.outage().cause()?;
        let bar = |ui: &mut egui::Ui| {
            let mut reloads = false;
            match cause {
                Failure::Disconnected { may_pass, .. } => self.reconnect(ui, connection, may_pass),
                _ => {
                    reloads = ui
                        .button(Action::Reload.label())
                        .on_hover_text("Open the archive again, with this view")
                        .clicked()
                }
            }
            ui.vertical(|ui| ui.warning(&cause.to_string().replace('\n', " ")));
            reloads.then_some(Action::Reload)
        };
        egui::Panel::top(id).show(ui, |ui| ui.horizontal_top(bar).inner).inner
    }

    fn reconnect(&mut self, ui: &mut egui::Ui, connection: &Connection, may_pass: bool) {
        if self.attempt.is_some() {
            ui.weak("Reconnecting…");
            return;
        }
        let now = ui.input(|input| input.time);
        let due = *self.next_attempt.get_or_insert(now + SECONDS_BETWEEN_ATTEMPTS);
        if ui.button("Reconnect").on_hover_text("Log in again, and keep this view").clicked()
            || (may_pass && now >= due)
        {
            self.attempt = Some(connection.ask(Timings, Priority::Normal));
            self.next_attempt = None;
        } else if may_pass {
            ui.ctx().request_repaint_after_secs((due - now) as f32);
        }
    }
}
