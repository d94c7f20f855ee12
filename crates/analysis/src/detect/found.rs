//! What the detectors have found so far.

use std::ops::Range;

use model::{CommId, LaneId, Tick, WaitKind};
use serde::{Deserialize, Serialize};
use store::{Parcel, Site, Unpacker};

use crate::dependencies::{Dependency, Follows};
use crate::waits::Wait;

#[derive(Default)]
pub struct LaneFound {
    pub waits: Vec<Wait>,
    pub dependencies: Vec<Dependency>,
    /// For a main thread.
    pub in_step: Vec<InStep>,
}

impl LaneFound {
    /// It takes all the room at once, also that for each wait's dependency. A lane that is always last has very many.
    pub fn extend(&mut self, parts: Vec<LaneFound>) {
        let more_waits: usize = parts.iter().map(|part| part.waits.len()).sum();
        let more_dependencies: usize = parts.iter().map(|part| part.dependencies.len()).sum();
        self.dependencies.reserve_exact(more_dependencies + self.waits.len() + more_waits);
        self.waits.reserve_exact(more_waits);
        for part in parts {
            self.waits.extend(part.waits);
            self.dependencies.extend(part.dependencies);
            self.in_step.extend(part.in_step);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.waits.is_empty() && self.dependencies.is_empty() && self.in_step.is_empty()
    }

    pub fn pack(self, parcel: &mut Parcel) {
        parcel.push_list(&self.waits);
        parcel.push_list(&self.dependencies);
        parcel.push_list(&Vec::from_iter(self.in_step.iter().map(|step| step.time)));
        parcel.push_list(&Vec::from_iter(self.in_step.iter().map(|step| step.comm)));
    }

    pub fn unpack(unpacker: &mut Unpacker) -> Self {
        let waits = unpacker.list();
        let dependencies = unpacker.list();
        let times = unpacker.list();
        let in_step = times.into_iter().zip(unpacker.list()).map(|(time, comm)| InStep { time, comm }).collect();
        LaneFound { waits, dependencies, in_step }
    }
}

/// A moment at which all members of a communicator were in step.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct InStep {
    pub time: Tick,
    /// [`Wait::NO_COMM`] stands for all processes.
    pub comm: CommId,
}

/// A member's arrival at a synchronisation.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub site: Site,
    /// When its call ends.
    pub left: Tick,
    /// Whether it needs the others. One that moves no bytes does not.
    pub waits: bool,
}

/// Several lanes that wait for each other, or a root that waits for them all.
#[derive(Serialize, Deserialize)]
pub struct Synchronisation {
    /// Into [`Found::arrivals`], in order of time.
    pub arrivals: Range<usize>,
    /// When its members were last in step, where only its detector can know that.
    pub since: Tick,
}

#[derive(Serialize, Deserialize)]
pub struct Found {
    first_lane: u32,
    /// They have been taken by the time that the rest goes to another rank.
    #[serde(skip)]
    pub lanes: Vec<LaneFound>,
    pub synchronisations: Vec<Synchronisation>,
    #[serde(with = "store::as_bytes")]
    pub arrivals: Vec<Site>,
}

impl Found {
    pub fn for_lanes(lanes: Range<u32>) -> Self {
        Found {
            first_lane: lanes.start,
            lanes: lanes.map(|_| LaneFound::default()).collect(),
            synchronisations: Vec::new(),
            arrivals: Vec::new(),
        }
    }

    #[inline]
    pub fn lane(&mut self, lane: LaneId) -> &mut LaneFound {
        &mut self.lanes[(lane.0 - self.first_lane) as usize]
    }

    /// `waiter` cannot go on before `awaited`, as far as that is before `left`, when it does go on.
    #[inline]
    pub fn wait(&mut self, kind: WaitKind, comm: CommId, waiter: Site, left: Tick, awaited: Site) {
        match Wait::new(kind, waiter, Site { time: awaited.time.min(left), ..awaited }) {
            Some(wait) => self.lane(waiter.lane).waits.push(wait.on(comm)),
            None => self.need(waiter.lane, waiter.time, awaited),
        }
    }

    /// A dependency for which `lane` did not have to wait.
    #[inline]
    pub fn need(&mut self, lane: LaneId, at: Tick, awaited: Site) {
        self.add_need(lane, at, awaited, Follows::Waits);
    }

    #[inline]
    fn add_need(&mut self, lane: LaneId, at: Tick, awaited: Site, follows: Follows) {
        if awaited.lane != lane {
            self.lane(lane).dependencies.push(Dependency::new(at, awaited.time.min(at), awaited.lane, follows));
        }
    }

    /// Those members that wait do so for all others. It sorts `members` by time.
    pub fn synchronise(&mut self, kind: WaitKind, comm: CommId, members: &mut [Arrival], since: Tick) {
        members.sort_unstable_by_key(|member| (member.site.time, member.site.lane));
        let Some((last, earlier)) = members.split_last() else { return };
        let mut is_shared = false;
        for member in earlier {
            // The last member depends on all, and the others on it, which takes fewer dependencies than each on each.
            if last.waits {
                self.need(last.site.lane, last.site.time, member.site);
            }
            if !member.waits {
                continue;
            }
            match Wait::new(kind, member.site, last.site) {
                Some(wait) if member.left >= last.site.time => {
                    self.lane(member.site.lane).waits.push(wait.on(comm).shared());
                    is_shared = true;
                }
                Some(_) => self.wait(kind, comm, member.site, member.left, last.site),
                None => self.add_need(member.site.lane, member.site.time, last.site, Follows::All),
            }
        }
        if is_shared {
            let first = self.arrivals.len();
            self.arrivals.extend(members.iter().map(|member| member.site));
            self.synchronisations.push(Synchronisation { arrivals: first..self.arrivals.len(), since });
        }
    }
}
