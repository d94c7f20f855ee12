//! When a process's threads have work at all. An OpenMP worker has some only in a parallel region.

use model::{FunctionId, IndexVec, LaneId, Process, Span, Tick, Topology};
use serde::{Deserialize, Serialize};
use store::schema::RecordKind;
use store::{Lane, Trace};

use crate::backward;
use crate::roles::{Construct, Role};
use crate::span_sums::SpanSums;

/// A process's main thread with its OpenMP workers.
#[derive(Default, Serialize, Deserialize)]
pub struct Team {
    pub workers: Vec<LaneId>,
    /// The most workers that ever have work at once. Nested regions may go through many more threads.
    pub most_workers: usize,
    /// OMPT reports a worker's end of a region, and of its last barrier, only when the next region starts.
    pub outstays_regions: bool,
    /// The ticks in which the main thread is in no parallel region. It is empty without workers.
    pub serial: SpanSums,
    /// The main thread's ticks from each fork until it is in the team, and from the team's end to the join.
    pub forks: SpanSums,
}

/// A stretch in which a thread other than the main one has work, and the lane that gave it.
pub(crate) struct Employment {
    pub span: Span,
    pub employer: LaneId,
}

fn is_worker(trace: &Trace, lane: LaneId, roles: &IndexVec<FunctionId, Role>) -> bool {
    let recorded = &trace.lanes[lane];
    let starts_in_construct =
        recorded.calls.paths.raw.get(1).is_some_and(|first| roles[first.function].construct.is_some());
    // A pthread may be the master of a team of its own.
    let only_joins_teams =
        recorded.count_of(RecordKind::ThreadTeamBegin) > 0 && recorded.count_of(RecordKind::ThreadBegin) == 0;
    let is_in_team = starts_in_construct || only_joins_teams || has_only_implicit_tasks(recorded, roles);
    trace.main_lane_of(lane) != lane && recorded.is_thread_with_calls() && is_in_team
}

/// Whether nothing else tells when the thread is in a team.
fn has_only_implicit_tasks(lane: &Lane, roles: &IndexVec<FunctionId, Role>) -> bool {
    let is_implicit_task = |function: FunctionId| roles[function].construct == Some(Construct::ImplicitTask);
    lane.count_of(RecordKind::ThreadTeamBegin) == 0 && lane.calls.paths_of(is_implicit_task).contains(&true)
}

fn outermost_spans(lane: &Lane, construct: Construct, roles: &IndexVec<FunctionId, Role>) -> Vec<Span> {
    let calls = &lane.calls;
    let is_within = calls.paths_within(|function| roles[function].construct == Some(construct));
    let outermost = calls.paths.iter_enumerated().map(|(id, path)| is_within[id] && !is_within[path.parent]);
    calls.calls_of_paths(outermost.collect()).map(|call| call.span).collect()
}

/// A worker's implicit tasks, each cut to the main thread's region that it starts in.
fn implicit_tasks(worker: &Lane, main: &Lane, roles: &IndexVec<FunctionId, Role>) -> Vec<Span> {
    let regions = outermost_spans(main, Construct::Parallel, roles);
    let mut tasks = outermost_spans(worker, Construct::ImplicitTask, roles);
    for task in &mut tasks {
        let started = &regions[..regions.partition_point(|region| region.start <= task.start)];
        if let Some(region) = started.last().filter(|region| region.end > task.start) {
            task.end = task.end.min(region.end);
        }
    }
    tasks
}

