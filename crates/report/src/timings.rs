//! How long a load took, for `--timings`.

use std::time::Duration;

use model::query::LoadTimings;
use model::text;

/// A line for each phase, and one for the memory.
pub fn lines(timings: &LoadTimings) -> Vec<String> {
    let mut lines: Vec<_> =
        timings.phases.iter().map(|timed| phase_line(timed.phase.name(), timed.took, timings)).collect();
    let peak = timings.peak_memory_bytes;
    let per_event = peak as f64 / timings.events.max(1) as f64;
    lines.push(format!("{:<14}{:>9}{per_event:>12.1} B/event", "peak memory", text::bytes(peak)));
    lines
}

/// The same, with a last phase that the front end has timed itself.
pub fn lines_with(timings: &LoadTimings, last_phase: &str, took: Duration) -> Vec<String> {
    let mut lines = lines(timings);
    lines.insert(timings.phases.len(), phase_line(last_phase, took, timings));
    lines
}

fn phase_line(phase: &str, took: Duration, timings: &LoadTimings) -> String {
    let rate = timings.events as f64 / took.as_secs_f64().max(1e-6) / 1e6;
    format!("{phase:<14}{:>9}{rate:>12.1} M events/s", text::duration(took.as_secs_f64()))
}
