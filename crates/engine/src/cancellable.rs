//! Lets a long loop notice a cancel without asking at each item.

use model::Cancel;

const BLOCK: usize = 4096;

pub trait Cancellable: Iterator + Sized {
    /// Looks at `cancel` before each block of items. It ends early without a word, so check `cancel` afterwards.
    #[inline]
    fn until_cancelled(self, cancel: &Cancel) -> impl Iterator<Item = Self::Item> {
        self.enumerate().take_while(|(index, _)| !index.is_multiple_of(BLOCK) || !cancel.is_set()).map(|(_, item)| item)
    }
}

impl<I: Iterator> Cancellable for I {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_ends_with_the_block_in_which_it_is_cancelled() {
        let cancel = Cancel::default();
        assert_eq!((0..3 * BLOCK).until_cancelled(&cancel).count(), 3 * BLOCK);
        assert_eq!((0..).until_cancelled(&cancel).inspect(|_| cancel.set()).count(), BLOCK);
        assert_eq!((0..).until_cancelled(&cancel).count(), 0);
    }
}
