//! Which rows of a long list to ask for.

use std::ops::Range;

const BLOCK: usize = 256;

/// Whole blocks, with one to spare on either side, so that scrolling seldom asks and seldom outruns the answer.
pub fn rows_around(on_screen: Range<usize>) -> Range<usize> {
    let first_block = on_screen.start / BLOCK;
    let end_block = first_block + 1 + on_screen.len().div_ceil(BLOCK).max(1) + 1;
    first_block.saturating_sub(1) * BLOCK..end_block * BLOCK
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_reaches_well_beyond_the_screen_and_changes_once_a_block() {
        let mut pages = Vec::new();
        for first in 0..4 * BLOCK {
            let page = rows_around(first..first + 40);
            assert!(page.start <= first.saturating_sub(BLOCK) && page.end >= first + 40 + BLOCK);
            pages.push(page);
        }
        pages.dedup();
        assert_eq!(pages.len(), 4);
    }
}
