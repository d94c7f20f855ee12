//! Widgets that several parts of the window share. They know nothing of a run.

mod bars;
mod basics;
mod field;
mod focus;
mod scrollbar;
mod split;

pub use bars::{Bar, BarChart};
pub use basics::{Dropdown, Explained, LEAD_HINT, name_area, placeholder};
pub use field::{Field, FieldLook};
pub use focus::{follow_focus, mark_focus, scroll_by_keys};
pub use scrollbar::{SCROLLBAR_WIDTH, Scrollbar};
pub use split::Split;
