//! A location's event records, delivered as the builder's events: by our decoder, or else by libotf2.

mod decoder;
mod field;
mod library;
mod lists;
mod macros;
mod pipeline;
mod sink;
mod stamped_calls;
mod table;

pub use decoder::{Decoder, Halt};
pub use library::{LibraryEnd, read_by_library};
pub use pipeline::through_pipeline;
pub use sink::EventSink;
pub use table::{ENTER, LEAVE, METRIC, PROGRAM_BEGIN, has_no_length, tag_of};
