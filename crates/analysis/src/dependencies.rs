//! What each lane needs from others before it goes on, whether or not it had to wait for that in the recorded run.

use bytemuck::{Pod, Zeroable};
use model::{LaneId, Tick};
use store::{Column, fitted};

use crate::waits::LaneWaits;

/// A lane passes the moment `at` only once `source` has reached `awaited`, which is no later.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Dependency {
    pub at: Tick,
    pub awaited: Tick,
    pub source: LaneId,
    follows: u16,
    ends_wait: u16,
}

/// Which of the source's dependencies at the very tick `awaited` come first. Each takes in those before it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Follows {
    /// Those that end a wait. The others belong to the call that starts there, as does what is awaited.
    Waits,
    /// The last member of a synchronisation stands for all that it depends on.
    All,
}

impl Dependency {
    #[inline]
    pub fn new(at: Tick, awaited: Tick, source: LaneId, follows: Follows) -> Self {
        Dependency { at, awaited, source, follows: follows as u16, ends_wait: 0 }
    }

    /// Whether `other`, one of the source's, comes before what this awaits.
    #[inline]
    pub fn follows(&self, other: &Dependency) -> bool {
        (other.at, other.rank_in_tick()) <= (self.awaited, self.follows)
    }

    /// What another must follow to come after this one at the same tick.
    #[inline]
    fn rank_in_tick(&self) -> u16 {
        if self.ends_wait != 0 { Follows::Waits as u16 } else { Follows::All as u16 }
    }
}

/// Adds one for each wait, and puts all in order.
pub(crate) fn complete(mut all: Vec<Dependency>, waits: &LaneWaits) -> Column<Dependency> {
    all.reserve_exact(waits.all.len());
    for wait in &waits.all {
        let at = wait.span.end;
        let dependency =
            Dependency::new(at, at, wait.cause, if wait.is_shared() { Follows::All } else { Follows::Waits });
        all.push(Dependency { ends_wait: 1, ..dependency });
    }
    all.sort_by_key(|dependency| (dependency.at, dependency.rank_in_tick()));
    fitted(all)
}
