//! Opens an archive in the background.

use super::*;

const SLOW_LOAD: Duration = Duration::from_secs(8);

pub struct Loading {
    pub way: Way,
    /// It is the second run of a comparison.
    is_second: bool,
    pub progress: Arc<Progress>,
    job: Job<Result<Workbench, Failure>>,
}

impl Drop for Loading {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

impl App {
    pub fn open(&mut self, source: Source, options: ViewOptions) {
        self.open_by(source, Way::Usual, options);
    }

    pub fn open_by(&mut self, source: Source, way: Way, options: ViewOptions) {
        self.remember();
        let (cache, own_way) = (self.cache.clone(), way.clone());
        (self.options, self.failure) = (options.clone(), None);
        let (progress, settings, prints_timings) =
            (Arc::<Progress>::default(), self.store.settings.clone(), self.stopwatch.is_on);
        let (shared, own_source, folder) = (progress.clone(), source.clone(), self.store.folder.clone());
        let job = self.jobs.start(move || {
            let trace = options.load(&own_source, &own_way, cache.as_deref(), &shared)?;
            if prints_timings {
                crate::cli::console::timings(&shared, &trace, None);
            }
            Ok(Workbench::new(
                trace,
                Origin { source: own_source, way: own_way, options },
                (&settings, folder.as_deref()),
            ))
        });
        (self.source, self.loading) = (source, Some(Loading { way, is_second: false, progress, job }));
    }

    pub(super) fn open_second(&mut self, source: Source) {
        let Some(options) = self.workbench.as_ref().map(|first| first.origin.options.without_narrowing()) else {
            return;
        };
        self.open(source, options);
        self.loading.iter_mut().for_each(|loading| loading.is_second = true);
    }

    pub(super) fn finish_loading(&mut self) {
        let Some(outcome) = self.loading.as_ref().and_then(|loading| loading.job.poll()) else { return };
        let is_second = self.loading.as_ref().is_some_and(|loading| loading.is_second);
        let was_slow = self.loading.take().is_some_and(|loading| {
            loading.way == Way::Usual && loading.progress.timings().iter().any(|(_, time)| *time > SLOW_LOAD)
        });
        match outcome {
            Some(Ok(second)) if is_second => {
                if let Some(first) = &mut self.workbench {
                    first.compare_with(second.view, &mut self.store.settings.preferences);
                }
            }
            Some(Ok(workbench)) => {
                self.close();
                self.workbench = Some(workbench);
                self.to_compare.take().into_iter().for_each(|second| self.open_second(second));
                self.notices.extend(
                    was_slow.then(|| "File > Build an index makes this archive open at once next time.".into()),
                );
            }
            Some(Err(failure)) => {
                crate::cli::console::say(&format!("tracelane: {failure}"));
                (self.failure, self.to_compare) = (Some(failure), None);
            }
            None => {}
        }
    }
}
