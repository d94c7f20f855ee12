//! The `findings` report, which reads as prose and not as a table.

use model::query::{Diagnosis, Finding, describe_doubts};
use model::{Catalogue, Clock, Filter, LaneEntry, Span, Topology, text};

use crate::clocks::repair_notice;

/// A range, and the one that was asked for before start-up and shut-down were taken off it.
#[derive(Clone, Copy)]
pub struct Trimmed {
    pub span: Span,
    pub asked: Span,
}

impl Trimmed {
    /// The whole run without start-up and shut-down.
    pub fn of_run(catalogue: &Catalogue) -> Self {
        Trimmed { span: catalogue.after_start_up, asked: catalogue.clock.run }
    }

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

/// What `span` is called. "The run" would mislead where it is a small part of that.
fn name_of(clock: &Clock, span: Span) -> &'static str {
    const NEARLY_ALL: f64 = 0.9;
    if span.ticks() as f64 >= NEARLY_ALL * clock.run.ticks() as f64 { "run" } else { "range" }
}

/// Such as `23.0% of the run`.
pub fn describe_share(clock: &Clock, span: Span, finding: &Finding) -> String {
    format!("{} of the {}", text::percent(finding.ticks / span.ticks() as f64), name_of(clock, span))
}

/// Such as `without it, the run would end 400 ms (44%) sooner`.
pub fn describe_gain(clock: &Clock, span: Span, finding: &Finding) -> String {
    const LEAST_SHARE: f64 = 0.005;
    let Some(gain) = finding.gain else { return "cannot be told from this trace".into() };
    let share = gain / span.ticks() as f64;
    if share < LEAST_SHARE {
        return "hardly any by itself, since something else takes as long meanwhile".into();
    }
    format!(
        "without it, the run would end {} ({:.0}%{}) sooner",
        clock.duration(gain as u64),
        100.0 * share,
        of_range(clock, span)
    )
}

fn of_range(clock: &Clock, span: Span) -> &'static str {
    if name_of(clock, span) == "run" { "" } else { " of the range" }
}

/// Its innermost functions, outermost first.
pub fn describe_call_path(catalogue: &Catalogue, finding: &Finding) -> String {
    const MOST: usize = 5;
    let left_out = finding.call_path.len().saturating_sub(MOST);
    let names = finding.call_path[left_out..]
        .iter()
        .map(|&function| text::shortened(catalogue.functions[function].label(), 40));
    Vec::from_iter((left_out > 0).then(|| "…".into()).into_iter().chain(names)).join(" › ")
}

/// How much is lost in all, as a scale for the findings' costs.
pub fn describe_lost(clock: &Clock, span: Span, diagnosis: &Diagnosis) -> String {
    let share = text::percent(diagnosis.lost / span.ticks().max(1) as f64);
    format!("Waiting, communication, I/O and idle threads take {share} of the {} in all.", name_of(clock, span))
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
        format!("   Gain:     {}", describe_gain(clock, span, finding)),
        format!("   When:     {}", finding.pattern.describe()),
        format!("   Evidence: {}", finding.evidence),
        format!("   Try:      {}", finding.advice),
        format!("   Worst:    --from {} --to {}; look at {lane}", as_option(worst.start), as_option(worst.end)),
    ];
    if !finding.call_path.is_empty() {
        lines.insert(2, format!("   Where:    {}", describe_call_path(catalogue, finding)));
    }
    if let Some(doubts) = describe_doubts(&finding.doubts) {
        lines.push(format!("   Caveat:   {doubts}"));
    }
    lines
}

/// `filter` is the one that the findings were asked with.
pub fn findings_text(catalogue: &Catalogue, filter: &Filter, range: Trimmed, diagnosis: &Diagnosis) -> String {
    let mut lines = vec![format!("{}.", describe_range(&catalogue.clock, range))];
    lines.extend(repair_notice(catalogue).map(String::from));
    if *filter != Filter::default() {
        lines.push("Only the time lost by the kept ranks, groups and communicators counts.".into());
    }
    if diagnosis.lost > 0.0 {
        lines.push(describe_lost(&catalogue.clock, range.span, diagnosis));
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
