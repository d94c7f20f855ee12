//! The `findings` report, which reads as prose and not as a table.

use model::query::{Diagnosis, Finding, describe_doubts};
use model::{Catalogue, Clock, Filter, LaneEntry, Span, Topology, text};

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
pub fn describe_range(clock: &Clock, range: Trimmed) -> String {
    let instant = |tick| clock.instant(tick, range.span.ticks() / 1000);
    let left_out = match (range.leaves_out_start_up(), range.leaves_out_shut_down()) {
        (true, true) => ", leaving out MPI_Init and MPI_Finalize once all have called it",
        (true, false) => ", leaving out MPI_Init",
        (false, true) => ", leaving out MPI_Finalize once all have called it",
        (false, false) => "",
    };
    format!("From {} to {}{left_out}", instant(range.span.start), instant(range.span.end))
}

/// Such as `23.0% of the run`, which would mislead where `span` is a small part of it.
pub fn describe_share(clock: &Clock, span: Span, finding: &Finding) -> String {
    const NEARLY_ALL: f64 = 0.9;
    let whole = if span.ticks() as f64 >= NEARLY_ALL * clock.run.ticks() as f64 { "run" } else { "range" };
    format!("{} of the {whole}", text::percent(finding.ticks / span.ticks() as f64))
}

pub fn why_no_findings(catalogue: &Catalogue, span: Span) -> &'static str {
    if span.ticks() == 0 {
        "There is nothing to look at: the range is empty."
    } else if !catalogue.lanes.iter().any(LaneEntry::has_calls) {
        "There is nothing to look at: the archive has no calls."
    } else {
        "Nothing stands out: no imbalance, waiting or overhead that tracelane looks for is large enough to report."
    }
}

fn finding_lines(catalogue: &Catalogue, span: Span, finding: &Finding) -> Vec<String> {
    let clock = &catalogue.clock;
    let worst = finding.worst.span;
    let as_option = |tick| clock.instant(tick, worst.ticks() / 100).replace(' ', "");
    let lane = text::shortened(&catalogue.lane_name(finding.worst.lane), 80);
    let mut lines = vec![
        format!("   Cost:     {}, {}", clock.duration(finding.ticks as u64), describe_share(clock, span, finding)),
        format!("   Evidence: {}", finding.evidence),
        format!("   Try:      {}", finding.advice),
        format!("   Worst:    --from {} --to {}; look at {lane}", as_option(worst.start), as_option(worst.end)),
    ];
    if let Some(doubts) = describe_doubts(&finding.doubts) {
        lines.push(format!("   Caveat:   {doubts}"));
    }
    lines
}

/// `filter` is the one that the findings were asked with.
pub fn findings_text(catalogue: &Catalogue, filter: &Filter, range: Trimmed, diagnosis: &Diagnosis) -> String {
    let mut lines = vec![format!("{}.", describe_range(&catalogue.clock, range))];
    if *filter != Filter::default() {
        lines.push("Only the time lost by the kept ranks, groups and communicators counts.".into());
    }
    for (number, finding) in (1..).zip(&diagnosis.findings) {
        lines.push(format!("\n{number}. {}", finding.title));
        lines.extend(finding_lines(catalogue, range.span, finding));
    }
    if diagnosis.findings.is_empty() {
        lines.push(why_no_findings(catalogue, range.span).into());
        lines.extend(describe_doubts(&diagnosis.doubts));
    }
    lines.join("\n") + "\n"
}
