//! The call paths of all lanes as one tree, so that lanes can be compared path by path.

use model::{CallPathId, FunctionId, IndexVec, LaneId, PathId, Topology};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use store::{CallPath, Calls, Trace};

use crate::roles::{Activity, Construct, Role};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CallPathNode {
    /// Its id is lower than its children's.
    pub parent: CallPathId,
    /// None for [`CallPathId::ROOT`] and [`CallPathId::TRACER`].
    pub function: Option<FunctionId>,
    /// What a function that MPI or a file operation calls does counts as that.
    pub activity: Activity,
}

#[derive(Serialize, Deserialize)]
pub struct CallPaths {
    pub nodes: IndexVec<CallPathId, CallPathNode>,
    pub of_lane: IndexVec<LaneId, IndexVec<PathId, CallPathId>>,
}

impl CallPaths {
    pub(crate) fn new(trace: &Trace, roles: &IndexVec<FunctionId, Role>) -> Self {
        let without_function = |activity| CallPathNode { parent: CallPathId::ROOT, function: None, activity };
        let nodes = [Activity::Work, Activity::Tracer].map(without_function).into_iter().collect();
        let mut tree = CallPaths { nodes, of_lane: IndexVec::new() };
        let mut children = FxHashMap::default();
        let mut forking_paths = FxHashMap::default();
        for (lane, recorded) in trace.lanes.iter_enumerated() {
            let is_main = trace.main_lane_of(lane) == lane;
            if is_main {
                forking_paths.clear();
            }
            let ids = tree.add_lane(&recorded.calls, roles, &mut children, &forking_paths);
            if is_main {
                let calls = &recorded.calls;
                let is_in_region =
                    calls.paths_within(|function| roles[function].construct == Some(Construct::Parallel));
                let is_forked = |path: &CallPath| match roles[path.function].construct {
                    Some(Construct::ImplicitTask) => is_in_region[path.parent],
                    construct => construct.is_some(),
                };
                let constructs = calls.paths.iter().zip(&ids).skip(1).rev().filter(|(path, _)| is_forked(path));
                forking_paths.extend(constructs.map(|(path, &id)| (path.function, id)));
            }
            tree.of_lane.push(ids);
        }
        tree
    }

    /// A worker's stack begins at its parallel region, so it goes where the main thread first has that region.
    fn add_lane(
        &mut self,
        calls: &Calls,
        roles: &IndexVec<FunctionId, Role>,
        children: &mut FxHashMap<(CallPathId, FunctionId), CallPathId>,
        forking_paths: &FxHashMap<FunctionId, CallPathId>,
    ) -> IndexVec<PathId, CallPathId> {
        let mut ids = IndexVec::from(vec![CallPathId::ROOT]);
        for path in calls.paths.iter().skip(1) {
            let parent = ids[path.parent];
            // A tracer may put a region of its own around each thread.
            let is_outermost =
                path.depth == 1 || (path.depth == 2 && roles[path.function].construct == Some(Construct::ImplicitTask));
            let forked = forking_paths.get(&path.function).copied().filter(|_| is_outermost);
            let add = || self.add(parent, path.function, roles[path.function].activity);
            ids.push(forked.unwrap_or_else(|| *children.entry((parent, path.function)).or_insert_with(add)));
        }
        ids
    }

    fn add(&mut self, parent: CallPathId, function: FunctionId, activity: Activity) -> CallPathId {
        let around = self.nodes[parent].activity;
        let inherits = activity == Activity::Work && around != Activity::ThreadRuntime;
        self.nodes.push(CallPathNode {
            parent,
            function: Some(function),
            activity: if inherits { around } else { activity },
        })
    }

    /// The path that is open on a lane after so many of its entries.
    #[inline]
    pub fn after(&self, trace: &Trace, lane: LaneId, entries: u32) -> CallPathId {
        self.of_lane[lane][trace.lanes[lane].calls.stack_after(entries as usize)]
    }

    /// `path` and those around it, innermost first, without the root.
    pub fn ancestors(&self, path: CallPathId) -> impl Iterator<Item = CallPathId> {
        std::iter::successors(Some(path), |&path| Some(self.nodes[path].parent))
            .take_while(|&path| path != CallPathId::ROOT)
    }

    /// Outermost first.
    pub fn functions(&self, path: CallPathId) -> Vec<FunctionId> {
        let mut functions: Vec<_> = self.ancestors(path).filter_map(|path| self.nodes[path].function).collect();
        functions.reverse();
        functions
    }

    /// A lane's first stack that is this path.
    pub fn on_lane(&self, lane: LaneId, path: CallPathId) -> Option<PathId> {
        self.of_lane[lane].position(|&other| other == path)
    }
}