/// In order of time. There are none for a main thread or a stream.
pub(crate) fn employments(
    trace: &Trace,
    lane: LaneId,
    team: &Team,
    roles: &IndexVec<FunctionId, Role>,
) -> Vec<Employment> {
    let recorded = &trace.lanes[lane];
    let main = trace.main_lane_of(lane);
    let employer = |record: &store::Record| if record.links_threads(lane) { record.partner.lane } else { main };
    let of_kind = |kind| recorded.records.iter().filter(move |record| record.kind() == kind);
    if lane == main || recorded.location.device.is_some() {
        Vec::new()
    } else if team.workers.binary_search(&lane).is_err() {
        let employer = of_kind(RecordKind::ThreadBegin).next().map_or(main, employer);
        let passes = backward::passes_on(trace, lane);
        let spans = if passes.is_empty() { Vec::from_iter(recorded.extent) } else { passes };
        spans.into_iter().map(|span| Employment { span, employer }).collect()
    } else if recorded.count_of(RecordKind::ThreadTeamBegin) > 0 {
        let mut reached = Tick(0);
        let outermost = of_kind(RecordKind::ThreadTeamBegin).filter(|team| {
            let is_outermost = team.span.start >= reached;
            reached = reached.max(team.span.end);
            is_outermost
        });
        outermost.map(|team| Employment { span: team.span, employer: employer(team) }).collect()
    } else if has_only_implicit_tasks(recorded, roles) {
        let tasks = implicit_tasks(recorded, &trace.lanes[main], roles);
        tasks.into_iter().map(|span| Employment { span, employer: main }).collect()
    } else {
        let calls = &recorded.calls;
        let outermost = calls.paths.iter().map(|path| path.depth == 1).collect();
        let all = calls.calls_among(0..calls.ticks().len(), outermost);
        all.map(|call| Employment { span: call.span, employer: main }).collect()
    }
}

/// The ticks of `run` that none of the spans covers. They must be in order of start.
pub(crate) fn gaps(spans: impl Iterator<Item = Span>, run: Span) -> SpanSums {
    let mut gaps = SpanSums::default();
    let mut reached = run.start;
    for span in spans.chain([Span::at(run.end)]) {
        gaps.push_ticks(Span { start: reached, end: span.start });
        reached = reached.max(span.end);
    }
    gaps
}

impl Team {
    /// Whether a lane's calls stay open while it is idle.
    pub fn is_outstayed_by(&self, lane: LaneId) -> bool {
        self.outstays_regions && self.workers.binary_search(&lane).is_ok()
    }

    pub(crate) fn new(trace: &Trace, process: &Process, roles: &IndexVec<FunctionId, Role>) -> Team {
        let workers = process.lane_ids().filter(|&lane| is_worker(trace, lane, roles)).collect();
        let mut team = Team { workers, ..Team::default() };
        let Some(main) = process.main_lane().filter(|_| !team.workers.is_empty()) else { return team };
        let employments = team.workers.iter().flat_map(|&worker| employments(trace, worker, &team, roles));
        let mut parallel: Vec<_> = employments.map(|employment| employment.span).collect();
        team.most_workers = most_at_once(&parallel);
        team.outstays_regions = team.workers.iter().any(|&worker| has_only_implicit_tasks(&trace.lanes[worker], roles));
        let main = &trace.lanes[main];
        let forks =
            main.records.iter().filter(|record| matches!(record.kind(), RecordKind::ThreadFork | RecordKind::OmpFork));
        parallel.extend(forks.map(|fork| fork.span));
        let regions = main.calls.paths_of(|function| roles[function].construct == Some(Construct::Parallel));
        parallel.extend(main.calls.calls_of_paths(regions).map(|call| call.span));
        parallel.sort_by_key(|span| span.start);
        team.serial = gaps(parallel.into_iter(), trace.clock.run);
        team.forks = forks_and_joins(main);
        team
    }
}

fn most_at_once(spans: &[Span]) -> usize {
    let mut starts: Vec<_> = spans.iter().map(|span| span.start).collect();
    let mut ends: Vec<_> = spans.iter().map(|span| span.end).collect();
    starts.sort();
    ends.sort();
    let mut ended = 0;
    let mut most = 0;
    for (earlier, &start) in starts.iter().enumerate() {
        ended = store::partition_point_near(&ends, ended, |&end| end <= start);
        most = most.max((earlier + 1).saturating_sub(ended));
    }
    most
}

fn forks_and_joins(main: &Lane) -> SpanSums {
    use RecordKind::{ThreadFork, ThreadJoin, ThreadTeamBegin, ThreadTeamEnd};
    let mut sums = SpanSums::default();
    for [first, second] in main.records.array_windows() {
        if matches!([first.kind(), second.kind()], [ThreadFork, ThreadTeamBegin] | [ThreadTeamEnd, ThreadJoin]) {
            sums.push_ticks(Span { start: first.span.start, end: second.span.start });
        }
    }
    sums
}
