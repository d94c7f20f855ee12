use std::collections::{BTreeMap, BTreeSet};

use model::query::{Efficiencies, Shares, SizeHistogram, Summarise, Summary};
use model::{CommId, CommunicationKind, Filter, NumberList, OptionError, Span, Tick, ViewOptions, WaitKind};
use synthetic::{Archive, Envelope, Record, Simulation, WORLD, example, tangle};

use super::profile::Totals;
use super::waiting::LaneFunction;
use super::*;
use crate::scope::Scope;
use crate::testing::*;

fn summary_of(scope: &Scope, span: Span) -> Summary {
    summary(scope, &Summarise { subject: subject(scope, span) }).unwrap()
}

fn find_comm(scope: &Scope, typed: &str) -> Result<CommId, OptionError> {
    let filter = ViewOptions { comms: vec![typed.into()], ..ViewOptions::default() }
        .filter(&scope.catalogue, &Filter::default())?;
    Ok(*filter.comms.first().unwrap())
}

/// Each region's totals, by the slow twin.
fn plain_profile(lanes: &[Vec<PlainCall>], window: Span) -> BTreeMap<u32, Totals> {
    let mut totals = BTreeMap::<u32, Totals>::new();
    for calls in lanes {
        for call in calls.iter().filter(|call| window.contains(Tick(call.start))) {
            totals.entry(call.region).or_default().calls += 1;
        }
        for stretch in stretches(calls, window).into_iter().filter(|stretch| stretch.ticks > 0) {
            if let Some(innermost) = stretch.open.last() {
                totals.entry(innermost.region).or_default().exclusive += u128::from(stretch.ticks);
            }
            for region in stretch.open.iter().map(|call| call.region).collect::<BTreeSet<_>>() {
                totals.entry(region).or_default().inclusive += u128::from(stretch.ticks);
            }
        }
    }
    totals
}

#[test]
fn a_windows_profile_agrees_with_a_plain_scan() {
    let mut random = fastrand::Rng::with_seed(1);
    for archive in (0..6).map(|seed| tangle(seed, 4000)).chain([periodic()]) {
        let scope = scope_of(&archive);
        let run = scope.trace.clock.run;
        let lanes = plain_lanes(&archive, &scope.trace);
        let on_edges = span(lanes[0][3].start, lanes[0][90].start);
        for window in (0..12).map(|_| random_span(&mut random, run)).chain([run, on_edges]) {
            let expected = plain_profile(&lanes, window);
            let rows = profile(&scope, window).unwrap();
            assert_eq!(rows.iter().map(|row| (row.function.0, row.totals)).collect::<BTreeMap<_, _>>(), expected);
            let bottom_up = call_tree(&scope, window, model::query::TreeDirection::BottomUp).unwrap();
            let functions = bottom_up.nodes[0].children.iter().map(|&child| &bottom_up.nodes[child]);
            let by_function = functions.map(|node| (node.callee.function().unwrap().0, node.totals));
            assert_eq!(by_function.filter(|(_, totals)| !totals.is_zero()).collect::<BTreeMap<_, _>>(), expected);
            let tree = call_tree(&scope, window, model::query::TreeDirection::TopDown).unwrap();
            let in_tree: u128 = tree.nodes.iter().map(|node| node.totals.exclusive).sum();
            assert_eq!(in_tree, expected.values().map(|totals| totals.exclusive).sum::<u128>());
            assert_eq!(summary_of(&scope, window).calls, expected.values().map(|totals| totals.calls).sum::<u64>());
        }
    }
}

/// Hundreds of calls are open at once, and end first in, first out, or at random.
fn overlapping(seed: u64, functions: u32) -> synthetic::Archive {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut archive = synthetic::Archive::mpi(1, 1);
    let regions: Vec<_> = (0..functions).map(|nth| archive.region(&format!("kernel {nth}"))).collect();
    let mut open = Vec::new();
    for step in 0..1200 {
        let enters_in_ten = if step / 200 % 2 == 0 { 9 } else { 1 };
        let record = if open.is_empty() || random.u8(..10) < enters_in_ten {
            open.push(regions[random.usize(..regions.len())]);
            synthetic::Record::Enter(open[open.len() - 1])
        } else {
            let places = [0, random.usize(..open.len()), open.len() - 1];
            synthetic::Record::Leave(open.remove(places[random.usize(..3)]))
        };
        archive.record(0, 3 * step + random.u64(..3), record);
    }
    archive
}

