//! The definitions that no front end sees. The others are in `model`.

use std::sync::Arc;

use model::{CommId, ProcessId};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// Where a function stands in the source.
#[derive(Serialize, Deserialize)]
pub struct Region {
    pub file: Arc<str>,
    pub line: u32,
}

/// An RMA window.
#[derive(Serialize, Deserialize)]
pub struct Window {
    pub name: Arc<str>,
    pub comm: CommId,
    /// It is MPI's or SHMEM's, and not a GPU runtime's stand-in for memory copies.
    pub joins_processes: bool,
}

/// The names that records refer to, by the archive's ids.
#[derive(Default, Serialize, Deserialize)]
pub struct Names {
    pub strings: FxHashMap<u32, Arc<str>>,
    pub attributes: FxHashMap<u32, Arc<str>>,
    /// The attributes whose values are locations' ids, sorted.
    pub location_attributes: Vec<u32>,
    pub parameters: FxHashMap<u32, Arc<str>>,
    pub files: FxHashMap<u32, Arc<str>>,
    /// An I/O handle's file, or else the handle's name.
    pub handles: FxHashMap<u32, Arc<str>>,
    /// An I/O handle's paradigm, such as MPI-IO or POSIX I/O.
    pub handle_layers: FxHashMap<u32, Arc<str>>,
}

/// Who takes part in what, beyond a communicator's sorted members.
#[derive(Default, Serialize, Deserialize)]
pub struct Memberships {
    /// The process at each rank, for the communicators whose ranks do not rise with those of the world.
    pub rank_orders: FxHashMap<CommId, Arc<[ProcessId]>>,
    /// The groups that RMA synchronisation may name, each sorted.
    pub groups: FxHashMap<u32, Arc<[ProcessId]>>,
    /// The communicator on which an I/O handle was opened.
    pub handle_comms: FxHashMap<u32, CommId>,
    /// The communicators whose messages only say what led to what. Nothing waits for those.
    pub flows: Vec<CommId>,
}
