//! Shows a report. Only the rows around those on screen are asked for, so it stays quick with millions.

mod columns;
mod grid;
mod paged;
mod paging;
mod row;

pub use paged::PagedTable;
pub use paging::rows_around;
