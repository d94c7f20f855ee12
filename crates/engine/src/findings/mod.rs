//! Why a run is slow, in words. docs/analysis.md gives each finding's rule.
//!
//! The findings share out the rows of [`crate::losses`]. No row is in two, so their costs add up.

mod case;
mod communication;
mod delays;
mod gpus;
mod hotspots;
mod io;
mod measurement;
mod pattern;
mod rows;
mod slowdown;
#[cfg(test)]
mod tests;
mod threads;
mod unexplained;
mod words;
mod wrong_order;

use analysis::ReplayHelpers;
use model::query::{Diagnosis, Finding};
use model::{Cancelled, Span};
use rayon::prelude::*;

use crate::losses::{Loss, Losses};
use crate::scope::Scope;
use case::Case;

const MOST_FINDINGS: usize = 8;

type Rule = fn(&Case) -> Result<Vec<Finding>, Cancelled>;

/// There are no findings before the analysis.
pub fn diagnosis(scope: &Scope, span: Span) -> Result<Diagnosis, Cancelled> {
    diagnosis_with(scope, span, None)
}

/// The same, where the other ranks of a job may help.
pub fn diagnosis_with(scope: &Scope, span: Span, helpers: Option<&ReplayHelpers>) -> Result<Diagnosis, Cancelled> {
    const RULES: [Rule; 8] = [
        delays::find,
        threads::find,
        wrong_order::find,
        communication::find,
        unexplained::find,
        io::find,
        measurement::find,
        slowdown::find,
    ];
    let Some(analysis) = scope.analysis.as_deref().filter(|_| span.ticks() > 0) else {
        return Ok(Diagnosis::default());
    };
    let losses = Losses::new(scope, analysis, span)?;
    let case = Case::new(scope, analysis, span, &losses, helpers);
    let by_rule: Vec<_> = match helpers {
        // They help with one replay at a time.
        Some(_) => RULES.iter().map(|rule| rule(&case)).collect::<Result<_, _>>()?,
        None => RULES.par_iter().with_max_len(1).map(|rule| rule(&case)).collect::<Result<_, _>>()?,
    };
    scope.cancel.check()?;
    let mut findings = by_rule.concat();
    let on_hosts = findings.iter().map(|finding| finding.ticks).sum();
    findings.extend(gpus::find(&case, on_hosts)?);
    findings.sort_by(|a, b| b.ticks.total_cmp(&a.ticks));
    findings.truncate(MOST_FINDINGS);
    for finding in &mut findings {
        finding.worst.span = finding.worst.span.within(scope.trace.clock.run);
    }
    Ok(Diagnosis { findings, lost: losses.rows.iter().map(Loss::cost).sum(), doubts: case.stakes.against_range(span) })
}
