//! Runs the binary on damaged input of every kind, under caps on memory and time. `make fuzz` runs more of them.
//!
//! Each test lists the endings that it must see. Mutations that miss one are too mild, or too wild.

mod archives;
mod files;
mod replies;

use std::collections::BTreeMap;
use std::process::Command;

use rayon::prelude::*;

use super::sandbox::{BINARY, Outcome, Sandbox};

const COMMANDS: &[&str] = &[
    "info run",
    "profile run --format csv",
    "messages run --unmatched",
    "collectives run",
    "matrix run",
    "transfers run",
    "devices run",
    "counters run",
    "io run",
    "events run",
    "glossary run",
    "findings run",
    "findings run --repair-clocks",
    "causes run",
    "efficiency run --parts 3",
    "export run -o out.json",
    "render run -o out.svg --size 500x320 --colour waiting --critical-path",
    "render run -o out.svg --size 500x320",
];

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Ending {
    Opened,
    Salvaged,
    Refused,
    Crashed { seed: u64, command: String, code: Option<i32>, said: String },
}

struct Trial {
    seed: u64,
    random: fastrand::Rng,
    sandbox: Sandbox,
}

impl Trial {
    fn pick_command(&mut self, input: &str) -> String {
        COMMANDS[self.random.usize(..COMMANDS.len())].replace(" run", &format!(" {input}"))
    }

    fn capped(&self, command: &str) -> Command {
        // The cap on processor time only tells a hang from an answer.
        let line = format!("ulimit -v 2000000; ulimit -t 20; exec \"$0\" {command}");
        let mut capped = self.sandbox.command("sh");
        capped.args(["-c", &line, BINARY]).env("RAYON_NUM_THREADS", "2");
        capped
    }

    /// A warning or a refusal must hold `culprit`.
    fn any_command(&mut self, input: &str, culprit: &str) -> Ending {
        let command = self.pick_command(input);
        let outcome = Outcome::of(&mut self.capped(&command));
        let is_named = outcome.err.contains(culprit);
        self.ending(command, outcome, is_named)
    }

    fn ending(&self, command: String, Outcome { code, err: said, .. }: Outcome, is_named: bool) -> Ending {
        let is_clean = !said.contains("[OTF2]") && !said.contains("panicked");
        match code {
            Some(0) if is_clean && is_named => Ending::Salvaged,
            Some(0) if is_clean => Ending::Opened,
            Some(1) if is_clean && is_named => Ending::Refused,
            _ => Ending::Crashed { seed: self.seed, command, code, said },
        }
    }
}

/// The endings that occur in `sample` trials, or in as many as `MUTATIONS` says.
fn tally(what: &str, sample: u64, damage_and_run: impl Fn(&mut Trial) -> Ending + Sync) -> Vec<Ending> {
    let count = std::env::var("MUTATIONS").map_or(sample, |count| count.parse().unwrap());
    let trial =
        |seed| damage_and_run(&mut Trial { seed, random: fastrand::Rng::with_seed(seed), sandbox: Sandbox::new() });
    let mut tally = BTreeMap::<Ending, u64>::new();
    for ending in (0..count).into_par_iter().map(trial).collect::<Vec<_>>() {
        *tally.entry(ending).or_default() += 1;
    }
    println!("{count} mutated {what}: {tally:?}");
    tally.into_keys().collect()
}
