//! The timeline: overview, ruler, lane names and lanes.

mod context_menu;
mod gestures;
mod lane_tree;
mod overview;
mod pictures;
mod snapping;
mod tooltip;
mod viewport;
mod widget;

pub use widget::Timeline;
