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

// MPI's come first, up to `Finalize`.
wait_kinds! {
    LateSender "late_sender" "Late sender"
    LateReceiver "late_receiver" "Late receiver"
    Barrier "wait_at_barrier" "Wait at barrier"
    AllToAll "wait_at_nxn" "Wait at N×N"
    LateBroadcast "late_broadcast" "Late broadcast"
    EarlyReduce "early_reduce" "Early reduce"
    Probe "wait_at_probe" "Wait at probe"
    AllToAllV "wait_at_alltoallv" "Wait at alltoallv"
    Finalize "wait_at_finalize" "Wait at MPI_Finalize"
    OmpBarrier "wait_at_omp_barrier" "Wait at OpenMP barrier"
    ThreadJoin "wait_at_thread_join" "Wait at thread join"
    Gpu "wait_for_gpu" "Wait for GPU"
}

impl WaitKind {
    pub fn is_mpi(self) -> bool {
        self <= WaitKind::Finalize
    }

    pub fn is_for_a_message(self) -> bool {
        matches!(self, WaitKind::LateSender | WaitKind::LateReceiver | WaitKind::Probe)
    }
}
