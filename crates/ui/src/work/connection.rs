//! The window's hold on a source.

use std::sync::Arc;

use model::{Asker, Failure, Priority, Question, Source};

use super::Outage;
use super::jobs::{Job, Jobs};

/// It lends its source only to jobs, so the window's thread can neither ask it nor be the one to free it.
#[derive(Clone)]
pub struct Connection(Arc<Shared>);

struct Shared {
    /// None only while it is dropped.
    source: Option<Arc<dyn Source>>,
    jobs: Jobs,
    outage: Arc<Outage>,
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.jobs.discard(self.source.take());
    }
}

impl Connection {
    pub fn new(source: Arc<dyn Source>, jobs: Jobs) -> Self {
        Connection(Arc::new(Shared { source: Some(source), jobs, outage: Arc::default() }))
    }

    pub fn jobs(&self) -> &Jobs {
        &self.0.jobs
    }

    pub fn outage(&self) -> &Outage {
        &self.0.outage
    }

    pub fn start<T: Send + 'static>(
        &self,
        priority: Priority,
        work: impl FnOnce(&Asker) -> Result<T, Failure> + Send + 'static,
    ) -> Job<T> {
        let source = self.0.source.clone();
        let outage = self.0.outage.clone();
        self.jobs().start_cancellable(move |cancel| {
            let source = source.ok_or(Failure::NotOpen)?;
            outage.observe(|| work(&Asker { source, priority, cancel }))
        })
    }

    pub fn ask<Q: Question>(&self, question: Q, priority: Priority) -> Job<Q::Answer> {
        self.start(priority, |asker| asker.ask(question))
    }
}
