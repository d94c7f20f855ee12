//! Ways around the cache misses of searching millions of items.

/// Like `partition_point`, galloping away from `hint`.
#[inline]
pub fn partition_point_near<T>(items: &[T], hint: usize, is_before: impl Fn(&T) -> bool) -> usize {
    let (mut low, mut high, mut reach) = (hint.min(items.len()), hint.min(items.len()), 1);
    while items.get(high).is_some_and(&is_before) {
        (low, high, reach) = (high + 1, items.len().min(high + reach), reach * 2);
    }
    while reach == 1 && low > 0 && !is_before(&items[low - 1]) {
        (low, high) = (low.saturating_sub(2 * (hint.min(items.len()) - low) + 1), low - 1);
    }
    low + items[low..high].partition_point(is_before)
}

/// Asks the processor to start loading `items`.
#[inline]
pub fn prefetch<T>(items: &[T]) {
    const CACHE_LINE: usize = 64;
    for item in items.iter().step_by(CACHE_LINE.div_ceil(size_of::<T>())).chain(items.last()) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: it reads nothing that the program sees, and every x86-64 has it.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(std::ptr::from_ref(item).cast())
        };
        _ = item;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_hint_gives_the_same_answer() {
        let items: Vec<usize> = (0..70).collect();
        for (hint, answer) in (0..75).flat_map(|hint| (0..=70).map(move |answer| (hint, answer))) {
            assert_eq!(super::partition_point_near(&items, hint, |&item| item < answer), answer, "from {hint}");
        }
    }
}
