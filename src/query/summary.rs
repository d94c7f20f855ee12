//! How much a scope holds.

use rayon::prelude::*;

use super::Scope;
use crate::trace::{RecordKind, Span};

#[derive(Debug, PartialEq)]
pub struct Summary {
    pub locations: u64,
    /// Of the shown lanes over the whole run: not every record's time is kept.
    pub events: u64,
    pub one_sided: u64,
    pub calls: u64,
    pub messages: u64,
    pub collectives: u64,
}

pub fn summary(scope: &Scope, span: Span) -> Summary {
    let lanes = || scope.lanes.par_iter().map(|&lane| &scope.trace.lanes[lane]);
    let calls = lanes().map(|lane| {
        let (calls, mut total) = (&lane.calls, 0);
        calls.calls_by_path(calls.entries_in(span), &mut |path, count| {
            total += if scope.shows_function[calls.paths[path].function] { count } else { 0 };
        });
        total
    });
    Summary {
        locations: scope.lanes.len() as u64,
        events: lanes().map(|lane| lane.events).sum(),
        one_sided: scope.records(span).filter(|(_, record)| record.is_transfer()).count() as u64,
        calls: calls.sum(),
        messages: scope.messages(span).filter(|message| message.is_paired()).count() as u64,
        collectives: scope.collectives(span).count() as u64,
    }
}

/// The shown lanes' records over the whole run, by type.
pub fn record_counts(scope: &Scope) -> Vec<(RecordKind, u64)> {
    let mut totals = vec![0; RecordKind::ALL.len()];
    for own in scope.lanes.iter().flat_map(|&lane| scope.trace.lanes[lane].record_counts.iter()) {
        totals[RecordKind::from_number(own.kind_number as u8) as usize] += u64::from(own.count);
    }
    RecordKind::ALL.iter().copied().zip(totals).filter(|(_, count)| *count > 0).collect()
}
