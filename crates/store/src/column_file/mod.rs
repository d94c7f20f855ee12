//! Columns in a file. This is the store's only I/O, and the trace's modules do not import it.

mod encoding;
mod space;
mod spill;
#[cfg(test)]
mod tests;
mod writer;

pub(crate) use encoding::with_writable_columns;
pub use encoding::{MappedFile, with_columns_into};
pub use spill::Spill;
pub use writer::ColumnFile;
