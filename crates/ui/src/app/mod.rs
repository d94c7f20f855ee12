//! The window's states: the start page, a load under way, a failure, or an open archive.

mod layout;
mod load;
mod menus;
mod rescue;
mod state;

pub use state::App;
