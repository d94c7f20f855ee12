//! A file's events as they are read: in any order, in nanoseconds, and with names of the file's own.

mod functions;
mod lane;

use std::path::PathBuf;
use std::sync::Arc;

use model::{CommId, Diagnostics};
use rustc_hash::FxHashMap;

pub use functions::{Functions, Region};
pub use lane::{Call, Detail, DetailId, Edge, Inside, Lane, Moment, Point, Sample, Times};

pub struct StagedFile {
    pub path: PathBuf,
    pub producer: &'static str,
    /// Since 1970, where that is known. All its times count from here.
    pub origin: i64,
    pub functions: Functions,
    /// None is without events.
    pub processes: Vec<Process>,
    pub notes: Vec<Note>,
    pub diagnostics: Diagnostics,
}

/// A moment that the program marked.
pub struct Note {
    pub time: i64,
    pub text: String,
}

#[derive(Default)]
pub struct Process {
    pub pid: String,
    pub name: Option<String>,
    pub rank: Option<u32>,
    /// How many ranks the run had.
    pub world_size: Option<u32>,
    pub host: Option<String>,
    pub lanes: Vec<Lane>,
    /// Its events name communicators by their places here.
    pub memberships: Vec<Membership>,
    /// The key of the stream that a call waits for, by the call's correlation id.
    pub awaited_streams: FxHashMap<u64, Arc<str>>,
}

/// A process's place in a communicator.
#[derive(Clone)]
pub struct Membership {
    /// The same for all members.
    pub key: String,
    pub name: String,
    pub rank: u32,
    pub is_of_flows: bool,
}

impl Process {
    pub fn join(&mut self, membership: Membership) -> CommId {
        let known = self.memberships.iter().position(|other| other.key == membership.key);
        CommId(known.unwrap_or_else(|| {
            self.memberships.push(membership);
            self.memberships.len() - 1
        }) as u32)
    }

    /// A lane of the same key takes in the events of `lane`.
    pub fn absorb(&mut self, lane: Lane) {
        match self.lanes.iter_mut().find(|other| other.key == lane.key) {
            Some(same) => same.append(lane),
            None => self.lanes.push(lane),
        }
    }

    pub fn times(&self) -> Option<Times> {
        self.lanes.iter().filter_map(|lane| lane.times).reduce(Times::union)
    }
}
