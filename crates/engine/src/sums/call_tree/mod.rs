//! The call paths of all shown lanes, merged by function.

mod amounts;
mod flames;
mod tree;

pub use amounts::Amounts;
pub use flames::flame_graph;
pub use tree::{CallTree, TreeNode, call_tree};
