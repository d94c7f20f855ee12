//! The `findings` report, which reads as prose and not as a table.

use std::sync::Arc;

use super::Value::{self, *};
use super::columns::{Column, table};
use super::{Table, Target};
use crate::findings::{self, Finding};
use crate::query::{Filter, Scope};
use crate::text;
use crate::trace::{Diagnostic, Span, Trace};

const NO_FINDINGS: &str =
    "Nothing stands out: no imbalance, waiting or overhead that tracelane looks for is large enough to report.";

/// A range, and the one that was asked for before start-up and shut-down were taken off it.
#[derive(Clone, Copy)]
pub struct Trimmed {
    pub span: Span,
    pub asked: Span,
}

impl Trimmed {
    pub fn leaves_out_start_up(self) -> bool {
        self.span.start > self.asked.start
    }

    pub fn leaves_out_shut_down(self) -> bool {
        self.span.end < self.asked.end
    }
}

/// The range in words, and what it leaves out.
pub fn describe_range(trace: &Trace, range @ Trimmed { span, .. }: Trimmed) -> String {
    let [from, to] = [span.start, span.end].map(|tick| trace.clock.instant(tick, span.ticks() / 1000));
    let left_out = match (range.leaves_out_start_up(), range.leaves_out_shut_down()) {
        (true, true) => ", leaving out MPI_Init and MPI_Finalize once all have called it",
        (true, false) => ", leaving out MPI_Init",
        (false, true) => ", leaving out MPI_Finalize once all have called it",
        (false, false) => "",
    };
    format!("From {from} to {to}{left_out}")
}

/// Such as `23.0% of the run`, which would mislead where `span` is a small part of it.
pub fn describe_share(trace: &Trace, span: Span, finding: &Finding) -> String {
    const NEARLY_ALL: f64 = 0.9;
    let whole = if span.ticks() as f64 >= NEARLY_ALL * trace.clock.run.ticks() as f64 { "run" } else { "range" };
    format!("{} of the {whole}", text::percent(finding.ticks / span.ticks() as f64))
}

pub fn describe_doubts(doubts: &[Diagnostic]) -> Option<String> {
    let titles: Vec<_> = doubts.iter().map(|kind| kind.title()).collect();
    (!titles.is_empty()).then(|| format!("The trust report may undermine this: {}.", titles.join("; ")))
}

pub fn findings_table(scope: &Arc<Scope>, span: Span, findings: Vec<Finding>) -> Box<dyn Table> {
    type C = Column<Finding>;
    let columns = vec![
        C::for_machines("kind", |_, row| Value::text(row.kind)),
        C::for_machines("title", |_, row| Value::text(row.title.clone())),
        C::for_machines("cost_s", |scope, row| Seconds(row.ticks / scope.trace.clock.ticks_per_second as f64)),
        C::for_machines("share", move |_, row| Share(row.ticks / span.ticks() as f64)),
        C::for_machines("locations", |scope, row| {
            Ids(row.lanes.iter().map(|&lane| scope.trace.lanes[lane].location.id).collect())
        }),
        C::for_machines("ranks", |scope, row| {
            let ranks: std::collections::BTreeSet<_> =
                row.lanes.iter().map(|&lane| scope.trace.process_of(lane).rank.into()).collect();
            Ids(ranks.into_iter().collect())
        }),
        C::for_machines("evidence", |_, row| Value::text(row.evidence.clone())),
        C::for_machines("advice", |_, row| Value::text(row.advice)),
        C::for_machines("caveat", |_, row| Value::or_missing(describe_doubts(&row.doubts), Value::text)),
        C::for_machines("worst_location", |scope, row| Id(scope.trace.lanes[row.worst.lane].location.id)),
        C::for_machines("worst_from_s", |scope, row| Instant(scope.trace.clock.seconds_at(row.worst.span.start))),
        C::for_machines("worst_to_s", |scope, row| Instant(scope.trace.clock.seconds_at(row.worst.span.end))),
    ];
    table(scope, findings, |_| Target::Nowhere, columns)
}

pub fn why_no_findings(trace: &Trace, span: Span) -> &'static str {
    if span.ticks() == 0 {
        "There is nothing to look at: the range is empty."
    } else if trace.lanes.iter().all(|lane| lane.calls.ticks().is_empty()) {
        "There is nothing to look at: the archive has no calls."
    } else {
        NO_FINDINGS
    }
}

pub fn findings_text(scope: &Scope, range @ Trimmed { span, .. }: Trimmed, findings: &[Finding]) -> String {
    let trace = &scope.trace;
    let mut lines = vec![format!("{}.", describe_range(trace, range))];
    lines.extend(
        (scope.filter != Filter::default())
            .then(|| "Only the time lost by the kept ranks, groups and communicators counts.".into()),
    );
    for (number, finding) in (1..).zip(findings) {
        let worst = finding.worst.span;
        let [from, to] =
            [worst.start, worst.end].map(|tick| trace.clock.instant(tick, worst.ticks() / 100).replace(' ', ""));
        lines.extend([
            format!("\n{number}. {}", finding.title),
            format!(
                "   Cost:     {}, {}",
                trace.clock.duration(finding.ticks as u64),
                describe_share(trace, span, finding)
            ),
            format!("   Evidence: {}", finding.evidence),
            format!("   Try:      {}", finding.advice),
            format!(
                "   Worst:    --from {from} --to {to}; look at {}",
                text::shortened(&trace.lane_name(finding.worst.lane), 80)
            ),
        ]);
        lines.extend(describe_doubts(&finding.doubts).map(|doubts| format!("   Caveat:   {doubts}")));
    }
    if findings.is_empty() {
        lines.push(why_no_findings(trace, span).into());
        lines.extend(describe_doubts(&findings::doubts(trace, true)));
    }
    lines.join("\n") + "\n"
}
