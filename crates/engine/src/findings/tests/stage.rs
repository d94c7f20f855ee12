use std::ops::Range;

use analysis::start_up::after_start_up;
use model::query::Finding;
use model::{Idx, Span};
use synthetic::Simulation;

use crate::findings::diagnosis;
use crate::scope::Scope;
use crate::testing::{analysed, loaded};

pub const SEEDS: Range<u64> = 0..12;
pub const WORK: u64 = 1_000_000;
pub const STEPS: u64 = 30;

/// A run of random size, and a random rank of it.
pub struct Stage {
    pub run: Simulation,
    pub ranks: usize,
    pub chosen: usize,
}

pub fn stage(seed: u64) -> Stage {
    let ranks = 4 + seed as usize % 5 * 2;
    let mut run = Simulation::new(ranks, seed);
    let chosen = run.random.usize(..ranks);
    Stage { run, ranks, chosen }
}

pub struct Played {
    pub scope: Scope,
    pub span: Span,
    pub found: Vec<Finding>,
}

/// Steps of even work, an exchange between neighbours and a reduction, with `fault` in each.
pub fn play(mut run: Simulation, mut fault: impl FnMut(&mut Simulation, u64)) -> Played {
    for step in 0..STEPS {
        for rank in 0..run.now.len() {
            run.compute(rank, "compute", WORK);
        }
        fault(&mut run, step);
        for rank in (0..run.now.len()).step_by(2) {
            run.message(rank, rank + 1, 8);
            run.message(rank + 1, rank, 8);
        }
        run.allreduce();
    }
    diagnose(run)
}

pub fn diagnose(run: Simulation) -> Played {
    let scope = analysed(&loaded(&run.finish()));
    let span = after_start_up(&scope.trace);
    let found = diagnosis(&scope, span).unwrap().findings;
    Played { scope, span, found }
}

pub fn spend_on_all(run: &mut Simulation, name: &str, ticks: u64) {
    for rank in 0..run.now.len() {
        run.spend(rank, name, ticks);
    }
}

impl Played {
    pub fn titles(&self) -> Vec<&str> {
        self.found.iter().map(|finding| &*finding.title).collect()
    }

    #[track_caller]
    pub fn first_is(&self, kind: &str, lanes: impl IntoIterator<Item = usize>) -> &Finding {
        self.nth_is(0, kind, lanes)
    }

    #[track_caller]
    pub fn nth_is(&self, nth: usize, kind: &str, lanes: impl IntoIterator<Item = usize>) -> &Finding {
        let titles = self.titles();
        let finding = self.found.get(nth).unwrap_or_else(|| panic!("only {titles:?}"));
        assert_eq!(finding.kind, kind, "{titles:?}");
        assert_eq!(Vec::from_iter(finding.lanes.iter().map(|lane| lane.index())), Vec::from_iter(lanes), "{titles:?}");
        finding
    }

    pub fn call_path(&self, finding: &Finding) -> Vec<&str> {
        finding.call_path.iter().map(|&function| &*self.scope.trace.functions[function].name).collect()
    }
}

/// Within what the jitter of the steps' work can make.
#[track_caller]
pub fn assert_near(ticks: impl Into<Option<f64>>, expected: u64) {
    let ticks = ticks.into().unwrap();
    assert!((ticks - expected as f64).abs() < 0.04 * expected.max(STEPS * WORK) as f64, "{ticks} for {expected}");
}
