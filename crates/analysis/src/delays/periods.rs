//! Cuts a long run into periods that no wait or delay crosses. Each can be ordered, and its costs passed on, by itself.

use std::ops::Range;

use model::{IndexVec, LaneId, Span, Tick};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use store::Trace;

use super::linking::{Delay, Delays};
use crate::waits::{LaneWaits, Wait};

/// It has the waits and delays that end after its start, and no later than its end.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Period(Span);

impl Period {
    pub const WHOLE: Period = Period(Span { start: Tick(0), end: Tick(u64::MAX) });

    pub fn waits_among(self, all: &[Wait]) -> Range<usize> {
        let Period(Span { start, end }) = self;
        let before = |tick| all.partition_point(|wait| wait.span.start < tick);
        before(start)..before(end)
    }

    pub fn delays_among(self, all: &[Delay]) -> Range<usize> {
        let Period(Span { start, end }) = self;
        let until = |tick| all.partition_point(|delay| delay.span.end <= tick);
        until(start)..until(end)
    }
}

/// How many waits or dependencies make a part of a run worth a look at every one of so many lanes.
pub(crate) fn least_for_a_part(lanes: usize) -> usize {
    const LEAST: usize = 1 << 17;
    const LEAST_FOR_EACH_LANE: usize = 2048;
    LEAST.max(LEAST_FOR_EACH_LANE * lanes)
}

impl Delays {
    /// At least one, of about so many waits each where the run allows. They do not depend on the number of cores or ranks.
    pub fn periods(&self, trace: &Trace, waits: &IndexVec<LaneId, LaneWaits>, waits_in_each: usize) -> Vec<Period> {
        let Period(whole) = Period::WHOLE;
        let count = waits.iter().map(|lane| lane.all.len()).sum::<usize>() / waits_in_each;
        let is_between_waits =
            |cut| waits.iter().all(|lane| lane.last_before(cut).is_none_or(|wait| wait.span.end <= cut));
        let cuts = self.synchronisations.spread_over(trace, whole, count, |_, cut| is_between_waits(cut));
        let either = |one: Vec<bool>, other: Vec<bool>| one.into_iter().zip(other).map(|(a, b)| a || b).collect();
        let is_crossed = self.lanes.raw.par_iter().map(|delays| crossed(&cuts, delays)).reduce_with(either);
        let free = cuts.into_iter().zip(is_crossed.unwrap_or_default()).filter(|&(_, is_crossed)| !is_crossed);
        whole.cut_at(free.map(|(cut, _)| cut)).map(Period).collect()
    }
}

/// For each cut, whether a later delay passes some of its cost on to waits that may lie before it.
fn crossed(cuts: &[Tick], delays: &[Delay]) -> Vec<bool> {
    let mut is_crossed = vec![false; cuts.len()];
    let mut reach = Tick(u64::MAX);
    let mut earlier = delays.iter().rev().peekable();
    for (&cut, is_crossed) in cuts.iter().zip(&mut is_crossed).rev() {
        while let Some(delay) = earlier.next_if(|delay| delay.span.end > cut) {
            if delay.direct < 1.0 {
                reach = reach.min(delay.span.start);
            }
        }
        *is_crossed = reach < cut;
    }
    is_crossed
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;

    use super::*;

    #[test]
    fn only_a_delay_that_passes_cost_on_crosses_a_cut() {
        let delay =
            |start, end, direct| Delay { span: Span { start: Tick(start), end: Tick(end) }, direct, ..Delay::zeroed() };
        let delays = [delay(0, 10, 0.5), delay(5, 25, 1.0), delay(32, 38, 0.0), delay(25, 45, 0.9), delay(50, 60, 0.0)];
        assert_eq!(crossed(&[10, 20, 30, 40, 50].map(Tick), &delays), [false, false, true, true, false]);
    }
}
