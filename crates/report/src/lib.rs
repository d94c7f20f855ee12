//! Replies as tables and text. The commands print them and the window shows them, so both say the same.

pub mod clocks;
pub mod comparison;
pub mod efficiency;
mod error;
mod escape;
mod export;
pub mod filters;
pub mod findings;
pub mod glossary;
pub mod html;
pub mod info;
mod table;
pub mod timings;
pub mod warnings;
pub mod why_empty;

pub use error::ReportError;
pub use escape::html_text;
pub use export::write_export;
pub use table::{Format, write_table};
