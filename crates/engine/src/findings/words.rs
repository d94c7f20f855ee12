//! Phrases that several findings share.

use super::Case;
use model::text;
use model::*;

pub fn capitalised(words: &str) -> String {
    let mut characters = words.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// The form of a regular verb that goes with so many subjects.
pub fn verb(plain: &str, subjects: usize) -> String {
    format!("{plain}{}", if subjects == 1 { "s" } else { "" })
}

impl Case<'_> {
    pub(super) fn name(&self, function: FunctionId) -> String {
        text::shortened(self.trace.functions[function].label(), 60)
    }

    pub(super) fn processes_of(&self, lanes: &[LaneId]) -> Vec<ProcessId> {
        let processes: std::collections::BTreeSet<_> =
            lanes.iter().map(|&lane| self.trace.lanes[lane].location.process).collect();
        processes.into_iter().collect()
    }

    /// Such as `rank 3`, `ranks 0-3,7` or `40 ranks`, with their number.
    pub(super) fn ranks(&self, lanes: &[LaneId]) -> (String, usize) {
        const LONGEST_LIST: usize = 24;
        let processes = self.processes_of(lanes);
        let words = match (processes.len(), self.trace.rank_list(processes.iter().copied())) {
            (1, rank) => format!("rank {rank}"),
            (_, list) if list.len() <= LONGEST_LIST => format!("ranks {list}"),
            (count, _) => text::counted(count as u64, "rank"),
        };
        (words, processes.len())
    }

    /// Such as ` in MPI_Recv`, or nothing for a wait outside any call.
    pub(super) fn in_function(&self, function: Option<FunctionId>) -> String {
        function.map(|function| format!(" in {}", self.name(function))).unwrap_or_default()
    }
}
