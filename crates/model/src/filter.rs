//! What the user has chosen to leave out.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{CommId, FunctionId, GroupId, LaneId, NumberList};

/// Settings store these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CommunicationKind {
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

impl CommunicationKind {
    pub const ALL: [CommunicationKind; 8] = [
        Self::BlockingMessage,
        Self::NonBlockingMessage,
        Self::UnmatchedEnd,
        Self::BlockingCollective,
        Self::NonBlockingCollective,
        Self::OneSided,
        Self::GpuCopy,
        Self::OtherRecord,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::BlockingMessage => "Blocking messages",
            Self::NonBlockingMessage => "Non-blocking messages",
            Self::UnmatchedEnd => "Unmatched ends",
            Self::BlockingCollective => "Blocking collectives",
            Self::NonBlockingCollective => "Non-blocking collectives",
            Self::OneSided => "One-sided communication",
            Self::GpuCopy => "GPU copies",
            Self::OtherRecord => "Thread, task, lock and I/O marks",
        }
    }
}

/// The default keeps everything.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    /// Empty means all.
    pub comms: BTreeSet<CommId>,
    pub ranks: Option<NumberList>,
    pub hidden_lanes: BTreeSet<LaneId>,
    pub hidden_functions: BTreeSet<FunctionId>,
    pub hidden_groups: BTreeSet<GroupId>,
    pub hidden_kinds: BTreeSet<CommunicationKind>,
    pub tags: Option<NumberList>,
    pub least_bytes: Option<u64>,
    pub most_bytes: Option<u64>,
}
