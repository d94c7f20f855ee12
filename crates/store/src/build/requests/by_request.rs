//! A map from request ids. Few are pending at once as a rule, and those are found faster without hashing.

use rustc_hash::FxHashMap;

const SLOTS: usize = 16;

pub struct ByRequest<T> {
    /// Each id has one slot, and goes into `others` while another has that.
    slots: [Option<(u64, T)>; SLOTS],
    others: FxHashMap<u64, T>,
}

impl<T> Default for ByRequest<T> {
    fn default() -> Self {
        ByRequest { slots: std::array::from_fn(|_| None), others: FxHashMap::default() }
    }
}

/// Ids are counted up, or are addresses.
#[inline]
fn slot_of(request: u64) -> usize {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    (request.wrapping_mul(GOLDEN_RATIO) >> (u64::BITS - SLOTS.ilog2())) as usize
}

impl<T> ByRequest<T> {
    /// Returns what it replaces.
    #[inline(always)]
    pub fn insert(&mut self, request: u64, value: T) -> Option<T> {
        match &mut self.slots[slot_of(request)] {
            free @ None if self.others.is_empty() => *free = Some((request, value)),
            _ => return self.insert_among_others(request, value),
        }
        None
    }

    #[inline(never)]
    fn insert_among_others(&mut self, request: u64, value: T) -> Option<T> {
        let replaced = self.remove(request);
        match &mut self.slots[slot_of(request)] {
            free @ None => *free = Some((request, value)),
            Some(_) => _ = self.others.insert(request, value),
        }
        replaced
    }

    #[inline(always)]
    pub fn remove(&mut self, request: u64) -> Option<T> {
        match self.slots[slot_of(request)].take_if(|(id, _)| *id == request) {
            Some((_, value)) => Some(value),
            None if self.others.is_empty() => None,
            None => self.others.remove(&request),
        }
    }

    pub fn get(&self, request: u64) -> Option<&T> {
        match &self.slots[slot_of(request)] {
            Some((id, value)) if *id == request => Some(value),
            _ => self.others.get(&request),
        }
    }

    pub fn into_values(self) -> impl Iterator<Item = T> {
        self.slots.into_iter().flatten().chain(self.others).map(|(_, value)| value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_acts_as_a_plain_map() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut map = ByRequest::default();
        let mut plain = FxHashMap::default();
        for value in 0..5000 {
            let request = random.u64(..60);
            assert_eq!(map.get(request), plain.get(&request));
            if random.bool() {
                assert_eq!(map.insert(request, value), plain.insert(request, value));
            } else {
                assert_eq!(map.remove(request), plain.remove(&request));
            }
        }
        assert_eq!(map.into_values().sum::<u32>(), plain.into_values().sum::<u32>());
    }
}
