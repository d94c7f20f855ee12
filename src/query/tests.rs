use std::collections::BTreeMap;

use synthetic::{Archive, example, tangle};

use super::parse::NumberList;
use super::profile::{Totals, profile};
use super::strips::{EMPHASISED, strip};
use super::*;
use crate::testing::*;
use crate::trace::*;

/// Each lane's calls by the slow twin. The tangle's region ids are its function ids.
fn plain_lanes(archive: &Archive, trace: &Trace) -> Vec<Vec<PlainCall>> {
    trace.lanes.iter().map(|lane| plain_calls(&archive.locations[lane.location.id as usize].records)).collect()
}

fn random_span(random: &mut fastrand::Rng, run: Span) -> Span {
    let [a, b] = [(); 2].map(|()| Tick(random.u64(run.start.0..=run.end.0)));
    Span::between(a, b)
}

/// The stretches of `window` in which the open calls don't change, each with its length.
fn stretches(calls: &[PlainCall], window: Span) -> Vec<(Vec<PlainCall>, u64)> {
    let edges = calls.iter().flat_map(|call| [call.start, call.end]).filter(|&edge| window.contains(Tick(edge)));
    let mut edges: Vec<_> = edges.chain([window.start.0, window.end.0]).collect();
    edges.sort_unstable();
    edges.windows(2).map(|pair| (open_at(calls, pair[0]), pair[1] - pair[0])).collect()
}

/// Few functions and long lanes, so that windows cross many checkpoints.
fn periodic() -> Archive {
    let (mut archive, mut random, mut time) = (Archive::mpi(1, 1), fastrand::Rng::with_seed(2), 0);
    archive.enter(0, 0, "main");
    for _ in 0..1500 {
        let (start, name) = (time + random.u64(..3), ["solve", "kernel", "MPI_Wait"][random.usize(..3)]);
        time = start + random.u64(..30);
        archive.call(0, name, (start, time), &[]);
    }
    archive.leave(0, time, "main");
    archive
}

#[test]
fn a_windows_profile_agrees_with_a_plain_scan() {
    let mut random = fastrand::Rng::with_seed(1);
    for archive in (0..6).map(|seed| tangle(seed, 4000)).chain([periodic()]) {
        let scope = scope_of(&archive);
        let (run, lanes) = (scope.trace.clock.run, plain_lanes(&archive, &scope.trace));
        let on_edges = span(lanes[0][3].start, lanes[0][90].start);
        for window in (0..12).map(|_| random_span(&mut random, run)).chain([run, on_edges]) {
            let mut expected = BTreeMap::<u32, Totals>::new();
            for calls in &lanes {
                calls
                    .iter()
                    .filter(|call| window.contains(Tick(call.start)))
                    .for_each(|call| expected.entry(call.region).or_default().calls += 1);
                for (open, ticks) in stretches(calls, window).into_iter().filter(|(_, ticks)| *ticks > 0) {
                    open.last()
                        .into_iter()
                        .for_each(|call| expected.entry(call.region).or_default().exclusive += u128::from(ticks));
                    let regions: std::collections::BTreeSet<_> = open.iter().map(|call| call.region).collect();
                    regions
                        .into_iter()
                        .for_each(|region| expected.entry(region).or_default().inclusive += u128::from(ticks));
                }
            }
            assert_eq!(
                profile(&scope, window).iter().map(|row| (row.function.0, row.totals)).collect::<BTreeMap<_, _>>(),
                expected
            );
            let tree = call_tree::call_tree(&scope, window);
            assert_eq!(
                tree.iter().map(|node| node.totals.exclusive).sum::<u128>(),
                expected.values().map(|own| own.exclusive).sum()
            );
            assert_eq!(summary::summary(&scope, window).calls, expected.values().map(|own| own.calls).sum::<u64>());
        }
    }
}

#[test]
fn the_call_at_any_time_and_depth_agrees_with_a_plain_scan() {
    let mut random = fastrand::Rng::with_seed(2);
    for archive in (0..4).map(|seed| tangle(seed, 12_000)).chain([periodic()]) {
        let trace = loaded(&archive);
        for (lane, plain) in trace.lanes.iter().zip(plain_lanes(&archive, &trace)) {
            for tick in (0..100).map(|_| random_span(&mut random, trace.clock.run).start) {
                let found = (1..).map_while(|depth| lane.calls.call_open_after(lane.calls.entries_until(tick), depth));
                let describe = |call: Call| {
                    let own = PlainCall {
                        region: lane.calls.paths[call.path].function.0,
                        start: call.span.start.0,
                        end: call.span.end.0,
                    };
                    (own, lane.calls.exclusive_ticks(call))
                };
                let exclusive = |call: PlainCall| {
                    let on_top = stretches(&plain, span(call.start, call.end))
                        .into_iter()
                        .filter(|(open, _)| open.last() == Some(&call));
                    (call, on_top.map(|(_, ticks)| ticks).sum())
                };
                assert_eq!(
                    found.map(describe).collect::<Vec<_>>(),
                    open_at(&plain, tick.0).into_iter().map(exclusive).collect::<Vec<_>>()
                );
            }
        }
    }
}

