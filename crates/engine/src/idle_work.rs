//! The queries that are running at idle priority, so that a gesture can hold them up.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use model::Cancel;

#[derive(Default)]
pub struct IdleWork {
    running: Mutex<Vec<Weak<Cancel>>>,
}

/// Its query counts as running until this is dropped.
pub struct IdleQuery {
    _cancel: Arc<Cancel>,
}

impl IdleWork {
    fn running(&self) -> MutexGuard<'_, Vec<Weak<Cancel>>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn register(&self, cancel: &Cancel) -> IdleQuery {
        let cancel = Arc::new(cancel.clone());
        let mut running = self.running();
        running.retain(|query| query.strong_count() > 0);
        running.push(Arc::downgrade(&cancel));
        IdleQuery { _cancel: cancel }
    }

    pub fn hold_for(&self, duration: Duration) {
        let until = Instant::now() + duration;
        for cancel in self.running().iter().filter_map(Weak::upgrade) {
            cancel.hold_until(until);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_queries_that_still_run_are_held() {
        const HOLD: Duration = Duration::from_millis(30);
        let work = IdleWork::default();
        let finished = Cancel::default();
        drop(work.register(&finished));
        work.hold_for(Duration::from_secs(24 * 3600));
        assert!(!finished.is_set());

        let running = Cancel::default();
        let _query = work.register(&running);
        let before = Instant::now();
        work.hold_for(HOLD);
        assert!(!running.is_set() && before.elapsed() >= HOLD);
    }
}
