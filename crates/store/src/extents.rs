//! Finds the items of a column that touch a window, even those that cross it with neither end inside.

use std::ops::Range;

use model::Span;
use serde::{Deserialize, Serialize};

use crate::column::{Column, Spillable};
use crate::search::prefetch;

const BLOCK: usize = 64;

/// The span that each block of items covers.
#[derive(Default, Serialize, Deserialize)]
pub struct Extents {
    blocks: Column<Span>,
    items: usize,
    /// The most ticks that one item covers.
    pub longest: u64,
}

pub struct ExtentBlock {
    /// Indices into the column.
    pub items: Range<usize>,
    /// What these items cover.
    pub span: Span,
}

impl Extents {
    /// It is given each item's span.
    pub fn new(spans: impl ExactSizeIterator<Item = Span>) -> Self {
        let items = spans.len();
        let mut longest = 0;
        let mut blocks = Vec::with_capacity(items.div_ceil(BLOCK));
        let mut block = Span::default();
        for (index, span) in spans.enumerate() {
            longest = span.ticks().max(longest);
            block = if index % BLOCK == 0 { span } else { block.union(span) };
            if index % BLOCK == BLOCK - 1 || index == items - 1 {
                blocks.push(block);
            }
        }
        Extents { blocks: blocks.into(), items, longest }
    }

    pub(crate) fn column(&mut self) -> &mut dyn Spillable {
        &mut self.blocks
    }

    /// Starts to load the first block.
    pub fn prefetch(&self) {
        prefetch(&self.blocks[..self.blocks.len().min(1)]);
    }

    /// Ranges of indices that hold every item that touches `window`, and a few that don't.
    pub fn candidates(&self, window: Span) -> impl Iterator<Item = Range<usize>> {
        self.blocks(window).map(|block| block.items)
    }

    /// The same, each with the span that its items cover.
    pub fn blocks(&self, window: Span) -> impl Iterator<Item = ExtentBlock> {
        let touching = self.blocks.iter().enumerate().filter(move |(_, block)| block.touches(window));
        touching.map(|(block, &span)| ExtentBlock { items: block * BLOCK..self.items.min((block + 1) * BLOCK), span })
    }
}

#[cfg(test)]
mod tests {
    use model::Tick;

    use super::*;

    #[test]
    fn finds_what_a_plain_scan_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut span_near = |start: u64| {
            let length = if random.u8(..50) == 0 { random.u64(..5000) } else { random.u64(..10) };
            Span { start: Tick(start), end: Tick(start + length) }
        };
        let spans: Vec<_> = (0..1000).map(|index| span_near(index * 10)).collect();
        let extents = Extents::new(spans.iter().copied());
        for window in (0..12_000).step_by(37).map(&mut span_near) {
            let touches = |index: &usize| spans[*index].touches(window);
            let found: Vec<_> = extents.candidates(window).flatten().filter(touches).collect();
            assert_eq!(found, (0..spans.len()).filter(touches).collect::<Vec<_>>());
        }
    }
}
