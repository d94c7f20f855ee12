//! Where the time goes that is not useful. The `causes` report lists these losses, and the findings put them into words.
//!
//! Each lost tick is in one row: waiting in that of its cause, a worker's idle time in that of what its main thread does
//! meanwhile, and the rest where it is spent.

mod account;
mod busy;
mod ledger;
mod weights;

pub use account::Account;
pub use busy::{Busy, PathTicks};
pub use ledger::{Loss, Losses, unexplained_ticks};
pub use weights::{Weights, joins_collectives};
