//! What fills each pixel of a row of the timeline: the functions with the most time in it.

mod cell;

use rayon::prelude::*;

pub use cell::{Cell, Class, EMPHASISED};

use super::{Buckets, Scope};
use crate::trace::*;
use cell::Tally;

/// For each path, the one that a row shows while it is open: its innermost shown call, or the shown call at `level`.
fn displayed_paths(scope: &Scope, calls: &Calls, level: Option<u32>) -> IdVec<PathId, PathId> {
    let (levels, mut displayed) = (scope.levels(calls), calls.paths.map(|_| PathId::ROOT));
    for (id, path) in calls.paths.pairs().skip(1) {
        let is_displayed = scope.shows_function[path.function] && level.is_none_or(|level| levels[id] == level);
        displayed[id] = if is_displayed { id } else { displayed[path.parent] };
    }
    displayed
}

/// The call that a row shows at `tick`.
pub fn displayed_call(scope: &Scope, lane: LaneId, level: Option<u32>, tick: Tick) -> Option<Call> {
    let calls = &scope.trace.lanes[lane].calls;
    let entries = calls.entries_until(tick);
    let mut shown: Vec<_> =
        calls.ancestors(calls.stack_after(entries)).filter(|path| scope.shows_function[path.function]).collect();
    shown.reverse();
    let path = level.map_or(shown.last(), |level| shown.get(level as usize - 1))?;
    calls.call_open_after(entries, path.depth)
}

struct Source<'a> {
    calls: &'a Calls,
    displayed: IdVec<PathId, PathId>,
    slots: IdVec<PathId, u32>,
}

/// How far a lane has been read: the entries so far, what they leave showing, and when that next changes.
struct Cursor {
    entries: usize,
    slot: u32,
    next_tick: Tick,
}

impl Source<'_> {
    #[inline]
    fn cursor(&self, entries: usize) -> Cursor {
        let next_tick = self.calls.ticks().get(entries).copied().unwrap_or(Tick(u64::MAX));
        Cursor { entries, slot: self.slots[self.calls.stack_after(entries)], next_tick }
    }
}

/// Like [`strip`], but where a pixel of a lane holds many calls, neighbouring buckets share a cell. That halves the work.
pub fn strip_for_pixels(
    scope: &Scope,
    lanes: &[LaneId],
    level: Option<u32>,
    buckets: &Buckets,
    class_of: &IdVec<FunctionId, Class>,
) -> Vec<Cell> {
    const DENSE_ENTRIES: usize = 12;
    let is_dense = |&lane: &LaneId| {
        scope.trace.lanes[lane].calls.entries_in(buckets.whole()).len() > DENSE_ENTRIES * buckets.count()
    };
    if lanes.is_empty() || !lanes.iter().all(is_dense) {
        return strip(scope, lanes, level, buckets, class_of);
    }
    let (pairs, pair_of_each) = buckets.paired();
    let cells = strip(scope, lanes, level, &pairs, class_of);
    pair_of_each.map(|pair| cells[pair]).collect()
}

