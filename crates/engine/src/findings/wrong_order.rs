//! Receives in an order that leaves a rank waiting with messages at hand.

use analysis::{MpiCall, Savings, SpanSums};
use model::query::Finding;
use model::{Cancelled, MapItems, Span};

use super::case::{Case, Figures, Wording};
use super::pattern::{Occurrence, pattern_of};
use crate::losses::Account;

const LEAST_COST: f64 = 0.05;

pub fn find(case: &Case) -> Result<Vec<Finding>, Cancelled> {
    let all = case.rows_of(&[Account::WrongOrder]);
    let lanes = all.lanes_above(0.1);
    let rows = all.filtered(|row| lanes.contains(&row.lane));
    if case.share(rows.cost()) < LEAST_COST {
        return Ok(Vec::new());
    }
    let leader = rows.leader(case.analysis);
    let mut saved = case.trace.lanes.map(|_| SpanSums::default());
    let mut occurrences = Vec::new();
    let mut worst = None::<&analysis::Misordering>;
    for misordering in case.losses.misorderings.iter().rev() {
        let lane = misordering.wait.lane;
        let span = case.analysis.wait(misordering.wait).span;
        // The work that would have filled the wait is what follows it.
        saved[lane].push(Span { start: span.end, end: span.end.plus(misordering.ticks as u64) }, misordering.ticks);
        if lane == leader.lane {
            occurrences.push(Occurrence { span, ticks: misordering.ticks });
            worst = worst.filter(|worst| worst.ticks >= misordering.ticks).or(Some(misordering));
        }
    }
    let Some(worst) = worst else { return Ok(Vec::new()) };
    let role = case.analysis.call_paths.nodes[leader.path].function.map(|function| case.analysis.roles[function]);
    let wording = Wording {
        kind: "wrong_order",
        title: format!(
            "{} in {} for one message while others, which could be handled meanwhile, are already at hand.",
            case.ranks(&lanes).does("wait"),
            case.function_at(leader.path)
        ),
        evidence: format!(
            "The order of the receives causes {} of waiting in all.",
            case.duration(rows.sum(|row| row.waiting.total()))
        ),
        advice: if role.is_some_and(|role| role.mpi == Some(MpiCall::Wait)) {
            "Handle the messages as they come, with MPI_Waitany or MPI_Waitsome."
        } else {
            "Handle the messages as they come: receive from MPI_ANY_SOURCE, or post all receives and use MPI_Waitany."
        },
    };
    // The lane's own work comes with each message, and so tells nothing of the steps.
    let pattern = pattern_of(&occurrences, None, case.span);
    let figures = Figures {
        cost: rows.cost(),
        lanes,
        path: leader.path,
        pattern,
        gain: case.gain(&Savings::InSpans(saved))?,
        worst: case.instance_of_wait(worst.wait, case.analysis.wait(worst.wait).span.start),
    };
    Ok(vec![case.finding(wording, figures)])
}
