//! Work that runs off the window's thread.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use eframe::egui;

pub fn panic_text(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    text.unwrap_or("an unknown error").to_owned()
}

/// Starts jobs, and wakes the window when one ends.
#[derive(Clone)]
pub struct Jobs {
    pub context: egui::Context,
    running: Arc<AtomicUsize>,
    failures: Arc<Mutex<Vec<String>>>,
}

impl Jobs {
    pub fn new(context: &egui::Context) -> Self {
        Jobs { context: context.clone(), running: Arc::default(), failures: Arc::default() }
    }

    pub fn start<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Job<T> {
        let ((sender, receiver), jobs) = (mpsc::channel(), self.clone());
        self.running.fetch_add(1, SeqCst);
        // Its own thread, so that a slow answer for a panel never queues before the timeline's.
        std::thread::spawn(move || {
            let outcome = panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
                _ = jobs.failures.lock().map(|mut failures| failures.push(panic_text(&*payload)));
            });
            _ = sender.send(outcome.ok());
            // With no delay at all, egui would draw two frames.
            jobs.context.request_repaint_after(Duration::from_nanos(1));
            jobs.running.fetch_sub(1, SeqCst);
        });
        Job(receiver)
    }

    #[cfg(test)]
    pub fn are_running(&self) -> bool {
        self.running.load(SeqCst) > 0
    }

    /// What the jobs that panicked said.
    pub fn take_failures(&self) -> Vec<String> {
        self.failures.lock().map(|mut failures| std::mem::take(&mut *failures)).unwrap_or_default()
    }
}

pub struct Job<T>(mpsc::Receiver<Option<T>>);

impl<T> Job<T> {
    /// Once the job has ended: its result, unless it panicked.
    pub fn poll(&self) -> Option<Option<T>> {
        self.0.try_recv().ok()
    }

    /// Takes the job out of `slot` once it has ended.
    pub fn finish(slot: &mut Option<Self>) -> Option<T> {
        let outcome = slot.as_ref()?.poll()?;
        *slot = None;
        outcome
    }
}

/// The answer to a question that keeps changing. The newest question wins, and the last answer stays until then.
pub struct Latest<Question, Answer> {
    asked: Option<Question>,
    running: Option<Job<Answer>>,
    answer: Option<Arc<Answer>>,
}

impl<Question, Answer> Default for Latest<Question, Answer> {
    fn default() -> Self {
        Latest { asked: None, running: None, answer: None }
    }
}

impl<Question: Clone + PartialEq + Send + 'static, Answer: Send + 'static> Latest<Question, Answer> {
    /// The last answer, which may be to an earlier question.
    pub fn last(&mut self) -> Option<Arc<Answer>> {
        if let Some(answer) = Job::finish(&mut self.running) {
            self.answer = Some(Arc::new(answer));
        }
        self.answer.clone()
    }

    pub fn ask(
        &mut self,
        jobs: &Jobs,
        question: Question,
        answer: impl FnOnce(Question) -> Answer + Send + 'static,
    ) -> Option<Arc<Answer>> {
        let last = self.last();
        if self.running.is_none() && self.asked.as_ref() != Some(&question) {
            self.asked = Some(question.clone());
            self.running = Some(jobs.start(move || answer(question)));
        }
        last
    }

    /// Gives the running job so much time to end.
    pub fn wait(&mut self, patience: Duration) {
        if let Some(outcome) = self.running.as_ref().and_then(|job| job.0.recv_timeout(patience).ok()) {
            self.running = None;
            self.answer = outcome.map(Arc::new).or(self.answer.take());
        }
    }

    pub fn has_answered(&self, question: &Question) -> bool {
        self.running.is_none() && self.asked.as_ref() == Some(question)
    }
}

/// A shared value in a question, compared by identity.
pub struct Same<T: ?Sized>(pub Arc<T>);

impl<T: ?Sized> Clone for Same<T> {
    fn clone(&self) -> Self {
        Same(self.0.clone())
    }
}

impl<T: ?Sized> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
