//! Runs programs, and reads their time and memory.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub const BINARY: &str = env!("CARGO_BIN_EXE_tracelane");

/// Inputs are kept here from run to run.
pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench")
}

pub fn command(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("ulimit -n 1024; exec {line}"), BINARY]).current_dir(folder());
    command.env("XDG_CACHE_HOME", folder().join("cache")).env("XDG_CONFIG_HOME", folder().join("config"));
    command
}

#[derive(Clone)]
pub struct Run {
    pub seconds: f64,
    /// The median of all runs that it stands for, untimed ones too, whose memory was warm, going by their time in the kernel.
    pub warm_seconds: f64,
    kernel_seconds: f64,
    /// The most bytes in memory, and the most that were not backed by a file.
    pub peak: f64,
    pub anonymous: f64,
    pub said: String,
}

#[derive(Default)]
pub struct Memory {
    pub peak: f64,
    pub anonymous: f64,
}

impl Memory {
    pub fn observe(&mut self, process: u32) {
        let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
        let bytes = |key: &str| {
            let figure =
                status.lines().find_map(|line| line.strip_prefix(key)?.split_whitespace().next()?.parse().ok());
            figure.unwrap_or(0.0) * 1024.0
        };
        self.peak = self.peak.max(bytes("VmHWM:"));
        self.anonymous = self.anonymous.max(bytes("RssAnon:"));
    }
}

/// Of all children that have ended.
fn kernel_seconds() -> f64 {
    // SAFETY: zeros are a valid `rusage`, and the call only fills it.
    let time = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage.ru_stime
    };
    time.tv_sec as f64 + time.tv_usec as f64 / 1e6
}

/// Runs a shell line, in which `$0` is tracelane.
pub fn run(line: &str) -> Run {
    let kernel_before = kernel_seconds();
    let started = Instant::now();
    let mut child = command(line).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut memory = Memory::default();
    while child.try_wait().unwrap().is_none() {
        memory.observe(child.id());
        std::thread::sleep(Duration::from_millis(4));
    }
    let Memory { peak, anonymous } = memory;
    let seconds = started.elapsed().as_secs_f64();
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{line}: {said}");
    let kernel_seconds = kernel_seconds() - kernel_before;
    Run { seconds, warm_seconds: seconds, kernel_seconds, peak, anonymous, said }
}

/// The median run of each line. They take turns, so that a slow spell of the machine hits all alike.
///
/// Each follows two untimed runs of its own. A virtual machine's host takes idle memory back within seconds, and is slow to return it.
pub fn medians<const N: usize>(lines: [String; N]) -> [Run; N] {
    const ROUNDS: usize = 5;
    let rounds: Vec<_> = (0..ROUNDS).map(|_| lines.each_ref().map(|line| [(); 3].map(|()| run(line)))).collect();
    std::array::from_fn(|line| {
        let all: Vec<_> = rounds.iter().flat_map(|round| &round[line]).collect();
        let least = |figure: fn(&Run) -> f64| all.iter().map(|run| figure(run)).fold(f64::INFINITY, f64::min);
        let most_for_warm = least(|run| run.kernel_seconds) + least(|run| run.seconds) / 4.0;
        let warm = median(all.iter().copied().filter(|run| run.kernel_seconds <= most_for_warm));
        let timed = median(rounds.iter().map(|round| &round[line][2]));
        Run { warm_seconds: warm.seconds, ..timed.clone() }
    })
}

fn median<'a>(runs: impl Iterator<Item = &'a Run>) -> &'a Run {
    let mut runs = Vec::from_iter(runs);
    runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    runs[runs.len() / 2]
}

/// The time that follows `words` in what tracelane said, in seconds.
pub fn time_after(said: &str, words: &[&str]) -> f64 {
    let mut rest = said;
    for word in words {
        (_, rest) = rest.split_once(word).unwrap_or_else(|| panic!("no `{word}` in {said}"));
    }
    let mut parts = rest.split([' ', ',']).filter(|part| !part.is_empty());
    let number: f64 = parts.next().unwrap().parse().unwrap();
    let unit = parts.next().unwrap();
    number / 1000f64.powi(["s", "ms", "µs", "ns"].iter().position(|symbol| *symbol == unit).unwrap() as i32)
}

pub fn row(what: &str, figure: f64, detail: String) {
    println!("| {what} | {figure:.3} | {detail} |");
}

/// Writes a stencil archive unless it is there, and returns its events.
pub fn stencil(name: &str, ranks: u64, steps: u64) -> f64 {
    flavoured_stencil(name, ranks, steps, "")
}

pub fn flavoured_stencil(name: &str, ranks: u64, steps: u64, flavour: &str) -> f64 {
    if !folder().join(name).join("traces.otf2").exists() {
        _ = std::fs::remove_dir_all(folder().join(name));
        run(&format!("./stencil {name} {ranks} {steps} 1 {flavour}"));
        run("sync");
    }
    let per_step = if flavour == "counters" { 52 + 42 } else { 52 };
    (ranks * (4 + per_step * steps)) as f64
}

pub fn render(name: &str) -> String {
    format!("\"$0\" render {name} -o picture.png --no-index")
}
