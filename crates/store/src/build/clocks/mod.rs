//! Clocks that disagree: how that shows, and its repair. A process, with its threads and devices, has one clock.
//!
//! `evidence` gathers what messages and collectives say of pairs of clocks, `pair` turns that into an offset and a
//! drift, and `fit` joins the pairs. `forward` then moves what still contradicts.

mod contradictions;
mod dependencies;
mod effect;
mod evidence;
mod fit;
mod forward;
mod line;
mod offsets;
mod pair;
mod relaxation;
mod repair;
mod retiming;
mod sharing;
mod soundness;

pub(super) use contradictions::report;
pub use repair::correct_clocks;
