use std::sync::Arc;

use model::query::{
    Buckets, Budget, Folded, Overview, PathRequest, Representative, RowKind, RowRequest, RowSpan, Shading, StackDepths,
    Timeline, TimelineData, WaitDetail,
};
use model::{Cancelled, Filter, LaneId, MapItems, TrackId};
use rayon::prelude::*;
use synthetic::{Archive, BARRIER, Collective, Record, UNDEFINED, WORLD, medley, tangle};

use super::communication::Viewport;
use super::*;
use crate::scope::Scope;
use crate::testing::{analysed, filtered, function, loaded, random_span, scope_of, span, subject};
use crate::tracks::Tracks;

const BUCKETS: usize = 100;

fn row(kind: RowKind, lanes: &[u32]) -> RowRequest {
    RowRequest { kind, lanes: lanes.iter().copied().map(LaneId).collect(), plot: None }
}

/// The whole run, with a row for each lane.
fn question(scope: &Scope) -> Timeline {
    let row_of = scope.trace.lanes.indices().map(|lane| Some(lane.0)).collect();
    Timeline {
        subject: subject(scope, scope.trace.clock.run),
        buckets: BUCKETS,
        rows: scope.trace.lanes.indices().map(|lane| row(RowKind::Lane, &[lane.0])).collect(),
        emphasised: Arc::default(),
        representative: None,
        shading: None,
        waits: WaitDetail::Each { shortest: 0 },
        budget: Budget { messages: 100, transfers: 100, thread_links: 50, collectives: 400, least_full_weight: 4 },
        critical_path: Some(PathRequest { most_stretches: 20, row_of: Arc::new(row_of) }),
        may_sample: false,
    }
}

fn ask(scope: &Scope, question: &Timeline) -> TimelineData {
    ask_after(scope, question, &KeptStrips::default()).unwrap()
}

fn ask_after(scope: &Scope, question: &Timeline, strips: &KeptStrips) -> Result<TimelineData, Cancelled> {
    let mpi_times = is_sampled(question).then(|| MpiTimes::new(&scope.trace));
    timeline(
        scope,
        PictureInputs { tracks: &Tracks::new(&scope.trace), strips, mpi_times: mpi_times.as_ref() },
        question,
    )
}

#[test]
fn a_picture_is_the_same_whichever_came_before_it() {
    let trace = loaded(&tangle(5, 30_000));
    let hiding = Filter { hidden_functions: [model::FunctionId(1)].into(), ..Filter::default() };
    let scopes = [Filter::default(), hiding].map(|filter| filtered(&trace, filter));
    let run = trace.clock.run;
    let strips = KeptStrips::default();
    let mut random = fastrand::Rng::with_seed(5);
    for step in 0..120 {
        let scope = &scopes[step / 20 % 2];
        let length = run.ticks() / [2, 9, 300][step / 40];
        let start = run.start.0 + random.u64(..length);
        let mut question = Timeline { subject: subject(scope, span(start, start + length)), ..question(scope) };
        question.rows.extend([row(RowKind::Merged, &[0, 1, 2]), row(RowKind::Level(2), &[0])]);
        let cells = |data: TimelineData| Vec::from_iter(data.rows.into_iter().map(|row| row.cells));
        assert_eq!(cells(ask_after(scope, &question, &strips).unwrap()), cells(ask(scope, &question)), "step {step}");
    }
}

