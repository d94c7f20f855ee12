//! The analysis, its findings, and the efficiencies.

use std::borrow::Cow;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Subject;
use crate::{Diagnostic, Item, LaneId, Span};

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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Diagnosis {
    /// The costliest first.
    pub findings: Vec<Finding>,
    /// What the trust report has that could hide a finding.
    pub doubts: Vec<Diagnostic>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    /// Its name in CSV and JSON.
    pub kind: Cow<'static, str>,
    pub title: String,
    /// What it takes out of the time of an average rank, or of an average one of those that it concerns.
    pub ticks: f64,
    pub evidence: String,
    pub advice: Cow<'static, str>,
    /// Those to blame.
    pub lanes: Vec<LaneId>,
    pub worst: Instance,
    /// What the trust report has against it.
    pub doubts: Vec<Diagnostic>,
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
}
