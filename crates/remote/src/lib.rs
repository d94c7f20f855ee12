//! The seam over ssh: `tracelane serve` on one side, and on the other a source that sends `host:path` there.

mod address;
mod distrust;
mod hosts;
mod limits;
mod link;
mod routing;
mod server;
mod session;
mod ssh;
pub mod wire;

pub use distrust::blaming_replies;
pub use hosts::Options;
pub use routing::routed;
pub use server::serve;
pub use ssh::ASKPASS_VARIABLE;
