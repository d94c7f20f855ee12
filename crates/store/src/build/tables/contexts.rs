//! Calling contexts: the tree that samples and unwound calls refer to.

use rustc_hash::FxHashMap;

/// As a context, the empty stack. As a region, one that has no definition.
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Frame {
    /// The reader's id.
    pub region: u32,
    /// Counted from 1.
    pub depth: u32,
    parent: Option<usize>,
}

#[derive(Default)]
pub struct ContextTable {
    frames: Vec<Frame>,
    index_of: FxHashMap<u32, usize>,
}

impl ContextTable {
    /// A parent counts only if it was declared before.
    pub fn declare(&mut self, id: u32, region: u32, parent: Option<u32>) {
        let parent = parent.and_then(|parent| self.index_of.get(&parent).copied());
        let depth = 1 + parent.map_or(0, |parent| self.frames[parent].depth);
        self.index_of.insert(id, self.frames.len());
        self.frames.push(Frame { region, depth, parent });
    }

    /// A context's frames, innermost first. One with no definition is a single call of an undefined region.
    pub(in crate::build) fn frames(&self, context: u32) -> impl Iterator<Item = Frame> {
        let undefined = (context != NONE).then_some(Frame { region: NONE, depth: 1, parent: None });
        let innermost = self.index_of.get(&context).map(|&index| self.frames[index]).or(undefined);
        std::iter::successors(innermost, |frame| frame.parent.map(|parent| self.frames[parent]))
    }
}
