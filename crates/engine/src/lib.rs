//! Opens an archive and answers queries: the local `Source`.

mod calls;
mod cancellable;
mod catalogue;
mod caveats;
mod comm_calls;
mod computed_once;
mod crew;
mod dispatch;
mod engine;
mod export;
mod findings;
mod idle_work;
mod index;
mod items;
mod kept_sums;
mod last;
mod launches;
mod leaders;
mod links;
mod loading;
mod losses;
mod marks;
mod opening;
mod packed;
mod recording;
mod records;
mod responder;
mod run;
mod scope;
mod selection;
mod source_text;
mod steps;
mod sums;
mod tables;
mod timeline;
mod tracks;
mod waits;

pub use engine::Engine;
pub use index::index_together;
pub use store::Ranks;

#[cfg(test)]
mod testing;
