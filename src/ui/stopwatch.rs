//! How long frames and pictures take.

use std::time::Duration;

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
    pub fn summary(&self, what: &str) -> String {
        let mut sorted = Vec::from(self.0.clone());
        sorted.sort_by(f64::total_cmp);
        let [median, slow] = [50, 95]
            .map(|percent| sorted.get(sorted.len() * percent / 100).map_or("-".into(), |&time| text::duration(time)));
        format!("{what}: median {median}, 95th percentile {slow}, of {}", sorted.len())
    }
}
