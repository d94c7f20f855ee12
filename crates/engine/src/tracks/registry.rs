//! The tracks of one run, by id.

use std::sync::{Arc, PoisonError, RwLock};

use model::query::{CounterLevel, DeriveTrack, LevelRange, LevelReading, SeriesChoice};
use model::{Cancel, Failure, IndexVec, MapItems, Span, Track, TrackId};
use store::{Series, Trace};

use super::formula;
use super::series::{LaneSeries, NewTrack, TrackSeries};

/// Derived tracks follow the recorded ones, and stay as long as the run is open.
pub struct Tracks {
    all: RwLock<IndexVec<TrackId, Arc<TrackSeries>>>,
    recorded_count: usize,
}

impl Tracks {
    /// A track for each counter that has samples.
    pub fn new(trace: &Trace) -> Self {
        let mut series_of = trace.counters.map(|_| Vec::new());
        for (id, lane) in trace.lanes.iter_enumerated() {
            for series in &lane.series {
                series_of[series.counter].push(LaneSeries { lane: id, series: series.clone() });
            }
        }
        let mut all = IndexVec::new();
        for (counter, series) in trace.counters.iter().zip(series_of).filter(|(_, series)| !series.is_empty()) {
            let track = NewTrack {
                name: counter.name.clone(),
                unit: counter.level_unit().into(),
                recorded_unit: counter.unit.clone(),
                description: counter.description.to_string(),
                mode: counter.mode,
                series,
            };
            all.push(Arc::new(track.with_id(all.next_idx())));
        }
        Tracks { recorded_count: all.len(), all: RwLock::new(all) }
    }

    pub fn recorded(&self) -> IndexVec<TrackId, Arc<Track>> {
        let all = self.all.read().unwrap_or_else(PoisonError::into_inner);
        all.iter().take(self.recorded_count).map(|recorded| recorded.track.clone()).collect()
    }

    pub fn get(&self, id: TrackId) -> Arc<TrackSeries> {
        self.all.read().unwrap_or_else(PoisonError::into_inner)[id].clone()
    }

    pub fn derive(&self, trace: &Trace, question: &DeriveTrack, cancel: &Cancel) -> Result<Arc<Track>, Failure> {
        let track = match question {
            DeriveTrack::AsRecorded(id) => self.get(*id).as_recorded(cancel)?,
            DeriveTrack::Formula { typed, among } => {
                let among: Vec<_> = among.iter().map(|&id| self.get(id)).collect();
                formula::derive(trace, &among, typed, cancel)?
            }
        };
        let mut all = self.all.write().unwrap_or_else(PoisonError::into_inner);
        let derived = Arc::new(track.with_id(all.next_idx()));
        all.push(derived.clone());
        Ok(derived.track.clone())
    }

    pub fn level(&self, trace: &Trace, question: &CounterLevel) -> Option<LevelReading> {
        match question.series {
            SeriesChoice::Plot(id) => reading(&self.get(id.track).series[id.index as usize], question.span),
            SeriesChoice::Covering { track, lane } => reading(self.get(track).by_lane(trace)[lane]?, question.span),
        }
    }
}

fn reading(series: &Series, span: Span) -> Option<LevelReading> {
    let levels = series.levels_in(span).some()?;
    Some(LevelReading {
        range: LevelRange { least: levels.least, most: levels.most },
        coverage: series.coverage.as_ref().map(|coverage| coverage.name.clone()),
    })
}
