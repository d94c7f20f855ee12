//! What the unit tests share.

use std::sync::Arc;

use analysis::Analysis;
use legend::Layers;
use model::query::Subject;
use model::{Cancel, Filter, FunctionId, Progress, Span, Tick};
use store::Trace;
use synthetic::{Archive, Record};

use crate::catalogue;
use crate::scope::Scope;
use crate::tracks::Tracks;

pub fn loaded(archive: &Archive) -> Arc<Trace> {
    let folder = tempfile::tempdir().unwrap();
    let anchor = archive.write(&folder.path().join("run")).unwrap();
    Arc::new(otf2::load(&anchor, &Progress::default(), &Default::default()).unwrap())
}

pub fn filtered(trace: &Arc<Trace>, filter: Filter) -> Scope {
    let catalogue = catalogue::build(trace, &Layers::new(&[]).unwrap(), &Tracks::new(trace), model::Storage::Indexed);
    Scope::new(trace.clone(), Arc::new(catalogue), Arc::new(filter))
}

pub fn analysed(trace: &Arc<Trace>) -> Scope {
    let mut scope = filtered(trace, Filter::default());
    scope.analysis = Analysis::new(trace, &Default::default(), &Cancel::default()).map(Arc::new).ok();
    scope
}

pub fn scope_of(archive: &Archive) -> Scope {
    filtered(&loaded(archive), Filter::default())
}

/// The subject that `scope` would be made from.
pub fn subject(scope: &Scope, span: Span) -> Subject {
    Subject {
        span,
        filter: scope.filter.clone(),
        with_analysis: scope.analysis.is_some(),
        counter_sets: scope.counter_sets.clone(),
    }
}

pub fn function(trace: &Trace, name: &str) -> FunctionId {
    trace.functions.position(|function| &*function.name == name).unwrap()
}

pub fn span(start: u64, end: u64) -> Span {
    Span { start: Tick(start), end: Tick(end) }
}

pub fn random_span(random: &mut fastrand::Rng, run: Span) -> Span {
    let mut random_tick = || Tick(random.u64(run.start.0..=run.end.0));
    Span::between(random_tick(), random_tick())
}

/// Few functions and long lanes, so that windows cross many checkpoints.
pub fn periodic() -> Archive {
    let mut archive = Archive::mpi(1, 1);
    let mut random = fastrand::Rng::with_seed(2);
    let mut time = 0;
    archive.enter(0, 0, "main");
    for _ in 0..1500 {
        let start = time + random.u64(..3);
        let name = ["solve", "kernel", "MPI_Wait"][random.usize(..3)];
        time = start + random.u64(..30);
        archive.call(0, name, start..time, &[]);
    }
    archive.leave(0, time, "main");
    archive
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
    let last_time = records.last().map_or(0, |&(time, _)| time);
    let mut calls = Vec::<PlainCall>::new();
    let mut open = Vec::<usize>::new();
    for &(time, record) in records {
        match record {
            Record::Enter(region) | Record::EnterWithSize(region, _) => {
                open.push(calls.len());
                calls.push(PlainCall { region, start: time, end: last_time });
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

/// Each lane's calls by the slow twin. The tangle's region ids are its function ids.
pub fn plain_lanes(archive: &Archive, trace: &Trace) -> Vec<Vec<PlainCall>> {
    trace.lanes.iter().map(|lane| plain_calls(&archive.locations[lane.location.id as usize].records)).collect()
}

/// The calls that are open from `tick` to the next, outermost first.
pub fn open_at(calls: &[PlainCall], tick: u64) -> Vec<PlainCall> {
    calls.iter().copied().filter(|call| (call.start..call.end).contains(&tick)).collect()
}

/// A time in which the open calls don't change.
pub struct Stretch {
    pub open: Vec<PlainCall>,
    pub ticks: u64,
}

pub fn stretches(calls: &[PlainCall], window: Span) -> Vec<Stretch> {
    let inside = calls.iter().flat_map(|call| [call.start, call.end]).filter(|&edge| window.contains(Tick(edge)));
    let mut edges: Vec<_> = inside.chain([window.start.0, window.end.0]).collect();
    edges.sort_unstable();
    edges.windows(2).map(|pair| Stretch { open: open_at(calls, pair[0]), ticks: pair[1] - pair[0] }).collect()
}
