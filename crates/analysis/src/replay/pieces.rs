//! Cuts a long replay into pieces, which take little memory and which cores and ranks can share.
//!
//! Where all lanes wait for each other, all have the same lead, and nothing earlier can hold one up. So the gains of
//! the pieces between such moments add up.

use model::{Cancel, Cancelled, MapItems, Span, Tick};
use rayon::prelude::*;
use store::Trace;

use super::helpers::ReplayHelpers;
use super::playing::{Played, Script, dependencies_in, is_idle_at, takes_part};
use super::savings::Savings;
use crate::analysis::Analysis;
use crate::delays::NONE;

impl Analysis {
    /// The ticks by which the last main thread would reach the end of `span`, or its own end, sooner.
    pub fn replay(
        &self,
        trace: &Trace,
        span: Span,
        savings: &Savings,
        helpers: Option<&ReplayHelpers>,
        cancel: &Cancel,
    ) -> Result<f64, Cancelled> {
        const LEAST_DEPENDENCIES: usize = 1 << 17;
        const LEAST_FOR_EACH_LANE: usize = 2048;
        let script = Script { trace, analysis: self, savings, cancel };
        let pieces = script.pieces(span, LEAST_DEPENDENCIES.max(LEAST_FOR_EACH_LANE * self.lanes.len()));
        let played = match helpers.filter(|_| pieces.len() > 1) {
            Some(helpers) => helpers.play(script, &pieces)?,
            None => script.play_each(&pieces)?,
        };
        sum_of(&played).map_or_else(|| Ok(script.play(span)?.gain), Ok)
    }
}

/// Nothing if the lanes have turned out not to be in step at a cut.
fn sum_of(played: &[Played]) -> Option<f64> {
    let (_, before_cuts) = played.split_last()?;
    before_cuts.iter().all(|piece| piece.ends_in_step).then(|| played.iter().map(|piece| piece.gain).sum())
}

impl Script<'_> {
    pub(super) fn play_each(self, pieces: &[Span]) -> Result<Vec<Played>, Cancelled> {
        pieces.par_iter().map(|&piece| self.play(piece)).collect()
    }

    /// Of about so many dependencies each, where the run allows. They do not depend on the number of cores or ranks.
    fn pieces(self, span: Span, dependencies: usize) -> Vec<Span> {
        let lanes = self.analysis.lanes.iter();
        let count = lanes.map(|lane| dependencies_in(&lane.dependencies, span).len()).sum::<usize>() / dependencies;
        let cuts = if count > 1 { self.cuts(span, count) } else { Vec::new() };
        let edges = [&[span.start], &cuts[..], &[span.end]].concat();
        edges.array_windows().map(|&[start, end]| Span { start, end }).collect()
    }

    /// Fewer than `count` moments inside `span`, at which all lanes seem to be in step.
    fn cuts(self, span: Span, count: usize) -> Vec<Tick> {
        let Script { trace, analysis, .. } = self;
        let all = &analysis.synchronisations;
        let members_of = |operation| &all.members[all.members_of(operation)];
        let end_of = |operation| all.members[all.members_of(operation).end - 1].arrival;
        let ranks = trace.processes.iter().filter(|process| process.main_lane().is_some()).count();
        let is_inside = |end| span.start < end && end < span.end;
        let mut operations = Vec::from_iter(0..all.ends.len() as u32);
        operations.retain(|&operation| members_of(operation).len() >= ranks && is_inside(end_of(operation)));
        operations.sort_by_cached_key(|&operation| end_of(operation));

        let holds_all = |&operation: &u32| {
            let end = end_of(operation);
            let mut is_held = trace.lanes.map(|_| false);
            for member in members_of(operation) {
                is_held[member.lane] = member.wait != NONE || member.arrival == end;
            }
            let mut others = trace.lanes.indices().filter(|&lane| !is_held[lane]);
            others.all(|lane| !takes_part(trace, analysis, lane) || is_idle_at(analysis, lane, end))
        };
        /// Checking one takes a look at every lane.
        const MOST_TRIED: usize = 4;
        let groups = operations.chunks(operations.len().div_ceil(count).max(1)).skip(1);
        let mut cuts: Vec<_> =
            groups.filter_map(|group| group.iter().copied().take(MOST_TRIED).find(holds_all)).map(end_of).collect();
        cuts.dedup();
        cuts
    }
}

#[cfg(test)]
mod tests {
    use model::LaneId;
    use synthetic::{Archive, Simulation, tangle};

    use super::*;
    use crate::SpanSums;
    use crate::tests::helpers::{analysed, loaded};

    /// Four ranks of which the first has two threads. With `has_bystander`, a thread works beside them all the time.
    fn run(seed: u64, has_bystander: bool) -> Archive {
        let mut run = Simulation::new(4, seed);
        let worker = run.archive.add_thread(0, "Worker");
        for _ in 0..60 {
            let ticks = [(); 6].map(|()| run.random.u64(2000..9000));
            run.parallel(&[0, worker], &ticks[4..]);
            for (rank, &ticks) in ticks[..4].iter().enumerate() {
                run.spend(rank, "work", ticks);
                run.message(rank, (rank + 1) % 4, 8);
            }
            run.allreduce();
        }
        if has_bystander {
            let bystander = run.archive.add_thread(1, "Bystander");
            run.archive.call(bystander, "other work", 0..run.now[1], &[]);
        }
        run.finish()
    }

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
            let (pieces, add_up) = played(&run(seed, false), seed);
            assert!(pieces > 8 && add_up, "{pieces} pieces with seed {seed}");
            played(&tangle(seed, 3000), seed);
        }
    }

    #[test]
    fn nothing_is_cut_while_a_lane_works_apart_from_the_others() {
        assert_eq!(played(&run(1, true), 1).0, 1);
    }

    #[test]
    fn pieces_do_not_add_up_where_the_lanes_have_different_leads() {
        let trace = loaded(&run(1, false));
        let analysis = analysed(&trace);
        let Span { start, end } = trace.clock.run;
        let mut saved = trace.lanes.map(|_| SpanSums::default());
        saved[LaneId(1)].push(Span { start, end: Tick(1000) }, 500.0);
        let savings = Savings::InSpans(saved);
        let script = Script { trace: &trace, analysis: &analysis, savings: &savings, cancel: &Cancel::default() };
        let pieces = [Span { start, end: Tick(2000) }, Span { start: Tick(2000), end }];
        assert_eq!(sum_of(&script.play_each(&pieces).unwrap()), None);
    }
}
