//! Reads the traces that are not OTF2: Chrome's JSON with PyTorch's use of it, and Nsight Systems' SQLite.
//!
//! Their events come in any order. So each file is first `staged`, and the files together then feed [`store::build`].

mod chrome;
mod error;
mod feeding;
mod load;
mod locate;
mod nccl;
mod nsight;
mod run;
mod staged;

pub use error::ImportError;
pub use load::load;
pub use locate::{FileSet, locate};
