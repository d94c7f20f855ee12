//! Shares a replay's pieces among the ranks of a job.

use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use model::{Cancel, Cancelled, Span};
use serde::{Deserialize, Serialize};
use store::{Job, Trace};

use super::playing::{Played, Script};
use super::savings::Savings;
use crate::analysis::Analysis;

/// The leader has references where the others get values.
#[derive(Serialize, Deserialize)]
struct Errand<A, S> {
    /// Only with the first.
    analysis: Option<A>,
    savings: S,
    pieces: Vec<Span>,
}

/// The other ranks, as the leader sees them. They help with one replay at a time, and all of one analysis.
pub struct ReplayHelpers<'a> {
    job: &'a Job,
    have_analysis: AtomicBool,
    failure: OnceLock<io::Error>,
}

fn share_of<'a>(pieces: &'a [Span], job: &Job) -> &'a [Span] {
    let edge = |rank| pieces.len() * rank / job.rank_count();
    &pieces[edge(job.rank())..edge(job.rank() + 1)]
}

impl<'a> ReplayHelpers<'a> {
    /// Nothing if the leader is alone.
    pub fn of(job: &'a Job) -> Option<Self> {
        (job.rank_count() > 1).then(|| ReplayHelpers { job, have_analysis: false.into(), failure: OnceLock::new() })
    }

    /// A failure ends it as a cancel does, and [`Self::dismiss`] says why.
    pub(super) fn play(&self, script: Script, pieces: &[Span]) -> Result<Vec<Played>, Cancelled> {
        let note = |error| {
            self.failure.get_or_init(|| error);
            Cancelled
        };
        let analysis = (!self.have_analysis.swap(true, Relaxed)).then_some(script.analysis);
        let errand = Errand { analysis, savings: script.savings, pieces: pieces.into() };
        // SAFETY: a finished analysis never changes, and the savings are in memory, so the others get a copy.
        unsafe { self.job.lend(&Some(errand)) }.map_err(note)?;
        let own = script.play_each(share_of(pieces, self.job))?;
        Ok(self.job.gather(own).map_err(note)?.unwrap_or_default().concat())
    }

    pub fn dismiss(self) -> io::Result<()> {
        if let Some(failure) = self.failure.into_inner() {
            return Err(failure);
        }
        // SAFETY: it has no columns.
        unsafe { self.job.lend(&None::<()>) }
    }

    /// The part of a rank other than the leader. It returns when they are dismissed.
    pub fn serve(trace: &Trace, job: &Job) -> io::Result<()> {
        let mut known = None;
        while let Some(Errand { analysis, savings, pieces }) = job.borrow::<Option<Errand<Analysis, Savings>>>()? {
            known = analysis.or(known);
            let analysis = known.as_ref().ok_or(io::ErrorKind::InvalidData)?;
            let script = Script { trace, analysis, savings: &savings, cancel: &Cancel::default() };
            job.gather(script.play_each(share_of(&pieces, job)).map_err(|_| io::ErrorKind::Interrupted)?)?;
        }
        Ok(())
    }
}
