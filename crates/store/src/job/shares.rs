//! Which rank looks after which processes.

use std::ops::Range;

use model::ProcessId;

/// Each is a run of processes, since neighbours exchange the most messages. Some may be empty.
pub(super) struct Shares {
    ends: Vec<u32>,
}

impl Shares {
    /// A process goes to the rank in whose part of all bytes its middle lies.
    pub fn balanced(bytes_of_processes: &[u64], ranks: usize) -> Self {
        let weights = || bytes_of_processes.iter().map(|&bytes| u128::from(bytes) + 1);
        let total: u128 = weights().sum();
        let mut ends = vec![0; ranks];
        let mut before = 0;
        for (end, weight) in (1..).zip(weights()) {
            ends[((2 * before + weight) * ranks as u128 / (2 * total)) as usize] = end;
            before += weight;
        }
        for rank in 1..ranks {
            ends[rank] = ends[rank].max(ends[rank - 1]);
        }
        Shares { ends }
    }

    pub fn of(&self, rank: usize) -> Range<u32> {
        rank.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[rank]
    }

    pub fn owner_of(&self, process: ProcessId) -> Option<usize> {
        Some(self.ends.partition_point(|&end| end <= process.0)).filter(|&rank| rank < self.ends.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_follow_the_bytes_and_cover_each_process_once() {
        let shares =
            |bytes: &[u64], ranks| Vec::from_iter((0..ranks).map(|rank| Shares::balanced(bytes, ranks).of(rank)));
        assert_eq!(shares(&[900, 300, 300, 300], 2), [0..1, 1..4]);
        assert_eq!(shares(&[0; 6], 3), [0..2, 2..4, 4..6]);
        assert_eq!(shares(&[50, 50], 5), [0..0, 0..1, 1..1, 1..2, 2..2]);
        assert_eq!(shares(&[], 2), [0..0, 0..0]);
        let owners = [0, 1, 2].map(|process| Shares::balanced(&[50, 50], 5).owner_of(ProcessId(process)));
        assert_eq!(owners, [Some(1), Some(3), None]);
    }
}
