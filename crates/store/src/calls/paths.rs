//! The call stacks of a lane, as a tree.

use bytemuck::{Pod, Zeroable};
use model::{FunctionId, PathId, RegionId};
use serde::{Deserialize, Serialize};

/// A stack, as its innermost call and the stack around that. A parent's id is lower than its children's.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct CallPath {
    pub parent: PathId,
    pub function: FunctionId,
    pub region: RegionId,
    /// It exceeds its parent's by more than one where calls are left out of the path.
    pub depth: u32,
    /// How many calls of `function` are open around this one.
    pub recursion: u32,
}
