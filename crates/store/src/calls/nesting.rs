//! Finds a call's two ends among the entries.

use std::ops::Range;

use model::{Call, IndexVec, PathId, Span};

use super::entries::Calls;

impl Calls {
    /// The call that an entry opens or closes.
    pub fn call_of_entry(&self, entry: usize) -> Call {
        if self.is_enter(entry) {
            return self.call_entered_at(entry);
        }
        if let Some(enter) = self.overlapping.enter_of(entry) {
            return self.call_entered_at(enter);
        }
        let overtaken = self.out_of_order.binary_search_by_key(&entry, |leave| leave.entry as usize);
        let depth = overtaken.map_or(self.depth(entry) + 1, |index| self.out_of_order[index].depth);
        self.call_open_after(entry, depth).unwrap_or_else(|| self.call_entered_at(entry))
    }

    /// The first of `entries` whose stack is shallower than `depth`.
    fn first_shallower(&self, entries: Range<usize>, depth: u32) -> Option<usize> {
        self.checkpoints.least_depths.candidates(entries, depth).find(|&entry| self.depth(entry) < depth)
    }

    fn last_shallower(&self, entries: Range<usize>, depth: u32) -> Option<usize> {
        self.checkpoints.least_depths.candidates(entries, depth).rfind(|&entry| self.depth(entry) < depth)
    }

    /// Follows the call that `enter` opens to its Leave, reporting each stretch of entries in which its depth holds.
    fn follow(&self, enter: usize, mut stretch: impl FnMut(Range<usize>, u32)) -> usize {
        let mut from = enter;
        let mut depth = self.depth(enter);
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
                from = entry;
                depth -= 1;
            }
        }
        let leave = self.first_shallower(searched..self.ticks.len(), depth).unwrap_or(self.ticks.len() - 1);
        stretch(from..leave, depth);
        leave
    }

    /// The call that the entry `enter` opens.
    pub fn call_entered_at(&self, enter: usize) -> Call {
        let leave = self.overlapping.leave_of(enter).unwrap_or_else(|| self.follow(enter, |_, _| {}));
        let span = Span { start: self.ticks.at(enter), end: self.ticks.at(leave) };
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
        let enter = self.last_shallower(0..searched, depth).map_or(0, |before| before + 1);
        Some(self.call_entered_at(enter))
    }

    /// The call that the last of the first `entries` entries opens, if the next one ends it.
    #[inline]
    pub fn leaf_after(&self, entries: usize) -> Option<Call> {
        let enter = entries.checked_sub(1)?;
        let path = self.stack_after(entries);
        let parent = self.paths[path].parent;
        let is_leaf = path != PathId::ROOT
            && self.stack_after(enter) == parent
            && entries < self.ticks.len()
            && self.stacks.at(entries) == parent;
        is_leaf.then(|| Call {
            path,
            enter: enter as u32,
            leave: entries as u32,
            span: Span { start: self.ticks.at(enter), end: self.ticks.at(entries) },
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

    /// All calls of the `wanted` paths. Stretches between two checkpoints that have none are not scanned.
    pub fn calls_of_paths(&self, wanted: IndexVec<PathId, bool>) -> impl DoubleEndedIterator<Item = Call> {
        let paths: Vec<_> = wanted.indices().filter(|&path| wanted[path]).collect();
        let entries = if paths.is_empty() { 0 } else { self.ticks.len() };
        let stride = self.checkpoints.stride;
        let blocks = (0..entries.div_ceil(stride)).filter(move |&block| self.may_enter(&paths, block));
        let candidates = blocks.flat_map(move |block| block * stride..entries.min((block + 1) * stride));
        let enters = candidates.filter(move |&entry| wanted[self.stacks.at(entry)] && self.is_enter(entry));
        enters.map(|enter| self.call_entered_at(enter))
    }

    /// The calls of the `wanted` paths that are entered by one of `entries`.
    pub fn calls_among(
        &self,
        entries: Range<usize>,
        wanted: IndexVec<PathId, bool>,
    ) -> impl DoubleEndedIterator<Item = Call> {
        let enters = entries.filter(move |&entry| wanted[self.stacks.at(entry)] && self.is_enter(entry));
        enters.map(|enter| self.call_entered_at(enter))
    }
}
