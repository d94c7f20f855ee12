//! How long frames and pictures take.

use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui::{self, mutex::Mutex};
use eframe::{egui_glow, glow::HasContext};

use super::job::Jobs;
use super::workbench::Workbench;
use crate::text;

/// Seconds, of the latest few thousand.
#[derive(Default)]
struct Times(std::collections::VecDeque<f64>);

impl Times {
    fn add(&mut self, time: Duration) {
        const KEPT: usize = 2000;
        self.0.push_front(time.as_secs_f64());
        self.0.truncate(KEPT);
    }

    /// Such as `frames: median 20.0 ms, 95th percentile 31.2 ms, of 400`.
    fn summary(&self, what: &str) -> String {
        let mut sorted = Vec::from(self.0.clone());
        sorted.sort_by(f64::total_cmp);
        let [median, slow] = [50, 95]
            .map(|percent| sorted.get(sorted.len() * percent / 100).map_or("-".into(), |&time| text::duration(time)));
        format!("{what}: median {median}, 95th percentile {slow}, of {}", sorted.len())
    }
}

#[derive(Default)]
pub struct Stopwatch {
    pub is_on: bool,
    frames: Arc<Mutex<Times>>,
    pictures: Arc<Mutex<Times>>,
}

impl Stopwatch {
    pub fn summaries(&self) -> [String; 2] {
        [self.frames.lock().summary("frames"), self.pictures.lock().summary("pictures")]
    }

    pub fn ui(&self, ui: &mut egui::Ui) {
        if self.is_on {
            egui::Panel::bottom("times").show(ui, |ui| ui.weak(self.summaries().join("   ·   ")));
        }
    }

    /// A frame of a gesture is timed from when it `started`, and a picture from when it was asked for, until OpenGL has drawn it.
    pub fn end_frame(&self, ui: &egui::Ui, workbench: &mut Workbench, jobs: &Jobs, started: Instant) {
        if let Some(asked) = workbench.timeline.arrived.take().filter(|_| self.is_on) {
            time_until_drawn(ui, asked, self.pictures.clone());
        }
        if self.is_on && !workbench.is_calm(jobs) {
            time_until_drawn(ui, started, self.frames.clone());
        }
    }
}

fn time_until_drawn(ui: &egui::Ui, started: Instant, times: Arc<Mutex<Times>>) {
    let callback = egui_glow::CallbackFn::new(move |_, painter| {
        // SAFETY: it takes no argument, and the painter's context is current.
        unsafe { painter.gl().finish() };
        times.lock().add(started.elapsed());
    });
    ui.ctx().debug_painter().add(egui::PaintCallback { rect: ui.ctx().content_rect(), callback: Arc::new(callback) });
}
