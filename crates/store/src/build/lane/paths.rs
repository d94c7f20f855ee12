//! A lane's tree of call paths, and the one that is open.

use model::{FunctionId, Idx, IndexVec, PathId, RegionId};
use rustc_hash::FxHashMap;

use crate::CallPath;
use crate::build::event::CallEvent;
use crate::build::tables::Callee;

#[derive(PartialEq, Eq, Hash)]
struct PathKey {
    parent: PathId,
    region: RegionId,
    depth: u32,
}

/// What following the stack needs of a path.
#[derive(Clone, Copy, Default)]
struct Link {
    parent: PathId,
    /// The reader's id of its region, once it has been entered by that.
    reader_id: u64,
    /// The paths that were entered next the last times. Loops make one of them the right guess, which saves a lookup.
    successors: [PathId; 2],
}

const NO_READER_ID: u64 = u64::MAX;

pub struct PathTree<'a> {
    pub paths: IndexVec<PathId, CallPath>,
    pub open: PathId,
    /// For each function, its calls on the path `counted`. They are seldom needed, and only then brought up to the open one.
    listed_calls: &'a mut Vec<u32>,
    counted: PathId,
    known: FxHashMap<PathKey, PathId>,
    links: IndexVec<PathId, Link>,
    last_entered: PathId,
}

#[derive(Clone, Copy)]
pub struct Reached {
    pub open: PathId,
    last_entered: PathId,
}

/// Follows the stack for as long as no path has to be looked up.
pub struct Follower<'a> {
    links: &'a [Link],
    pub reached: Reached,
}

impl Follower<'_> {
    /// Returns whether it could.
    #[inline(always)]
    pub fn follow(&mut self, CallEvent { region, is_enter, .. }: CallEvent) -> bool {
        let Reached { open, last_entered } = self.reached;
        if !is_enter {
            let link = &self.links[open.index()];
            if link.reader_id != u64::from(region) {
                return false;
            }
            self.reached.open = link.parent;
            return true;
        }
        for &guess in &self.links[last_entered.index()].successors {
            let link = &self.links[guess.index()];
            if link.reader_id == u64::from(region) && link.parent == open {
                self.reached = Reached { open: guess, last_entered: guess };
                return true;
            }
        }
        false
    }
}

impl<'a> PathTree<'a> {
    pub fn new(listed_calls: &'a mut Vec<u32>) -> Self {
        const USUAL_PATHS: usize = 32;
        let mut tree = PathTree {
            paths: IndexVec::with_capacity(USUAL_PATHS),
            open: PathId::ROOT,
            listed_calls,
            counted: PathId::ROOT,
            known: FxHashMap::with_capacity_and_hasher(USUAL_PATHS, Default::default()),
            links: IndexVec::with_capacity(USUAL_PATHS),
            last_entered: PathId::ROOT,
        };
        tree.paths.push(CallPath::default());
        tree.links.push(Link { reader_id: NO_READER_ID, ..Link::default() });
        tree
    }

    #[inline(always)]
    pub fn follower(&self) -> Follower<'_> {
        Follower { links: &self.links.raw, reached: Reached { open: self.open, last_entered: self.last_entered } }
    }

    #[inline(always)]
    pub fn resume_at(&mut self, reached: Reached) {
        self.open = reached.open;
        self.last_entered = reached.last_entered;
    }

    /// A function's calls on the open path.
    pub fn listed_calls(&mut self, function: FunctionId) -> u32 {
        self.count_open_path();
        self.listed_calls[function.index()]
    }

    /// Goes outwards from both paths until they meet. A parent's id is less than its children's.
    fn count_open_path(&mut self) {
        let mut old = std::mem::replace(&mut self.counted, self.open);
        let mut new = self.open;
        while old != new {
            if old > new {
                self.listed_calls[self.paths[old].function.index()] -= 1;
                old = self.paths[old].parent;
            } else {
                self.listed_calls[self.paths[new].function.index()] += 1;
                new = self.paths[new].parent;
            }
        }
    }

    pub fn make_room_for(&mut self, function: FunctionId) {
        self.listed_calls.resize(self.listed_calls.len().max(function.index() + 1), 0);
    }

    /// No call may be open, so that all counts are zero for the next lane.
    pub fn finish(mut self) -> IndexVec<PathId, CallPath> {
        self.count_open_path();
        self.paths
    }

    #[inline(always)]
    pub fn innermost(&self) -> &CallPath {
        &self.paths[self.open]
    }

    /// The open path and those around it, innermost first.
    pub fn outwards(&self) -> impl Iterator<Item = PathId> {
        std::iter::successors(Some(self.open), |&path| Some(self.paths[path].parent))
            .take_while(|&path| path != PathId::ROOT)
    }

    #[inline(never)]
    pub fn push(&mut self, callee: Callee) {
        self.push_at(callee, self.innermost().depth + 1);
    }

    /// The same for the call that a reader enters as `reader_id`.
    #[inline(always)]
    pub fn enter(&mut self, callee: Callee, reader_id: u32) {
        let [latest, earlier] = self.links[self.last_entered].successors;
        let is_right = |guess: &PathId| {
            let path = &self.paths[*guess];
            *guess != PathId::ROOT && path.parent == self.open && path.region == callee.region
        };
        if let Some(guess) = [latest, earlier].into_iter().find(is_right) {
            self.open = guess;
        } else {
            self.push(callee);
            self.links[self.last_entered].successors = [self.open, latest];
            self.links[self.open].reader_id = reader_id.into();
        }
        self.last_entered = self.open;
    }

    /// Opens a path that leaves out the calls between the open one and `depth`.
    pub fn push_at(&mut self, callee: Callee, depth: u32) {
        self.open = self.child(callee, depth);
    }

    #[inline]
    fn child(&mut self, Callee { region, function }: Callee, depth: u32) -> PathId {
        let parent = self.open;
        let key = PathKey { parent, region, depth };
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let recursion = self.listed_calls(function);
        self.links.push(Link { parent, reader_id: NO_READER_ID, ..Link::default() });
        let new = self.paths.push(CallPath { parent, function, region, depth, recursion });
        self.known.insert(key, new);
        new
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Callee {
        let CallPath { parent, function, region, .. } = *self.innermost();
        self.open = parent;
        Callee { region, function }
    }
}
