//! Opens an archive and answers queries: the local `Source`.

mod calls;
mod cancellable;
mod catalogue;
mod export;
mod findings;
mod index;
mod items;
mod kept_sums;
mod last;
mod load_failure;
mod marks;
mod opening;
mod records;
mod responder;
mod scope;
mod sums;
mod tables;
mod tracks;
mod waits;

#[cfg(test)]
mod testing;
