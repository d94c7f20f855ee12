//! A value that is worked out once, when it is first wanted.

use std::sync::Arc;

use model::Catalogue;

use super::jobs::{Job, Jobs};

/// For what follows from the catalogue alone, but takes too long for a frame where that is large.
#[derive(Default)]
pub struct Computed<T> {
    was_started: bool,
    job: Option<Job<T>>,
    value: Arc<T>,
}

impl<T: Send + 'static> Computed<T> {
    /// The default value, until the real one is there.
    pub fn get(&mut self, jobs: &Jobs, catalogue: &Arc<Catalogue>, compute: fn(&Catalogue) -> T) -> Arc<T> {
        if !self.was_started {
            let catalogue = catalogue.clone();
            self.job = Some(jobs.start(move || compute(&catalogue)));
            self.was_started = true;
        }
        if let Some(value) = Job::finish(&mut self.job) {
            self.value = Arc::new(value);
        }
        self.value.clone()
    }
}
