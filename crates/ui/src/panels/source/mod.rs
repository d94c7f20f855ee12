//! The source of the selected call.

mod editor;
mod folders;
mod listing;
mod panel;

pub use panel::SourcePanel;