#[test]
fn very_many_overlapping_calls_keep_their_times_and_their_ends() {
    let mut random = fastrand::Rng::with_seed(1);
    for archive in [overlapping(1, 40), overlapping(2, 200), overlapping(3, 1000)] {
        let scope = scope_of(&archive);
        let run = scope.trace.clock.run;
        let lanes = plain_lanes(&archive, &scope.trace);
        for window in (0..6).map(|_| random_span(&mut random, run)).chain([run]) {
            let rows = profile(&scope, window).unwrap();
            let found: BTreeMap<_, _> = rows.iter().map(|row| (row.function.0, row.totals)).collect();
            assert_eq!(found, plain_profile(&lanes, window));
        }
        let calls = &scope.trace.lanes[model::LaneId(0)].calls;
        let spans = calls.calls_of_paths(calls.paths_of(|_| true)).map(|call| call.span);
        assert!(spans.eq(lanes[0].iter().map(|call| span(call.start, call.end))));
        assert!(calls.paths.len() < 1200 * 33, "{} paths", calls.paths.len());
    }
}

#[test]
fn the_paths_of_calls_that_end_first_in_first_out_grow_with_their_number() {
    let paths = |count: u64| {
        let mut archive = synthetic::Archive::mpi(1, 1);
        for nth in 0..count {
            archive.enter(0, nth, &format!("kernel {nth}"));
        }
        for nth in 0..count {
            archive.leave(0, count + nth, &format!("kernel {nth}"));
        }
        loaded(&archive).lanes[model::LaneId(0)].calls.paths.len()
    };
    assert!(paths(2000) < 5 * paths(500));
}

#[test]
fn each_filter_keeps_what_it_says() {
    let trace = loaded(&example());
    let counts = |filter| {
        let summary = summary_of(&filtered(&trace, filter), trace.clock.run);
        [summary.locations, summary.messages, summary.collectives]
    };
    let unfiltered = filtered(&trace, Filter::default());
    let comm = |typed| find_comm(&unfiltered, typed).unwrap();
    let list = |typed: &str| NumberList::parse(typed).ok();
    let all = Filter::default;
    assert_eq!(counts(all()), [16, 98, 14]);
    assert_eq!(counts(Filter { comms: [comm("NORTH_row")].into(), ..all() }), [8, 48, 4]);
    assert_eq!(counts(Filter { comms: [comm("1"), comm("writers")].into(), ..all() }), [10, 50, 4]);
    assert_eq!(counts(Filter { ranks: list("7"), ..all() }), [2, 16, 10]);
    assert_eq!(counts(Filter { tags: list("0-1"), ..all() }), [16, 24, 14]);
    assert_eq!(counts(Filter { least_bytes: Some(65_537), ..all() }), [16, 2, 14]);
    assert_eq!(counts(Filter { most_bytes: Some(65_536), ..all() }), [16, 96, 14]);
    let hidden_kinds = [CommunicationKind::NonBlockingMessage, CommunicationKind::BlockingCollective].into();
    assert_eq!(counts(Filter { hidden_kinds, ..all() }), [16, 2, 0]);
    let sizes = size_histogram(&unfiltered, &SizeHistogram { subject: subject(&unfiltered, trace.clock.run) }).unwrap();
    let classes = Vec::from_iter(sizes.iter().map(|class| [class.least_bytes, class.flow.messages]));
    assert_eq!(classes, [[64 << 10, 96], [16 << 20, 2]]);
}

#[test]
fn an_unknown_or_ambiguous_communicator_gets_a_list() {
    let mut archive = Archive::mpi(2, 2);
    for name in ["row", "Row", "0"] {
        archive.add_comm(name, &[0]);
    }
    let scope = scope_of(&archive);
    let found = ["Row", "id:0", "name:0", "comm 1"].map(|typed| find_comm(&scope, typed).unwrap());
    assert_eq!(found, [2, 0, 3, 1].map(CommId));
    let message = |typed| find_comm(&scope, typed).unwrap_err().to_string();
    assert!(message("ROW").contains("several") && message("0").contains("several"));
    assert!(message("column").contains("0  MPI_COMM_WORLD"));
}

/// Lanes: rank 0's main thread, its worker and its stream, and then rank 1.
fn hybrid() -> Archive {
    let mut run = Simulation::new(2, 0);
    let worker = run.archive.add_thread(0, "Worker");
    let stream = run.archive.add_thread(0, "CUDA[0:1]");
    run.spend(0, "serial", 1000);
    run.parallel(&[0, worker], &[2000, 7000]);
    run.kernel(0, stream, 3000);
    run.allreduce();
    run.finish()
}

#[test]
fn the_critical_path_and_the_blame_cross_threads_and_streams() {
    let scope = analysed(&loaded(&hybrid()));
    let run = scope.trace.clock.run;
    let kinds = Vec::from_iter(waits(&scope, run, Ranks::Summed).unwrap().iter().map(|sum| (sum.key.kind, sum.ticks)));
    assert_eq!(kinds, [(WaitKind::AllToAll, 11_110), (WaitKind::OmpBarrier, 5000), (WaitKind::Gpu, 3050)]);
    let named = |place: LaneFunction| {
        let name = place.function.map_or("", |function| &scope.trace.functions[function].name);
        format!("{} {name}", place.lane.0)
    };
    let path: BTreeMap<_, _> =
        critical_path(&scope, run).unwrap().iter().map(|sum| (named(sum.place), sum.ticks)).collect();
    assert_eq!([path["0 serial"], path["1 loop"], path["2 kernel"]], [1000, 7000, 3000]);
    assert_eq!(path.values().sum::<u64>(), run.ticks());
    let first = &causes(&scope, run).unwrap()[0];
    assert_eq!(named(LaneFunction { lane: first.loss.lane, function: first.function }), "1 loop");
    assert_eq!([first.loss.waiting.direct.round(), first.loss.waiting.indirect.round()], [5000.0, 5000.0]);
}

