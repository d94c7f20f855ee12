//! Typed indices.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

pub use index_vec::{Idx, IndexVec};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
        #[repr(transparent)]
        pub struct $name(pub u32);

        impl Idx for $name {
            #[inline]
            fn from_usize(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(
    NodeId,
    ProcessId,
    LaneId,
    /// All regions of one name.
    FunctionId,
    RegionId,
    /// A call stack. It has a meaning only within its lane.
    PathId,
    /// A call stack, as the analysis numbers it for all lanes.
    CallPathId,
    CollectiveId,
    /// All metric members of one name, unit and mode.
    CounterId,
    /// A counter or a formula of counters, as it is plotted.
    TrackId,
    /// A group of functions, such as MPI.
    GroupId
);

impl PathId {
    /// The empty stack. Its function and region mean nothing.
    pub const ROOT: PathId = PathId(0);
}

impl CallPathId {
    /// The time outside any call.
    pub const ROOT: CallPathId = CallPathId(0);
    /// The time that the tracer took, whichever call was open.
    pub const TRACER: CallPathId = CallPathId(1);
}

/// The archive's own id, since a record may name a communicator that has no definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct CommId(pub u32);

impl std::fmt::Display for CommId {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

pub trait MapItems<I: Idx, T> {
    /// A value for each item, under the same ids.
    fn map<U>(&self, value: impl FnMut(&T) -> U) -> IndexVec<I, U>;
}

impl<I: Idx, T> MapItems<I, T> for IndexVec<I, T> {
    fn map<U>(&self, value: impl FnMut(&T) -> U) -> IndexVec<I, U> {
        self.iter().map(value).collect()
    }
}
