//! Several programs that build one index together. Each is a *rank*, and rank 0 is the *leader*.

mod handover;
mod parcel;
mod shares;

use std::io;
use std::path::Path;

pub use handover::Job;
pub use parcel::{Parcel, Unpacker};

/// What a job needs of MPI. A rank that fails ends all others, so no method here does.
pub trait Ranks: Send + Sync {
    fn rank(&self) -> usize;

    fn count(&self) -> usize;

    /// Sends each rank its bytes, and returns those from each. All ranks call it in the same order.
    fn exchange(&self, outgoing: Vec<Vec<u8>>) -> Vec<Vec<u8>>;

    /// Adds to a counter that all ranks share, and returns what it was. Any thread may call it at any time.
    fn reserve(&self, bytes: u64) -> u64;

    /// If so, each sees what the others write without waiting for the disk.
    fn are_on_one_machine(&self) -> bool;

    /// From now on, what a rank holds beyond the need of so many bytes of input goes to a scratch file in `folder`.
    fn keep_to_share(&self, input_bytes: u64, folder: &Path) -> io::Result<()>;
}
