//! What the user looks at: time range, filters, rows, colours and selection. It changes only by commands.

mod alignment;
mod command;
mod counterparts;
mod depths;
mod derived;
mod file;
mod layout;
mod paint;
mod rows;
mod saved;
mod state;
mod zoom;

pub use alignment::{Alignment, ClockMapping, Run};
pub use command::{Bookmark, Command};
pub use counterparts::{borrowed_colours, carried_colouring, carried_filter};
pub use derived::{DerivedTrack, Recipe};
pub use file::{ViewFile, ViewFileError};
pub use layout::{Layout, PlacedRow};
pub use paint::{Blend, ColourBy, Colouring, Paint, Search, SearchError, ShadedTrack};
pub use rows::{Arrangement, Order, Plot, Row};
pub use saved::{Restoration, SavedBookmark, SavedView};
pub use state::View;
pub use zoom::Zoom;
