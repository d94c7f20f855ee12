//! How long frames and pictures take.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui::{self, mutex::Mutex};
use eframe::{egui_glow, glow::HasContext};
use model::text;

/// Seconds, of the latest few thousand.
#[derive(Default)]
struct Times(VecDeque<f64>);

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
        let percentile =
            |percent: usize| sorted.get(sorted.len() * percent / 100).map_or("-".into(), |&time| text::duration(time));
        format!("{what}: median {}, 95th percentile {}, of {}", percentile(50), percentile(95), sorted.len())
    }
}

#[derive(Default)]
pub struct Stopwatch {
    pub is_on: bool,
    frames: Arc<Mutex<Times>>,
    pictures: Arc<Mutex<Times>>,
}

impl Stopwatch {
    pub fn summary(&self, separator: &str) -> String {
        [self.frames.lock().summary("frames"), self.pictures.lock().summary("pictures")].join(separator)
    }

    pub fn ui(&self, ui: &mut egui::Ui) {
        if self.is_on {
            egui::Panel::bottom("times").show(ui, |ui| ui.weak(self.summary("   ·   ")));
        }
    }

    pub fn time_frame(&self, ui: &egui::Ui, started: Instant) {
        self.time_until_drawn(ui, started, self.frames.clone());
    }

    pub fn time_picture(&self, ui: &egui::Ui, asked: Instant) {
        self.time_until_drawn(ui, asked, self.pictures.clone());
    }

    /// The time runs until OpenGL has drawn the present frame.
    fn time_until_drawn(&self, ui: &egui::Ui, started: Instant, times: Arc<Mutex<Times>>) {
        if !self.is_on {
            return;
        }
        let callback = egui_glow::CallbackFn::new(move |_, painter| {
            // SAFETY: it takes no argument, and the painter's context is current.
            unsafe { painter.gl().finish() };
            times.lock().add(started.elapsed());
        });
        let rect = ui.ctx().content_rect();
        ui.ctx().debug_painter().add(egui::PaintCallback { rect, callback: Arc::new(callback) });
    }
}
