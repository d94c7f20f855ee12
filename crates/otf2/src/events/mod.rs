//! A location's event records, delivered as the builder's events: by libotf2, or by a faster decoder.

mod decoder;
mod field;
mod library;
mod macros;
mod sink;
mod table;

pub use decoder::{Decoder, is_decoded};
pub use library::{LibraryEnd, read_by_library};
pub use sink::{Attributes, EventSink};
pub use table::{ENTER, LEAVE, METRIC, PROGRAM_BEGIN, has_no_length, tag_of};
