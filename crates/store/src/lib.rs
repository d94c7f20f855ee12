//! The columns of a trace, and the builder that readers fill.

pub mod schema;