#[test]
fn a_sample_of_many_lanes_is_near_their_sum_and_keeps_the_slow_rank() {
    const RANKS: u32 = 3000;
    const SLOW: u32 = 1234;
    let mut archive = Archive::mpi(RANKS, 32);
    let mut random = fastrand::Rng::with_seed(1);
    for rank in 0..RANKS {
        let envelope = synthetic::Envelope { peer: (rank + 1) % RANKS, comm: WORLD, tag: 0, bytes: 8 };
        for start in (0..4000).step_by(1000) {
            let done = start + if rank == SLOW && start == 2000 { 900 } else { random.u64(500..520) };
            archive.call(rank as usize, "solve", start..done, &[]);
            archive.call(rank as usize, "MPI_Send", done..start + 1000, &[(done, Record::Send(envelope))]);
        }
    }
    let scope = &scope_of(&archive);
    let rows = Vec::from_iter(0..RANKS).chunks(100).map(|lanes| row(RowKind::Merged, lanes)).collect();
    let exact = Timeline { rows, critical_path: None, ..question(scope) };
    let sampled = Timeline { may_sample: true, ..exact.clone() };
    let [of_all, of_some] = [&exact, &sampled].map(|question| ask(scope, question));
    assert!(of_some.is_sampled && !of_all.is_sampled);
    assert!(of_some.folded.messages.abs_diff(of_all.folded.messages) < of_all.folded.messages / 10);
    let solve = function(&scope.trace, "solve");
    let share = |data: &TimelineData| {
        let cells = data.rows[12].cells.iter();
        let layers = cells.flat_map(|cell| cell.functions.into_iter().zip(cell.shares));
        layers.filter(|&(function, _)| function == solve).map(|(_, share)| f64::from(share)).sum::<f64>()
    };
    assert!((share(&of_some) / share(&of_all) - 1.0).abs() < 0.01);
    for window in [span(0, 4000), span(2600, 2700)] {
        let representative = Some(Representative::LeastMpi);
        let question = Timeline { subject: subject(scope, window), representative, ..sampled.clone() };
        assert_eq!(ask(scope, &question).rows[12].representative, Some(LaneId(SLOW)));
    }
}

#[test]
fn the_messages_in_a_window_agree_with_a_plain_scan() {
    let scope = &scope_of(&tangle(4, 20_000));
    let trace = &scope.trace;
    let mut random = fastrand::Rng::with_seed(4);
    let mut all: Vec<_> = scope.messages(trace.clock.run).collect();
    all.sort_by_key(|message| message.first.time);
    for _ in 0..30 {
        let buckets = &Buckets::new(trace.clock.run.start, random_span(&mut random, trace.clock.run), 100);
        let touching = all.iter().filter(|message| message.span().touches(buckets.whole()));
        let expected: Vec<_> = touching.map(|message| message.id).collect();
        let viewport = Viewport { scope, buckets, has_lane: &trace.lanes.map(|_| true) };
        let mut found = viewport.messages(expected.len()).each;
        found.sort_by_key(|&id| trace.message(id).first.time);
        assert_eq!(found, expected);
        let too_many = viewport.messages(expected.len() - 1);
        assert!(too_many.is_folded() && too_many.each.is_empty());
        assert_eq!(too_many.count, expected.len() as u64);
    }
}

/// Four ranks that compute, pass a message round a ring and meet, again and again.
fn ring(rounds: u64) -> Archive {
    let mut run = synthetic::Simulation::new(4, 1);
    for round in 0..rounds {
        for rank in 0..4 {
            run.compute(rank, "solve", if rank as u64 == round % 4 { 9000 } else { 3000 });
        }
        for rank in 0..4 {
            run.message(rank, (rank + 1) % 4, 64);
        }
        run.allreduce();
    }
    run.finish()
}

#[test]
fn an_answer_does_not_grow_with_the_events() {
    let short = analysed(&loaded(&ring(2500)));
    let long = analysed(&loaded(&ring(10_000)));
    for waits in [WaitDetail::Each { shortest: 0 }, WaitDetail::ByKind] {
        let bytes = |scope: &Scope| {
            let data = ask(scope, &Timeline { waits, ..question(scope) });
            assert!(data.folded.messages > 0 && data.folded.collectives > 0 && !data.critical_path.is_empty());
            postcard::to_stdvec(&data).unwrap().len()
        };
        // Larger counts and ticks take a few more bytes.
        assert!(bytes(&long) <= bytes(&short) * 11 / 10, "{} against {}", bytes(&long), bytes(&short));
    }
}

