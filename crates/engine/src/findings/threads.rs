//! Threads that have nothing to do outside parallel regions, and the time that their runtime takes.

use model::Cancelled;
use model::query::Finding;
use model::{CallPathId, Topology, text};

use super::case::{Case, Wording};
use super::hotspots::{self, Hotspot, Hotspots};
use super::pattern::{Occurrence, pattern_of};
use super::rows::Rows;
use crate::losses::Account;

const LEAST_SERIAL_COST: f64 = 0.05;
const LEAST_RUNTIME_COST: f64 = 0.15;

pub fn find(case: &Case) -> Result<Vec<Finding>, Cancelled> {
    let serial = Rows::new(case.rows_of(&[Account::Work]).all, |row| row.weight * row.idle);
    let Hotspots { large, leftovers } = hotspots::split(case, &serial, LEAST_SERIAL_COST);
    let mut findings = Vec::new();
    for hotspot in large.into_iter().chain(Hotspot::of_leftovers(case, leftovers)) {
        if case.share(hotspot.rows.cost()) >= LEAST_SERIAL_COST {
            findings.push(serial_section(case, &hotspot)?);
        }
    }
    let runtime = case.rows_of(&[Account::ThreadRuntime]);
    if case.share(runtime.cost()) >= LEAST_RUNTIME_COST {
        findings.push(thread_overhead(case, &runtime)?);
    }
    Ok(findings)
}

fn serial_section(case: &Case, hotspot: &Hotspot) -> Result<Finding, Cancelled> {
    let lanes = hotspot.rows.lanes_above(0.0);
    let leader = lanes[0];
    let workers = case.analysis.teams[case.trace.location(leader).process].most_workers;
    let idle = hotspot.rows.filtered(|row| row.lane == leader).sum(|row| row.idle);
    let of_ranks =
        if case.trace.processes.len() > 1 { format!(" of {}", case.ranks(&lanes).words) } else { String::new() };
    let wording = Wording {
        kind: "serial_section",
        title: format!(
            "The main thread{of_ranks} runs {} outside any parallel region, while the other threads are idle.",
            case.describe(hotspot)
        ),
        evidence: format!(
            "{} spends {} there alone, which leaves {} idle for {} in all.",
            super::words::capitalised(&case.threads(&[leader]).words),
            case.duration(idle / workers as f64),
            text::counted(workers as u64, "worker"),
            case.duration(idle)
        ),
        advice: "Run this work in parallel too, or shorten it. Otherwise use fewer threads, and more ranks if the program has any.",
    };
    let mut figures = case.figures_of_calls(&hotspot.rows, lanes)?;
    figures.path = hotspot.path;
    let calls = case.calls_of(leader, hotspot.path);
    if let [call] = calls[..] {
        // One call that holds parallel regions is serial only between them.
        let serial = case.analysis.teams[case.trace.location(leader).process].serial.spans_in(call.span);
        let stretches: Vec<_> = serial.map(|span| Occurrence { span, ticks: span.ticks() as f64 }).collect();
        figures.pattern = pattern_of(&stretches, None, case.span);
        figures.worst = case.longest_of(leader, hotspot.path, &stretches)?;
    }
    Ok(case.finding(wording, figures))
}

fn thread_overhead(case: &Case, rows: &Rows) -> Result<Finding, Cancelled> {
    let leader = rows.leader(case.analysis);
    let share = case.percent(rows.cost());
    let wording = if leader.path == CallPathId::ROOT {
        Wording {
            kind: "thread_overhead",
            title: format!(
                "Threads lose {share} of their time at the start and end of parallel regions, or are left out of them."
            ),
            evidence: format!(
                "Workers are in no team for {} in all while a region is open.",
                case.duration(rows.sum(|row| row.idle))
            ),
            advice: "Use fewer and longer parallel regions that take all threads, give each thread a core, and try OMP_WAIT_POLICY=active.",
        }
    } else {
        let what = case.function_at(leader.path);
        Wording {
            kind: "thread_overhead",
            title: format!("Synchronising threads takes {share} of their time, most of all in {what}."),
            evidence: format!(
                "{} spends {} there beyond its waiting for other threads.",
                super::words::capitalised(&case.threads(&[leader.lane]).words),
                case.duration(leader.spent)
            ),
            advice: "Synchronise less often, with more work in between. Check that each thread has a core, and try OMP_WAIT_POLICY=active.",
        }
    };
    let mut figures = case.figures_of_calls(rows, rows.leading_lanes())?;
    // A replay keeps the time from a fork to each worker's start.
    figures.gain = figures.gain.filter(|_| leader.path != CallPathId::ROOT);
    Ok(case.finding(wording, figures))
}
