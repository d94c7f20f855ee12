//! One process's records of one kind, grouped by a key within which MPI keeps their order.

use std::hash::Hash;

use model::RecordRef;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::partition_point_near;

#[derive(Serialize, Deserialize)]
struct Run<K> {
    key: K,
    /// Where its records end.
    end: usize,
}

struct Used<K> {
    key: K,
    /// The number of the one that was used next the last time. Loops make it the right guess, which saves a lookup.
    successor: usize,
    records: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Grouped<K> {
    /// Sorted by key.
    runs: Vec<Run<K>>,
    /// In order within each key.
    #[serde(with = "crate::as_bytes")]
    records: Vec<RecordRef>,
}

impl<K> Default for Grouped<K> {
    fn default() -> Self {
        Grouped { runs: Vec::new(), records: Vec::new() }
    }
}

impl<K: Copy + Ord + Hash> Grouped<K> {
    /// A counting sort, since keys are usually few and records many.
    pub fn new(in_order: &[RecordRef], key_of: impl Fn(RecordRef) -> K) -> Self {
        let mut numbers = FxHashMap::default();
        let mut record_numbers = Vec::with_capacity(in_order.len());
        let mut used = Vec::<Used<K>>::new();
        let mut number = 0;
        for &record in in_order {
            let key = key_of(record);
            let earlier = number;
            number = used.get(earlier).map_or(0, |earlier| earlier.successor);
            if used.get(number).is_none_or(|guess| guess.key != key) {
                number = *numbers.entry(key).or_insert_with(|| {
                    used.push(Used { key, successor: 0, records: 0 });
                    used.len() - 1
                });
                used[earlier].successor = number;
            }
            used[number].records += 1;
            record_numbers.push(number as u32);
        }

        let mut numbered: Vec<(K, usize)> = numbers.into_iter().collect();
        numbered.sort_unstable();
        let mut next_slots = vec![0; used.len()];
        let mut runs = Vec::with_capacity(numbered.len());
        let mut end = 0;
        for (key, number) in numbered {
            next_slots[number] = end;
            end += used[number].records;
            runs.push(Run { key, end });
        }

        let mut records = vec![RecordRef::NONE; in_order.len()];
        for (&record, number) in in_order.iter().zip(record_numbers) {
            let slot = &mut next_slots[number as usize];
            records[*slot] = record;
            *slot += 1;
        }
        Grouped { runs, records }
    }

    fn records_at(&self, index: usize) -> &[RecordRef] {
        let start = index.checked_sub(1).map_or(0, |before| self.runs[before].end);
        &self.records[start..self.runs[index].end]
    }

    pub fn iter(&self) -> impl Iterator<Item = (K, &[RecordRef])> {
        self.runs.iter().enumerate().map(|(index, run)| (run.key, self.records_at(index)))
    }

    pub fn record_count(&self) -> usize {
        self.records.len()
    }

    /// The search starts so many `parts` of a `whole` into the keys.
    pub fn with_key(&self, key: K, parts: usize, whole: usize) -> &[RecordRef] {
        let index = partition_point_near(&self.runs, parts * self.runs.len() / whole, |run| run.key < key);
        if self.runs.get(index).is_some_and(|run| run.key == key) { self.records_at(index) } else { &[] }
    }
}
