//! The long steps of the findings, which the ranks of a job share. Without a job, the crew is this program alone.

use std::borrow::Cow;
use std::io;
use std::ops::Range;
use std::sync::OnceLock;

use analysis::{
    Analysis, Blamed, CostTally, Costs, Excess, Misordering, Played, Savings, Script, blame_by_lane, least_own_costs,
};
use model::{CallPathId, Cancelled, IndexVec, LaneId, Span};
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use store::Job;

use crate::losses::{Busy, Weights};
use crate::scope::Scope;

/// What the leader asks of the others. Each does its part, and keeps its costs for the errands that follow.
#[derive(Serialize, Deserialize)]
enum Errand<'a> {
    Survey { span: Span },
    Blame { least: Cow<'a, IndexVec<LaneId, f64>> },
    Excesses { lanes: Cow<'a, [LaneId]>, paths: Cow<'a, IndexVec<CallPathId, bool>> },
    Replay { savings: Cow<'a, Savings>, pieces: Cow<'a, [Span]> },
    Dismissal,
}

/// Of one rank's periods and lanes.
#[derive(Serialize, Deserialize)]
struct Surveyed {
    tallies: Vec<CostTally>,
    busy: Vec<Busy>,
}

/// What the losses of a range are made from.
pub struct Charges {
    /// Of this rank's periods.
    pub costs: Costs,
    pub blamed: IndexVec<LaneId, Vec<Blamed>>,
    /// From the last to the first.
    pub misorderings: Vec<Misordering>,
    pub busy: IndexVec<LaneId, Busy>,
}

pub struct Crew<'a> {
    scope: &'a Scope,
    analysis: &'a Analysis,
    job: Option<&'a Job>,
    failure: OnceLock<io::Error>,
}

impl<'a> Crew<'a> {
    /// Each rank of a `job` has one, with the same scope and analysis.
    pub fn new(scope: &'a Scope, analysis: &'a Analysis, job: Option<&'a Job>) -> Self {
        Crew { scope, analysis, job: job.filter(|job| job.rank_count() > 1), failure: OnceLock::new() }
    }

    /// If not, it takes one step at a time.
    pub fn is_alone(&self) -> bool {
        self.job.is_none()
    }

    fn part_of(&self, count: usize) -> Range<usize> {
        self.job.map_or(0..count, |job| job.part_of(count))
    }

    /// Returns each rank's result. A failure ends it as a cancel does, and [`Self::dismiss`] says why.
    fn share<T: Serialize + DeserializeOwned>(
        &self,
        errand: Errand,
        own_part: impl FnOnce() -> Result<T, Cancelled>,
    ) -> Result<Vec<T>, Cancelled> {
        let Some(job) = self.job else { return Ok(vec![own_part()?]) };
        let note = |error| {
            self.failure.get_or_init(|| error);
            Cancelled
        };
        // SAFETY: an errand's columns are in memory, so the others get a copy.
        unsafe { job.lend(&errand) }.map_err(note)?;
        Ok(job.gather(own_part()?).map_err(note)?.unwrap_or_default())
    }

    fn survey(&self, weights: &Weights, span: Span) -> Result<(Costs, Surveyed), Cancelled> {
        let Crew { scope, analysis, .. } = *self;
        let weigh = |lane, wait: &_| weights.weigh(scope, analysis, lane, wait, span);
        let (costs, busy) = rayon::join(
            || analysis.costs(self.part_of(analysis.period_count()), weigh, &scope.cancel),
            || Busy::of_some(scope, analysis, self.part_of(scope.trace.lanes.len()), span),
        );
        let (costs, tallies) = costs?;
        Ok((costs, Surveyed { tallies, busy: busy? }))
    }

