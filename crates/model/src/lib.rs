//! What the front ends and the engine share: plain serde values, and the [`Source`] that answers queries.
//!
//! Nothing here holds events, reads a file or knows a pixel.

mod cancel;
mod catalogue;
mod clocks;
mod colour;
mod definitions;
mod demangling;
mod diagnostics;
mod failure;
mod filter;
mod functions;
mod ids;
mod items;
pub mod json;
mod legend;
pub mod limits;
mod mpi_names;
mod number_list;
mod options;
pub mod parse;
mod progress;
pub mod query;
mod shown;
mod source;
mod source_path;
pub mod text;
mod time;
mod topology;
mod wait_kind;

pub use cancel::{Cancel, Cancelled};
pub use catalogue::{Catalogue, Contents, LaneEntry, LinkKind, Mark, SeriesId, Storage, Track};
pub use clocks::{
    ClockOffset, ClockOptions, Contradictions, OffsetError, OffsetSyntaxError, Repair, RepairReason, RepairWhen,
    Shifts, TypedOffset,
};
pub use colour::Colour;
pub use definitions::{Comm, CommKind, CounterMode, Facts, Location, Marker, Node, Process, Traffic};
pub use demangling::demangled;
pub use diagnostics::{Diagnostic, Diagnostics, Occurrences, Place, Severity};
pub use failure::Failure;
pub use filter::{CommunicationKind, Filter};
pub use functions::{Function, NumberedNames, PARADIGMS, ROLES, numbered_names};
pub use ids::*;
pub use items::{Call, InterruptionKind, Item, LaneCall, MessageId, RecordRef, Side, WaitRef};
pub use legend::{CounterSets, Group, GroupError, Legend};
pub use number_list::{NoSuchRank, NumberList, NumberListError};
pub use options::{CommError, OptionError, ViewOptions};
pub use progress::{Phase, PhaseTime, Progress, ProgressReport};
pub use shown::Shown;
pub use source::{Asker, Connect, Priority, Question, Source};
pub use source_path::SourcePath;
pub use time::{Clock, Span, Tick};
pub use topology::Topology;
pub use wait_kind::WaitKind;
