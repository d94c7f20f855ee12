//! What a function means to the analysis, from its name, paradigm and role.

use model::{Function, FunctionId, IndexVec, MapItems};
use serde::{Deserialize, Serialize};
use store::{Calls, Trace};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Role {
    /// Of its exclusive time.
    pub activity: Activity,
    pub mpi: Option<MpiCall>,
    pub construct: Option<Construct>,
    pub lock: Option<LockCall>,
}

/// A call of an exclusive pthread lock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LockCall {
    Acquire,
    Release,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activity {
    Work,
    /// MPI or SHMEM, other than on files.
    Communication,
    Io,
    /// OpenMP's barriers and task management, and any call that takes or releases a lock.
    ThreadRuntime,
    /// Until a thread or a GPU has done its part, or a timer has run out.
    Blocked,
    Tracer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MpiCall {
    Test,
    Iprobe,
    Probe,
    Wait,
    BufferedSend,
    /// A blocking one that moves data or is a barrier.
    Collective,
    NonBlockingCollective,
    /// Of a communicator.
    Creation,
    FileCollective,
    Init,
    Finalize,
    WinPost,
    WinStart,
    WinComplete,
    WinWait,
    /// Any other that may block until another process acts.
    OtherBlocking,
    /// It returns whatever the others do.
    Local,
}

/// An OpenMP construct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Construct {
    Parallel,
    /// A thread's part of a parallel region, as OMPT reports it. The main thread also has one around the whole program.
    ImplicitTask,
    Loop,
    /// A block that one thread runs for its team.
    Single,
    Task,
    Barrier,
    TaskWait,
}

impl Role {
    pub fn of(function: &Function) -> Role {
        let mpi = function.is_mpi().then(|| MpiCall::of(&function.mpi_operation().unwrap_or_default()));
        let construct = Construct::of(function);
        let lock = match &*function.name {
            "pthread_mutex_lock" | "pthread_spin_lock" => Some(LockCall::Acquire),
            "pthread_mutex_unlock" | "pthread_spin_unlock" => Some(LockCall::Release),
            _ => None,
        };
        Role { activity: Activity::of(function, construct), mpi, construct, lock }
    }

    pub fn is_poll(self) -> bool {
        matches!(self.mpi, Some(MpiCall::Test | MpiCall::Iprobe))
    }

    /// Whether the call's length may depend on what another process does.
    pub fn synchronises(self) -> bool {
        use MpiCall::{BufferedSend, Local, NonBlockingCollective, WinPost};
        !matches!(self.mpi, Some(Local | BufferedSend | NonBlockingCollective | WinPost))
    }
}

impl Activity {
    fn of(function: &Function, construct: Option<Construct>) -> Activity {
        #[rustfmt::skip]
        const FILE_CALLS: &[&str] = &[
            "read", "write", "pread", "pwrite", "pread64", "pwrite64", "readv", "writev", "fread", "fwrite", "fsync",
            "fdatasync", "fflush", "open", "open64", "fopen", "fopen64", "close", "fclose",
        ];
        const BLOCKING_CALLS: &[&str] =
            &["pthread_join", "pthread_cond_wait", "pthread_cond_timedwait", "pthread_barrier_wait", "sem_wait"];
        let name = &*function.name;
        let is_file_call = FILE_CALLS.contains(&name) && function.paradigm_name() != "compiler";
        let is_mpi_io = function.mpi_operation().is_some_and(|operation| operation.starts_with("file_"));
        if is_file_call || is_mpi_io || function.role_name().starts_with("file_io") {
            Activity::Io
        } else if function.is_mpi() || function.is_shmem() {
            Activity::Communication
        } else if name == "TRACE BUFFER FLUSH" {
            Activity::Tracer
        } else if function.is_gpu_synchronisation() || BLOCKING_CALLS.contains(&name) {
            Activity::Blocked
        } else if matches!(construct, Some(Construct::Barrier | Construct::TaskWait)) || is_thread_runtime(function) {
            Activity::ThreadRuntime
        } else {
            Activity::Work
        }
    }
}

/// Its name in lower case, without the place in the source.
fn construct_name(function: &Function) -> String {
    function.name.split('@').next().unwrap_or_default().to_lowercase()
}

/// Score-P's `critical` lasts from the request to the release, and holds the body as `critical sblock`.
fn is_thread_runtime(function: &Function) -> bool {
    let name = &*function.name;
    let is_lock_call = (name.starts_with("omp_") && name.ends_with("_lock"))
        || (name.starts_with("pthread_") && name.ends_with("lock"))
        || name == "OpenMP acquire mutex";
    is_lock_call
        || (function.is_openmp() && ["critical", "ordered", "flush", "task_create"].contains(&function.role_name()))
}

