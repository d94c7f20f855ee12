//! Stops a long calculation, or holds it up.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("It was cancelled.")]
pub struct Cancelled;

impl From<Cancelled> for std::io::Error {
    fn from(cancelled: Cancelled) -> Self {
        std::io::Error::other(cancelled)
    }
}

#[derive(Default)]
struct State {
    is_set: AtomicBool,
    /// Spares a calculation that was never held the lock.
    was_held: AtomicBool,
    held_until: Mutex<Option<Instant>>,
}

/// Its clones share one state. The result of a cancelled calculation is incomplete and must be dropped.
#[derive(Clone, Default)]
pub struct Cancel {
    state: Arc<State>,
}

impl Cancel {
    pub fn set(&self) {
        self.state.is_set.store(true, Relaxed);
    }

    pub fn hold_until(&self, time: Instant) {
        *self.state.held_until.lock().unwrap_or_else(PoisonError::into_inner) = Some(time);
        self.state.was_held.store(true, Relaxed);
    }

    /// Waits while the calculation is held up.
    #[inline]
    pub fn is_set(&self) -> bool {
        if self.state.was_held.load(Relaxed) {
            self.wait_while_held();
        }
        self.state.is_set.load(Relaxed)
    }

    #[inline]
    pub fn check(&self) -> Result<(), Cancelled> {
        if self.is_set() { Err(Cancelled) } else { Ok(()) }
    }

    fn wait_while_held(&self) {
        while let Some(left) = self.hold_left().filter(|_| !self.state.is_set.load(Relaxed)) {
            std::thread::sleep(left);
        }
    }

    fn hold_left(&self) -> Option<Duration> {
        let until = *self.state.held_until.lock().unwrap_or_else(PoisonError::into_inner);
        until?.checked_duration_since(Instant::now())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_held_calculation_goes_on_afterwards_and_can_be_cancelled() {
        let cancel = Cancel::default();
        let soon = Instant::now() + Duration::from_millis(20);
        cancel.hold_until(soon);
        assert!(!cancel.is_set() && Instant::now() >= soon);
        cancel.hold_until(soon + Duration::from_secs(3600));
        cancel.clone().set();
        assert!(cancel.is_set());
    }
}
