//! The measures that all parts of a page share, in points.

pub const MARGIN: f32 = 10.0;
pub const TEXT_SIZE: f32 = 12.0;
