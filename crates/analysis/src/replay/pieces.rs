//! Cuts a long replay into pieces, which take little memory and which cores and ranks can share.
//!
//! Where all lanes wait for each other, all have the same lead, and nothing earlier can hold one up. So the gains of
//! the pieces between such moments add up.

use model::{Cancelled, MapItems, Span, Tick};
use rayon::prelude::*;

use super::playing::{Played, Script, dependencies_in, is_idle_at, takes_part};
use crate::delays::{Member, NONE, least_for_a_part};

/// Nothing if the lanes have turned out not to be in step at a cut.
fn sum_of(played: &[Played]) -> Option<f64> {
    let (_, before_cuts) = played.split_last()?;
    before_cuts.iter().all(|piece| piece.ends_in_step).then(|| played.iter().map(|piece| piece.gain).sum())
}

impl Script<'_> {
    /// The ticks by which the last main thread would reach the end of `span`, or its own end, sooner.
    pub fn gain(self, span: Span) -> Result<f64, Cancelled> {
        self.gain_with(span, |pieces| self.play_each(pieces))
    }

    /// The same, where `play_each` may have others play some of the pieces.
    pub fn gain_with(
        self,
        span: Span,
        play_each: impl FnOnce(&[Span]) -> Result<Vec<Played>, Cancelled>,
    ) -> Result<f64, Cancelled> {
        let pieces = self.pieces(span, least_for_a_part(self.trace.lanes.len()));
        if pieces.len() > 1
            && let Some(sum) = sum_of(&play_each(&pieces)?)
        {
            return Ok(sum);
        }
        Ok(self.play(span)?.gain)
    }

    pub fn play_each(self, pieces: &[Span]) -> Result<Vec<Played>, Cancelled> {
        pieces.par_iter().map(|&piece| self.play(piece)).collect()
    }

    /// Of about so many dependencies each, where the run allows. They do not depend on the number of cores or ranks.
    fn pieces(self, span: Span, dependencies: usize) -> Vec<Span> {
        let Script { trace, analysis, .. } = self;
        let all: usize = analysis.lanes.iter().map(|lane| dependencies_in(&lane.dependencies, span).len()).sum();
        let holds_all = |members: &[Member], end: Tick| {
            let mut is_held = trace.lanes.map(|_| false);
            for member in members {
                is_held[member.lane] = member.wait != NONE || member.arrival == end;
            }
            let mut others = trace.lanes.indices().filter(|&lane| !is_held[lane]);
            others.all(|lane| !takes_part(trace, analysis, lane) || is_idle_at(analysis, lane, end))
        };
        span.cut_at(analysis.synchronisations.spread_over(trace, span, all / dependencies, holds_all)).collect()
    }
}

#[cfg(test)]
mod tests {
    use model::{Cancel, LaneId};
    use synthetic::{Archive, tangle};

    use super::*;
    use crate::tests::helpers::{analysed, hybrid_run, loaded};
    use crate::{Savings, SpanSums};

    /// The number of pieces, and whether they add up. If so, it checks that they give what the whole does.
    fn played(archive: &Archive, seed: u64) -> (usize, bool) {
        let trace = loaded(archive);
        let analysis = analysed(&trace);
        let mut random = fastrand::Rng::with_seed(seed);
        let lane_saves = trace.lanes.map(|_| random.bool());
        let is_work = |path: model::CallPathId| analysis.call_paths.nodes[path].activity == crate::Activity::Work;
        let savings = Savings::in_paths(&analysis, |lane, path| (lane_saves[lane] || lane.0 == 2) && is_work(path));
        let script = Script { trace: &trace, analysis: &analysis, savings: &savings, cancel: &Cancel::default() };
        let pieces = script.pieces(trace.clock.run, 50);
        let sum = sum_of(&script.play_each(&pieces).unwrap());
        let whole = script.play(trace.clock.run).unwrap().gain;
        assert!(sum.is_none_or(|sum| sum == whole), "{sum:?} and {whole} with seed {seed}");
        (pieces.len(), sum.is_some_and(|sum| sum > 0.0))
    }

    #[test]
    fn the_gains_of_the_pieces_add_up_to_that_of_the_whole() {
        for seed in 0..20 {
            let (pieces, add_up) = played(&hybrid_run(seed, false), seed);
            assert!(pieces > 8 && add_up, "{pieces} pieces with seed {seed}");
            played(&tangle(seed, 3000), seed);
        }
    }

    #[test]
    fn nothing_is_cut_while_a_lane_works_apart_from_the_others() {
        assert_eq!(played(&hybrid_run(1, true), 1).0, 1);
    }

    #[test]
    fn pieces_do_not_add_up_where_the_lanes_have_different_leads() {
        let trace = loaded(&hybrid_run(1, false));
        let analysis = analysed(&trace);
        let Span { start, end } = trace.clock.run;
        let mut saved = trace.lanes.map(|_| SpanSums::default());
        saved[LaneId(2)].push(Span { start, end: Tick(1000) }, 500.0);
        let savings = Savings::InSpans(saved);
        let script = Script { trace: &trace, analysis: &analysis, savings: &savings, cancel: &Cancel::default() };
        let pieces = [Span { start, end: Tick(2000) }, Span { start: Tick(2000), end }];
        assert_eq!(sum_of(&script.play_each(&pieces).unwrap()), None);
    }
}