/// One cell for each bucket, summed over `lanes`. With a `level`, only that level of their call stacks counts.
pub fn strip(
    scope: &Scope,
    lanes: &[LaneId],
    level: Option<u32>,
    buckets: &Buckets,
    class_of: &IdVec<FunctionId, Class>,
) -> Vec<Cell> {
    const BUCKETS_PER_TASK: usize = 256;
    const SHORT_LANE: usize = 2048;
    let with_calls = lanes.iter().map(|&lane| &scope.trace.lanes[lane].calls).filter(|calls| !calls.ticks().is_empty());
    let source_of = |calls| {
        let displayed = displayed_paths(scope, calls, level);
        let slots = displayed.map(|&path| if path == PathId::ROOT { 0 } else { calls.paths[path].function.0 + 1 });
        // A row of many short lanes would otherwise meet their cache misses one at a time.
        if calls.ticks().len() <= SHORT_LANE {
            prefetch(calls.ticks());
        }
        Source { calls, displayed, slots }
    };
    let sources: Vec<_> = with_calls.map(source_of).collect();
    let mut cells = vec![Cell::default(); buckets.count()];
    let new_tally = || Tally::new(class_of.len());
    // Rows are drawn in parallel already, and each task starts with a search in every lane.
    let is_heavy = sources.iter().map(|source| source.calls.ticks().len() + buckets.count()).sum::<usize>() > 1 << 21;
    let task_length = if is_heavy { BUCKETS_PER_TASK } else { buckets.count() };
    cells.par_chunks_mut(task_length).enumerate().for_each_init(new_tally, |tally, (task, cells)| {
        let first = task * task_length;
        let mut cursors: Vec<_> = sources
            .iter()
            .map(|source| {
                source.cursor(source.calls.ticks().partition_point(|&own| own < buckets.span(first..first).start))
            })
            .collect();
        // A bucket starts with the totals that the one before ended with.
        let (mut last_length, mut totals, mut later) = (0, vec![(None, Vec::new()); sources.len()], Vec::new());
        for (bucket, cell) in (first..).zip(cells) {
            let (span, mut has_edge) = (buckets.span(bucket..bucket + 1), sources.len() > 1);
            // Among thousands of lanes, most have no entry in a bucket, and neighbours are mostly in the same function.
            let (mut quiet_slot, mut quiet_lanes) = (0, 0.0);
            for (nth, cursor) in cursors.iter_mut().enumerate() {
                if cursor.next_tick >= span.end {
                    if cursor.slot != quiet_slot {
                        tally.add(quiet_slot, span.ticks() as f64 * quiet_lanes);
                        (quiet_slot, quiet_lanes) = (cursor.slot, 0.0);
                    }
                    quiet_lanes += 1.0;
                    continue;
                }
                let source @ Source { calls, displayed, slots } = &sources[nth];
                let inside = cursor.entries
                    ..partition_point_near(calls.ticks(), cursor.entries + last_length, |&own| own < span.end);
                let before = displayed[calls.stack_after(inside.start)];
                *cursor = source.cursor(inside.end);
                last_length = inside.len();
                let mut add = |path: PathId, ticks: u64| {
                    has_edge |= displayed[path] != before;
                    tally.add(slots[path], ticks as f64);
                };
                if inside.len() < calls.paths.len() {
                    calls.time_by_path(span, inside, &mut add);
                    continue;
                }
                if !calls.is_worth_skipping(inside.len()) {
                    // Whole numbers by path are summed much faster than the tally is.
                    later.clear();
                    later.resize(calls.paths.len(), 0);
                    calls.time_by_path(span, inside.clone(), &mut |path, ticks| later[path.index()] += ticks);
                    later
                        .iter()
                        .enumerate()
                        .filter(|(_, ticks)| **ticks > 0)
                        .for_each(|(path, &ticks)| add(PathId::at(path), ticks));
                    // Calls of no length have edges too.
                    has_edge =
                        has_edge || inside.into_iter().any(|entry| displayed[calls.stack_after(entry + 1)] != before);
                    continue;
                }
                calls.prefetch_totals(inside.end + 2 * inside.len());
                let (known_until, earlier) = &mut totals[nth];
                if *known_until != Some(span.start) {
                    calls.totals_until(span.start, inside.start, earlier);
                }
                calls.totals_until(span.end, inside.end, &mut later);
                for (path, (after, before)) in later.iter().zip(&*earlier).enumerate().filter(|(_, (a, b))| a != b) {
                    add(PathId::at(path), after.wrapping_sub(*before));
                }
                *known_until = Some(span.end);
                std::mem::swap(earlier, &mut later);
            }
            tally.add(quiet_slot, span.ticks() as f64 * quiet_lanes);
            *cell = tally.take_cell(class_of, has_edge);
        }
    });
    cells
}
