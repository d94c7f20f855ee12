//! A source that answers nothing for now. That is one message, however many queries fail.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use eframe::egui::mutex::Mutex;
use model::Failure;

#[derive(Default)]
pub struct Outage {
    cause: Mutex<Option<Failure>>,
    recoveries: AtomicUsize,
}

impl Outage {
    pub fn cause(&self) -> Option<Failure> {
        self.cause.lock().clone()
    }

    /// What has failed is asked again when this has risen.
    pub fn recoveries(&self) -> usize {
        self.recoveries.load(SeqCst)
    }

    /// Runs a query. A failure of the whole source is kept here, and passed on as if the query had been cancelled.
    pub(super) fn observe<T>(&self, ask: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
        let was_disconnected = matches!(self.cause(), Some(Failure::Disconnected { .. }));
        match ask() {
            Err(cause @ (Failure::Disconnected { .. } | Failure::IndexLost { .. })) => {
                *self.cause.lock() = Some(cause);
                Err(Failure::Cancelled)
            }
            outcome => {
                if outcome.is_ok() && was_disconnected && self.cause.lock().take().is_some() {
                    self.recoveries.fetch_add(1, SeqCst);
                }
                outcome
            }
        }
    }
}
