//! Makes one run of several archives. Each one's ids are raised above those before it, in definitions and events alike.

mod definitions;
mod shift;

use model::Process;
use rustc_hash::FxHashSet;

pub use definitions::Merged;
pub use shift::Shift;

use crate::archive::Archive;

/// One of a run's archives.
pub struct Part {
    pub archive: Archive,
    pub shift: Shift,
}

/// Each archive names its processes as if they were alone.
pub fn tell_processes_apart(processes: &mut [Process]) {
    let names: FxHashSet<_> = processes.iter().map(|process| &process.name).collect();
    if names.len() < processes.len() {
        for process in processes {
            process.name = format!("{} (rank {})", process.name, process.rank).into();
        }
    }
}