#[test]
fn a_pixel_shows_the_function_with_the_most_time() {
    let mut random = fastrand::Rng::with_seed(3);
    for archive in [tangle(1, 6000), periodic()] {
        let scope = scope_of(&archive);
        let (run, plain, one_class) =
            (scope.trace.clock.run, &plain_lanes(&archive, &scope.trace)[0], scope.trace.functions.map(|_| 1));
        for pixels in [3, 40, 300] {
            let buckets = Buckets::new(run.start, random_span(&mut random, run), pixels);
            for (bucket, cell) in strip(&scope, &[LaneId(0)], None, &buckets, &one_class).into_iter().enumerate() {
                let (window, mut ticks_of) = (buckets.span(bucket..bucket + 1), [0; 5]);
                for (open, ticks) in stretches(plain, window) {
                    open.last().into_iter().for_each(|call| ticks_of[call.region as usize] += ticks);
                }
                let busy = 255.0 * ticks_of.iter().sum::<u64>() as f64 / window.ticks() as f64;
                assert!((f64::from(cell.shares[0]) - busy).abs() <= 0.51, "{cell:?} for {ticks_of:?}");
                assert_eq!(Some(&ticks_of[cell.functions[0].index()]), ticks_of.iter().max());
            }
        }
    }
}

#[test]
fn panning_keeps_the_bucket_edges() {
    let edges = |start| {
        let buckets = Buckets::new(Tick(5), span(start, start + 1000), 300);
        assert!(buckets.whole().start <= Tick(start) && buckets.whole().end >= Tick(start + 1000));
        (0..buckets.count())
            .map(|bucket| buckets.span(bucket..bucket + 1))
            .filter(|own| span(900, 1000).contains(own.start))
            .collect::<Vec<_>>()
    };
    assert_eq!(edges(100), edges(777));
}

#[test]
fn a_hidden_function_shows_its_caller_and_an_emphasised_one_stays_visible() {
    let mut archive = Archive::mpi(1, 1);
    archive.enter(0, 0, "main");
    archive.call(0, "solve", (1, 1000), &[]);
    archive.leave(0, 1000, "main");
    let trace = loaded(&archive);
    let (main, solve, buckets) =
        (function(&trace, "main"), function(&trace, "solve"), Buckets::new(Tick(0), trace.clock.run, 1));
    let without = filtered(&trace, Filter { hidden_functions: [solve].into(), ..Filter::default() });
    assert_eq!(strip(&without, &[LaneId(0)], None, &buckets, &trace.functions.map(|_| 1))[0].filled_by(), Some(main));
    assert_eq!(strips::displayed_call(&without, LaneId(0), None, Tick(500)).unwrap().span, span(0, 1000));
    assert_eq!(profile(&without, trace.clock.run).iter().map(|row| row.function).collect::<Vec<_>>(), [main]);
    let cell =
        strip(&filtered(&trace, Filter::default()), &[LaneId(0)], None, &buckets, &vec![EMPHASISED, 1].into())[0];
    assert_eq!((cell.functions[0], cell.shares), (main, [102, 153, 0]));
}

#[test]
fn the_messages_on_screen_agree_with_a_plain_scan() {
    let (scope, mut random) = (scope_of(&tangle(4, 20_000)), fastrand::Rng::with_seed(4));
    let (trace, all) = (&scope.trace, traffic::messages(&scope, scope.trace.clock.run, true));
    for _ in 0..30 {
        let buckets = Buckets::new(trace.clock.run.start, random_span(&mut random, trace.clock.run), 100);
        let expected: Vec<_> =
            all.iter().copied().filter(|&id| trace.message(id).span().touches(buckets.whole())).collect();
        let crowd = |most| communication::messages(&scope, &buckets, &trace.lanes.map(|_| true), most);
        let mut found = crowd(expected.len()).each;
        found.sort_by_key(|&id| trace.message(id).first.time);
        assert_eq!(found, expected);
        let folded = crowd(expected.len() - 1);
        assert_eq!((folded.is_folded(), folded.count, folded.each.len()), (true, expected.len() as u64, 0));
    }
}