#[test]
fn on_tangled_data_all_waiting_is_blamed() {
    for seed in 0..20 {
        let scope = analysed(&loaded(&tangle(seed, 3000)));
        let lanes = &scope.analysis.as_ref().unwrap().lanes;
        let run = scope.trace.clock.run;
        for window in [run, Span { start: run.tick_at(0.3), end: run.tick_at(0.5) }] {
            let plain: u64 =
                lanes.iter().flat_map(|lane| lane.waits.all.iter()).map(|wait| wait.ticks_in(window)).sum();
            let summed: u128 = waits(&scope, window, Ranks::Apart).unwrap().iter().map(|sum| sum.ticks).sum();
            assert_eq!(summed, plain.into());
            let blamed: f64 = causes(&scope, window).unwrap().iter().map(|sum| sum.loss.waiting.total()).sum();
            assert!(plain > 0 && (blamed / plain as f64 - 1.0).abs() < 1e-4, "seed {seed}: {blamed} of {plain}");
        }
    }
}

/// Load balance, communication efficiency and parallel efficiency in per cent: of the whole, and then of each part.
fn efficiency_figures(archive: &Archive, parts: usize) -> Vec<[f64; 3]> {
    let scope = scope_of(archive);
    let all = efficiencies(&scope, &Efficiencies { subject: subject(&scope, span(0, 100)), parts }).unwrap();
    let in_per_cent = |share: f64| (share * 100.0).round();
    all.iter().map(|part| [part.load_balance(), part.communication(), part.parallel()].map(in_per_cent)).collect()
}

#[test]
fn efficiencies_count_the_main_threads_time_outside_mpi() {
    let mut archive = Archive::mpi(2, 2);
    let worker = archive.add_thread(0, "Worker");
    archive.call(worker, "MPI_Recv", 0..100, &[]);
    archive.call(0, "MPI_Wait", 0..20, &[]);
    let inner = archive.region("callback");
    archive.call(1, "MPI_Wait", 40..100, &[(50, Record::Enter(inner)), (60, Record::Leave(inner))]);
    assert_eq!(efficiency_figures(&archive, 2), [[75.0, 80.0, 60.0], [88.0, 80.0, 70.0], [50.0, 100.0, 50.0]]);
}

#[test]
fn free_transfers_split_communication_efficiency_and_idle_workers_lower_the_hybrid_one() {
    let mut run = Simulation::new(2, 0);
    let worker = run.archive.add_thread(0, "Worker");
    let start = run.now[0];
    run.parallel(&[0, worker], &[3990, 990]);
    run.message(0, 1, 8);
    run.spend(1, "work", 5000);
    let range = span(start, start + 10_000);
    let scope = analysed(&loaded(&run.finish()));
    let whole = efficiencies(&scope, &Efficiencies { subject: subject(&scope, range), parts: 0 }).unwrap()[0];
    assert_eq!([whole.transfer(), whole.serialisation()], [Some(0.9), Some(5.0 / 9.0)]);
    assert_eq!(whole.threads.map(|threads| threads.mean_useful), Some((3990.0 + 990.0 + 5000.0) / 3.0));
}

#[test]
fn a_rank_that_has_ended_does_nothing_useful() {
    let mut archive = Archive::mpi(2, 2);
    archive.call(0, "main", 0..40, &[]);
    archive.call(1, "main", 0..100, &[]);
    assert_eq!(efficiency_figures(&archive, 2)[1..], [[90.0, 100.0, 90.0], [50.0, 100.0, 50.0]]);
}

#[test]
fn a_kind_of_waiting_has_the_same_share_as_a_call_that_only_waits() {
    let envelope = |peer| Envelope { peer, comm: WORLD, tag: 0, bytes: 8 };
    let mut archive = Archive::mpi(2, 2);
    archive.call(0, "MPI_Recv", 0..60, &[(60, Record::Recv(envelope(1)))]);
    archive.call(1, "MPI_Send", 60..100, &[(60, Record::Send(envelope(0)))]);
    let scope = analysed(&loaded(&archive));
    let question =
        Shares { subject: subject(&scope, span(0, 100)), with_hidden: false, with_waits: true, functions: 0..0 };
    let waits = all_shares(&scope, &question).unwrap().waits;
    assert_eq!(waits, [model::query::Share { of: WaitKind::LateSender, share: 0.6 }]);
}
