//! Time in file operations, and the waiting for it.

use model::query::Finding;
use model::{Cancelled, LaneId, RecordRef, text};

use super::case::{Case, Wording};
use super::rows::Rows;
use super::words::capitalised;
use crate::losses::Account;
use crate::sums;

const LEAST_COST: f64 = 0.1;
/// Where a few ranks keep the others waiting.
const LEAST_UNEVEN_COST: f64 = 0.03;

pub fn find(case: &Case) -> Result<Vec<Finding>, Cancelled> {
    let rows = case.rows_of(&[Account::Io]);
    let lanes = rows.leading_lanes();
    let who = case.ranks(&lanes);
    let is_uneven = rows.mostly_keep_others_waiting() && 2 * who.count <= case.trace.processes.len();
    if rows.all.is_empty() || case.share(rows.cost()) < if is_uneven { LEAST_UNEVEN_COST } else { LEAST_COST } {
        return Ok(Vec::new());
    }
    let leading = rows.of_leading_function(case.analysis);
    let leader = rows.leader(case.analysis);
    let what = case.function_at(leader.path);
    let spent = case.losses.busy[leader.lane].ticks_among(&leading.paths(case.analysis));
    let title = if is_uneven {
        let up_to = if who.count > 1 { "up to " } else { "" };
        format!(
            "{} {up_to}{} on files in {what}, and the others wait for {}.",
            who.does("spend"),
            case.duration(spent),
            who.them()
        )
    } else {
        format!("File operations take {} of the time, most of all in {what}.", case.percent(rows.cost()))
    };
    let moved = Moved::of(case, &leading, leader.lane);
    let rank = capitalised(&case.rank(leader.lane));
    let mut evidence = if moved.bytes > 0 {
        let rate = moved.bytes as f64 * case.trace.clock.ticks_per_second as f64 / spent.max(1.0);
        format!(
            "{rank} moves {} there in {}, which take {}: {}/s.",
            text::bytes(moved.bytes),
            text::counted(moved.operations, "operation"),
            case.duration(spent),
            text::bytes(rate as u128)
        )
    } else {
        format!("{rank} spends {} there. The trace records no bytes for it.", case.duration(spent))
    };
    if is_uneven {
        evidence += &format!(" That causes {} of waiting in all.", case.duration(rows.sum(|row| row.waiting.total())));
    }
    let wording = Wording { kind: "slow_io", title, evidence, advice: moved.advice(is_uneven) };
    Ok(vec![case.finding(wording, case.figures_of_calls(&rows, lanes)?)])
}

#[derive(Default)]
struct Moved {
    operations: u64,
    bytes: u128,
}

impl Moved {
    /// What a lane's operations in the rows' paths move in the range.
    fn of(case: &Case, rows: &Rows, lane: LaneId) -> Moved {
        let wanted = rows.paths(case.analysis);
        let mut moved = Moved::default();
        for found in case.trace.lanes[lane].records_in(case.span) {
            if wanted[case.analysis.call_paths.after(case.trace, lane, found.record.entries)]
                && let Some(operation) = sums::io_operation(case.trace, RecordRef { lane, index: found.index })
            {
                moved.operations += 1;
                moved.bytes += u128::from(operation.bytes);
            }
        }
        moved
    }

    fn advice(&self, is_uneven: bool) -> &'static str {
        const SMALL_BYTES: u128 = 64 * 1024;
        const MANY: u64 = 100;
        if self.operations >= MANY && self.bytes < SMALL_BYTES * u128::from(self.operations) {
            "Collect the data in memory, and read or write it in fewer and larger pieces."
        } else if is_uneven {
            "Spread the data evenly over the ranks' files, move less of it, or do so in the background while the others go on."
        } else {
            "Read or write less, or less often, or do so in the background. Check the file system's striping, or use a faster one."
        }
    }
}
