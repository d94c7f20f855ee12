//! The things that records refer to.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{CommId, LaneId, NodeId, ProcessId};

/// A node of the system tree: a machine, a rack, a host or a socket. The tree has no cycles.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Node {
    pub name: Arc<str>,
    pub class: Arc<str>,
    pub parent: Option<NodeId>,
}

/// A location group, with the accelerator groups that it created.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Process {
    pub name: Arc<str>,
    pub rank: u32,
    /// The node that the definitions place it under.
    pub parent: Option<NodeId>,
    /// The host: `parent`, or the machine that it is a socket or core of.
    pub node: Option<NodeId>,
    pub lanes: Range<u32>,
    /// Whether it posted receives of which no completion was recorded.
    pub has_unfinished_receives: bool,
}

impl Process {
    /// The main thread comes first.
    pub fn lane_ids(&self) -> impl Iterator<Item = LaneId> + use<> {
        self.lanes.clone().map(LaneId)
    }
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Location {
    /// OTF2's id.
    pub id: u64,
    pub name: Arc<str>,
    /// For an accelerator's stream, the device's name.
    pub device: Option<Arc<str>>,
    pub process: ProcessId,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Function {
    pub name: Arc<str>,
    pub description: Arc<str>,
    /// OTF2's numbers, from the first region of this name.
    pub paradigm: u8,
    pub role: u8,
    /// Some accelerator location calls it.
    pub on_accelerator: bool,
    pub file: Arc<str>,
    /// The `category` attribute of its calls, by which rocprofv3 tells kinds of function apart.
    pub category: Arc<str>,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Region {
    pub file: Arc<str>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum CommKind {
    Intra,
    Inter,
    /// Like MPI_COMM_SELF: it stands for whichever process uses it.
    OwnProcess,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Comm {
    pub id: CommId,
    /// Often empty.
    pub name: Arc<str>,
    pub kind: CommKind,
    /// Sorted. Both sides of an inter-communicator, and every process that has a record on it.
    pub members: Arc<[ProcessId]>,
    pub traffic: Traffic,
}

/// Over the whole run. It counts every send whose receiver is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Traffic {
    pub sends: u64,
    pub bytes: u128,
    pub collectives: u64,
    /// One-sided transfers and collectives on its windows.
    pub one_sided: u64,
}

impl Traffic {
    pub fn uses(&self) -> u64 {
        self.sends + self.collectives + self.one_sided
    }
}

/// An RMA window.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Window {
    pub name: Arc<str>,
    pub comm: CommId,
    /// It is MPI's or SHMEM's, and not a GPU runtime's stand-in for memory copies.
    pub joins_processes: bool,
}

/// The names that records refer to, by OTF2's ids.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Names {
    pub strings: FxHashMap<u32, Arc<str>>,
    pub attributes: FxHashMap<u32, Arc<str>>,
    pub parameters: FxHashMap<u32, Arc<str>>,
    pub files: FxHashMap<u32, Arc<str>>,
    /// An I/O handle's file, or else its own name.
    pub handles: FxHashMap<u32, Arc<str>>,
}

/// OTF2's paradigms, by their numbers.
#[rustfmt::skip]
pub const PARADIGMS: [&str; 26] = [
    "unknown", "user", "compiler", "openmp", "mpi", "cuda", "measurement_system", "pthread", "hmpp", "ompss", "hardware",
    "gaspi", "upc", "shmem", "winthread", "qtthread", "acethread", "tbbthread", "openacc", "opencl", "mtapi", "sampling",
    "none", "hip", "kokkos", "openmp_target",
];

/// OTF2's region roles, by their numbers.
#[rustfmt::skip]
pub const ROLES: [&str; 41] = [
    "unknown", "function", "wrapper", "loop", "code", "parallel", "sections", "section", "workshare", "single",
    "single_sblock", "master", "critical", "critical_sblock", "atomic", "barrier", "implicit_barrier", "flush", "ordered",
    "ordered_sblock", "task", "task_create", "task_wait", "coll_one2all", "coll_all2one", "coll_all2all", "coll_other",
    "file_io", "point2point", "rma", "data_transfer", "artificial", "thread_create", "thread_wait", "task_untied",
    "allocate", "deallocate", "reallocate", "file_io_metadata", "cancel", "kernel",
];

impl Function {
    pub fn paradigm_name(&self) -> &'static str {
        PARADIGMS.get(usize::from(self.paradigm)).unwrap_or(&PARADIGMS[0])
    }

    /// EZTrace gives MPI's functions the paradigm `user`, and Score-P gives `mpi` to a region around the whole program.
    pub fn is_mpi(&self) -> bool {
        let is_named = self.name.starts_with("MPI_")
            || self.name.starts_with("PMPI_")
            || (self.name.starts_with("mpi_") && self.paradigm_name() != "compiler");
        is_named || (self.paradigm_name() == "mpi" && self.role_name() != "artificial" && &*self.name != "PARALLEL")
    }

    pub fn is_openmp(&self) -> bool {
        self.paradigm_name() == "openmp" || self.name.starts_with("!$omp") || self.name.starts_with("OpenMP")
    }

    pub fn is_omp_barrier(&self) -> bool {
        let construct = self.name.split('@').next().unwrap_or_default();
        self.is_openmp() && (self.role_name().ends_with("barrier") || construct.to_lowercase().contains("barrier"))
    }

    pub fn is_gpu_synchronisation(&self) -> bool {
        let starts_with = |prefixes: &[&str]| prefixes.iter().any(|prefix| self.name.starts_with(prefix));
        let is_api = starts_with(&["cu", "hip", "hsa_"]) && self.name.contains("Synchronize");
        !self.on_accelerator
            && (is_api
                || self.name.ends_with(" SYNCHRONIZE")
                || starts_with(&["acc_wait", "clFinish", "clWaitForEvents", "hsa_signal_wait"]))
    }

    /// On a stream, a region that the tracer adds where nothing runs.
    pub fn is_idle(&self) -> bool {
        self.role_name() == "artificial" || self.name.ends_with(" IDLE")
    }

    pub fn role_name(&self) -> &'static str {
        ROLES.get(usize::from(self.role)).unwrap_or(&ROLES[0])
    }
}
