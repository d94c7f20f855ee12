//! One process's sends, or its receives, grouped by channel.

use bytemuck::{Pod, Zeroable};
use model::{CommId, Idx, ProcessId, RecordRef};
use rustc_hash::FxHashMap;

use crate::{MessageEnd, partition_point_near};

/// The messages that MPI keeps in order, as one of their two processes sees them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Channel {
    pub peer: ProcessId,
    pub comm: CommId,
    pub tag: u32,
}

struct Run {
    channel: Channel,
    /// Where its records end.
    end: usize,
}

struct Used {
    channel: Channel,
    /// The number of the one that was used next the last time. Loops make it the right guess, which saves a lookup.
    successor: usize,
}

#[derive(Default)]
pub struct Channels {
    /// Sorted by channel.
    runs: Vec<Run>,
    /// In order within each channel.
    records: Vec<RecordRef>,
}

impl Channels {
    /// A counting sort, since channels are usually few and records many.
    pub fn new<'a>(in_order: &[RecordRef], end_of: impl Fn(RecordRef) -> &'a MessageEnd) -> Self {
        let mut numbers = FxHashMap::default();
        let mut counts = Vec::new();
        let mut record_numbers = Vec::with_capacity(in_order.len());
        let mut used = Vec::<Used>::new();
        let mut number = 0;
        for &record in in_order {
            let &MessageEnd { peer, comm, tag, .. } = end_of(record);
            let channel = Channel { peer, comm, tag };
            let earlier = number;
            number = used.get(earlier).map_or(0, |earlier| earlier.successor);
            if used.get(number).is_none_or(|guess| guess.channel != channel) {
                number = *numbers.entry(channel).or_insert_with(|| {
                    used.push(Used { channel, successor: 0 });
                    counts.push(0);
                    counts.len() - 1
                });
                used[earlier].successor = number;
            }
            counts[number] += 1;
            record_numbers.push(number as u32);
        }

        let mut numbered: Vec<(Channel, usize)> = numbers.into_iter().collect();
        numbered.sort_unstable();
        let mut next_slots = vec![0; counts.len()];
        let mut runs = Vec::with_capacity(numbered.len());
        let mut end = 0;
        for (channel, number) in numbered {
            next_slots[number] = end;
            end += counts[number];
            runs.push(Run { channel, end });
        }

        let mut records = vec![RecordRef::NONE; in_order.len()];
        for (&record, number) in in_order.iter().zip(record_numbers) {
            let slot = &mut next_slots[number as usize];
            records[*slot] = record;
            *slot += 1;
        }
        Channels { runs, records }
    }

    fn records_at(&self, index: usize) -> &[RecordRef] {
        let start = index.checked_sub(1).map_or(0, |before| self.runs[before].end);
        &self.records[start..self.runs[index].end]
    }

    pub fn iter(&self) -> impl Iterator<Item = (Channel, &[RecordRef])> {
        self.runs.iter().enumerate().map(|(index, run)| (run.channel, self.records_at(index)))
    }

    /// The search starts where an all-to-all among so many `processes` has the channel.
    pub fn on(&self, channel: Channel, processes: usize) -> &[RecordRef] {
        let hint = channel.peer.index() * self.runs.len() / processes;
        let index = partition_point_near(&self.runs, hint, |run| run.channel < channel);
        if self.runs.get(index).is_some_and(|run| run.channel == channel) { self.records_at(index) } else { &[] }
    }
}
