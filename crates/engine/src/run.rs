//! An open archive, with all that is kept of it from one query to the next.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use analysis::{Analysis, LogicalTime};
use legend::Layers;
use model::query::Subject;
use model::{Cancel, Cancelled, Catalogue, Filter, Phase, PhaseTime, Priority, Progress};
use store::Trace;

use crate::catalogue;
use crate::computed_once::ComputedOnce;
use crate::index::IndexInUse;
use crate::kept_sums::KeptSums;
use crate::loading::PhaseLog;
use crate::opening::Loaded;
use crate::responder::Responder;
use crate::scope::Scope;
use crate::tables::KeptTables;
use crate::timeline::{KeptStrips, MpiTimes};
use crate::tracks::Tracks;

pub struct Run {
    pub index: Option<Arc<IndexInUse>>,
    pub trace: Arc<Trace>,
    pub catalogue: Arc<Catalogue>,
    pub tracks: Tracks,
    pub phase_log: Arc<PhaseLog>,
    pub sums: KeptSums,
    pub tables: KeptTables,
    pub strips: KeptStrips,
    mpi_times: ComputedOnce<MpiTimes>,
    analysis: ComputedOnce<Analysis>,
    logical_time: ComputedOnce<LogicalTime>,
    /// Most queries have the filter of the one before, and working out what it shows looks at every lane.
    last_filtered: Mutex<Option<Scope>>,
}

impl Run {
    pub fn new(
        Loaded { trace, storage, index, analysis, diagnosis, .. }: Loaded,
        layers: &Layers,
        progress: &Progress,
    ) -> Self {
        let tracks = Tracks::new(&trace);
        let catalogue = catalogue::build(&trace, layers, &tracks, storage);
        Run {
            index,
            phase_log: Arc::new(PhaseLog::new(progress, catalogue.events())),
            trace: Arc::new(trace),
            catalogue: Arc::new(catalogue),
            tracks,
            sums: KeptSums::new(diagnosis),
            tables: KeptTables::default(),
            strips: KeptStrips::default(),
            mpi_times: ComputedOnce::default(),
            analysis: ComputedOnce::new(analysis),
            logical_time: ComputedOnce::default(),
            last_filtered: Mutex::default(),
        }
    }

    /// It analyses the run first, if the subject asks for that.
    pub fn scope(&self, subject: &Subject, responder: &Responder) -> Result<Scope, Cancelled> {
        let analysis = if subject.with_analysis { Some(self.analysis(responder)?) } else { None };
        Ok(self.filtered(&subject.filter).for_query(analysis, subject.counter_sets.clone(), responder.cancel.clone()))
    }

    fn last_filtered(&self) -> MutexGuard<'_, Option<Scope>> {
        self.last_filtered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn filtered(&self, filter: &Arc<Filter>) -> Scope {
        let last = self.last_filtered().clone();
        if let Some(last) = last.filter(|last| Arc::ptr_eq(&last.filter, filter) || last.filter == *filter) {
            return last;
        }
        let scope = Scope::new(self.trace.clone(), self.catalogue.clone(), filter.clone());
        *self.last_filtered() = Some(scope.clone());
        scope
    }

    pub fn analysis(&self, responder: &Responder) -> Result<Arc<Analysis>, Cancelled> {
        let cancel = responder.cancel;
        self.analysis.get(cancel, || {
            let started = Instant::now();
            let analysis = responder.run(|| Analysis::new(&self.trace, &Default::default(), cancel))??;
            self.phase_log.add(PhaseTime { phase: Phase::Analysis, took: started.elapsed() });
            Ok(analysis)
        })
    }

    pub fn mpi_times(&self, responder: &Responder) -> Result<Arc<MpiTimes>, Cancelled> {
        // Zooming cancels picture after picture, and each would start again.
        self.mpi_times.get(responder.cancel, || responder.run(|| MpiTimes::new(&self.trace)))
    }

    /// Numbering the steps takes as long as an analysis, and pictures must not queue behind it either.
    pub fn logical_time(&self, cancel: &Cancel) -> Result<Arc<LogicalTime>, Cancelled> {
        let number = || LogicalTime::new(&self.trace, cancel);
        self.logical_time.get(cancel, || platform::run_at(Priority::Idle, number))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::loaded;

    fn example() -> Run {
        let trace = Arc::into_inner(loaded(&synthetic::example())).unwrap();
        Run::new(Loaded::in_memory(trace), &Layers::new(&[]).unwrap(), &Progress::default())
    }

    #[test]
    fn a_query_without_waits_does_not_wait_for_the_analysis() {
        let run = example();
        let responder = Responder { priority: Priority::Normal, cancel: &Cancel::default(), receive: &mut |_| {} };
        let whole = Subject::whole(&run.catalogue);
        let attempt = run.analysis.get(responder.cancel, || {
            assert!(run.scope(&whole, &responder)?.analysis.is_none());
            Err(Cancelled)
        });
        assert!(attempt.is_err());
        assert!(run.scope(&Subject { with_analysis: true, ..whole }, &responder).unwrap().analysis.is_some());
    }

    #[test]
    fn equal_filters_share_what_they_show() {
        let run = example();
        let first = run.filtered(&Arc::default());
        assert!(Arc::ptr_eq(&first.shown, &run.filtered(&Arc::default()).shown));
        let hiding = Filter { hidden_lanes: [model::LaneId(0)].into(), ..Filter::default() };
        assert_eq!(run.filtered(&Arc::new(hiding)).shown.lanes, first.shown.lanes[1..]);
    }
}