#[test]
fn stepping_visits_every_match_once_and_wraps() {
    let scope = scope_of(&example());
    let wanted = function(&scope.trace, "MPI_Allreduce");
    let step = |from: Option<function::Found>, forwards| {
        function::step(&scope, from.map(|(lane, call)| (call.span.start, lane, call.enter)), forwards, &|own| {
            own == wanted
        })
    };
    let visited: Vec<_> = std::iter::successors(step(None, true), |&found| step(Some(found), true)).take(65).collect();
    assert!(visited[..64].is_sorted_by(|a, b| (a.1.span.start, a.0) < (b.1.span.start, b.0)));
    assert_eq!((visited[64], step(Some(visited[0]), false)), (visited[0], Some(visited[63])));
    let (run, longest) = (scope.trace.clock.run, visited.iter().map(|(_, call)| call.span.ticks()).max());
    assert_eq!(function::longest(&scope, run, &|own| own == wanted).map(|(_, call)| call.span.ticks()), longest);
    assert_eq!(function::count(&scope, run, &|own| own == wanted), 64);
    assert_eq!(function::histogram(&scope, run, wanted).iter().map(|bin| bin.calls).sum::<u64>(), 64);
}

#[test]
fn each_filter_keeps_what_it_says() {
    let trace = loaded(&example());
    let counts = |filter: Filter| {
        let summary = summary::summary(&filtered(&trace, filter), trace.clock.run);
        (summary.locations, summary.messages, summary.collectives)
    };
    let (all, comm, list) =
        (Filter::default, |name| parse::comm(&trace, name).unwrap(), |typed| NumberList::parse(typed).ok());
    assert_eq!(counts(all()), (16, 98, 14));
    assert_eq!(counts(Filter { comms: [comm("NORTH_row")].into(), ..all() }), (8, 48, 4));
    assert_eq!(counts(Filter { comms: [comm("1"), comm("writers")].into(), ..all() }), (10, 50, 4));
    assert_eq!(counts(Filter { ranks: list("7"), ..all() }), (2, 16, 10));
    assert_eq!(counts(Filter { tags: list("0-1"), ..all() }), (16, 24, 14));
    assert_eq!(counts(Filter { least_bytes: Some(65_537), ..all() }), (16, 2, 14));
    assert_eq!(counts(Filter { most_bytes: Some(65_536), ..all() }), (16, 96, 14));
    assert_eq!(
        counts(Filter { hidden_kinds: [Kind::NonBlockingMessage, Kind::BlockingCollective].into(), ..all() }),
        (16, 2, 0)
    );
    let sizes = traffic::sizes(&filtered(&trace, all()), trace.clock.run);
    assert_eq!(
        sizes.iter().map(|(&size, flow)| (size, flow.messages)).collect::<Vec<_>>(),
        [(64 << 10, 96), (16 << 20, 2)]
    );
}

#[test]
fn an_unknown_or_ambiguous_communicator_gets_a_list() {
    let mut archive = Archive::mpi(2, 2);
    for name in ["row", "Row", "0"] {
        archive.add_comm(name, &[0]);
    }
    let trace = loaded(&archive);
    assert_eq!(["Row", "id:0", "name:0", "comm 1"].map(|typed| parse::comm(&trace, typed).unwrap().0), [2, 0, 3, 1]);
    assert!(["ROW", "0"].iter().all(|typed| parse::comm(&trace, typed).unwrap_err().contains("several")));
    assert!(parse::comm(&trace, "column").unwrap_err().contains("0  MPI_COMM_WORLD"));
}

#[test]
fn a_dense_lanes_pixels_share_cells_that_stay_in_place_when_panning() {
    let mut archive = synthetic::Archive::mpi(1, 1);
    (0..4000).for_each(|nth| archive.call(0, if nth / 400 % 2 == 0 { "a" } else { "b" }, (nth, nth + 1), &[]));
    let scope = crate::testing::scope_of(&archive);
    let classes = scope.trace.functions.map(|_| 1);
    for first in [0, 1] {
        let buckets = Buckets::new(Tick(0), crate::testing::span(200 * first, 200 * first + 3000), 15);
        let cells = super::strips::strip_for_pixels(&scope, &[LaneId(0)], None, &buckets, &classes);
        let names: String = cells.iter().map(|cell| &*scope.trace.functions[cell.functions[0]].name).collect();
        assert_eq!(names, "aabbaabbaabbaabb"[first as usize..][..15]);
    }
}
