//! Tests of the real binary. Two test programs run them, each with its own `RELAY_MS`.

mod analysis;
mod call_tree;
mod chrome;
mod clocks;
mod comparing;
mod cores;
mod damage;
#[cfg(all(feature = "gui", target_os = "linux"))]
mod desktop;
pub mod every_report;
mod export;
mod index;
mod launches;
mod merging;
mod mutation;
mod nsight;
mod packed;
mod pytorch;
mod reports;
pub mod sandbox;
mod sharing;
mod snapshots;
