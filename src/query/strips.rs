//! What fills each pixel of a row of the timeline: the functions with the most time in it.

use std::ops::Range;

use rayon::prelude::*;

use super::Scope;
use crate::trace::*;

/// Time cut into buckets of about a pixel. They are anchored at time zero, so panning moves none and nothing shimmers.
#[derive(Clone, Debug)]
pub struct Buckets {
    /// One more than there are buckets.
    edges: Vec<Tick>,
    /// Whether the first is the second of a pair, counted from time zero.
    starts_odd: bool,
}

impl Buckets {
    /// Covers `span` with about `pixels` buckets, none shorter than a tick.
    pub fn new(zero: Tick, span: Span, pixels: usize) -> Self {
        let ticks = u128::from(span.ticks().max(1));
        let per_span = ticks.min(pixels.max(1) as u128);
        let first = u128::from(span.start.since(zero)) * per_span / ticks;
        let edge = |bucket: u128| zero.plus(u64::try_from(bucket * ticks / per_span).unwrap_or(u64::MAX));
        let count = if edge(first + per_span) < span.end { per_span + 1 } else { per_span };
        Buckets { edges: (first..=first + count).map(edge).collect(), starts_odd: first % 2 == 1 }
    }

    pub fn count(&self) -> usize {
        self.edges.len() - 1
    }

    pub fn span(&self, buckets: Range<usize>) -> Span {
        Span { start: self.edges[buckets.start], end: self.edges[buckets.end] }
    }

    pub fn whole(&self) -> Span {
        self.span(0..self.count())
    }

    /// The bucket that holds `tick`, or the nearest.
    #[inline]
    pub fn index_of(&self, tick: Tick) -> usize {
        let whole = self.whole();
        ((tick.since(whole.start) as f64 / whole.ticks() as f64 * self.count() as f64) as usize).min(self.count() - 1)
    }
}

/// Functions of one class share a layer. Classes stack in their order.
pub type Class = u16;
/// The class of functions that must stay visible however little time they have.
pub const EMPHASISED: Class = 0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cell {
    /// For up to three classes, in order: the function with the most time.
    pub functions: [FunctionId; 3],
    /// Each layer's share of the bucket, in 255ths. What is left over is idle.
    pub shares: [u8; 3],
    /// Each function's share of its layer, in 255ths.
    pub leads: [u8; 3],
    /// A shown call starts or ends in this bucket.
    pub has_edge: bool,
}

impl Cell {
    /// The function that has nearly all of the bucket.
    pub fn filled_by(&self) -> Option<FunctionId> {
        const NEARLY_ALL: u8 = 235;
        (0..3).find(|&layer| self.shares[layer].min(self.leads[layer]) >= NEARLY_ALL).map(|layer| self.functions[layer])
    }
}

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

/// Sums one bucket's time per function.
struct Tally {
    /// By function id plus one. Slot 0 takes the time outside any call.
    ticks: Vec<f64>,
    touched: Vec<u32>,
    /// Per class: its ticks, and its leading function's ticks and id.
    classes: Vec<(Class, f64, f64, FunctionId)>,
}

impl Tally {
    #[inline]
    fn add(&mut self, slot: u32, ticks: f64) {
        let total = &mut self.ticks[slot as usize];
        if *total == 0.0 && ticks > 0.0 {
            self.touched.push(slot);
        }
        *total += ticks;
    }

    fn take_cell(&mut self, class_of: &IdVec<FunctionId, Class>, has_edge: bool) -> Cell {
        const LEAST_EMPHASISED_SHARE: f64 = 0.4;
        let idle = std::mem::take(&mut self.ticks[0]);
        self.classes.clear();
        for slot in self.touched.drain(..).filter(|&slot| slot > 0) {
            let (function, ticks) = (FunctionId(slot - 1), std::mem::take(&mut self.ticks[slot as usize]));
            match self.classes.iter_mut().find(|entry| entry.0 == class_of[function]) {
                Some((_, total, most, leader)) => {
                    *total += ticks;
                    if ticks > *most {
                        (*most, *leader) = (ticks, function);
                    }
                }
                None => self.classes.push((class_of[function], ticks, ticks, function)),
            }
        }
        let mut busy: f64 = self.classes.iter().map(|entry| entry.1).sum();
        if let Some((_, total, ..)) = self.classes.iter_mut().find(|entry| entry.0 == EMPHASISED) {
            let raised = total.max((busy + idle - *total) * LEAST_EMPHASISED_SHARE / (1.0 - LEAST_EMPHASISED_SHARE));
            (busy, *total) = (busy + raised - *total, raised);
        }
        if self.classes.len() > 3 {
            self.classes.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
            self.classes.truncate(3);
        }
        self.classes.sort_unstable_by_key(|entry| entry.0);
        let scale = 255.0 * busy / (busy + idle) / self.classes.iter().map(|entry| entry.1).sum::<f64>();
        let (mut cell, mut above) = (Cell { has_edge, ..Cell::default() }, 0.0_f64);
        for (layer, &(_, total, most, function)) in self.classes.iter().enumerate() {
            let below = above + total * scale;
            (cell.functions[layer], cell.shares[layer]) = (function, (below + 0.5) as u8 - (above + 0.5) as u8);
            cell.leads[layer] = (255.0 * most / total) as u8;
            above = below;
        }
        cell
    }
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
    let (odd, count) = (usize::from(buckets.starts_odd), buckets.count());
    let edges =
        (0..=count).filter(|&edge| (edge + odd) % 2 == 0 || edge == 0 || edge == count).map(|edge| buckets.edges[edge]);
    let cells = strip(scope, lanes, level, &Buckets { edges: edges.collect(), starts_odd: false }, class_of);
    (0..count).map(|bucket| cells[(bucket + odd) / 2]).collect()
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
            std::hint::black_box(calls.ticks().iter().step_by(8).fold(0, |all, tick| all ^ tick.0));
        }
        Source { calls, displayed, slots }
    };
    let sources: Vec<_> = with_calls.map(source_of).collect();
    let mut cells = vec![Cell::default(); buckets.count()];
    let new_tally = || Tally { ticks: vec![0.0; class_of.len() + 1], touched: Vec::new(), classes: Vec::new() };
    // Rows are drawn in parallel already, and each task starts with a search in every lane.
    let is_heavy = sources.iter().map(|source| source.calls.ticks().len() + buckets.count()).sum::<usize>() > 1 << 21;
    let task_length = if is_heavy { BUCKETS_PER_TASK } else { buckets.count() };
    cells.par_chunks_mut(task_length).enumerate().for_each_init(new_tally, |tally, (task, cells)| {
        let first = task * task_length;
        let mut cursors: Vec<_> = sources
            .iter()
            .map(|source| source.cursor(source.calls.ticks().partition_point(|&own| own < buckets.edges[first])))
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
                if !calls.is_worth_skipping(inside.len()) {
                    calls.time_by_path(span, inside, &mut add);
                    continue;
                }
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
