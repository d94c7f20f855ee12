//! What the window shows in place of a run.

mod alternatives;
mod failure;
mod loading;
mod page;
mod start;

pub use alternatives::Alternatives;
pub use failure::{BackTo, failure};
pub use loading::{LoadStatus, loading};
pub use page::Choice;
pub use start::{recent, start};
