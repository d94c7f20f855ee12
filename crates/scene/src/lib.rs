//! The view, and pictures of it: scenes of plain shapes, which egui, SVG, PDF and PNG all draw alike.
//!
//! A picture is pure. Its request gives the question to ask, and the picture is painted from the answer alone.

mod arrows;
mod bands;
mod cells;
mod file;
pub mod font;
mod geometry;
mod heat_map;
mod highlight;
mod identity;
mod lane_names;
mod measurement;
mod overview;
mod page;
mod ruler;
mod run_report;
mod shapes;
mod steps;
mod symbols;
mod theme;
mod timeline;
mod view;

pub use arrows::Arrow;
pub use bands::Band;
pub use file::{PictureError, PictureFormat, UnknownFormat};
pub use geometry::Geometry;
pub use heat_map::{HeatMap, Measure};
pub use highlight::highlight;
pub use lane_names::{Branch, Expanders, LaneNames};
pub use measurement::measurement;
pub use overview::OverviewRequest;
pub use page::{Page, Scroll};
pub use ruler::{RULER_HEIGHT, Ruler, round_step};
pub use run_report::{lanes_to_pin, write_report};
pub use shapes::{Align, Area, Dashes, Image, Pen, Point, Scene, Shape, Size, point};
pub use steps::{StepsPicture, StepsRequest};
pub use symbols::{NamedSymbol, SYMBOL_WIDTH, Symbol, legend_symbols};
pub use theme::{PATH_COLOUR, Theme, ramp, wait_colour};
pub use timeline::{CounterProbe, DENSITY_HEIGHT, Hit, HitBox, Medium, Picture, PictureRequest, StripScale};
pub use view::{
    Alignment, Arrangement, Blend, Bookmark, ClockMapping, ColourBy, Colouring, Command, DerivedTrack, Layout, Order,
    Paint, PlacedRow, Plot, Recipe, Restoration, Row, Run, SavedBookmark, SavedView, Search, SearchError, ShadedTrack,
    View, ViewFile, ViewFileError, Zoom, borrowed_colours, carried_colouring, carried_filter,
};
