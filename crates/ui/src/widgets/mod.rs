//! Widgets that several parts of the window share. They know nothing of a run.

mod bars;
mod basics;
mod chart_cursor;
mod field;
mod focus;
mod prose;
mod scrollbar;
mod split;

pub use bars::{Bar, BarChart};
pub use basics::{Dropdown, Explained, LEAD_HINT, name_area, placeholder};
pub use chart_cursor::{ChartCell, chart_cursor, chart_pointer, explain_point};
pub use field::{Field, FieldLook};
pub use focus::{follow_focus, mark_focus, scroll_by_keys};
pub use prose::{Prose, sized_prose};
pub use scrollbar::{SCROLLBAR_WIDTH, Scrollbar};
pub use split::Split;
