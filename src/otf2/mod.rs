//! A safe reader over libotf2. It yields definitions and records as plain values, and knows nothing of their meaning.
//!
//! libotf2 trusts its input, so every file is walked by [`framing`] before libotf2 sees it.

mod anchor;
mod decoder;
mod definitions;
mod error;
mod events;
mod framing;
mod locate;
mod markers;
mod paths;
mod reader;
mod translation;

pub use anchor::Anchor;
pub use definitions::*;
pub use error::OpenError;
pub use events::{Attributes, CollectiveRecord, Envelope, Event, EventSink, MetricValues};
pub use framing::{Damage, Framing};
pub use locate::locate;
pub use markers::MarkerRecord;
pub use paths::ArchivePaths;
pub use reader::{Archive, FileProblem, LocationReader, library_version};

/// What OTF2 writes for a 32-bit reference to nothing.
pub const UNDEFINED: u32 = otf2_sys::OTF2_UNDEFINED_UINT32;
