//! How much a scope holds.

use std::collections::BTreeSet;

use model::query::{RecordTotal, Summarise, Summary};
use model::{Cancelled, LaneId, RecordRef, Span};
use rayon::prelude::*;
use store::schema::{ProgramEnd, RecordKind};

use crate::cancellable::Cancellable;
use crate::records;
use crate::scope::Scope;

pub fn summary(scope: &Scope, question: &Summarise) -> Result<Summary, Cancelled> {
    let span = question.subject.span;
    let lanes = &scope.shown.lanes;
    let summary = Summary {
        nodes: BTreeSet::from_iter(scope.shown.processes.iter().filter_map(|&id| scope.trace.processes[id].node)).len()
            as u64,
        ranks: scope.shown.processes.len() as u64,
        locations: lanes.len() as u64,
        events: lanes.iter().map(|&lane| scope.trace.lanes[lane].events).sum(),
        records: record_totals(scope),
        one_sided: scope.records(span).filter(|(_, record)| record.is_transfer()).count() as u64,
        calls: lanes.par_iter().map(|&lane| shown_calls(scope, lane, span)).sum::<Result<_, _>>()?,
        messages: scope.messages(span).filter(|message| message.is_paired()).count() as u64,
        collectives: scope.collectives(span).count() as u64,
        program: command_line(scope),
        exit_status: exit_statuses(scope),
    };
    scope.cancel.check()?;
    Ok(summary)
}

fn shown_calls(scope: &Scope, lane: LaneId, span: Span) -> Result<u64, Cancelled> {
    scope.cancel.check()?;
    let calls = &scope.trace.lanes[lane].calls;
    let mut total = 0;
    calls.calls_by_path(calls.entries_in(span), &mut |path, count| {
        if scope.shown.has_function[calls.paths[path].function] {
            total += count;
        }
    });
    Ok(total)
}

/// The shown lanes' records over the whole run, by type.
fn record_totals(scope: &Scope) -> Vec<RecordTotal> {
    let mut totals = vec![0; RecordKind::ALL.len()];
    for counted in scope.shown.lanes.iter().flat_map(|&lane| &scope.trace.lanes[lane].record_counts) {
        totals[RecordKind::from_number(counted.kind_number as u8) as usize] += u64::from(counted.count);
    }
    let occurring = RecordKind::ALL.iter().zip(totals).filter(|&(_, count)| count > 0);
    occurring.map(|(kind, count)| RecordTotal { kind: kind.name().into(), count }).collect()
}

fn command_line(scope: &Scope) -> String {
    let Some(begin) = first_records(scope, RecordKind::ProgramBegin).next() else { return String::new() };
    let words: Vec<_> = records::fields(&scope.trace, begin).into_iter().map(|field| field.value).collect();
    words.join(" ")
}

fn exit_statuses(scope: &Scope) -> String {
    const UNDEFINED: i64 = i64::MIN;
    let trace = &scope.trace;
    let statuses: BTreeSet<_> = first_records(scope, RecordKind::ProgramEnd)
        .filter_map(|id| trace.lanes[id.lane].fields_as::<ProgramEnd>(trace.record(id)))
        .filter(|end| end.exit_status != UNDEFINED)
        .map(|end| end.exit_status.to_string())
        .collect();
    Vec::from_iter(statuses).join(", ")
}

/// Each lane's first record of a kind, whatever the filters.
fn first_records(scope: &Scope, kind: RecordKind) -> impl Iterator<Item = RecordRef> {
    let recording = scope.trace.lanes.iter_enumerated().filter(move |(_, lane)| lane.count_of(kind) > 0);
    recording.filter_map(move |(id, lane)| {
        let index = lane.records.iter().until_cancelled(&scope.cancel).position(|record| record.kind() == kind)?;
        Some(RecordRef { lane: id, index: index as u32 })
    })
}
