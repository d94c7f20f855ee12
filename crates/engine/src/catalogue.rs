//! Makes a trace's catalogue, from its definitions and its lanes' totals.

use legend::Layers;
use std::collections::BTreeMap;

use model::{
    Catalogue, Contents, Diagnostic, IndexVec, LaneEntry, LaneId, LinkKind, MapItems, Mark, SeriesId, Span, Storage,
    TrackId,
};
use store::schema::RecordKind;
use store::{Lane, Trace};

use crate::leaders::leading_functions;
use crate::marks::mark_of_kind;
use crate::source_text;
use crate::tracks::{self, Tracks};

pub fn build(trace: &Trace, layers: &Layers, tracks: &Tracks, storage: Storage) -> Catalogue {
    let after_start_up = analysis::start_up::after_start_up(trace);
    let (legend, (lanes, contents)) = rayon::join(
        || layers.legend(&trace.functions, &leading_functions(trace, after_start_up)),
        || (lane_entries(trace, tracks), contents(trace)),
    );
    Catalogue {
        facts: trace.facts.clone(),
        clock: trace.clock,
        after_start_up,
        steps: steps(trace),
        nodes: trace.nodes.clone(),
        processes: trace.processes.clone(),
        lanes,
        functions: trace.functions.clone(),
        legend,
        comms: trace.comms.clone(),
        tracks: tracks.recorded(),
        markers: trace.markers.clone(),
        diagnostics: trace.diagnostics.clone(),
        repair: trace.repair.clone(),
        contradictions: trace.contradictions(),
        contents,
        storage,
    }
}

/// Each from its first start to its last end on any rank.
fn steps(trace: &Trace) -> Vec<Span> {
    let is_step = trace.functions.map(model::Function::is_step);
    if !is_step.contains(&true) {
        return Vec::new();
    }
    let mut by_function = BTreeMap::<_, Span>::new();
    for calls in trace.lanes.iter().map(|lane| &lane.calls) {
        for call in calls.calls_of_paths(calls.paths_of(|function| is_step[function])) {
            let span = by_function.entry(calls.paths[call.path].function).or_insert(call.span);
            *span = span.union(call.span);
        }
    }
    let mut steps: Vec<_> = by_function.into_values().collect();
    steps.sort_by_key(|step| step.start);
    steps
}

fn lane_entries(trace: &Trace, tracks: &Tracks) -> IndexVec<LaneId, LaneEntry> {
    // A counter's track has its series in the order in which the lanes have them.
    let mut next_series = trace.counters.map(|_| SeriesId { track: TrackId::default(), index: 0 });
    for track in tracks.recorded().indices() {
        next_series[tracks.get(track).series[0].counter].track = track;
    }
    trace.lanes.map(|lane| {
        let mut series = Vec::with_capacity(lane.series.len());
        for recorded in &lane.series {
            series.push(next_series[recorded.counter]);
            next_series[recorded.counter].index += 1;
        }
        lane_entry(lane, series)
    })
}

fn lane_entry(lane: &Lane, series: Vec<SeriesId>) -> LaneEntry {
    let deepest = lane.calls.paths.iter().map(|path| path.depth).max().unwrap_or(0);
    LaneEntry {
        location: lane.location.clone(),
        events: lane.events,
        extent: lane.extent,
        incomplete: lane.incomplete,
        depth: if lane.calls.ticks().is_empty() { 0 } else { deepest },
        communicates: !(lane.sends.is_empty() && lane.receives.is_empty() && lane.collective_members.is_empty()),
        series,
    }
}

/// The kinds of record that occur on any lane.
struct RecordKinds {
    by_number: Vec<bool>,
}

impl RecordKinds {
    fn of(trace: &Trace) -> Self {
        let mut by_number = vec![false; RecordKind::ALL.len()];
        for counted in trace.lanes.iter().flat_map(|lane| &lane.record_counts) {
            if let Some(occurs) = by_number.get_mut(counted.kind_number as usize) {
                *occurs |= counted.count > 0;
            }
        }
        RecordKinds { by_number }
    }

    fn has(&self, kind: RecordKind) -> bool {
        self.by_number[kind as usize]
    }

    fn has_any(&self, kinds: &[RecordKind]) -> bool {
        kinds.iter().any(|&kind| self.has(kind))
    }
}

fn contents(trace: &Trace) -> Contents {
    let kinds = RecordKinds::of(trace);
    let synchronous = tracks::synchronous(trace);
    let possible_waits = |lane: &Lane| (lane.receives.len() + lane.collective_members.len()) as u64;
    Contents {
        links: LinkKind::ALL.into_iter().filter(|&link| has_link(trace, &kinds, link)).collect(),
        marks: Mark::ALL.into_iter().filter(|&mark| has_mark(trace, &kinds, mark)).collect(),
        has_collectives: !trace.collectives.operations.is_empty(),
        has_one_sided: !trace.windows.is_empty()
            || trace.functions.iter().any(|function| function.name.contains("shmem")),
        has_counters: kinds.has(RecordKind::Metric),
        has_io: kinds.has(RecordKind::IoOperationBegin),
        has_sources: source_text::is_recorded(trace),
        synchronous_counters: synchronous.into_iter().map(|counter| trace.counters[counter].name.clone()).collect(),
        possible_waits: trace.lanes.iter().map(possible_waits).sum(),
    }
}

fn has_link(trace: &Trace, kinds: &RecordKinds, link: LinkKind) -> bool {
    let occurs = |diagnostic| trace.diagnostics.count(diagnostic) > 0;
    match link {
        LinkKind::Blocking => kinds.has(RecordKind::MpiSend),
        LinkKind::NonBlocking => kinds.has_any(&[RecordKind::MpiIsend, RecordKind::MpiIrecv]),
        LinkKind::Presumed => {
            occurs(Diagnostic::UnmatchedSend) && trace.processes.iter().any(|process| process.has_unfinished_receives)
        }
        LinkKind::Unmatched => occurs(Diagnostic::UnmatchedSend) || occurs(Diagnostic::UnmatchedReceive),
        LinkKind::Transfer => kinds.has_any(&[RecordKind::RmaPut, RecordKind::RmaGet, RecordKind::RmaAtomic]),
        LinkKind::Thread => kinds.has_any(&[RecordKind::ThreadTeamBegin, RecordKind::ThreadBegin]),
    }
}

fn has_mark(trace: &Trace, kinds: &RecordKinds, mark: Mark) -> bool {
    let is_possible = mark != Mark::Copy || trace.windows.values().any(|window| !window.joins_processes);
    is_possible && RecordKind::ALL.iter().any(|&kind| mark_of_kind(kind) == Some(mark) && kinds.has(kind))
}
