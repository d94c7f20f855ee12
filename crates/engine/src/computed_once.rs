//! A value that is computed when it is first needed, by a query that may be cancelled.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use model::{Cancel, Cancelled};

enum State<T> {
    Missing,
    Underway,
    Done(Arc<T>),
}

pub struct ComputedOnce<T> {
    state: Mutex<State<T>>,
    attempt_ended: Condvar,
}

impl<T> Default for ComputedOnce<T> {
    fn default() -> Self {
        Self::new(None)
    }
}

/// Tells the waiting queries how it ended when it is dropped, so also after a panic.
struct Attempt<'a, T> {
    cell: &'a ComputedOnce<T>,
    value: Option<Arc<T>>,
}

impl<T> Drop for Attempt<'_, T> {
    fn drop(&mut self) {
        *self.cell.state() = self.value.take().map_or(State::Missing, State::Done);
        self.cell.attempt_ended.notify_all();
    }
}

impl<T> ComputedOnce<T> {
    pub fn new(known: Option<T>) -> Self {
        let state = known.map_or(State::Missing, |value| State::Done(Arc::new(value)));
        ComputedOnce { state: Mutex::new(state), attempt_ended: Condvar::new() }
    }

    fn state(&self) -> MutexGuard<'_, State<T>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// While another query computes it this one waits, and takes over if that one is cancelled.
    ///
    /// Call it on the asking thread. A pool's thread could pick up this call while it is in the middle of `compute`.
    pub fn get(&self, cancel: &Cancel, compute: impl FnOnce() -> Result<T, Cancelled>) -> Result<Arc<T>, Cancelled> {
        const BETWEEN_LOOKS_AT_CANCEL: Duration = Duration::from_millis(20);
        loop {
            cancel.check()?;
            let mut state = self.state();
            match &*state {
                State::Done(value) => return Ok(value.clone()),
                State::Underway => drop(self.attempt_ended.wait_timeout(state, BETWEEN_LOOKS_AT_CANCEL)),
                State::Missing => {
                    *state = State::Underway;
                    break;
                }
            }
        }
        let mut attempt = Attempt { cell: self, value: None };
        let value = Arc::new(compute()?);
        attempt.value = Some(value.clone());
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::thread;

    use super::*;

    #[test]
    fn a_cancelled_attempt_is_not_kept_and_a_finished_one_is() {
        let cell = ComputedOnce::default();
        let cancel = Cancel::default();
        assert_eq!(cell.get(&cancel, || Err(Cancelled)), Err(Cancelled));
        assert_eq!(cell.get(&cancel, || Ok(1)), Ok(Arc::new(1)));
        assert_eq!(cell.get(&cancel, || Ok(2)), Ok(Arc::new(1)));
    }

    #[test]
    fn a_waiting_query_can_be_cancelled_or_take_over() {
        let cell = &ComputedOnce::default();
        let (has_started, started) = mpsc::channel();
        let (give_up, given_up) = mpsc::channel();
        let impatient = Cancel::default();
        thread::scope(|threads| {
            threads.spawn(move || {
                cell.get(&Cancel::default(), || {
                    has_started.send(()).unwrap();
                    given_up.recv().unwrap()
                })
            });
            started.recv().unwrap();
            let cancelled = threads.spawn(|| cell.get(&impatient, || Ok(1)));
            let patient = threads.spawn(|| cell.get(&Cancel::default(), || Ok(2)));
            impatient.set();
            assert_eq!(cancelled.join().unwrap(), Err(Cancelled));
            give_up.send(Err(Cancelled)).unwrap();
            assert_eq!(patient.join().unwrap(), Ok(Arc::new(2)));
        });
    }
}
