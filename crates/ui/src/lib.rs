//! The window: a thin front end, which holds a run's catalogue and asks a source for all else.
//!
//! Its thread never asks the source, never touches a disk, and does nothing in proportion to the events.

mod actions;
mod analyst;
mod app;
mod askpass;
mod canvas;
mod clocks;
mod comparison;
mod console;
mod dialogs;
mod edit;
mod frame;
mod launch;
mod lookup;
mod outage_bar;
mod pages;
mod panels;
mod run_pane;
mod session;
mod settings;
mod sidebar;
mod steps;
mod stopwatch;
mod style;
mod table;
mod timeline;
mod toolbar;
mod trust;
mod typed;
mod widgets;
mod work;

pub use askpass::ask_for_ssh;
pub use launch::{Launch, WindowError, run};

/// What tests need to drive a window without a display, and to look into it.
pub mod driving {
    pub use scene::SavedView;

    pub use crate::app::App;
    pub use crate::dialogs::FileDialogs;
    pub use crate::run_pane::RunPane;
    pub use crate::session::Origin;
    pub use crate::settings::{SettingsStore, Tab};
    pub use crate::style::theme_of;
}
