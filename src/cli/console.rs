//! What the commands say on standard error: progress, warnings and timings.

use std::io::{IsTerminal, Write};
use std::sync::mpsc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::load::{self, Progress};
use crate::report::info::describe_repair;
use crate::text;
use crate::trace::{Severity, Trace};

/// Standard error may be closed, and that is no reason to stop.
pub fn say(message: &str) {
    _ = writeln!(std::io::stderr(), "{}", text::printable_lines(message));
}

/// Runs `load`, with a progress bar if it takes a while and standard error is a terminal.
pub fn with_progress_bar<T>(progress: &Progress, load: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return load();
    }
    let (running, finished) = mpsc::channel::<()>();
    std::thread::scope(|threads| {
        threads.spawn(move || {
            let style = ProgressStyle::with_template("{msg:22} {wide_bar} {percent:>3}%, {eta} left");
            let bar = ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            while finished.recv_timeout(Duration::from_millis(200)) == Err(mpsc::RecvTimeoutError::Timeout) {
                let (read, total) = progress.bytes();
                bar.set_message(progress.phase().activity());
                bar.set_length(total.max(1));
                bar.set_position(read);
            }
            bar.finish_and_clear();
        });
        let _until_loaded = running;
        load()
    })
}

/// Names each lost file. Lesser problems get one line, unless the trust report follows anyway.
pub fn warn(trace: &Trace, report_follows: bool) {
    let mut others = Vec::new();
    if let Some(shifts) = describe_repair(trace).filter(|_| !report_follows) {
        say(&format!("clock repair: {shifts}"));
    }
    for (kind, count, places) in trace.diagnostics.iter() {
        match kind.severity() {
            Severity::Loss => {
                places.iter().for_each(|place| say(&format!("warning: {}", text::printable(&place.detail))));
                if count > places.len() as u64 {
                    say(&format!("warning: and {} more like this", text::count(count - places.len() as u64)));
                }
            }
            Severity::Warning if !report_follows => others.push(format!("{} {}", text::count(count), kind.key())),
            Severity::Warning | Severity::Note => {}
        }
    }
    if !others.is_empty() {
        say(&format!("warning: {}; `tracelane info` says what that does to the numbers", others.join(", ")));
    }
}

pub fn timings(progress: &Progress, trace: &Trace, last: Option<(&str, Duration)>) {
    let events: u64 = trace.lanes.iter().map(|lane| lane.events).sum();
    for (phase, time) in progress.timings().into_iter().map(|(phase, time)| (phase.name(), time)).chain(last) {
        let rate = events as f64 / time.as_secs_f64().max(1e-6) / 1e6;
        say(&format!("{phase:<14}{:>9}{rate:>12.1} M events/s", text::duration(time.as_secs_f64())));
    }
    let peak = load::peak_memory();
    say(&format!("{:<14}{:>9}{:>12.1} B/event", "peak memory", text::bytes(peak), peak as f64 / events.max(1) as f64));
}
