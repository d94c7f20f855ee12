//! What several of the sums are made of.

use model::{Item, ProcessId, Span};

/// Whether a sum has a row for each rank.
#[derive(Clone, Copy, PartialEq)]
pub enum Ranks {
    Summed,
    Apart,
}

impl Ranks {
    /// What tells a process's rows from those of the others.
    pub(super) fn key(self, process: ProcessId) -> Option<ProcessId> {
        (self == Ranks::Apart).then_some(process)
    }
}

/// The longest of several things. Their order decides between those of equal length.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Longest<T> {
    pub ticks: u64,
    pub which: T,
}

/// A count with its bytes and ticks.
#[derive(Clone, Copy, Default)]
pub struct Amount {
    pub count: u64,
    pub bytes: u128,
    pub ticks: u128,
    /// Of several that are as long, the first.
    pub longest: Option<Longest<Item>>,
}

impl Amount {
    pub(super) fn add(&mut self, item: Item, span: Span, bytes: u64) {
        self.count += 1;
        self.add_uncounted(item, span, bytes);
    }

    /// For a further part of something that is counted already.
    pub(super) fn add_uncounted(&mut self, item: Item, span: Span, bytes: u64) {
        let ticks = span.ticks();
        self.bytes += u128::from(bytes);
        self.ticks += u128::from(ticks);
        if self.longest.is_none_or(|longest| ticks > longest.ticks) {
            self.longest = Some(Longest { ticks, which: item });
        }
    }
}

/// The amount of all that has one key.
pub struct AmountOf<K> {
    pub key: K,
    pub amount: Amount,
}
