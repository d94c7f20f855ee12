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

use analysis::Analysis;
use model::query::{Diagnosis, Finding};
use model::{Cancelled, Span};
use rayon::prelude::*;

use crate::crew::Crew;
use crate::losses::{Loss, Losses};
use crate::scope::Scope;
use case::Case;

const MOST_FINDINGS: usize = 8;

type Rule = fn(&Case) -> Result<Vec<Finding>, Cancelled>;

/// There are no findings before the analysis.
pub fn diagnosis(scope: &Scope, span: Span) -> Result<Diagnosis, Cancelled> {
    let Some(analysis) = scope.analysis.as_deref() else { return Ok(Diagnosis::default()) };
    diagnosis_with_crew(scope, analysis, &Crew::new(scope, analysis, None), span)
}

pub fn diagnosis_with_crew(
    scope: &Scope,
    analysis: &Analysis,
    crew: &Crew,
    span: Span,
) -> Result<Diagnosis, Cancelled> {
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
    if span.ticks() == 0 {
        return Ok(Diagnosis::default());
    }
    let losses = Losses::with_crew(scope, analysis, crew, span)?;
    let case = Case::new(scope, analysis, span, &losses, crew);
    let by_rule: Vec<_> = if crew.is_alone() {
        RULES.par_iter().with_max_len(1).map(|rule| rule(&case)).collect::<Result<_, _>>()?
    } else {
        RULES.iter().map(|rule| rule(&case)).collect::<Result<_, _>>()?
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
