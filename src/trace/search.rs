//! A binary search for answers that lie near a known place. Over millions of items it saves most of the cache misses.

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
