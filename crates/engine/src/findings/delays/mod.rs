//! The waiting that the program's own work causes.

mod peers;
mod placement;
mod study;
mod verdict;
mod wording;

use model::Cancelled;
use model::query::Finding;

use super::case::{Case, Figures};
use super::hotspots::{self, Hotspot, Hotspots};
use super::rows::Rows;
use crate::losses::Account;
use study::Study;
use verdict::{LEAST_COST, Verdict};

pub fn find(case: &Case) -> Result<Vec<Finding>, Cancelled> {
    /// A finding with this much of its hotspot's cost leaves only the fringe of the same cause.
    const MOST_OF_IT: f64 = 2.0 / 3.0;
    let rows = Rows::new(case.rows_of(&[Account::Work]).all, |row| row.waiting.weighted);
    let Hotspots { large, mut leftovers } = hotspots::split(case, &rows, LEAST_COST);
    let mut findings = Vec::new();
    for hotspot in large {
        let Some(finding) = judge(case, &hotspot)? else {
            leftovers.all.extend(hotspot.rows.all);
            continue;
        };
        if finding.ticks < MOST_OF_IT * hotspot.rows.cost() {
            leftovers.all.extend(hotspot.rows.filtered(|row| finding.lanes.binary_search(&row.lane).is_err()).all);
        }
        findings.push(finding);
    }
    if let Some(hotspot) = Hotspot::of_leftovers(case, leftovers) {
        findings.extend(judge(case, &hotspot)?);
    }
    Ok(findings)
}

fn judge(case: &Case, hotspot: &Hotspot) -> Result<Option<Finding>, Cancelled> {
    if !verdict::is_worth_a_study(case, hotspot) {
        return Ok(None);
    }
    let Some(study) = Study::new(case, hotspot)? else { return Ok(None) };
    let Verdict { story, mut lanes } = Verdict::of(case, hotspot, &study);
    lanes.sort_unstable();
    let rows = hotspot.rows.filtered(|row| lanes.binary_search(&row.lane).is_ok());
    if case.share(rows.cost()) < story.least_cost() {
        return Ok(None);
    }
    let worst = study.worst_among(case, &lanes);
    let wording = wording::Telling { case, hotspot, study: &study, rows: &rows, lanes: &lanes }.tell(&story);
    // Without its launches, a replay cannot tell what a shorter kernel would gain.
    let is_linked = |lane: &store::Lane| lane.location.device.is_none() || !lane.launches.is_empty();
    let can_replay = lanes.iter().all(|&lane| is_linked(&case.trace.lanes[lane]));
    let figures = Figures {
        cost: rows.cost(),
        path: hotspot.path,
        pattern: story.pattern(case, &study),
        gain: if can_replay { case.gain(&study.savings(case, hotspot, &lanes))? } else { None },
        worst: case.instance_of_wait(worst.wait, worst.span.start),
        lanes,
    };
    Ok(Some(case.finding(wording, figures)))
}
