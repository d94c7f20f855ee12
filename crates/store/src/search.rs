//! Ways around the cache misses of searching millions of items.

use std::ops::Range;

/// Like `partition_point`, where the answer is mostly within a few of `hint`.
#[inline(always)]
pub fn partition_point_near<T>(items: &[T], hint: usize, is_before: impl Fn(&T) -> bool) -> usize {
    const FEW: usize = 3;
    let mut point = hint.min(items.len());
    for _ in 0..FEW {
        if items.get(point).is_some_and(&is_before) {
            point += 1;
        } else if point == 0 || is_before(&items[point - 1]) {
            return point;
        } else {
            point -= 1;
        }
    }
    partition_point_further(items, point, is_before)
}

#[inline(never)]
fn partition_point_further<T>(items: &[T], hint: usize, is_before: impl Fn(&T) -> bool) -> usize {
    let Range { start, end } = gallop(items.len(), hint, |index| is_before(&items[index]));
    start + items[start..end].partition_point(is_before)
}

/// The same among the indices below `len`, galloping away from `hint`.
#[inline]
pub(crate) fn index_partition_point_near(len: usize, hint: usize, is_before: impl Fn(usize) -> bool) -> usize {
    index_partition_point(gallop(len, hint, &is_before), is_before)
}

/// The first of `indices` that is not before the point, or their end.
#[inline]
pub(crate) fn index_partition_point(mut indices: Range<usize>, is_before: impl Fn(usize) -> bool) -> usize {
    while !indices.is_empty() {
        let middle = indices.start.midpoint(indices.end);
        if is_before(middle) {
            indices.start = middle + 1;
        } else {
            indices.end = middle;
        }
    }
    indices.start
}

/// The indices that are left to search, after ever longer steps away from `hint`.
#[inline(always)]
fn gallop(len: usize, hint: usize, is_before: impl Fn(usize) -> bool) -> Range<usize> {
    let hint = hint.min(len);
    let mut low = hint;
    let mut high = hint;
    let mut reach = 1;
    while high < len && is_before(high) {
        low = high + 1;
        high = len.min(high + reach);
        reach *= 2;
    }
    let went_forwards = reach > 1;
    while !went_forwards && low > 0 && !is_before(low - 1) {
        high = low - 1;
        low = low.saturating_sub(2 * (hint - low) + 1);
    }
    low..high
}

/// Asks the processor to start loading `items`.
#[inline]
pub fn prefetch<T>(items: &[T]) {
    const CACHE_LINE: usize = 64;
    for item in items.iter().step_by(CACHE_LINE.div_ceil(size_of::<T>())).chain(items.last()) {
        prefetch_line(item);
    }
}

/// The same for the start of one item, if there is such.
#[inline(always)]
pub fn prefetch_at<T>(items: &[T], index: usize) {
    if let Some(item) = items.get(index) {
        prefetch_line(item);
    }
}

const BYTES_AHEAD: usize = 192;

/// For a walk through `items` that takes turns with those of many other lanes, which the processor does not foresee.
#[inline(always)]
pub fn prefetch_ahead<T>(items: &[T], index: usize) {
    prefetch_at(items, index + BYTES_AHEAD.div_ceil(size_of::<T>()));
}

/// The same for a walk backwards.
#[inline(always)]
pub fn prefetch_behind<T>(items: &[T], index: usize) {
    prefetch_at(items, index.wrapping_sub(BYTES_AHEAD.div_ceil(size_of::<T>())));
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn prefetch_line<T>(item: &T) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: it reads nothing that the program sees, and every x86-64 has it.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(item).cast()) };
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch_line<T>(_: &T) {}

#[cfg(test)]
mod tests {
    #[test]
    fn every_hint_gives_the_same_answer() {
        let items: Vec<usize> = (0..70).collect();
        for hint in 0..75 {
            for answer in 0..=70 {
                assert_eq!(super::partition_point_near(&items, hint, |&item| item < answer), answer, "from {hint}");
            }
        }
    }
}
