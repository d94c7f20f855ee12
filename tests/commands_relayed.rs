//! The commands' tests, with every query and reply encoded and delayed.

mod commands;

const RELAY_MS: &str = "1";