impl Construct {
    fn of(function: &Function) -> Option<Construct> {
        if !function.is_openmp() {
            return None;
        }
        let name = construct_name(function);
        let has_word = |wanted: &[&str]| name.split([' ', '_']).any(|word| wanted.contains(&word));
        Some(match function.role_name() {
            _ if function.is_omp_barrier() => Construct::Barrier,
            _ if has_word(&["implicit"]) && has_word(&["task"]) => Construct::ImplicitTask,
            role if role == "task_wait" || has_word(&["taskwait"]) => Construct::TaskWait,
            role if role == "loop" || has_word(&["for", "do", "loop"]) => Construct::Loop,
            role if role == "parallel" || has_word(&["parallel"]) => Construct::Parallel,
            "single" | "single_sblock" | "master" => Construct::Single,
            _ if has_word(&["single", "master", "masked"]) => Construct::Single,
            "task" | "task_untied" => Construct::Task,
            _ if has_word(&["task"]) && !has_word(&["create"]) => Construct::Task,
            _ => return None,
        })
    }
}

impl MpiCall {
    /// From the operation's bare name in lower case.
    fn of(operation: &str) -> MpiCall {
        #[rustfmt::skip]
        const CREATIONS: &[&str] = &[
            "comm_split", "comm_split_type", "comm_dup", "comm_dup_with_info", "comm_create", "comm_create_group",
            "cart_create", "cart_sub", "graph_create", "dist_graph_create", "dist_graph_create_adjacent",
            "intercomm_create", "intercomm_merge",
        ];
        #[rustfmt::skip]
        const OTHER_BLOCKING: &[&str] = &[
            "send", "ssend", "rsend", "recv", "mrecv", "sendrecv", "sendrecv_replace", "comm_free", "comm_spawn",
            "comm_accept", "comm_connect", "comm_disconnect", "buffer_detach", "",
        ];
        match operation {
            "test" | "testall" | "testany" | "testsome" => MpiCall::Test,
            "iprobe" | "improbe" => MpiCall::Iprobe,
            "probe" | "mprobe" => MpiCall::Probe,
            "wait" | "waitall" | "waitany" | "waitsome" => MpiCall::Wait,
            "bsend" | "ibsend" => MpiCall::BufferedSend,
            "init" | "init_thread" => MpiCall::Init,
            "finalize" => MpiCall::Finalize,
            "win_post" => MpiCall::WinPost,
            "win_start" => MpiCall::WinStart,
            "win_complete" => MpiCall::WinComplete,
            "win_wait" => MpiCall::WinWait,
            "win_fence" | "win_create" | "win_allocate" | "win_free" => MpiCall::Collective,
            _ if is_collective(operation) => MpiCall::Collective,
            _ if operation.strip_prefix('i').is_some_and(is_collective) => MpiCall::NonBlockingCollective,
            _ if CREATIONS.contains(&operation) => MpiCall::Creation,
            _ if operation.strip_prefix("file_").is_some_and(is_collective_on_file) => MpiCall::FileCollective,
            _ if OTHER_BLOCKING.contains(&operation) || operation.starts_with("win_") => MpiCall::OtherBlocking,
            _ => MpiCall::Local,
        }
    }
}

fn is_collective(operation: &str) -> bool {
    #[rustfmt::skip]
    const COLLECTIVES: &[&str] = &[
        "barrier", "bcast", "gather", "gatherv", "scatter", "scatterv", "allgather", "allgatherv", "alltoall",
        "alltoallv", "alltoallw", "allreduce", "reduce", "reduce_scatter", "reduce_scatter_block", "scan", "exscan",
    ];
    COLLECTIVES.contains(&operation.strip_prefix("neighbor_").unwrap_or(operation))
}

fn is_collective_on_file(operation: &str) -> bool {
    let is_access = (operation.starts_with("read") || operation.starts_with("write"))
        && (operation.ends_with("_all") || operation.ends_with("_ordered"));
    is_access || ["open", "close", "set_view", "set_size", "preallocate", "sync"].contains(&operation)
}

/// Whether time between recorded calls is known to be spent in no function of the program.
pub(crate) fn records_user_functions(calls: &Calls, trace: &Trace, roles: &IndexVec<FunctionId, Role>) -> bool {
    let mut counts = calls.paths.map(|_| 0);
    calls.calls_by_path(0..calls.ticks().len(), &mut |path, more| counts[path] += more);
    // A tracer that records only libraries may still put one region around the whole thread.
    calls.paths.iter().zip(counts).skip(1).any(|(path, count)| {
        let function = &trace.functions[path.function];
        let is_plain = roles[path.function].activity == Activity::Work && !function.is_openmp();
        is_plain && (count > 1 || function.paradigm_name() == "compiler")
    })
}
