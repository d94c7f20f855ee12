//! The commands' tests, as users run the binary.

mod commands;

const RELAY_MS: &str = "";
