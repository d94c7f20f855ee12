//! The last result of a calculation, kept for the next query that has the same key.

use std::sync::{Arc, Mutex, MutexGuard, TryLockError};
use std::time::Duration;

use model::{Cancel, Cancelled};

pub struct Last<K, V> {
    kept: Mutex<Option<Kept<K, V>>>,
}

struct Kept<K, V> {
    key: K,
    value: Arc<V>,
}

impl<K, V> Default for Last<K, V> {
    fn default() -> Self {
        Last { kept: Mutex::new(None) }
    }
}

impl<K: PartialEq, V> Last<K, V> {
    /// Queries take turns, so that two with one key calculate once. What a cancelled one made is not kept.
    ///
    /// Call it on the asking thread: a rayon thread could wait here for work that lies deeper in its own stack.
    pub fn get(
        &self,
        key: K,
        cancel: &Cancel,
        calculate: impl FnOnce() -> Result<V, Cancelled>,
    ) -> Result<Arc<V>, Cancelled> {
        let mut kept = self.lock(cancel)?;
        if let Some(kept) = kept.as_ref().filter(|kept| kept.key == key) {
            return Ok(kept.value.clone());
        }
        // Two large results need not be in memory at once.
        *kept = None;
        let value = Arc::new(calculate()?);
        cancel.check()?;
        *kept = Some(Kept { key, value: value.clone() });
        Ok(value)
    }

    /// It polls, so that a query can be cancelled while it waits for another.
    fn lock(&self, cancel: &Cancel) -> Result<MutexGuard<'_, Option<Kept<K, V>>>, Cancelled> {
        const PAUSE: Duration = Duration::from_millis(1);
        loop {
            cancel.check()?;
            match self.kept.try_lock() {
                Ok(guard) => return Ok(guard),
                Err(TryLockError::Poisoned(poisoned)) => return Ok(poisoned.into_inner()),
                Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_kept_for_its_key_unless_it_was_cancelled() {
        let last = Last::default();
        let get = |key, value| *last.get(key, &Cancel::default(), || Ok(value)).unwrap();
        assert_eq!([get('a', 1), get('a', 2), get('b', 3), get('a', 4)], [1, 1, 3, 4]);
        let cancel = Cancel::default();
        let interrupted = || {
            cancel.set();
            Ok(5)
        };
        assert_eq!(last.get('c', &cancel, interrupted), Err(Cancelled));
        assert_eq!(get('c', 6), 6);
    }

    #[test]
    fn a_query_that_waits_for_another_can_be_cancelled() {
        let last = Last::default();
        let while_calculating = || {
            let cancel = Cancel::default();
            std::thread::scope(|threads| {
                let waiting = threads.spawn(|| last.get('a', &cancel, || Ok(2)));
                std::thread::sleep(Duration::from_millis(10));
                cancel.set();
                assert_eq!(waiting.join().unwrap(), Err(Cancelled));
            });
            Ok(1)
        };
        assert_eq!(last.get('a', &Cancel::default(), while_calculating), Ok(Arc::new(1)));
    }
}
