//! Each group's, kind of wait's and function's share of the time, for legends.

use std::collections::BTreeMap;
use std::ops::Range;

use model::query::{Share, Shares, TimeShares};
use model::{Cancelled, GroupId, MapItems, Span, WaitKind};

use super::amount::Ranks;
use super::profile::{FunctionProfile, OtherComms, split_profile, with_hidden_functions};
use super::waiting::waits;
use crate::scope::Scope;

/// With every function, whichever the question asks for.
pub fn all_shares(scope: &Scope, question: &Shares) -> Result<TimeShares, Cancelled> {
    let span = question.subject.span;
    let list = if question.with_hidden { with_hidden_functions } else { split_profile };
    let mut rows = list(scope, span, OtherComms::Apart)?;
    let other_comms = rows.extract_if(.., |row| row.is_on_other_comms).map(|row| row.share).sum();
    Ok(TimeShares {
        groups: group_shares(scope, &rows),
        waits: if question.with_waits { wait_shares(scope, span)? } else { Vec::new() },
        other_comms,
        total_functions: rows.len(),
        first_function: 0,
        functions: rows.iter().map(|row| Share { of: row.function, share: row.share }).collect(),
    })
}

pub fn page_of_shares(all: &TimeShares, functions: &Range<usize>) -> TimeShares {
    let end = functions.end.min(all.total_functions);
    let first_function = functions.start.min(end);
    TimeShares {
        groups: all.groups.clone(),
        waits: all.waits.clone(),
        other_comms: all.other_comms,
        total_functions: all.total_functions,
        first_function,
        functions: all.functions[first_function..end].to_vec(),
    }
}

fn group_shares(scope: &Scope, rows: &[FunctionProfile]) -> Vec<Share<GroupId>> {
    let mut shares = BTreeMap::new();
    for row in rows {
        *shares.entry(scope.legend().group_of[row.function]).or_default() += row.share;
    }
    largest_first(shares)
}

/// Each kind's share of the shown lanes' time in calls, as a function's share is.
fn wait_shares(scope: &Scope, span: Span) -> Result<Vec<Share<WaitKind>>, Cancelled> {
    let mut in_calls = 0.0;
    for &lane in &scope.shown.lanes {
        scope.cancel.check()?;
        let calls = &scope.trace.lanes[lane].calls;
        in_calls += calls.ticks_among(span, &calls.paths.map(|path| path.depth > 0)) as f64;
    }
    let mut shares = BTreeMap::new();
    for sum in waits(scope, span, Ranks::Summed)? {
        *shares.entry(sum.key.kind).or_default() += sum.ticks as f64 / in_calls.max(1.0);
    }
    Ok(largest_first(shares))
}

fn largest_first<T>(shares: BTreeMap<T, f64>) -> Vec<Share<T>> {
    let mut shares: Vec<_> = shares.into_iter().map(|(of, share)| Share { of, share }).collect();
    shares.sort_by(|a, b| b.share.total_cmp(&a.share));
    shares
}
