//! A lane's calls: from each entry's tick on, its call stack is open.
//!
//! Every entry opens or closes exactly one call, so an entry is an Enter if its stack is deeper than the one before.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{Column, FunctionId, Id, IdVec, PathId, RegionId, Span, Spillable, Stacks, Tick, partition_point_near};

/// Entries for each stored minimum depth.
const DEPTH_BLOCK: usize = 256;
/// With 12 bytes a path in each checkpoint, this many entries a path keep the checkpoints to a tenth of the columns.
const ENTRIES_PER_PATH: usize = 12;

/// A stack, as its innermost call and the stack around that. A parent's id is lower than its children's.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable, serde::Serialize, serde::Deserialize)]
#[repr(C)]
pub struct CallPath {
    pub parent: PathId,
    pub function: FunctionId,
    pub region: RegionId,
    pub depth: u32,
    /// How many calls of `function` are open around this one.
    pub recursion: u32,
}

impl PathId {
    /// The empty stack. Its function and region mean nothing.
    pub const ROOT: PathId = PathId(0);
}

/// An entry that ended the call at `depth`, and left the deeper ones open one level further up.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct OutOfOrderLeave {
    pub entry: u32,
    pub depth: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Call {
    /// The stack that its Enter made.
    pub path: PathId,
    pub enter: u32,
    pub leave: u32,
    pub span: Span,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Calls {
    ticks: Column<Tick>,
    stacks: Stacks,
    pub paths: IdVec<PathId, CallPath>,
    out_of_order: Column<OutOfOrderLeave>,
    /// Entries between two checkpoints.
    stride: usize,
    /// For each checkpoint, for each path: the totals of all earlier entries.
    time_checkpoints: Column<u64>,
    call_checkpoints: Column<u32>,
    block_depths: Column<u32>,
}

impl Calls {
    /// Indexes the columns. The last entry's stack must be empty.
    pub fn new(
        ticks: Vec<Tick>,
        stacks: Stacks,
        paths: IdVec<PathId, CallPath>,
        out_of_order: Vec<OutOfOrderLeave>,
    ) -> Self {
        let stride = (ENTRIES_PER_PATH * paths.len()).max(64);
        let cells = ticks.len().div_ceil(stride) * paths.len();
        let (mut time_checkpoints, mut call_checkpoints) = (Vec::with_capacity(cells), Vec::with_capacity(cells));
        let (mut time, mut calls) = (vec![0; paths.len()], vec![0; paths.len()]);
        let depths = paths.map(|path| path.depth);
        let (mut open, mut since) = (PathId::ROOT, ticks.first().copied().unwrap_or_default());
        for (first, ticks) in (0..).step_by(stride).zip(ticks.chunks(stride)) {
            time[open.index()] += ticks[0].since(since);
            since = ticks[0];
            time_checkpoints.extend_from_slice(&time);
            call_checkpoints.extend_from_slice(&calls);
            for (&tick, stack) in ticks.iter().zip(stacks.of(first..first + ticks.len())) {
                time[open.index()] += tick.since(since);
                calls[stack.index()] += u32::from(depths[stack] > depths[open]);
                (open, since) = (stack, tick);
            }
        }
        let block_depths: Vec<_> = (0..ticks.len())
            .step_by(DEPTH_BLOCK)
            .filter_map(|first| stacks.of(first..ticks.len().min(first + DEPTH_BLOCK)).map(|stack| depths[stack]).min())
            .collect();
        Calls {
            ticks: ticks.into(),
            stacks,
            paths,
            out_of_order: out_of_order.into(),
            stride,
            time_checkpoints: time_checkpoints.into(),
            call_checkpoints: call_checkpoints.into(),
            block_depths: block_depths.into(),
        }
    }

    pub(super) fn columns(&mut self) -> [&mut dyn Spillable; 7] {
        let [lower, upper] = self.stacks.columns();
        [
            &mut self.ticks,
            lower,
            upper,
            &mut self.out_of_order,
            &mut self.time_checkpoints,
            &mut self.call_checkpoints,
            &mut self.block_depths,
        ]
    }

    pub fn ticks(&self) -> &[Tick] {
        &self.ticks
    }

    /// The number of entries at or before `tick`.
    pub fn entries_until(&self, tick: Tick) -> usize {
        self.ticks.partition_point(|&own| own <= tick)
    }

    /// The entries inside `span`.
    pub fn entries_in(&self, span: Span) -> Range<usize> {
        self.ticks.partition_point(|&own| own < span.start)..self.entries_until(span.end)
    }

    /// The same, where they start near the entry `hint`.
    #[inline]
    pub fn entries_near(&self, span: Span, hint: usize) -> Range<usize> {
        let first = partition_point_near(&self.ticks, hint, |&own| own < span.start);
        first..partition_point_near(&self.ticks, first, |&own| own <= span.end)
    }

    /// The stack that is open after the first `entries` entries.
    #[inline]
    pub fn stack_after(&self, entries: usize) -> PathId {
        entries.checked_sub(1).map_or(PathId::ROOT, |last| self.stacks.at(last))
    }

    /// The function of the innermost call that is open after the first `entries` entries.
    pub fn function_after(&self, entries: u32) -> Option<FunctionId> {
        self.function_of(self.stack_after(entries as usize))
    }

    #[inline]
    pub fn function_of(&self, path: PathId) -> Option<FunctionId> {
        (path != PathId::ROOT).then(|| self.paths[path].function)
    }

    /// The same calls at other times. `time_of` is given each entry and its time, and must keep their order.
    pub fn retimed(&self, time_of: impl Fn(usize, Tick) -> Tick) -> Calls {
        let ticks = self.ticks.iter().enumerate().map(|(entry, &tick)| time_of(entry, tick)).collect();
        Calls::new(ticks, self.stacks.copy(), self.paths.clone(), self.out_of_order.to_vec())
    }

    /// The call that an entry opens or closes.
    pub fn call_of_entry(&self, entry: usize) -> Call {
        let overtaken = self.out_of_order.binary_search_by_key(&entry, |leave| leave.entry as usize);
        let depth = overtaken.map_or(self.depth(entry) + 1, |index| self.out_of_order[index].depth);
        self.call_open_after(entry, depth)
            .filter(|_| !self.is_enter(entry))
            .unwrap_or_else(|| self.call_entered_at(entry))
    }

    #[inline]
    fn depth(&self, entry: usize) -> u32 {
        self.paths[self.stacks.at(entry)].depth
    }

    #[inline]
    pub fn is_enter(&self, entry: usize) -> bool {
        self.depth(entry) > self.paths[self.stack_after(entry)].depth
    }

    /// `path` and the paths around it, innermost first.
    pub fn ancestors(&self, path: PathId) -> impl Iterator<Item = &CallPath> {
        let all = std::iter::successors(Some(&self.paths[path]), |path| Some(&self.paths[path.parent]));
        all.take_while(|path| path.depth > 0)
    }

    /// Splits `entries` into a head, a range of checkpoints and a tail. A short range is all head.
    #[inline]
    fn split(&self, entries: Range<usize>) -> (Range<usize>, Range<usize>, Range<usize>) {
        if entries.len() <= self.stride {
            return (entries, 0..0, 0..0);
        }
        let (first, last) = (entries.start.div_ceil(self.stride), entries.end.min(self.ticks.len() - 1) / self.stride);
        (entries.start..first * self.stride, first..last, last * self.stride..entries.end)
    }

    fn between_checkpoints<T: Copy + Into<u64>>(
        &self,
        totals: &[T],
        range: Range<usize>,
        visit: &mut impl FnMut(PathId, u64),
    ) {
        if range.is_empty() {
            return;
        }
        let row = |checkpoint: usize| &totals[checkpoint * self.paths.len()..][..self.paths.len()];
        for (path, (&before, &after)) in row(range.start).iter().zip(row(range.end)).enumerate() {
            if after.into() > before.into() {
                visit(PathId::at(path), after.into() - before.into());
            }
        }
    }

    /// Reports, in pieces, the time from each of `entries` to the entry after it.
    #[inline]
    fn time_after(&self, entries: Range<usize>, visit: &mut impl FnMut(PathId, u64)) {
        let (head, checkpoints, tail) = self.split(entries);
        for part in [head, tail] {
            for (stack, pair) in self.stacks.of(part.clone()).zip(self.ticks[part.start..].windows(2)) {
                visit(stack, pair[1].0 - pair[0].0);
            }
        }
        self.between_checkpoints(&self.time_checkpoints, checkpoints, visit);
    }

    /// Reports, in pieces, how long each stack is open in `span`. `inside` is the range of entries in `span`.
    #[inline]
    pub fn time_by_path(&self, span: Span, inside: Range<usize>, visit: &mut impl FnMut(PathId, u64)) {
        if inside.is_empty() {
            return visit(self.stack_after(inside.start), span.ticks());
        }
        let last = inside.end - 1;
        visit(self.stack_after(inside.start), self.ticks[inside.start].since(span.start));
        self.time_after(inside.start..last, visit);
        visit(self.stacks.at(last), span.end.since(self.ticks[last]));
    }

    /// Whether [`Self::totals_until`] is the quicker way across so many entries.
    pub fn is_worth_skipping(&self, entries: usize) -> bool {
        entries > self.stride / 3
    }

    /// Sets each path's ticks up to `tick`, which `entries` precede. Only differences of them mean anything, modulo 2^64.
    pub fn totals_until(&self, tick: Tick, entries: usize, totals: &mut Vec<u64>) {
        let last = entries.saturating_sub(1);
        let checkpoint = (last + self.stride / 2).min(self.ticks.len() - 1) / self.stride;
        let from = checkpoint * self.stride;
        totals.clear();
        totals.extend_from_slice(&self.time_checkpoints[checkpoint * self.paths.len()..][..self.paths.len()]);
        let (between, sign) = if from <= last { (from..last, 1) } else { (last..from, u64::MAX) };
        let mut add = |stack: PathId, ticks: u64| totals[stack.index()] = totals[stack.index()].wrapping_add(ticks);
        for (stack, pair) in self.stacks.of(between.clone()).zip(self.ticks[between.start..].windows(2)) {
            add(stack, (pair[1].0 - pair[0].0).wrapping_mul(sign));
        }
        add(self.stack_after(entries), tick.0.wrapping_sub(self.ticks[last].0));
    }

    /// Reports, in pieces, how many of `entries` enter each path.
    pub fn calls_by_path(&self, entries: Range<usize>, visit: &mut impl FnMut(PathId, u64)) {
        let (head, checkpoints, tail) = self.split(entries);
        for entry in head.chain(tail).filter(|&entry| self.is_enter(entry)) {
            visit(self.stacks.at(entry), 1);
        }
        self.between_checkpoints(&self.call_checkpoints, checkpoints, visit);
    }

    /// The first of `entries` whose stack is shallower than `depth`.
    fn first_shallower(&self, entries: Range<usize>, depth: u32) -> Option<usize> {
        self.blocks_shallower(entries, depth).flatten().find(|&entry| self.depth(entry) < depth)
    }

    fn last_shallower(&self, entries: Range<usize>, depth: u32) -> Option<usize> {
        self.blocks_shallower(entries, depth).flatten().rfind(|&entry| self.depth(entry) < depth)
    }

    fn blocks_shallower(&self, entries: Range<usize>, depth: u32) -> impl DoubleEndedIterator<Item = Range<usize>> {
        (entries.start / DEPTH_BLOCK..entries.end.div_ceil(DEPTH_BLOCK))
            .filter(move |&block| self.block_depths[block] < depth)
            .map(move |block| entries.start.max(block * DEPTH_BLOCK)..entries.end.min((block + 1) * DEPTH_BLOCK))
    }

    /// Follows the call that `enter` opens to its Leave, reporting each stretch of entries in which its depth holds.
    fn follow(&self, enter: usize, mut stretch: impl FnMut(Range<usize>, u32)) -> usize {
        let (mut from, mut depth) = (enter, self.depth(enter));
        let later = self.out_of_order.partition_point(|leave| leave.entry as usize <= enter);
        let mut searched = enter;
        for leave in &self.out_of_order[later..] {
            let entry = leave.entry as usize;
            if self.first_shallower(searched..entry, depth).is_some() {
                break;
            }
            searched = entry;
            if leave.depth <= depth {
                stretch(from..entry, depth);
                if leave.depth == depth {
                    return entry;
                }
                (from, depth) = (entry, depth - 1);
            }
        }
        let leave = self.first_shallower(searched..self.ticks.len(), depth).unwrap_or(self.ticks.len() - 1);
        stretch(from..leave, depth);
        leave
    }

    /// The call that the entry `enter` opens.
    pub fn call_entered_at(&self, enter: usize) -> Call {
        let leave = self.follow(enter, |_, _| {});
        let span = Span { start: self.ticks[enter], end: self.ticks[leave] };
        Call { path: self.stacks.at(enter), enter: enter as u32, leave: leave as u32, span }
    }

    /// The call that is open at `depth`, counted from 1, after the first `entries` entries.
    pub fn call_open_after(&self, entries: usize, mut depth: u32) -> Option<Call> {
        if depth == 0 || self.paths[self.stack_after(entries)].depth < depth {
            return None;
        }
        let mut searched = entries;
        let earlier = self.out_of_order.partition_point(|leave| (leave.entry as usize) < entries);
        for leave in self.out_of_order[..earlier].iter().rev() {
            if self.last_shallower(leave.entry as usize..searched, depth).is_some() {
                break;
            }
            searched = leave.entry as usize;
            depth += u32::from(leave.depth <= depth);
        }
        Some(self.call_entered_at(self.last_shallower(0..searched, depth).map_or(0, |before| before + 1)))
    }

    /// The call that the last of the first `entries` entries opens, if the next one ends it.
    #[inline]
    pub fn leaf_after(&self, entries: usize) -> Option<Call> {
        let (enter, path) = (entries.checked_sub(1)?, self.stack_after(entries));
        let parent = self.paths[path].parent;
        let is_leaf = path != PathId::ROOT
            && self.stack_after(enter) == parent
            && entries < self.ticks.len()
            && self.stacks.at(entries) == parent;
        is_leaf.then(|| Call {
            path,
            enter: enter as u32,
            leave: entries as u32,
            span: Span { start: self.ticks[enter], end: self.ticks[entries] },
        })
    }

    pub fn innermost_after(&self, entries: usize) -> Option<Call> {
        self.call_open_after(entries, self.paths[self.stack_after(entries)].depth)
    }

    /// The ticks in which `call` is the latest-entered open call.
    pub fn exclusive_ticks(&self, call: Call) -> u64 {
        let mut total = 0;
        self.follow(call.enter as usize, |entries, depth| {
            self.time_after(entries, &mut |path, ticks| {
                total += if self.paths[path].depth == depth { ticks } else { 0 }
            });
        });
        total
    }

    /// For each path, whether it ends in a `wanted` function.
    pub fn paths_of(&self, wanted: impl Fn(FunctionId) -> bool) -> IdVec<PathId, bool> {
        self.paths.map(|path| path.depth > 0 && wanted(path.function))
    }

    /// For each path, whether it holds a `wanted` function.
    pub fn paths_within(&self, wanted: impl Fn(FunctionId) -> bool) -> IdVec<PathId, bool> {
        let mut is_within = self.paths_of(wanted);
        self.paths.pairs().for_each(|(id, path)| is_within[id] |= is_within[path.parent]);
        is_within
    }

    /// How long the `wanted` paths are the open one in `span`.
    pub fn ticks_among(&self, span: Span, wanted: &IdVec<PathId, bool>) -> u64 {
        let mut total = 0;
        self.time_by_path(span, self.entries_in(span), &mut |path, ticks| {
            total += if wanted[path] { ticks } else { 0 }
        });
        total
    }

    /// The calls of the `wanted` paths that are entered by one of `entries`.
    pub fn calls_among(
        &self,
        entries: Range<usize>,
        wanted: IdVec<PathId, bool>,
    ) -> impl DoubleEndedIterator<Item = Call> {
        let enters = entries.filter(move |&entry| wanted[self.stacks.at(entry)] && self.is_enter(entry));
        enters.map(|enter| self.call_entered_at(enter))
    }
}
