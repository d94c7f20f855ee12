//! The local source: it opens archives, and passes the questions about one on to the dispatch.

use std::path::PathBuf;
use std::sync::{Arc, PoisonError, RwLock};

use legend::Layers;
use model::query::{BuildIndex, DeleteIndices, HoldIdleWork, ListIndices, Loading, Open, Query, Reply, Timings};
use model::{Cancel, Failure, Priority, Progress, Source};

use crate::dispatch::Dispatch;
use crate::idle_work::IdleWork;
use crate::index::IndexInUse;
use crate::loading::{PhaseLog, with_reports};
use crate::responder::Responder;
use crate::run::Run;
use crate::{index, opening};

pub struct Engine {
    cache_folder: Option<PathBuf>,
    run: Latest<Run>,
    last_load: Latest<PhaseLog>,
    idle_work: IdleWork,
}

/// What the last load left. A query keeps the one that it started with.
struct Latest<T>(RwLock<Option<Arc<T>>>);

impl<T> Latest<T> {
    fn empty() -> Self {
        Latest(RwLock::new(None))
    }

    fn get(&self) -> Result<Arc<T>, Failure> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone().ok_or(Failure::NotOpen)
    }

    fn set(&self, value: Arc<T>) {
        let replaced = self.0.write().unwrap_or_else(PoisonError::into_inner).replace(value);
        // Freeing a trace takes a while, and by now the lock is free.
        drop(replaced);
    }
}

impl Engine {
    /// Indices are kept in `cache_folder`. Without one, none is used.
    pub fn new(cache_folder: Option<PathBuf>) -> Engine {
        Engine { cache_folder, run: Latest::empty(), last_load: Latest::empty(), idle_work: IdleWork::default() }
    }

    fn open(&self, question: &Open, responder: &mut Responder) -> Result<(), Failure> {
        let layers =
            Layers::new(&question.legends).map_err(|error| Failure::CannotOpen { message: error.to_string() })?;
        let progress = Progress::new(responder.cancel.clone());
        let run = with_reports::<Open, _, _>(responder, &progress, || {
            let loaded = opening::load(question, self.cache_folder.as_deref(), &progress)?;
            IndexInUse::while_whole(loaded.index.clone().as_deref(), || {
                Ok(Arc::new(Run::new(opening::adjust(loaded, question, &progress)?, &layers, &progress)))
            })
        })?;
        responder.cancel.check()?;
        self.last_load.set(run.phase_log.clone());
        self.run.set(run.clone());
        responder.reply::<Open>(Loading::Done(run.catalogue.clone()));
        Ok(())
    }

    fn build_index(&self, question: &BuildIndex, responder: &mut Responder) -> Result<(), Failure> {
        let progress = Progress::new(responder.cancel.clone());
        let built = with_reports::<BuildIndex, _, _>(responder, &progress, || {
            index::answers::build(question, self.cache_folder.as_deref(), &progress)
        })?;
        self.last_load.set(Arc::new(PhaseLog::new(&progress, built.events)));
        responder.reply::<BuildIndex>(Loading::Done(built.index));
        Ok(())
    }
}

impl Source for Engine {
    fn ask(
        &self,
        query: Query,
        priority: Priority,
        cancel: &Cancel,
        receive: &mut dyn FnMut(Reply),
    ) -> Result<(), Failure> {
        cancel.check()?;
        let is_idle_work = priority == Priority::Idle && !matches!(query, Query::HoldIdleWork(_));
        let _while_running = is_idle_work.then(|| self.idle_work.register(cancel));
        let mut responder = Responder { priority, cancel, receive };
        let cache = self.cache_folder.as_deref();
        match query {
            Query::Open(question) => self.open(&question, &mut responder),
            Query::BuildIndex(question) => self.build_index(&question, &mut responder),
            Query::ListIndices(_) => responder.answer(&ListIndices, |_| index::answers::list(cache)),
            Query::DeleteIndices(question) => {
                index::answers::delete(&question, cache, &mut |entry| responder.reply::<DeleteIndices>(entry))
            }
            Query::Timings(_) => {
                responder.reply::<Timings>(self.last_load.get()?.timings());
                Ok(())
            }
            // In place, since the threads of another priority may be the ones that are held.
            Query::HoldIdleWork(HoldIdleWork { duration }) => {
                self.idle_work.hold_for(duration);
                responder.reply::<HoldIdleWork>(());
                Ok(())
            }
            about_run => answer(&*self.run.get()?, &about_run, responder),
        }
    }
}

/// Nothing that was read from a lost index reaches the asker.
fn answer(run: &Run, query: &Query, Responder { priority, cancel, receive }: Responder) -> Result<(), Failure> {
    let index = run.index.as_deref();
    let mut receive_if_whole =
        |reply| if index.is_some_and(IndexInUse::is_lost) { cancel.set() } else { receive(reply) };
    let responder = Responder { priority, cancel, receive: &mut receive_if_whole };
    IndexInUse::while_whole(index, || Dispatch { run, responder }.answer(query))
}

#[cfg(test)]
mod tests;
