//! A reply may decode and still be nonsense, such as a lane that does not exist. That is the far side's fault, and no crash.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use model::Failure;

static HAS_LOGGED_IN: Once = Once::new();

/// From now on a panic is one line, and whoever catches it says the rest.
pub fn expect_nonsense() {
    HAS_LOGGED_IN.call_once(platform::fatal::shorten_panics);
}

/// Runs `work`, and turns a panic into a failure if it has asked another machine.
pub fn blaming_replies<E: From<Failure>>(work: impl FnOnce() -> Result<(), E>) -> Result<(), E> {
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(outcome) => outcome,
        Err(_) if HAS_LOGGED_IN.is_completed() => Err(Failure::UnfitReply.into()),
        Err(payload) => panic::resume_unwind(payload),
    }
}
