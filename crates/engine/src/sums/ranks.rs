//! One function's time on each rank.

use std::cmp::Reverse;

use model::query::{LanesByTime, RankBar, RankBars};
use model::{Cancelled, FunctionId, LaneId, ProcessId, Span};
use rayon::prelude::*;

use super::profile::{OtherComms, ProfileKey, Totals, of_process};
use crate::scope::Scope;

struct RankTotals {
    process: ProcessId,
    totals: Totals,
}

fn by_rank(scope: &Scope, span: Span, function: FunctionId) -> Result<Vec<RankTotals>, Cancelled> {
    let of_rank = |&process| {
        let key = ProfileKey { function, is_on_other_comms: false };
        let totals = of_process(scope, process, span, OtherComms::Apart)?.remove(&key).unwrap_or_default();
        Ok(RankTotals { process, totals })
    };
    scope.shown.processes.par_iter().map(of_rank).collect()
}

pub fn lanes_by_time(scope: &Scope, question: &LanesByTime) -> Result<Vec<LaneId>, Cancelled> {
    let mut ranks = by_rank(scope, question.subject.span, question.function)?;
    ranks.sort_by_key(|rank| Reverse(rank.totals.inclusive));
    Ok(ranks.iter().flat_map(|rank| scope.trace.processes[rank.process].lane_ids()).collect())
}

pub fn rank_bars(scope: &Scope, question: &RankBars) -> Result<Vec<RankBar>, Cancelled> {
    let ranks = by_rank(scope, question.subject.span, question.function)?;
    let per_bar = ranks.len().div_ceil(question.most_bars.max(1)).max(1);
    Ok(ranks.chunks(per_bar).filter_map(bar_of).collect())
}

fn bar_of(ranks: &[RankTotals]) -> Option<RankBar> {
    let highest = ranks.iter().max_by_key(|rank| rank.totals.exclusive)?;
    Some(RankBar {
        first: ranks.first()?.process,
        least_ticks: ranks.iter().map(|rank| rank.totals.exclusive).min()?,
        highest: highest.process,
        most_ticks: highest.totals.exclusive,
        calls: highest.totals.calls,
    })
}
