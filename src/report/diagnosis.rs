//! The `findings` and `efficiency` reports, which read as prose and not as a table.

use std::io::{self, Write};
use std::sync::Arc;

use serde_json::json;

use super::Value::{self, *};
use super::tables::{rank, seconds, table};
use super::{Column, Format, Table, Target, write_json};
use crate::findings::{self, Finding};
use crate::query::efficiency::{self, Efficiency};
use crate::query::{Filter, Scope};
use crate::text;
use crate::trace::{Diagnostic, Span, Trace};

const NO_FINDINGS: &str =
    "Nothing stands out: no imbalance, waiting or overhead that tracelane looks for is large enough to report.";
pub const NO_EFFICIENCY: &str =
    "There is no efficiency: the range is empty, or no shown rank has a main thread with calls.";

/// The range in words, and what it leaves out.
pub fn describe_range(trace: &Trace, span: Span, leaves_out_start_up: bool) -> String {
    let [from, to] = [span.start, span.end].map(|tick| trace.clock.instant(tick, span.ticks() / 1000));
    format!("From {from} to {to}{}", if leaves_out_start_up { ", leaving out MPI_Init and MPI_Finalize" } else { "" })
}

/// Such as `1.20 s, 23.0% of the run`.
pub fn describe_cost(trace: &Trace, span: Span, finding: &Finding) -> String {
    format!(
        "{}, {} of the run",
        trace.clock.duration(finding.ticks as u64),
        text::percent(finding.ticks / span.ticks() as f64)
    )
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

pub fn findings_text(scope: &Scope, (span, leaves_out_start_up): (Span, bool), findings: &[Finding]) -> String {
    let trace = &scope.trace;
    let mut lines = vec![format!("{}.", describe_range(trace, span, leaves_out_start_up))];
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
            format!("   Cost:     {}", describe_cost(trace, span, finding)),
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

pub fn efficiency_table(scope: &Arc<Scope>, rows: Vec<Efficiency>) -> Box<dyn Table> {
    type C = Column<Efficiency>;
    let columns = vec![
        C::shown("from_s", "From", |scope, row| Instant(scope.trace.clock.seconds_at(row.span.start))),
        C::shown("to_s", "To", |scope, row| Instant(scope.trace.clock.seconds_at(row.span.end))),
        C::shown("parallel_efficiency", "Parallel efficiency", |_, row| Share(row.parallel())),
        C::shown("load_balance", "Load balance", |_, row| Share(row.load_balance())),
        C::shown("communication_efficiency", "Communication efficiency", |_, row| Share(row.communication())),
        C::for_machines("ranks", |_, row| Count(row.ranks as u64)),
        C::for_machines("useful_mean_s", |scope, row| {
            Seconds(row.mean_useful / scope.trace.clock.ticks_per_second as f64)
        }),
        C::for_machines("useful_max_s", |scope, row| seconds(scope, row.most_useful)),
        C::shown("busiest_rank", "Busiest rank", |scope, row| {
            rank(scope, Some(scope.trace.lanes[row.busiest].location.process))
        }),
    ];
    table(scope, rows, |row| Target::Place(row.busiest, Some(row.span.start)), columns)
}

/// Each efficiency with its name, and what it is made of.
pub fn efficiency_lines(trace: &Trace, own: &Efficiency) -> [(&'static str, f64, String); 3] {
    let (mean, most) = (trace.clock.duration(own.mean_useful as u64), trace.clock.duration(own.most_useful));
    [
        (
            "Parallel efficiency",
            own.parallel(),
            format!(
                "The share of the time that {} outside MPI",
                if own.ranks == 1 { "the rank spends" } else { "the ranks spend" }
            ),
        ),
        (
            "Load balance",
            own.load_balance(),
            format!("Useful time: {mean} on average, and {most} on rank {}", trace.process_of(own.busiest).rank),
        ),
        (
            "Communication efficiency",
            own.communication(),
            format!("That rank's useful time, out of {}", trace.clock.duration(own.span.ticks())),
        ),
    ]
}

/// With `parts`, also for so many equal parts of the range. In CSV the whole range is the first row.
pub fn write_efficiency(
    scope: &Arc<Scope>,
    (span, leaves_out_start_up): (Span, bool),
    parts: usize,
    format: Format,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (whole, over_time) = (efficiency::efficiencies(scope, span, 1), efficiency::efficiencies(scope, span, parts));
    match format {
        Format::Csv => super::write(&*efficiency_table(scope, [whole, over_time].concat()), format, out),
        Format::Json => {
            let object = |table: &dyn Table, row: usize| -> serde_json::Map<_, _> {
                let cell = |column| if row < table.rows() { json!(table.cell(row, column)) } else { json!(null) };
                table.headings().into_iter().enumerate().map(|(column, heading)| (heading.key, cell(column))).collect()
            };
            let (mut whole, over_time) =
                (object(&*efficiency_table(scope, whole), 0), efficiency_table(scope, over_time));
            whole.insert("leaves_out_start_up".into(), leaves_out_start_up.into());
            whole.insert("over_time".into(), (0..over_time.rows()).map(|row| object(&*over_time, row)).collect());
            write_json(&whole, out).and_then(|()| writeln!(out))
        }
        Format::Table => {
            let Some(whole) = whole.first() else { return writeln!(out, "{NO_EFFICIENCY}") };
            writeln!(out, "{}.", describe_range(&scope.trace, span, leaves_out_start_up))?;
            for (name, share, meaning) in efficiency_lines(&scope.trace, whole) {
                writeln!(out, "{name:<26}{:>6}  {meaning}", text::percent(share))?;
            }
            if over_time.is_empty() {
                Ok(())
            } else {
                writeln!(out).and_then(|()| super::write(&*efficiency_table(scope, over_time), format, out))
            }
        }
    }
}
