//! A thread for each piece of work, whose result the window polls for.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::task::Poll;
use std::time::Duration;

use eframe::egui::{self, mutex::Mutex};
use model::{Cancel, Failure};

pub fn panic_text(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    text.unwrap_or("an unknown error").to_owned()
}

/// Starts jobs, and wakes the window when one ends.
#[derive(Clone)]
pub struct Jobs {
    pub context: egui::Context,
    started: Arc<AtomicUsize>,
    running: Arc<AtomicUsize>,
    notices: Arc<Mutex<Vec<String>>>,
}

impl Jobs {
    pub fn new(context: &egui::Context) -> Self {
        Jobs { context: context.clone(), started: Arc::default(), running: Arc::default(), notices: Arc::default() }
    }

    pub fn start<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Job<T> {
        self.start_cancellable(|_| Ok(work()))
    }

    /// A failure or a panic becomes a notice, and leaves the job without a result.
    pub fn start_cancellable<T: Send + 'static>(
        &self,
        work: impl FnOnce(Cancel) -> Result<T, Failure> + Send + 'static,
    ) -> Job<T> {
        let (sender, receiver) = mpsc::channel();
        let cancel = Cancel::default();
        let job = Job { receiver, cancel: cancel.clone() };
        let jobs = self.clone();
        self.started.fetch_add(1, SeqCst);
        self.running.fetch_add(1, SeqCst);
        // Its own thread, so that a slow answer for a panel never queues before the timeline's.
        std::thread::spawn(move || {
            let result = jobs.run(|| work(cancel));
            if sender.send(result).is_ok() {
                // With no delay at all, egui would draw two frames.
                jobs.context.request_repaint_after(Duration::from_nanos(1));
            }
            jobs.running.fetch_sub(1, SeqCst);
        });
        job
    }

    fn run<T>(&self, work: impl FnOnce() -> Result<T, Failure>) -> Option<T> {
        let notice = match panic::catch_unwind(AssertUnwindSafe(work)) {
            Ok(Ok(result)) => return Some(result),
            Ok(Err(Failure::Cancelled)) => return None,
            Ok(Err(failure)) => failure.to_string(),
            Err(payload) => format!("A calculation failed, which is a bug in tracelane: {}", panic_text(&*payload)),
        };
        self.notices.lock().push(notice);
        self.context.request_repaint();
        None
    }

    /// Freeing gigabytes takes a moment.
    pub fn discard(&self, value: impl Send + 'static) {
        self.start(move || drop(value));
    }

    /// How many there have ever been.
    pub fn started(&self) -> usize {
        self.started.load(SeqCst)
    }

    pub fn running(&self) -> usize {
        self.running.load(SeqCst)
    }

    pub fn notify(&self, notices: Vec<String>) {
        self.notices.lock().extend(notices);
        self.context.request_repaint();
    }

    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.notices.lock())
    }
}

/// Dropping it cancels its work.
pub struct Job<T> {
    receiver: mpsc::Receiver<Option<T>>,
    cancel: Cancel,
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.cancel.set();
    }
}

impl<T> Job<T> {
    /// Once the job has ended: its result, unless it failed.
    pub fn poll(&self) -> Poll<Option<T>> {
        self.receiver.try_recv().map_or(Poll::Pending, Poll::Ready)
    }

    /// Like [`Self::poll`], but gives the job so much time to end.
    pub fn wait(&self, patience: Duration) -> Poll<Option<T>> {
        self.receiver.recv_timeout(patience).map_or(Poll::Pending, Poll::Ready)
    }

    /// Takes the job out of `slot` once it has ended.
    pub fn finish(slot: &mut Option<Self>) -> Option<T> {
        let Poll::Ready(result) = slot.as_ref()?.poll() else { return None };
        *slot = None;
        result
    }
}
