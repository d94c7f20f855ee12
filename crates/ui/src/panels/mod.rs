//! The panels under the timeline. Each follows the visible or measured range and the filters.

mod archive;
mod call_tree;
mod changes;
mod counters;
mod efficiency;
mod events;
mod findings;
mod flame_graph;
mod gpus;
mod matrix;
mod messages;
mod profile;
mod saving;
mod source;
mod tabs;
mod widget;

pub use changes::SecondRun;
pub use tabs::Turn;
pub use widget::Panels;
