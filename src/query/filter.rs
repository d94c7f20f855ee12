//! What the user has chosen to leave out.

use std::collections::BTreeSet;

use super::parse::NumberList;
use crate::trace::*;

/// A kind of communication.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    BlockingMessage,
    NonBlockingMessage,
    UnmatchedEnd,
    BlockingCollective,
    NonBlockingCollective,
    OneSided,
    GpuCopy,
    /// Forks, teams, tasks, locks, I/O operations and parameters.
    OtherRecord,
}

impl Kind {
    pub const ALL: [Kind; 8] = [
        Kind::BlockingMessage,
        Kind::NonBlockingMessage,
        Kind::UnmatchedEnd,
        Kind::BlockingCollective,
        Kind::NonBlockingCollective,
        Kind::OneSided,
        Kind::GpuCopy,
        Kind::OtherRecord,
    ];

    pub fn of_message(message: &Message) -> Kind {
        match (message.is_paired(), message.is_blocking()) {
            (false, _) => Kind::UnmatchedEnd,
            (true, true) => Kind::BlockingMessage,
            (true, false) => Kind::NonBlockingMessage,
        }
    }

    pub fn of_collective(collective: &Collective) -> Kind {
        match collective.is_blocking() {
            _ if collective.is_on_window() => Kind::OneSided,
            true => Kind::BlockingCollective,
            false => Kind::NonBlockingCollective,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Kind::BlockingMessage => "Blocking messages",
            Kind::NonBlockingMessage => "Non-blocking messages",
            Kind::UnmatchedEnd => "Unmatched ends",
            Kind::BlockingCollective => "Blocking collectives",
            Kind::NonBlockingCollective => "Non-blocking collectives",
            Kind::OneSided => "One-sided communication",
            Kind::GpuCopy => "GPU copies",
            Kind::OtherRecord => "Thread, task, lock and I/O marks",
        }
    }
}

/// The default keeps everything.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    /// Empty means all.
    pub comms: BTreeSet<CommId>,
    pub ranks: Option<NumberList>,
    pub hidden_lanes: BTreeSet<LaneId>,
    pub hidden_functions: BTreeSet<FunctionId>,
    pub hidden_groups: BTreeSet<GroupId>,
    pub hidden_kinds: BTreeSet<Kind>,
    pub tags: Option<NumberList>,
    pub least_bytes: Option<u64>,
    pub most_bytes: Option<u64>,
}
