//! The analysis, its findings, and the efficiencies.

use std::borrow::Cow;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Subject;
use crate::{Diagnostic, FunctionId, Item, LaneId, Span};

/// Finds the waits and the critical path. The source keeps them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Analyse;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Analysed {
    pub has_waits: bool,
}

/// Pauses the queries that run at [`crate::Priority::Idle`]. Their page faults and cache misses slow a gesture's pictures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HoldIdleWork {
    pub duration: Duration,
}

/// There are none unless the subject is `with_analysis`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    pub subject: Subject,
}

/// The entries of the trust report that are large enough to matter to the waits, causes, critical path and efficiencies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Caveats {
    pub subject: Subject,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Diagnosis {
    /// The costliest first.
    pub findings: Vec<Finding>,
    /// The ticks that an average thread loses in all.
    pub lost: f64,
    /// What the trust report has that could hide a finding.
    pub doubts: Vec<Diagnostic>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    /// Its name in CSV and JSON.
    pub kind: Cow<'static, str>,
    pub title: String,
    /// What it takes out of the time of an average thread of an average rank.
    pub ticks: f64,
    pub evidence: String,
    pub advice: Cow<'static, str>,
    /// Those to blame.
    pub lanes: Vec<LaneId>,
    /// The blamed function with its callers, outermost first.
    pub call_path: Vec<FunctionId>,
    pub pattern: Pattern,
    /// The ticks by which the range would end sooner without it, if a replay can tell.
    pub gain: Option<f64>,
    pub worst: Instance,
    /// What the trust report has against it.
    pub doubts: Vec<Diagnostic>,
}

/// How a loss is spread over the run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pattern {
    Steady,
    Growing,
    Once,
    Periodic,
    Varying,
}

impl Pattern {
    /// Its name in CSV and JSON.
    pub fn key(self) -> &'static str {
        match self {
            Pattern::Steady => "steady",
            Pattern::Growing => "growing",
            Pattern::Once => "once",
            Pattern::Periodic => "periodic",
            Pattern::Varying => "varying",
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Pattern::Steady => "steady throughout",
            Pattern::Growing => "growing over time",
            Pattern::Once => "once",
            Pattern::Periodic => "at regular intervals",
            Pattern::Varying => "varying from step to step",
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Instance {
    pub lane: LaneId,
    pub span: Span,
    pub item: Option<Item>,
}

pub fn describe_doubts(doubts: &[Diagnostic]) -> Option<String> {
    let titles: Vec<_> = doubts.iter().map(|kind| kind.title()).collect();
    (!titles.is_empty()).then(|| format!("The trust report may undermine this: {}.", titles.join("; ")))
}

/// Those of the whole subject, and then of each of so many equal parts that is not empty.
/// There are none without a main thread, or if the subject has no length.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Efficiencies {
    pub subject: Subject,
    pub parts: usize,
}

/// The POP efficiencies, from each process's useful time on its main thread.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Efficiency {
    pub span: Span,
    pub ranks: usize,
    /// In ticks.
    pub mean_useful: f64,
    pub most_useful: u64,
    pub busiest: LaneId,
    /// The length if every transfer took no time. It needs the analysis, as `threads` does.
    pub ideal: Option<f64>,
    pub threads: Option<ThreadEfficiency>,
}

/// Over all CPU threads.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThreadEfficiency {
    pub threads: usize,
    /// In ticks.
    pub mean_useful: f64,
}

impl Efficiency {
    /// Where nobody does anything useful, nobody does more than the others.
    pub fn load_balance(&self) -> f64 {
        if self.most_useful == 0 { 1.0 } else { self.mean_useful / self.most_useful as f64 }
    }

    pub fn communication(&self) -> f64 {
        self.most_useful as f64 / self.span.ticks() as f64
    }

    pub fn parallel(&self) -> f64 {
        self.load_balance() * self.communication()
    }

    pub fn transfer(&self) -> Option<f64> {
        Some(self.ideal? / self.span.ticks() as f64)
    }

    pub fn serialisation(&self) -> Option<f64> {
        self.ideal.map(|ideal| if ideal == 0.0 { 1.0 } else { self.most_useful as f64 / ideal })
    }

    pub fn hybrid(&self) -> Option<f64> {
        Some(self.threads?.mean_useful / self.span.ticks() as f64)
    }

    /// None where the main threads do nothing useful.
    pub fn thread(&self) -> Option<f64> {
        Some(self.hybrid()? / self.parallel()).filter(|share| share.is_finite())
    }
}
