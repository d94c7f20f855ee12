//! How much a scope holds.

use rayon::prelude::*;

use super::Scope;
use crate::trace::Span;

#[derive(Debug, PartialEq)]
pub struct Summary {
    pub locations: u64,
    /// Of the shown lanes over the whole run, as is `one_sided`: not every record's time is kept.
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
        one_sided: lanes().map(|lane| lane.one_sided).sum(),
        calls: calls.sum(),
        messages: scope.messages(span).filter(|message| message.is_paired()).count() as u64,
        collectives: scope.collectives(span).count() as u64,
    }
}
