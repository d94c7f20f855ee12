//! Opens an archive and answers queries: the local `Source`.

mod calls;
mod index;
mod items;
mod load_failure;
mod marks;
mod opening;
mod responder;
mod scope;
