//! The ways in which one lane waits for another.

use serde::{Deserialize, Serialize};

macro_rules! wait_kinds {
    ($($kind:ident $key:literal $title:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum WaitKind { $($kind),* }

        impl WaitKind {
            pub const ALL: [WaitKind; [$($key),*].len()] = [$(WaitKind::$kind),*];

            /// Its name in CSV and JSON.
            pub fn key(self) -> &'static str { match self { $(WaitKind::$kind => $key),* } }
            pub fn title(self) -> &'static str { match self { $(WaitKind::$kind => $title),* } }
        }
    };
}

// Scalasca's six come first, and those among ranks before those among threads. Where two waits of a lane overlap, the
// earlier kind has the time.
wait_kinds! {
    LateSender "late_sender" "Late sender"
    LateReceiver "late_receiver" "Late receiver"
    Barrier "wait_at_barrier" "Wait at barrier"
    AllToAll "wait_at_nxn" "Wait at N×N"
    LateBroadcast "late_broadcast" "Late broadcast"
    EarlyReduce "early_reduce" "Early reduce"
    Probe "wait_at_probe" "Wait at probe"
    AllToAllV "wait_at_alltoallv" "Wait at alltoallv"
    EarlyScan "early_scan" "Early scan"
    LateGatherRoot "late_gather_root" "Late gather root"
    Member "wait_for_member" "Wait for another member"
    NonBlocking "wait_at_nonblocking" "Wait at non-blocking collective"
    Fence "wait_at_fence" "Wait at fence"
    LatePost "late_post" "Late post"
    EarlyWait "early_wait" "Early wait"
    File "wait_at_file" "Wait at collective I/O"
    Creation "wait_at_creation" "Wait at communicator creation"
    Polling "polling" "Polling"
    Unrecorded "wait_at_unrecorded" "Wait at unrecorded collective"
    Init "wait_at_init" "Wait at MPI_Init"
    Finalize "wait_at_finalize" "Wait at MPI_Finalize"
    Lock "wait_for_lock" "Wait for lock"
    OmpBarrier "wait_at_omp_barrier" "Wait at OpenMP barrier"
    Tasks "wait_for_tasks" "Wait for tasks"
    ThreadJoin "wait_at_thread_join" "Wait at thread join"
    Gpu "wait_for_gpu" "Wait for GPU"
}

impl WaitKind {
    pub fn is_among_ranks(self) -> bool {
        self <= WaitKind::Finalize
    }

    /// Whether Scalasca defines it. Such a wait is never shortened for another.
    pub fn follows_scalasca(self) -> bool {
        self <= WaitKind::EarlyReduce
    }

    pub fn is_for_a_message(self) -> bool {
        matches!(self, WaitKind::LateSender | WaitKind::LateReceiver | WaitKind::Probe | WaitKind::Polling)
    }

    /// A thread that waits for a GPU, or for a thread's end, has handed its work over and loses nothing.
    pub fn is_a_loss(self) -> bool {
        !matches!(self, WaitKind::ThreadJoin | WaitKind::Gpu)
    }
}
