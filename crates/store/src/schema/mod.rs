//! The types of record, and the fields of those that are kept as they were recorded.
//!
//! The vocabulary is OTF2's, since it is the richest. Readers of other formats use the part of it that they need.

mod field;
mod table;

pub use field::{Field, FieldType};
pub use table::*;
