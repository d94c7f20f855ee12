//! Reads OTF2 archives: a safe reader over libotf2, and the layer that feeds what it reads to [`store::build`].
//!
//! libotf2 trusts its input, so every file is walked by `framing` before libotf2 sees it.

mod anchor;
mod archive;
mod damage;
mod declarations;
mod definitions;
mod error;
mod event_counts;
mod events;
mod ffi;
mod framing;
mod load;
mod locate;
mod location_reader;
mod markers;
mod merging;
mod source;
mod translation;
mod wire;

pub use damage::Damage;
pub use error::{LoadError, OpenError};
pub use ffi::library_version;
pub use load::{load, load_merged};
pub use locate::locate;

#[cfg(test)]
mod tests;
