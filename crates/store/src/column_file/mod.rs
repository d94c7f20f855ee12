//! Columns in a file. This is the store's only I/O, and the trace's modules do not import it.

mod encoding;
mod spill;
#[cfg(test)]
mod tests;
mod writer;

pub use encoding::{with_columns_from, with_columns_into};
pub use spill::Spill;
pub use writer::ColumnFile;
