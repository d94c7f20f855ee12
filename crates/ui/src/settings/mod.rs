//! What is remembered between runs. docs/settings.md describes the file.
//!
//! Files of every released version must keep opening whole: give a new field a default, and never rename one.

mod file;
mod store;
#[cfg(test)]
mod tests;
mod values;
mod writer;

pub use file::save_copy;
pub use store::SettingsStore;
pub use values::{Preferences, Settings, Tab, ThemeChoice};
