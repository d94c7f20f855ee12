//! What kind of loss a call path's time is.

use analysis::{Activity, Analysis, MpiCall};
use model::{CallPathId, LaneId, Topology};
use store::Trace;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Account {
    /// The program's own code.
    Work,
    Io,
    /// Moving bulk data, or an MPI call that needs no partner.
    Transfer,
    /// A synchronising call beyond its waiting, with every partner known to have come and little to move.
    Latency,
    /// A synchronising call for which the records cannot tell whether a partner is late.
    Unexplained,
    /// MPI_Init and MPI_Finalize beyond their waiting.
    StartUp,
    /// Until a thread or a GPU goes on.
    Blocked,
    /// Starting, synchronising and parking threads.
    ThreadRuntime,
    Tracer,
    /// A receive's wait that another order of receives would have filled.
    WrongOrder,
    /// What makes a GPU late for a collective, on its streams or on its host.
    LateDevice,
}

impl Account {
    pub fn of(trace: &Trace, analysis: &Analysis, lane: LaneId, path: CallPathId) -> Account {
        /// From about this size on, a message's time follows its bytes.
        const LEAST_BULK_BYTES: f64 = 32.0 * 1024.0;
        let node = analysis.call_paths.nodes[path];
        let location = trace.location(lane);
        match node.activity {
            Activity::Work if location.device.is_some() => {
                let is_idle = node.function.is_none_or(|function| trace.functions[function].is_idle());
                if is_idle { Account::Blocked } else { Account::Work }
            }
            Activity::Work if path == CallPathId::ROOT && analysis.teams[location.process].workers.contains(&lane) => {
                Account::ThreadRuntime
            }
            Activity::Work => Account::Work,
            Activity::Io => Account::Io,
            Activity::Blocked => Account::Blocked,
            Activity::ThreadRuntime => Account::ThreadRuntime,
            Activity::Tracer => Account::Tracer,
            Activity::Communication => {
                let call = Self::communication_call(analysis, path);
                let role = analysis.call_paths.nodes[call].function.map(|function| analysis.roles[function]);
                let traffic = analysis.lanes[lane].traffic.get(&call).copied().unwrap_or_default();
                if role.is_some_and(|role| matches!(role.mpi, Some(MpiCall::Init | MpiCall::Finalize))) {
                    Account::StartUp
                } else if role.is_some_and(|role| !role.synchronises()) {
                    Account::Transfer
                } else if !traffic.knows_partners() {
                    Account::Unexplained
                } else if traffic.mean_bytes() >= LEAST_BULK_BYTES {
                    Account::Transfer
                } else {
                    Account::Latency
                }
            }
        }
    }

    /// The innermost call of MPI or SHMEM on a path. A sampling tracer also records what that calls.
    fn communication_call(analysis: &Analysis, path: CallPathId) -> CallPathId {
        let nodes = &analysis.call_paths.nodes;
        let is_call = |path: &CallPathId| {
            nodes[*path].function.is_some_and(|function| analysis.roles[function].activity == Activity::Communication)
        };
        analysis.call_paths.ancestors(path).find(is_call).unwrap_or(path)
    }

    /// Whether the time in such a path is lost even if nobody waits for it.
    pub fn is_lost_in_itself(self) -> bool {
        !matches!(self, Account::Work | Account::StartUp | Account::Blocked | Account::WrongOrder | Account::LateDevice)
    }

    /// Whether it is no grounds for blaming the lane.
    pub fn is_unexplained(self) -> bool {
        matches!(self, Account::Latency | Account::Unexplained | Account::StartUp | Account::Blocked)
    }

    /// Its name in reports.
    pub fn key(self) -> &'static str {
        match self {
            Account::Work | Account::LateDevice => "work",
            Account::Io => "io",
            Account::Transfer => "transfer",
            Account::Latency | Account::Unexplained | Account::StartUp | Account::Blocked => "unexplained",
            Account::ThreadRuntime => "thread_runtime",
            Account::Tracer => "tracer",
            Account::WrongOrder => "wrong_order",
        }
    }
}
