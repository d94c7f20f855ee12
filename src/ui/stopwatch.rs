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
pub struct Times(std::collections::VecDeque<f64>);

impl Times {
    pub fn add(&mut self, time: Duration) {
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
}

impl Stopwatch {
    pub fn summaries(&self, workbench: Option<&Workbench>) -> Vec<String> {
        let pictures = workbench.map(|workbench| workbench.timeline.picture_times.summary("pictures"));
        [self.frames.lock().summary("frames")].into_iter().chain(pictures).collect()
    }

    /// A frame of a gesture is timed from when it `started` until OpenGL has drawn it.
    pub fn ui(&mut self, ui: &mut egui::Ui, workbench: Option<&Workbench>, jobs: &Jobs, started: Instant) {
        if !self.is_on {
            return;
        }
        if workbench.is_some_and(|workbench| !workbench.is_calm(jobs)) {
            let frames = self.frames.clone();
            let callback = egui_glow::CallbackFn::new(move |_, painter| {
                // SAFETY: it takes no argument, and the painter's context is current.
                unsafe { painter.gl().finish() };
                frames.lock().add(started.elapsed());
            });
            ui.ctx()
                .debug_painter()
                .add(egui::PaintCallback { rect: ui.ctx().content_rect(), callback: Arc::new(callback) });
        }
        egui::Panel::bottom("times").show(ui, |ui| ui.weak(self.summaries(workbench).join("   ·   ")));
    }
}
