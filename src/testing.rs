//! What the unit tests share.

use std::sync::Arc;

use synthetic::{Archive, Record};

use crate::analysis::{Analysis, Cancel};
use crate::legend::{Layers, Legend};
use crate::load::{self, Progress};
use crate::query::{Filter, Scope};
use crate::trace::{FunctionId, Span, Tick, Trace};

pub fn loaded(archive: &Archive) -> Arc<Trace> {
    let folder = tempfile::tempdir().unwrap();
    Arc::new(load::load(&archive.write(&folder.path().join("run")).unwrap(), &Progress::default()).unwrap())
}

pub fn filtered(trace: &Arc<Trace>, filter: Filter) -> Arc<Scope> {
    Scope::new(trace.clone(), Arc::new(Legend::new(trace, &Layers::built_in())), filter)
}

pub fn analysed(trace: &Arc<Trace>) -> Arc<Scope> {
    filtered(trace, Filter::default())
        .changed(|scope| scope.analysis = Analysis::new(trace, &Cancel::default()).map(Arc::new))
}

pub fn scope_of(archive: &Archive) -> Arc<Scope> {
    filtered(&loaded(archive), Filter::default())
}

pub fn function(trace: &Trace, name: &str) -> FunctionId {
    trace.functions.ids().find(|&id| &*trace.functions[id].name == name).unwrap()
}

pub fn span(start: u64, end: u64) -> Span {
    Span { start: Tick(start), end: Tick(end) }
}

/// A call, as the slow twin of the index finds it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlainCall {
    pub region: u32,
    pub start: u64,
    pub end: u64,
}

/// A location's calls in the order they are entered, by the rules and with no index.
pub fn plain_calls(records: &[(u64, Record)]) -> Vec<PlainCall> {
    let (mut calls, mut open) = (Vec::<PlainCall>::new(), Vec::<usize>::new());
    for &(time, record) in records {
        match record {
            Record::Enter(region) | Record::EnterWithSize(region, _) => {
                open.push(calls.len());
                calls.push(PlainCall { region, start: time, end: records[records.len() - 1].0 });
            }
            Record::Leave(region) if !open.is_empty() => {
                let ended = open.iter().rposition(|&call| calls[call].region == region).unwrap_or(open.len() - 1);
                calls[open.remove(ended)].end = time;
            }
            _ => {}
        }
    }
    calls
}

/// The calls that are open from `tick` to the next, outermost first.
pub fn open_at(calls: &[PlainCall], tick: u64) -> Vec<PlainCall> {
    calls.iter().copied().filter(|call| (call.start..call.end).contains(&tick)).collect()
}
