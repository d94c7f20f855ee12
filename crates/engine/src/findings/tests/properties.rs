//! What holds for the findings of any run.

use std::collections::BTreeSet;

use synthetic::{example, medley, tangle};

use super::stage::*;
use crate::findings::diagnosis;
use crate::scope::Scope;
use crate::sums;
use crate::testing::{analysed, loaded};

/// Returns the share of what is lost that the findings cover.
#[track_caller]
fn check(scope: &Scope, span: model::Span) -> f64 {
    let found = diagnosis(scope, span).unwrap();
    let causes = sums::causes(scope, span).unwrap();
    let mut from_losses = 0.0;
    for finding in &found.findings {
        let title = &finding.title;
        assert_eq!(finding.worst.span.within(scope.trace.clock.run), finding.worst.span, "{title}");
        assert!(finding.gain.is_none_or(|gain| (0.0..=span.ticks() as f64).contains(&gain)), "{title}");
        if ["idle_gpu", "short_calls", "slowdown", "load_imbalance"].contains(&&*finding.kind) {
            continue;
        }
        from_losses += finding.ticks;
        let charged: BTreeSet<_> = causes.iter().map(|row| row.loss.lane).collect();
        assert!(finding.lanes.iter().all(|lane| charged.contains(lane)), "{title}");
        let function = finding.call_path.last();
        let call_paths = &scope.analysis.as_ref().unwrap().call_paths;
        let is_in_function = |row: &&sums::CauseSum| {
            function.is_none_or(|function| call_paths.functions(row.loss.path).contains(function))
        };
        assert!(
            finding.lanes.is_empty()
                || causes.iter().filter(is_in_function).any(|row| finding.lanes.contains(&row.loss.lane)),
            "{title}"
        );
    }
    assert!(from_losses <= found.lost * 1.0001, "{from_losses} of {}", found.lost);
    from_losses / found.lost
}

#[test]
fn findings_agree_with_the_causes_lie_inside_the_run_and_do_not_overlap() {
    for archive in (0..12).map(|seed| tangle(seed, 2000)).chain([example(), medley()]) {
        let scope = analysed(&loaded(&archive));
        check(&scope, scope.trace.clock.run);
    }
}

#[test]
fn together_the_findings_cover_the_bulk_of_several_faults() {
    for seed in 0..30 {
        let Stage { mut run, ranks, .. } = stage(seed);
        let faults = ["assemble", "output", "refine", "MPI_Wait"]
            .map(|name| (name, run.random.bool().then(|| run.random.usize(..ranks)), run.random.u64(WORK..3 * WORK)));
        let played = play(run, |run, _| {
            for (name, steady_rank, ticks) in faults {
                let rank = steady_rank.unwrap_or_else(|| run.random.usize(..ranks));
                run.spend(rank, name, ticks);
                run.allreduce();
            }
        });
        let covered = check(&played.scope, played.span);
        assert!(covered > 0.75, "seed {seed}: {covered} by {:?}", played.titles());
        assert!(played.found.iter().map(|finding| finding.ticks).sum::<f64>() <= played.span.ticks() as f64);
    }
}
