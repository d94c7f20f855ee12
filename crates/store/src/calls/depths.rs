//! The least depth of the stack, block by block, so that the search for a long call's end skips what lies inside it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::column::Column;

pub(super) const ENTRIES_PER_BLOCK: usize = 256;
const BLOCKS_PER_GROUP: usize = 64;

#[derive(Serialize, Deserialize)]
pub(super) struct LeastDepths {
    blocks: usize,
    /// For each block, and then for each group of blocks.
    pub depths: Column<u32>,
}

/// The parts of `items` that lie in a stretch of `length` items whose least depth is below `depth`.
fn shallower(
    items: Range<usize>,
    length: usize,
    least_depths: &[u32],
    depth: u32,
) -> impl DoubleEndedIterator<Item = Range<usize>> {
    (items.start / length..items.end.div_ceil(length))
        .filter(move |&stretch| least_depths[stretch] < depth)
        .map(move |stretch| items.start.max(stretch * length)..items.end.min((stretch + 1) * length))
}

impl LeastDepths {
    pub fn new(of_blocks: Vec<u32>) -> Self {
        let of_groups: Vec<_> =
            of_blocks.chunks(BLOCKS_PER_GROUP).filter_map(|group| group.iter().copied().min()).collect();
        LeastDepths { blocks: of_blocks.len(), depths: [of_blocks, of_groups].concat().into() }
    }

    /// Those of `entries` after which the stack may be shallower than `depth`.
    pub fn candidates(&self, entries: Range<usize>, depth: u32) -> impl DoubleEndedIterator<Item = usize> {
        let (of_blocks, of_groups) = self.depths.split_at(self.blocks);
        shallower(entries, ENTRIES_PER_BLOCK * BLOCKS_PER_GROUP, of_groups, depth)
            .flat_map(move |in_group| shallower(in_group, ENTRIES_PER_BLOCK, of_blocks, depth))
            .flatten()
    }
}
