//! The processes, lanes and communicators of a run, and what people call them.

use crate::{Comm, CommId, CommKind, IndexVec, LaneId, Location, Process, ProcessId, text};

/// Both the catalogue and the engine's trace have these, and name them alike.
pub trait Topology {
    /// In order of rank.
    fn processes(&self) -> &IndexVec<ProcessId, Process>;

    fn location(&self, lane: LaneId) -> &Location;

    /// In order of id.
    fn comms(&self) -> &[Comm];

    fn comm(&self, id: CommId) -> Option<&Comm> {
        let comms = self.comms();
        comms.binary_search_by_key(&id, |comm| comm.id).ok().map(|index| &comms[index])
    }

    fn has_communication(&self) -> bool {
        self.comms().iter().any(|comm| comm.traffic.uses() > 0)
    }

    #[inline]
    fn process_of(&self, lane: LaneId) -> &Process {
        &self.processes()[self.location(lane).process]
    }

    #[inline]
    fn main_lane_of(&self, lane: LaneId) -> LaneId {
        LaneId(self.process_of(lane).lanes.start)
    }

    /// The process's name, and the location's too if the process has several.
    fn lane_name(&self, lane: LaneId) -> String {
        let process = self.process_of(lane);
        let location = self.location(lane);
        if process.lanes.len() == 1 {
            process.name.to_string()
        } else if self.name_within_process(lane).len() < location.name.len() {
            location.name.to_string()
        } else {
            format!("{}, {}", process.name, location.name)
        }
    }

    /// A location's name without its process's, which lo2s repeats in it: `metrics` for `metrics for cpu 3`.
    fn name_within_process(&self, lane: LaneId) -> &str {
        let name = &*self.location(lane).name;
        match name.strip_suffix(&*self.process_of(lane).name) {
            Some("") => "",
            Some(rest) if rest.ends_with(' ') => rest.strip_suffix(" for ").unwrap_or(rest.trim_end()),
            _ => name,
        }
    }

    /// The communicator's name, or else its id and ranks.
    fn comm_name(&self, id: CommId) -> String {
        const LONGEST_LIST: usize = 32;
        let Some(comm) = self.comm(id) else { return format!("Comm {id}") };
        if !comm.name.is_empty() {
            return comm.name.to_string();
        }
        let mut ranks = self.rank_list(comm.members.iter().copied());
        if ranks.len() > LONGEST_LIST {
            ranks.replace_range(ranks[..LONGEST_LIST].rfind(',').unwrap_or(LONGEST_LIST).., ",…");
        }
        match (comm.kind, comm.members.len()) {
            (CommKind::OwnProcess, _) => format!("Comm {id} (self)"),
            (_, 0) => format!("Comm {id}"),
            (_, 1) => format!("Comm {id} (rank {ranks})"),
            _ => format!("Comm {id} (ranks {ranks})"),
        }
    }

    /// Such as `0-7,12`.
    fn rank_list(&self, processes: impl Iterator<Item = ProcessId>) -> String {
        text::number_ranges(processes.map(|process| self.processes()[process].rank))
    }
}
