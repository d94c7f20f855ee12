//! The view, and pictures of it: scenes of plain shapes, which egui, SVG and PNG all draw alike.

mod theme;
mod view;

pub use theme::{PATH_COLOUR, Theme, ramp, wait_colour};
pub use view::{
    Alignment, Arrangement, Blend, Bookmark, ClockMapping, ColourBy, Colouring, Command, Layout, Order, Paint,
    PlacedRow, Plot, Row, Run, Search, SearchError, ShadedTrack, View, Zoom, carried_filter,
};
