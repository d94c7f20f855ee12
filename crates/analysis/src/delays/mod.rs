//! From waits to the lanes that were late.
//!
//! A lane that keeps another waiting has a *delay*: since the two were last in step it has worked longer, or waited
//! longer itself.

mod in_step;
mod linker;
mod linking;
mod order;
mod periods;
mod synchronisations;

pub(crate) use linker::Linker;
pub use linking::Delay;
pub(crate) use linking::{Delays, NONE};
pub(crate) use order::{Order, PeriodOrder};
pub(crate) use periods::{Period, least_for_a_part};
pub(crate) use synchronisations::{Member, Synchronisations};
