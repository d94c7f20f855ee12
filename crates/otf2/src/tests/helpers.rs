use std::collections::BTreeMap;

use model::{ClockOptions, IndexVec, LaneId, PathId, Progress, RepairWhen, Span, Tick};
use store::Trace;
use store::build::{Options, correct_clocks};
use synthetic::{Archive, Envelope, Record, WORLD};

use crate::{LoadError, load};

pub fn load_with(archive: &Archive, options: &Options) -> Result<Trace, LoadError> {
    let folder = tempfile::tempdir().unwrap();
    load(&archive.write(&folder.path().join("run")).unwrap(), &Progress::default(), options)
}

pub fn loaded(archive: &Archive) -> Trace {
    load_with(archive, &Options::default()).unwrap()
}

pub fn repaired(archive: &Archive) -> Trace {
    let mut trace = loaded(archive);
    let options = ClockOptions { repair: RepairWhen::Always, offsets: Vec::new() };
    correct_clocks(&mut trace, &options, |trace| trace.clock.run.ticks(), &Default::default()).unwrap();
    trace
}

pub fn span(start: u64, end: u64) -> Span {
    Span { start: Tick(start), end: Tick(end) }
}

/// A small message in the world.
pub fn with_peer(peer: u32) -> Envelope {
    Envelope { peer, comm: WORLD, tag: 0, bytes: 8 }
}

/// Rank 0's records from a script such as `+a@0 -a@5`.
pub fn script(steps: &str) -> Archive {
    let mut archive = Archive::mpi(1, 1);
    for step in steps.split_whitespace() {
        let (name, time) = step[1..].split_once('@').unwrap();
        if step.starts_with('+') {
            archive.enter(0, time.parse().unwrap(), name);
        } else {
            archive.leave(0, time.parse().unwrap(), name);
        }
    }
    archive
}

/// A process's records, from all its threads, in order of time.
pub fn records_of(archive: &Archive, process: u32) -> Vec<(u64, Record)> {
    let locations = archive.locations.iter().filter(|location| location.process == process);
    let mut records: Vec<_> = locations.flat_map(|location| location.records.clone()).collect();
    records.sort_by_key(|&(time, _)| time);
    records
}

/// The count of each kind, by its key.
pub fn diagnostics(trace: &Trace) -> Vec<(&'static str, u64)> {
    trace.diagnostics.iter().map(|found| (found.kind.key(), found.count)).collect()
}

#[derive(Debug, PartialEq)]
pub struct Totals {
    pub name: String,
    pub calls: u64,
    pub inclusive: u128,
    pub exclusive: u128,
}

pub fn row(name: &str, calls: u64, inclusive: u128, exclusive: u128) -> Totals {
    Totals { name: name.into(), calls, inclusive, exclusive }
}

/// Of each function over the whole run, by name.
pub fn totals(trace: &Trace) -> Vec<Totals> {
    totals_in(trace, trace.lanes.indices(), trace.clock.run)
}

pub fn totals_in(trace: &Trace, lanes: impl Iterator<Item = LaneId>, window: Span) -> Vec<Totals> {
    let mut by_name = BTreeMap::new();
    for lane in lanes {
        let calls = &trace.lanes[lane].calls;
        let mut by_path: IndexVec<PathId, _> = calls.paths.iter().map(|_| row("", 0, 0, 0)).collect();
        let entries = calls.entries_in(window);
        calls.time_by_path(window, entries.clone(), &mut |path, ticks| by_path[path].exclusive += u128::from(ticks));
        calls.calls_by_path(entries, &mut |path, count| by_path[path].calls += count);
        // A path comes after its parent.
        for (id, path) in calls.paths.iter_enumerated().skip(1).rev() {
            let inclusive = by_path[id].inclusive + by_path[id].exclusive;
            by_path[path.parent].inclusive += inclusive;
            let name = &trace.functions[path.function].name;
            let sum = by_name.entry(name).or_insert_with(|| row(name, 0, 0, 0));
            sum.calls += by_path[id].calls;
            sum.exclusive += by_path[id].exclusive;
            if path.recursion == 0 {
                sum.inclusive += inclusive;
            }
        }
    }
    by_name.into_values().filter(|sum| sum.calls > 0 || sum.inclusive > 0).collect()
}
