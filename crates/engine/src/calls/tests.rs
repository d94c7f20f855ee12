use std::sync::Arc;

use model::query::{CompareCall, CountCalls, LengthHistogram, NearestEdge, Towards};
use model::{Call, Cancelled, LaneCall, LaneId, Tick};
use rayon::prelude::*;
use synthetic::{Archive, example, tangle};

use super::scan::calls_in;
use super::*;
use crate::testing::{
    PlainCall, function, loaded, open_at, periodic, plain_lanes, random_span, scope_of, span, stretches, subject,
};

#[test]
fn the_call_at_any_time_and_depth_agrees_with_a_plain_scan() {
    let mut random = fastrand::Rng::with_seed(2);
    for archive in (0..4).map(|seed| tangle(seed, 12_000)).chain([periodic()]) {
        let trace = loaded(&archive);
        for (lane, plain) in trace.lanes.iter().zip(plain_lanes(&archive, &trace)) {
            let calls = &lane.calls;
            let as_plain = |call: Call| PlainCall {
                region: calls.paths[call.path].function.0,
                start: call.span.start.0,
                end: call.span.end.0,
            };
            let plain_exclusive = |call: &PlainCall| -> u64 {
                let all = stretches(&plain, span(call.start, call.end));
                all.iter().filter(|stretch| stretch.open.last() == Some(call)).map(|stretch| stretch.ticks).sum()
            };
            for tick in (0..100).map(|_| random_span(&mut random, trace.clock.run).start) {
                let entries = calls.entries_until(tick);
                let found: Vec<_> = (1..).map_while(|depth| calls.call_open_after(entries, depth)).collect();
                let expected = open_at(&plain, tick.0);
                assert_eq!(found.iter().copied().map(as_plain).collect::<Vec<_>>(), expected);
                for (&call, plain_call) in found.iter().zip(&expected) {
                    assert_eq!(calls.exclusive_ticks(call), plain_exclusive(plain_call));
                }
            }
        }
    }
}

#[test]
fn stepping_visits_every_match_once_and_wraps() {
    let scope = scope_of(&example());
    let allreduce = function(&scope.trace, "MPI_Allreduce");
    let wanted = &|function| function == allreduce;
    let after = |from: Option<&LaneCall>| next(&scope, from.map(CallPosition::of), wanted).unwrap();
    let visited: Vec<_> = std::iter::successors(after(None), |found| after(Some(found))).take(65).collect();
    assert!(visited[..64].is_sorted_by(|a, b| (a.call.span.start, a.lane) < (b.call.span.start, b.lane)));
    assert_eq!(visited[64], visited[0]);
    assert_eq!(previous(&scope, Some(CallPosition::of(&visited[0])), wanted), Ok(Some(visited[63])));
    assert_eq!(previous(&scope, Some(CallPosition::of(&visited[9])), wanted), Ok(Some(visited[8])));

    let length = |found: &LaneCall| found.call.span.ticks();
    let run = scope.trace.clock.run;
    assert_eq!(longest(&scope, run, wanted).unwrap().as_ref().map(length), visited.iter().map(length).max());
    let subject = subject(&scope, run);
    assert_eq!(
        count(&scope, &CountCalls { subject: subject.clone(), functions: Arc::new([allreduce].into()) }),
        Ok(64)
    );
    let bins = histogram(&scope, &LengthHistogram { subject, function: allreduce }).unwrap();
    assert_eq!(bins.iter().map(|bin| bin.calls).sum::<u64>(), 64);
}

/// Calls of `work` that take 10, 20 and 30 ticks on rank 0, and 100 on rank 1.
fn four_calls() -> Archive {
    let mut archive = Archive::mpi(2, 2);
    for times in [0..10, 20..40, 70..100] {
        archive.call(0, "work", times, &[]);
    }
    archive.call(1, "work", 0..100, &[]);
    archive
}

#[test]
fn a_call_is_compared_with_the_others_of_its_function() {
    let scope = scope_of(&four_calls());
    let call = LaneCall { lane: LaneId(0), call: displayed_call(&scope, LaneId(0), None, Tick(30)).unwrap() };
    let others = compare(&scope, &CompareCall { subject: subject(&scope, span(0, 100)), call }).unwrap().unwrap();
    assert_eq!((others.calls, others.total, others.shortest, others.longest, others.shorter), (3, 140, 10, 100, 1));
}

#[test]
fn the_selection_moves_to_its_neighbours_and_stays_at_the_ends() {
    let scope = scope_of(&four_calls());
    let lanes = [LaneId(0), LaneId(1)];
    let moved = |from, towards| neighbour(&scope, &lanes, span(0, 90), from, towards).unwrap();
    let span_of = |found: Option<LaneCall>| found.unwrap().call.span;
    let middle = moved(None, Towards::Later);
    assert_eq!(span_of(middle), span(20, 40));
    assert_eq!(span_of(moved(middle, Towards::Earlier)), span(0, 10));
    assert_eq!(span_of(moved(middle, Towards::Later)), span(70, 100));
    assert_eq!(span_of(moved(middle, Towards::Down)), span(0, 100));
    assert_eq!(moved(middle, Towards::Up), middle);
    assert_eq!(nearest_edge(&scope.trace, &NearestEdge { lane: LaneId(0), tick: Tick(56) }), Some(Tick(70)));
}

#[test]
fn a_cancelled_scan_stops_within_its_lane_and_gives_no_result() {
    const CALLS: u64 = 100_000;
    let mut archive = Archive::mpi(1, 1);
    for nth in 0..CALLS {
        archive.call(0, "work", nth..nth + 1, &[]);
    }
    let scope = scope_of(&archive);
    let run = scope.trace.clock.run;
    assert_eq!(calls_in(&scope, run, &|_| true).count() as u64, CALLS);
    let visited = calls_in(&scope, run, &|_| true).inspect(|_| scope.cancel.set()).count() as u64;
    assert!(visited < CALLS / 2, "{visited}");
    assert_eq!(longest(&scope, run, &|_| true), Err(Cancelled));
}
