//! The commands' tests, with every query and reply encoded and delayed.

mod commands;
#[cfg(all(feature = "gui", target_os = "linux"))]
mod processes;

const RELAY_MS: &str = "1";
