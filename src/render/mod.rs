//! From a view and its answers to a scene of plain shapes, which egui, SVG and PNG all draw alike.

pub mod arrows;
mod bands;
mod counters;
mod crowd;
pub mod file;
mod flatten;
pub mod font;
mod geometry;
pub mod heat;
mod highlight;
pub mod lanes;
pub mod marks;
pub mod measurement;
pub mod names;
mod overview;
pub mod page;
pub mod ruler;
pub mod scene;
pub mod steps;
mod svg;
mod theme;
pub mod timeline;
pub mod waiting;

pub use geometry::Geometry;
pub use highlight::highlight;
pub use overview::overview;
pub use theme::Theme;

#[cfg(test)]
mod tests;