#[test]
fn a_collective_is_on_the_rows_of_its_members_calls() {
    let barrier = Record::CollectiveEnd(Collective { operation: BARRIER, comm: WORLD, root: UNDEFINED, bytes: 0 });
    let mut archive = Archive::mpi(3, 3);
    for (rank, begin) in [10, 20, 30].into_iter().enumerate() {
        archive.enter(rank, 0, "main");
        archive.call(rank, "MPI_Barrier", begin..50, &[(begin, Record::CollectiveBegin), (40 + rank as u64, barrier)]);
        archive.leave(rank, 100, "main");
    }
    let scope = scope_of(&archive);
    let rows_of_barrier = |rows| ask(&scope, &Timeline { rows, ..question(&scope) }).collectives.remove(0).rows;
    let merged = row(RowKind::Merged, &[1, 2]);
    assert_eq!(
        rows_of_barrier(vec![row(RowKind::Level(1), &[0]), row(RowKind::Level(2), &[0]), merged.clone()]),
        [RowSpan { row: 1, span: span(10, 40) }, RowSpan { row: 2, span: span(20, 42) }]
    );
    for other_row in [RowKind::Level(1), RowKind::Counter] {
        let rows = rows_of_barrier(vec![row(other_row, &[0]), merged.clone()]);
        assert_eq!(rows, [RowSpan { row: 1, span: span(20, 42) }]);
    }
}

#[test]
fn a_representative_is_chosen_among_the_lanes_that_call_mpi() {
    let mut archive = Archive::mpi(3, 3);
    archive.call(0, "solve", 0..100, &[]);
    archive.call(1, "MPI_Wait", 0..10, &[]);
    archive.call(2, "MPI_Wait", 0..100, &[]);
    let scope = scope_of(&archive);
    let merged_row = |representative| {
        let rows = vec![row(RowKind::Merged, &[0, 1, 2])];
        ask(&scope, &Timeline { rows, representative, ..question(&scope) }).rows.remove(0)
    };
    assert_eq!(merged_row(None).representative, None);
    assert_eq!(merged_row(Some(Representative::LeastMpi)).representative, Some(LaneId(1)));
    let most = merged_row(Some(Representative::MostMpi));
    assert_eq!(most.representative, Some(LaneId(2)));
    assert_eq!(most.cells[50].filled_by(), Some(function(&scope.trace, "MPI_Wait")));
}

#[test]
fn a_heat_map_replaces_the_calls_and_a_line_does_not() {
    let scope = scope_of(&medley());
    for is_heat in [false, true] {
        let data = ask(&scope, &Timeline { shading: Some(Shading { track: TrackId(0), is_heat }), ..question(&scope) });
        assert!(data.shading_range.is_some());
        for row in data.rows {
            assert_eq!(row.levels.len(), data.density.len());
            assert_eq!(row.cells.is_empty(), is_heat);
        }
    }
}

#[test]
fn a_stacks_depth_counts_only_shown_functions() {
    let mut archive = Archive::mpi(2, 2);
    archive.enter(0, 0, "main");
    archive.call(0, "solve", 1..9, &[]);
    archive.leave(0, 10, "main");
    let trace = loaded(&archive);
    let depths = |filter| {
        let scope = filtered(&trace, filter);
        let question = StackDepths { subject: subject(&scope, trace.clock.run), lanes: vec![LaneId(0), LaneId(1)] };
        stack_depths(&scope, &question).unwrap()
    };
    assert_eq!(depths(Filter::default()), [2, 0]);
    assert_eq!(depths(Filter { hidden_functions: [function(&trace, "main")].into(), ..Filter::default() }), [1, 0]);
}

#[test]
fn a_cancelled_picture_looks_at_nothing_more_and_gives_no_result() {
    let scope = &analysed(&loaded(&ring(200)));
    let question = question(scope);
    assert_ne!(ask(scope, &question).folded, Folded::default());
    let buckets = &question.cut_buckets(&scope.trace.clock);
    let viewport = Viewport { scope, buckets, has_lane: &scope.trace.lanes.map(|_| true) };
    let weigh_and_cancel = |members| {
        scope.cancel.set();
        members
    };
    assert!((1..100).contains(&viewport.collectives(usize::MAX, weigh_and_cancel).count));
    assert_eq!(viewport.messages(usize::MAX).count, 0);
    assert_eq!(ask_after(scope, &question, &KeptStrips::default()).err(), Some(Cancelled));
    assert_eq!(overview(scope, &Overview { subject: question.subject, buckets: BUCKETS }), Err(Cancelled));
}
