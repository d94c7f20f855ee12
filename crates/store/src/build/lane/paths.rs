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
    function: FunctionId,
    /// The reader's id of its region, once it has been entered by that.
    reader_id: u64,
    /// The paths that were entered next the last times. Loops make one of them the right guess, which saves a lookup.
    successors: [PathId; 2],
}

const NO_READER_ID: u64 = u64::MAX;

pub struct PathTree<'a> {
    pub paths: IndexVec<PathId, CallPath>,
    pub open: PathId,
    /// For each function, its calls on the open path.
    pub listed_calls: &'a mut Vec<u32>,
    known: FxHashMap<PathKey, PathId>,
    links: IndexVec<PathId, Link>,
    last_entered: PathId,
}

/// Follows the stack for as long as no path has to be looked up.
pub struct Follower<'a> {
    links: &'a [Link],
    listed_calls: &'a mut [u32],
    pub open: PathId,
    last_entered: PathId,
}

impl Follower<'_> {
    /// Returns whether it could.
    #[inline(always)]
    pub fn follow(&mut self, CallEvent { region, is_enter, .. }: CallEvent) -> bool {
        if !is_enter {
            let link = &self.links[self.open.index()];
            if link.reader_id != u64::from(region) {
                return false;
            }
            self.listed_calls[link.function.index()] -= 1;
            self.open = link.parent;
            return true;
        }
        for guess in self.links[self.last_entered.index()].successors {
            let link = &self.links[guess.index()];
            if link.reader_id == u64::from(region) && link.parent == self.open {
                self.listed_calls[link.function.index()] += 1;
                self.open = guess;
                self.last_entered = guess;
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
            known: FxHashMap::with_capacity_and_hasher(USUAL_PATHS, Default::default()),
            links: IndexVec::with_capacity(USUAL_PATHS),
            last_entered: PathId::ROOT,
        };
        tree.paths.push(CallPath::default());
        tree.links.push(Link { reader_id: NO_READER_ID, ..Link::default() });
        tree
    }

    #[inline(always)]
    pub fn following(&mut self, follow: impl FnOnce(&mut Follower)) {
        let PathTree { links, listed_calls, open, last_entered, .. } = self;
        let mut follower = Follower { links: &links.raw, listed_calls, open: *open, last_entered: *last_entered };
        follow(&mut follower);
        *open = follower.open;
        *last_entered = follower.last_entered;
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
    #[inline]
    pub fn enter(&mut self, callee: Callee, reader_id: u32) {
        let [latest, earlier] = self.links[self.last_entered].successors;
        let is_right = |guess: &PathId| {
            let path = &self.paths[*guess];
            *guess != PathId::ROOT && path.parent == self.open && path.region == callee.region
        };
        if let Some(guess) = [latest, earlier].into_iter().find(is_right) {
            self.open = guess;
            self.listed_calls[callee.function.index()] += 1;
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
        self.listed_calls[callee.function.index()] += 1;
    }

    #[inline]
    fn child(&mut self, Callee { region, function }: Callee, depth: u32) -> PathId {
        let parent = self.open;
        *self.known.entry(PathKey { parent, region, depth }).or_insert_with(|| {
            self.links.push(Link { parent, function, reader_id: NO_READER_ID, ..Link::default() });
            self.paths.push(CallPath {
                parent,
                function,
                region,
                depth,
                recursion: self.listed_calls[function.index()],
            })
        })
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Callee {
        let CallPath { parent, function, region, .. } = *self.innermost();
        self.listed_calls[function.index()] -= 1;
        self.open = parent;
        Callee { region, function }
    }
}
