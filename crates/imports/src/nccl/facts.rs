//! What a trace says of one of NCCL's kernels. Its name does not give the operation.

use std::num::NonZeroU64;
use std::sync::Arc;

use store::Operation;

use crate::staged::{DetailId, Times};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Collective(Operation),
    PointToPoint,
}

impl Action {
    /// From a name such as `_allgather_base`, `nccl:all_reduce` or `ncclAllReduce`.
    pub fn named(name: &str) -> Option<Action> {
        /// A word comes before those that it holds.
        #[rustfmt::skip]
        const WORDS: [(&str, &str); 10] = [
            ("allreduce", "allreduce"), ("reducescatter", "reduce_scatter"), ("allgather", "allgather"),
            ("alltoallv", "alltoallv"), ("alltoall", "alltoall"), ("broadcast", "bcast"), ("barrier", "barrier"),
            ("gather", "gather"), ("scatter", "scatter"), ("reduce", "reduce"),
        ];
        let name = name.to_lowercase().replace('_', "");
        let operation =
            WORDS.iter().find(|(word, _)| name.contains(word)).and_then(|(_, known)| Operation::named(known));
        let is_point_to_point = ["send", "recv", "coalesced"].iter().any(|word| name.contains(word));
        operation.map(Action::Collective).or(is_point_to_point.then_some(Action::PointToPoint))
    }
}

#[derive(Clone, Default)]
pub struct Facts {
    pub action: Option<Action>,
    pub group: Option<Arc<str>>,
    pub description: Option<Arc<str>>,
    /// Its number among the group's collectives.
    pub sequence: Option<u64>,
    /// In bytes.
    pub sent: Option<u64>,
    pub received: Option<u64>,
}

impl Facts {
    pub fn complete_with(&mut self, more: &Facts) {
        self.action = self.action.or(more.action);
        self.group = self.group.take().or_else(|| more.group.clone());
        self.description = self.description.take().or_else(|| more.description.clone());
        self.sequence = self.sequence.or(more.sequence);
        self.sent = self.sent.or(more.sent);
        self.received = self.received.or(more.received);
    }
}

#[derive(Clone)]
pub struct Kernel {
    pub call: DetailId,
    pub times: Times,
    pub correlation: Option<NonZeroU64>,
    pub facts: Facts,
}

impl Kernel {
    pub fn operation(&self) -> Option<Operation> {
        if let Some(Action::Collective(operation)) = self.facts.action { Some(operation) } else { None }
    }
}

/// A call on the host that says what the kernels launched inside it are for.
pub struct Announcement {
    pub times: Times,
    pub facts: Facts,
}
