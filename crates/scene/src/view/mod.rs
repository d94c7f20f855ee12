//! What the user looks at: time range, filters, rows, colours and selection. It changes only by commands.

mod alignment;
mod command;
mod counterparts;
mod depths;
mod layout;
mod paint;
mod rows;
mod state;
mod zoom;

pub use alignment::{Alignment, ClockMapping, Run};
pub use command::{Bookmark, Command};
pub use counterparts::carried_filter;
pub use layout::{Layout, PlacedRow};
pub use paint::{Blend, ColourBy, Colouring, Paint, Search, SearchError, ShadedTrack};
pub use rows::{Arrangement, Order, Plot, Row};
pub use state::View;
pub use zoom::Zoom;