    pub fn charges(&self, weights: &Weights, span: Span) -> Result<Charges, Cancelled> {
        let Crew { scope, analysis, .. } = *self;
        let mut costs = Costs::default();
        let of_ranks = self.share(Errand::Survey { span }, || {
            let surveyed;
            (costs, surveyed) = self.survey(weights, span)?;
            Ok(surveyed)
        })?;
        let mut tallies = Vec::new();
        let mut busy = IndexVec::new();
        for surveyed in of_ranks {
            tallies.extend(surveyed.tallies);
            busy.extend(surveyed.busy);
        }
        let least = least_own_costs(&tallies);
        let errand = Errand::Blame { least: Cow::Borrowed(&least) };
        let of_ranks = self.share(errand, || costs.blame(&scope.trace, analysis, &least, &scope.cancel))?;
        let blamed = blame_by_lane(&scope.trace, of_ranks.into_iter().flatten());
        let misorderings = tallies.into_iter().rev().flat_map(|tally| tally.misorderings).collect();
        Ok(Charges { costs, blamed, misorderings, busy })
    }

    /// What the `paths` add to each delay, for those of the `lanes` in which they add any. `costs` are the latest charges'.
    pub fn excesses(
        &self,
        costs: &Costs,
        lanes: &[LaneId],
        paths: &IndexVec<CallPathId, bool>,
    ) -> Result<Vec<Vec<Excess>>, Cancelled> {
        let Crew { scope, analysis, .. } = *self;
        let errand = Errand::Excesses { lanes: lanes.into(), paths: Cow::Borrowed(paths) };
        let of_ranks = self.share(errand, || costs.excesses(&scope.trace, analysis, lanes, paths, &scope.cancel))?;
        let mut by_lane = FxHashMap::<_, Vec<_>>::default();
        for list in of_ranks.into_iter().flatten().filter(|list| !list.is_empty()) {
            by_lane.entry(list[0].lane).or_default().extend(list);
        }
        Ok(lanes.iter().filter_map(|lane| by_lane.remove(lane)).collect())
    }

    fn script<'s>(&'s self, savings: &'s Savings) -> Script<'s> {
        Script { trace: &self.scope.trace, analysis: self.analysis, savings, cancel: &self.scope.cancel }
    }

    fn play(&self, savings: &Savings, pieces: &[Span]) -> Result<Vec<Played>, Cancelled> {
        self.script(savings).play_each(&pieces[self.part_of(pieces.len())])
    }

    /// How much sooner `span` would end.
    pub fn gain(&self, savings: &Savings, span: Span) -> Result<f64, Cancelled> {
        self.script(savings).gain_with(span, |pieces| {
            let errand = Errand::Replay { savings: Cow::Borrowed(savings), pieces: pieces.into() };
            Ok(self.share(errand, || self.play(savings, pieces))?.concat())
        })
    }

    /// The leader's last call. After it, no other rank opens the job's file, which can then be renamed.
    pub fn dismiss(self) -> io::Result<()> {
        if self.failure.get().is_none() {
            // It notes its own failure.
            _ = self.share(Errand::Dismissal, || Ok(()));
        }
        self.failure.into_inner().map_or(Ok(()), Err)
    }

    /// All that another rank does.
    pub fn serve(self) -> io::Result<()> {
        let Crew { scope, analysis, job: Some(job), .. } = self else { return Ok(()) };
        let Scope { trace, cancel, .. } = scope;
        let mut costs = Costs::default();
        loop {
            match job.borrow()? {
                Errand::Survey { span } => {
                    let surveyed;
                    (costs, surveyed) = self.survey(&Weights::new(scope, analysis, span), span)?;
                    job.gather(surveyed)?;
                }
                Errand::Blame { least } => _ = job.gather(costs.blame(trace, analysis, &least, cancel)?)?,
                Errand::Excesses { lanes, paths } => {
                    job.gather(costs.excesses(trace, analysis, &lanes, &paths, cancel)?)?;
                }
                Errand::Replay { savings, pieces } => _ = job.gather(self.play(&savings, &pieces)?)?,
                Errand::Dismissal => return job.gather(()).map(drop),
            }
        }
    }
}
