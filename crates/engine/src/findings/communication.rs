//! The time that MPI and SHMEM take where every partner is known to have come.

use analysis::{MpiCall, PathTraffic};
use model::query::Finding;
use model::{Cancelled, text};

use super::case::{Case, Wording};
use super::rows::Rows;
use super::words::capitalised;
use crate::losses::{Account, Loss};

const LEAST_COST: f64 = 0.15;

fn traffic_of(case: &Case, row: &Loss) -> PathTraffic {
    case.analysis.lanes[row.lane].traffic.get(&row.path).copied().unwrap_or_default()
}

pub fn find(case: &Case) -> Result<Vec<Finding>, Cancelled> {
    const SMALL_BYTES: f64 = 1024.0;
    const FEWEST: u64 = 500;
    let mut rows = case.rows_of(&[Account::Transfer, Account::Latency]);
    let is_flood = |row: &Loss| {
        let traffic = traffic_of(case, row);
        traffic.messages >= FEWEST && traffic.mean_bytes() <= SMALL_BYTES
    };
    let mut findings = Vec::new();
    let floods = rows.filtered(is_flood);
    if case.share(floods.cost()) >= LEAST_COST {
        findings.push(small_messages(case, &floods)?);
        rows = rows.filtered(|row| !is_flood(row));
    }
    if case.share(rows.cost()) >= LEAST_COST {
        findings.push(communication(case, &rows)?);
    }
    Ok(findings)
}

fn small_messages(case: &Case, rows: &Rows) -> Result<Finding, Cancelled> {
    let leader = rows.leader(case.analysis);
    let traffic = traffic_of(case, leader);
    let lanes = Rows::new(rows.all.clone(), |row| row.spent).leading_lanes();
    let wording = Wording {
        kind: "small_messages",
        title: format!("{} time to a flood of small messages.", case.ranks(&lanes).does("lose")),
        evidence: format!(
            "{} has {} of {} on average in {}, and spends {} there beyond its waiting.",
            capitalised(&case.rank(leader.lane)),
            text::counted(traffic.messages, "message"),
            text::bytes(traffic.mean_bytes() as u64),
            case.function_at(leader.path),
            case.duration(leader.spent)
        ),
        advice: "Gather the data for each partner into one message, or use a derived datatype or a neighbourhood collective.",
    };
    Ok(case.finding(wording, case.figures_of_calls(rows, lanes)?))
}

fn communication(case: &Case, rows: &Rows) -> Result<Finding, Cancelled> {
    let leading = rows.of_leading_function(case.analysis);
    let leader = rows.leader(case.analysis);
    let traffic = traffic_of(case, leader);
    let what = case.function_at(leader.path);
    let is_bulk = leader.account == Account::Transfer && traffic.bytes > 0.0;
    // Only the bytes that a rank sends are grounds for naming it.
    let senders = leading.filtered(|row| row.account == Account::Transfer && traffic_of(case, row).bytes_sent > 0.0);
    let busiest = case.ranks(&senders.leading_lanes());
    let is_bottleneck = senders.cost() >= leading.cost() / 2.0
        && senders.mostly_keep_others_waiting()
        && 2 * busiest.count <= case.trace.processes.len();
    let title = if is_bottleneck {
        format!("{} so much in {what} that the others wait for {}.", busiest.does("send"), busiest.them())
    } else if is_bulk {
        format!("Moving data takes {} of the time, most of all in {what}.", case.percent(rows.cost()))
    } else {
        format!(
            "Communication takes {} of the time with no partner late, most of all in {what}.",
            case.percent(rows.cost())
        )
    };
    let mut evidence = format!(
        "{} spends {} there beyond its waiting",
        capitalised(&case.rank(leader.lane)),
        case.duration(leader.spent)
    );
    if traffic.bytes > 0.0 {
        evidence += &format!(", and moves {} at a time", text::bytes(traffic.mean_bytes() as u64));
    }
    evidence.push('.');
    let caused = rows.sum(|row| row.waiting.total());
    if caused >= 1.0 {
        evidence += &format!(" Such time causes {} of waiting in all.", case.duration(caused));
    }
    let call =
        case.analysis.call_paths.nodes[leader.path].function.and_then(|function| case.analysis.roles[function].mpi);
    let advice = match call {
        Some(MpiCall::OtherBlocking) if is_bottleneck => {
            "Send less from one place: use a broadcast or a scatter in place of one send after the other, or let each rank make or read its own part."
        }
        _ if is_bottleneck => "Send less from one place: let each rank keep, make or read its own part.",
        Some(MpiCall::Wait | MpiCall::Test) if is_bulk => {
            "Send less, or do more work between starting the transfers and completing them. Check that the fast network is used."
        }
        _ if is_bulk => {
            "Send less, or overlap the transfers with work through non-blocking calls. Check that the fast network is used."
        }
        _ => "Communicate less often, with more work in between. Check that each rank has a core of its own.",
    };
    // Otherwise it concerns all that take part.
    let lanes = if is_bottleneck {
        senders.leading_lanes()
    } else {
        Rows::new(rows.all.clone(), |row| row.spent).lanes_above(0.1)
    };
    Ok(case.finding(Wording { kind: "communication", title, evidence, advice }, case.figures_of_calls(rows, lanes)?))
}
