//! The time in synchronising calls for which the trace cannot tell whether a partner is late.

use analysis::Activity;
use model::query::{Finding, Instance, Pattern};
use model::{CallPathId, Cancelled, LaneId, MapItems};

use super::case::{Case, Figures, Wording};
use super::pattern::pattern_of;
use super::rows::Rows;
use super::words::capitalised;
use crate::losses::Account;
use crate::sums;

const LEAST_COST: f64 = 0.15;
const LEAST_IMBALANCE: f64 = 0.12;

pub fn find(case: &Case) -> Result<Vec<Finding>, Cancelled> {
    let rows = case.rows_of(&[Account::Unexplained, Account::StartUp, Account::Blocked]);
    let mut findings = Vec::from_iter(load_imbalance(case, &rows));
    let cost = rows.cost() - findings.iter().map(|finding| finding.ticks).sum::<f64>();
    if case.share(cost) >= LEAST_COST {
        findings.push(unexplained(case, &rows, cost)?);
    }
    Ok(findings)
}

/// It blames nobody.
fn unexplained(case: &Case, rows: &Rows, cost: f64) -> Result<Finding, Cancelled> {
    let leader = rows.leader(case.analysis);
    let what = case.function_at(leader.path);
    let spent = case.duration(case.losses.busy[leader.lane].ticks_in(leader.path));
    let caused = case.duration(rows.sum(|row| row.waiting.total()));
    let share = case.percent(cost);
    let wording = if leader.account == Account::Unexplained {
        let traffic = case.analysis.lanes[leader.lane].traffic.get(&leader.path);
        let lacks_pairs = traffic.is_some_and(|traffic| traffic.unpaired > 0)
            || case.trace.processes.iter().any(|process| process.has_unfinished_receives);
        let reason = if lacks_pairs {
            "Its messages have no recorded partner"
        } else {
            "The trace does not record whom it needs"
        };
        Wording {
            kind: "unexplained",
            title: format!(
                "{share} of the time is unexplained, most of all in {what}: whether a partner is late there cannot be told."
            ),
            evidence: format!(
                "{} spends {spent} there. {reason}, so this may be waiting or transfer.",
                capitalised(&case.rank(leader.lane))
            ),
            advice: "Record again with a tracer that writes both ends of every message and each collective, such as Score-P.",
        }
    } else {
        Wording {
            kind: "unexplained",
            title: format!(
                "{share} of the time goes to waiting for ranks that return late from {what}, for no recorded reason."
            ),
            evidence: format!("That causes {caused} of waiting in all."),
            advice: match leader.account {
                Account::StartUp => {
                    "This is paid once, and matters only in a short run. A barrier after MPI_Init keeps it out of your own timings."
                }
                _ => "Record the threads or devices that this call waits for too.",
            },
        }
    };
    let calls = case.calls_of(leader.lane, leader.path);
    let pattern = if leader.account == Account::StartUp { Pattern::Once } else { pattern_of(&calls, None, case.span) };
    let worst = case.longest_of(leader.lane, leader.path, &calls)?;
    Ok(case.finding(wording, Figures { cost, lanes: Vec::new(), path: leader.path, pattern, gain: None, worst }))
}

/// A main thread's ticks in the program's own code.
#[derive(Clone, Copy)]
struct Load {
    lane: LaneId,
    work: f64,
}

/// Ranks that work longer by as much as the others spend in such calls are what those wait for. The work is the grounds.
fn load_imbalance(case: &Case, rows: &Rows) -> Option<Finding> {
    let nodes = &case.analysis.call_paths.nodes;
    let is_work = nodes.map(|node| node.activity == Activity::Work);
    let communicates = |lane: &LaneId| {
        case.losses.busy[*lane].all.iter().any(|busy| nodes[busy.path].activity == Activity::Communication)
    };
    let lanes = sums::main_threads(case.scope).into_iter().filter(communicates);
    let loads: Vec<_> = lanes.map(|lane| Load { lane, work: case.losses.busy[lane].ticks_among(&is_work) }).collect();
    let busiest = *loads.iter().max_by(|a, b| a.work.total_cmp(&b.work))?;
    let lightest = *loads.iter().min_by(|a, b| a.work.total_cmp(&b.work))?;
    let mean = loads.iter().map(|load| load.work).sum::<f64>() / loads.len() as f64;
    let spent_by_busiest = rows.filtered(|row| row.lane == busiest.lane).sum(|row| row.spent);
    let cost = (busiest.work - mean).min(rows.sum(|row| row.weight * (row.spent + row.idle)) - spent_by_busiest);
    if case.share(cost) < LEAST_IMBALANCE {
        return None;
    }
    let is_slow = |load: &&Load| load.work >= mean + 0.7 * (busiest.work - mean);
    let lanes: Vec<_> = loads.iter().filter(is_slow).map(|load| load.lane).collect();
    let surplus = |path: CallPathId| {
        case.losses.busy[busiest.lane].ticks_in(path) - case.losses.busy[lightest.lane].ticks_in(path)
    };
    let paths = case.losses.busy[busiest.lane].all.iter().map(|busy| busy.path).filter(|&path| is_work[path]);
    let path = paths.max_by(|&a, &b| surplus(a).total_cmp(&surplus(b)))?;
    let most_of_all = match case.analysis.records_user_functions(case.trace, busiest.lane) {
        true => format!(", most of all in {}", case.function_at(path)),
        false => String::new(),
    };
    let wording = Wording {
        kind: "load_imbalance",
        title: format!("{} longer than the average rank{most_of_all}.", case.ranks(&lanes).does("compute")),
        evidence: format!(
            "Up to {} outside MPI, against {} on average. The others spend the difference in {}, where the trace cannot tell for whom they wait.",
            case.duration(busiest.work),
            case.duration(mean),
            case.function_at(rows.leader(case.analysis).path)
        ),
        advice: "Spread the work more evenly over the ranks.",
    };
    let worst = Instance { lane: busiest.lane, span: case.span, item: None };
    Some(case.finding(wording, Figures { cost, lanes, path, pattern: Pattern::Steady, gain: None, worst }))
}
