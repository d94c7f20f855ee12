//! Each function's group, colour and description, from layers of legend files. They hold across runs.

mod distinction;
mod document;
mod error;
mod file;
mod groups;
mod layers;
mod patterns;
mod reading;
mod rule;

pub use distinction::clearance;
pub use error::LegendError;
pub use layers::Layers;
pub use reading::read_files;

#[cfg(test)]
mod tests;
