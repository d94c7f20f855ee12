//! Answers as tables. The commands print them and the panels show them, so both give the same numbers.

pub mod analysis_tables;
pub mod call_tree;
pub mod chrome;
mod columns;
pub mod details;
pub mod efficiency;
pub mod filters;
pub mod findings;
pub mod glossary;
pub mod info;
pub mod record_tables;
mod records;
mod sorted;
pub mod tables;
mod target;
mod value;
pub mod why_empty;
mod write;

pub use sorted::{Sort, Sorted};
pub use target::Target;
pub use value::Value;
pub use write::{Format, write, write_json};

#[derive(Clone)]
pub struct Heading {
    /// Its name in CSV and JSON.
    pub key: String,
    /// Its name for people. Without one, only CSV and JSON have the column.
    pub title: Option<String>,
}

/// Cells are made on demand, since a table may have millions of rows.
pub trait Table: Send + Sync {
    fn headings(&self) -> Vec<Heading>;
    fn rows(&self) -> usize;
    fn cell(&self, row: usize, column: usize) -> Value<'_>;
    fn target(&self, row: usize) -> Target;
}
