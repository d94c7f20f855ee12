//! Stops a long calculation, or holds it up.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

/// The result of a cancelled calculation is incomplete and must be dropped.
#[derive(Default)]
pub struct Cancel {
    is_set: AtomicBool,
    held_until: Mutex<Option<Instant>>,
}

impl Cancel {
    pub fn set(&self) {
        self.is_set.store(true, Relaxed);
    }

    pub fn hold_until(&self, time: Instant) {
        _ = self.held_until.lock().map(|mut held| *held = Some(time));
    }

    /// Waits while the calculation is held up.
    pub fn is_set(&self) -> bool {
        let left = || self.held_until.lock().ok()?.as_ref()?.checked_duration_since(Instant::now());
        while let Some(time) = left().filter(|_| !self.is_set.load(Relaxed)) {
            std::thread::sleep(time);
        }
        self.is_set.load(Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn a_held_calculation_goes_on_afterwards_and_can_be_cancelled() {
        let (cancel, soon) = (Cancel::default(), Instant::now() + Duration::from_millis(20));
        cancel.hold_until(soon);
        assert!(!cancel.is_set() && Instant::now() >= soon);
        cancel.hold_until(soon + Duration::from_secs(3600));
        cancel.set();
        assert!(cancel.is_set());
    }
}
