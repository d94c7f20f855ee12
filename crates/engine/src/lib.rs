//! Opens an archive and answers queries: the local `Source`.

mod calls;
mod items;
mod marks;
mod responder;
mod scope;
