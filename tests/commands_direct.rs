//! The commands' tests, as users run the binary.

#[cfg(target_os = "linux")]
mod cluster;
mod commands;
#[cfg(target_os = "linux")]
mod processes;

const RELAY_MS: &str = "";
