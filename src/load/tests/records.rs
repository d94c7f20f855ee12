use std::sync::Arc;

use synthetic::Record::*;
use synthetic::{Archive, Envelope, HIP, WORLD, medley};

use super::{diagnostics, totals};
use crate::load::{Progress, load};
use crate::query::counters::{Track, tracks};
use crate::query::{Filter, Scope};
use crate::report::{self, Format, Table, record_tables, tables};
use crate::testing::*;
use crate::trace::*;

/// The chosen columns of each row, as CSV gives them.
fn rows(table: Box<dyn Table>, keys: &[&str]) -> Vec<String> {
    let mut text = Vec::new();
    report::write(&*table, Format::Csv, &mut text).unwrap();
    let rows = csv::Reader::from_reader(&*text).into_deserialize::<std::collections::HashMap<String, String>>();
    rows.map(|row| keys.iter().map(|key| row.as_ref().unwrap()[*key].as_str()).collect::<Vec<_>>().join(" ")).collect()
}

fn whole(scope: &Scope) -> Span {
    scope.trace.clock.run
}

#[test]
fn each_one_sided_operation_has_its_row() {
    let scope = scope_of(&medley());
    let expected = [
        "barrier MPI_Win_fence host  1 0 2.76e-7",
        "get  device host to device 1 1048576 1e-7",
        "put MPI_Put host between ranks 1 4096 1e-7",
        "get MPI_Get host between ranks 1 512 8e-8",
        "acquire_lock MPI_Win_lock host  1 0 5.5e-8",
        "put  device device to host 1 64 4e-8",
        "quiet shmem_quiet host  1 0 3e-8",
        "atomic MPI_Fetch_and_op host between ranks 1 16 2.5e-8",
        "release_lock  host  1 0 0.0",
    ];
    let keys = ["operation", "region", "side", "direction", "count", "bytes", "time_s"];
    assert_eq!(rows(record_tables::transfers(&scope, whole(&scope), false), &keys), expected);
    let per_rank = rows(record_tables::transfers(&scope, whole(&scope), true), &["operation", "rank", "count"]);
    assert!(per_rank.contains(&"barrier 0 1".into()) && per_rank.contains(&"barrier 1 1".into()));
    assert_eq!(
        rows(tables::matrix(&scope, whole(&scope)), &["sender_rank", "receiver_rank", "one_sided", "bytes"]),
        ["0 1 1 4096", "1 0 2 528"]
    );
    assert_eq!(
        (tables::collectives(&scope, whole(&scope)).rows(), diagnostics(&scope.trace)),
        (0, vec![("out_of_order_leave", 1)])
    );
    let gpu_only = filtered(&scope.trace, Filter { comms: [CommId(1)].into(), ..Filter::default() });
    assert_eq!(rows(record_tables::transfers(&gpu_only, whole(&scope), false), &["bytes"]), ["1048576", "64"]);
}

#[test]
fn streams_that_share_a_matching_id_complete_their_own_copies() {
    let mut archive = medley();
    let other = archive.add_thread(7, "Stream 2");
    archive.locations[other].records =
        vec![(510, Get { window: 1, target: 0, bytes: 1, id: 42 }), (520, TransferComplete { window: 1, id: 42 })];
    let scope = scope_of(&archive);
    assert_eq!(
        scope.records(span(500, 510)).map(|(_, record)| record.span).collect::<Vec<_>>(),
        [span(510, 520), span(500, 600)]
    );
}

#[test]
fn a_device_and_a_file_are_summed() {
    let scope = scope_of(&medley());
    let keys = ["device", "kernels_s", "copies_in_s", "bytes_in", "copies_out_s", "idle_s", "host_synchronising_s"];
    assert_eq!(
        rows(record_tables::devices(&scope, whole(&scope)), &keys),
        ["GPU 0 1.5e-7 1e-7 1048576 4e-8 7.1e-7 2e-7"]
    );
    assert_eq!(rows(record_tables::devices(&scope, span(550, 700)), &keys), ["GPU 0 1e-7 5e-8 0 0.0 0.0 1e-7"]);
    assert_eq!(
        rows(record_tables::files(&scope, whole(&scope)), &["file", "operation", "bytes", "time_s"]),
        ["/data/out.h5 write 8000 2.5e-7"]
    );
}

#[test]
fn rocprofv3s_categories_give_groups_and_copies() {
    let mut archive = Archive::mpi(1, 1);
    archive.processes.push(synthetic::Process {
        id: 1,
        name: "gfx942".into(),
        node: 1,
        creator: Some(synthetic::UNDEFINED),
    });
    let queue = archive.add_thread(1, "Thread 5, Compute on GPU 0, Queue 0");
    archive.locations[queue].accelerator = true;
    let calls =
        [(0, "launch"), (queue, "saxpy"), (queue, "MEMORY_COPY_HOST_TO_DEVICE"), (0, "reduce"), (0, "my phase")];
    for (category, (location, name)) in (0..).zip(calls) {
        let (region, start) = (archive.region(name), u64::from(category) * 10);
        archive.regions[region as usize].paradigm = HIP;
        archive.locations[location].records.extend([(start, EnterAs(region, category)), (start + 10, Leave(region))]);
    }
    let scope = scope_of(&archive);
    let groups: Vec<_> = scope.legend.group_of.iter().map(|&group| scope.legend.groups[group].name.as_str()).collect();
    assert_eq!(groups, ["GPU API", "GPU kernels", "GPU copies", "NCCL/RCCL", "User ranges"]);
    assert_eq!(
        rows(record_tables::devices(&scope, whole(&scope)), &["rank", "kernels_s", "copies_in_s"]),
        ["0 1e-8 1e-8"]
    );
}

#[test]
fn threads_tasks_and_locks_are_linked() {
    let trace = loaded(&medley());
    let worker = &trace.lanes[LaneId(1)];
    let describe = |record: &Record| {
        (record.kind().name(), record.span, record.partner.some().map(|partner| trace.record(partner).span.start.0))
    };
    let expected = [
        ("ThreadBegin", span(20, 20), Some(10)),
        ("ThreadTeamBegin", span(115, 280), Some(100)),
        ("ThreadTaskSwitch", span(130, 230), Some(110)),
        ("ThreadAcquireLock", span(150, 170), Some(170)),
        ("ThreadReleaseLock", span(170, 170), None),
        ("ThreadTaskSwitch", span(230, 280), None),
        ("ThreadTeamEnd", span(280, 280), Some(295)),
    ];
    assert_eq!(worker.records.iter().map(describe).collect::<Vec<_>>(), expected);
}

#[test]
fn no_record_vanishes_from_the_event_table() {
    let (archive, tangle) = (medley(), synthetic::tangle(3, 3000));
    let scope = scope_of(&archive);
    let listed = rows(record_tables::events(&scope, whole(&scope), None), &["type", "details"]);
    assert_eq!(listed.len(), archive.locations.iter().map(|location| location.records.len()).sum::<usize>());
    for wanted in [
        "ParameterInt parameter: step, integer: -4",
        "ProgramEnd exit status: 3",
        "Metric node/power: 900 W",
        "Leave gemm",
    ] {
        assert!(listed.contains(&wanted.into()), "{wanted} is not in {listed:#?}");
    }
    let scope = scope_of(&tangle);
    let listed = rows(record_tables::events(&scope, whole(&scope), None), &["time_s"]);
    for (time, record) in tangle.locations.iter().flat_map(|location| &location.records) {
        assert!(listed.iter().any(|own| own.parse() == Ok(scope.trace.clock.seconds_at(Tick(*time)))), "{record:?}");
    }
    assert!(
        rows(record_tables::events(&scope, whole(&scope), None), &["type", "attributes"])
            .contains(&"Enter size: 2".into())
    );
}

#[test]
fn counters_are_scaled_derived_and_given_to_functions() {
    let scope = scope_of(&medley());
    let mut all = tracks(&scope.trace);
    all.push(Arc::new(Track::derived(&scope.trace, &all, "ipc = Instructions / cycles").unwrap()));
    all.push(Arc::new(Track::derived(&scope.trace, &all, "({node/power} * 1e9) / cycles").unwrap()));
    let expected = [
        "cycles 3 0.0 700.0 3000000000.0 /s",
        "instructions 3 0.0 950.0 4000000000.0 /s",
        "node/power 4 100.0 900.0 900.0 W",
        "ipc 3 0.5 2.0 2.0 ",
        "({node/power} * 1e9) / cycles 6 33.333333333333336 50.0 50.0 ",
    ];
    assert_eq!(
        rows(
            record_tables::counters(&scope, whole(&scope), &all),
            &["name", "samples", "min", "max", "level_max", "level_unit"]
        ),
        expected
    );
    assert!(
        ["1 + 1", "cycles +", "cycle / 2", &"(".repeat(9999)].iter().all(|formula| Track::derived(
            &scope.trace,
            &all,
            formula
        )
        .is_err())
    );
    assert_eq!(
        all[2].by_lane(&scope.trace).iter().map(Option::is_some).collect::<Vec<_>>(),
        [true, true, true, true, false]
    );
    let profile = rows(tables::profile(&scope, span(50, 1000)), &["region", "counter:cycles"]);
    assert!(profile.contains(&"main 150.0".into()) && profile.contains(&"solve 400.0".into()), "{profile:?}");
}

#[test]
fn every_mode_has_its_levels_and_a_nan_spoils_only_itself() {
    let levels = |mode: u8, values: [f64; 4]| {
        let series = Series::new(CounterId(0), CounterMode(mode), [0, 2, 4, 6].map(Tick).into(), values.into(), 1);
        format!("{:?}", [1, 3, 5, 7].map(|tick| series.level_at(Tick(tick))))
    };
    let (plain, spoilt) = ([2.0, 4.0, 8.0, 16.0], [2.0, f64::NAN, 8.0, 16.0]);
    assert_eq!([levels(0x00, plain), levels(0x00, spoilt)], ["[1.0, 2.0, 4.0, NaN]", "[1.5, 1.5, 4.0, NaN]"]);
    assert_eq!([levels(0x20, plain), levels(0x30, spoilt)], ["[2.0, 4.0, 8.0, NaN]", "[1.0, NaN, 4.0, NaN]"]);
    assert_eq!([levels(0x11, spoilt), levels(0x21, plain)], ["[2.0, NaN, 8.0, NaN]", "[4.0, 8.0, 16.0, NaN]"]);
    assert_eq!([levels(0x31, plain), levels(0x22, plain)], ["[2.0, 4.0, 8.0, 16.0]", "[4.0, 8.0, 16.0, NaN]"]);
}

#[test]
fn a_running_total_that_claims_to_restart_is_still_a_total() {
    let series = Series::new(
        CounterId(0),
        CounterMode(0x20),
        (0..100).map(Tick).collect(),
        (0..100).map(|at| f64::from(7 * at)).collect(),
        1,
    );
    assert_eq!(series.level_at(Tick(50)), 7.0);
}

#[test]
fn a_windows_levels_agree_with_a_plain_scan() {
    let mut random = fastrand::Rng::with_seed(6);
    let values = (0..1000).map(|_| if random.u8(..30) == 0 { f64::NAN } else { f64::from(random.i16(..)) }).collect();
    let series = Series::new(
        CounterId(0),
        CounterMode::HELD,
        (0..1000).map(|sample| Tick(10 + 3 * sample)).collect(),
        values,
        1,
    );
    for _ in 0..500 {
        let (start, ticks) = (random.u64(..3000), random.u64(10..1500));
        let each: Vec<_> =
            (start..start + ticks).map(|tick| series.level_at(Tick(tick))).filter(|level| level.is_finite()).collect();
        let levels = series.levels_in(span(start, start + ticks));
        assert_eq!((levels.area, levels.ticks), (each.iter().sum(), each.len() as f64));
        assert!(start + ticks == 3007 || levels.most == each.iter().copied().fold(f64::NEG_INFINITY, f64::max));
    }
}

#[test]
fn calling_contexts_and_samples_become_calls() {
    let mut archive = Archive::mpi(2, 2);
    let [main, solve, kernel] = ["main", "solve", "kernel"].map(|name| archive.region(name));
    // Context 3 is another line of solve.
    archive.calling_contexts = vec![(2, kernel, 1), (0, main, synthetic::UNDEFINED), (1, solve, 0), (3, solve, 0)];
    let sample = |time, context, distance| (time, Sample { context, distance });
    archive.locations[0].records =
        vec![sample(0, 2, 4), sample(10, 2, 0), sample(20, 3, 1), sample(30, 2, 3), sample(40, 0, 1), sample(50, 0, 1)];
    archive.locations[1].records = vec![
        (0, ContextEnter { context: 0, distance: 2 }),
        (5, ContextEnter { context: 1, distance: 2 }),
        (7, ContextLeave { context: 1 }),
        (9, ContextLeave { context: 0 }),
    ];
    assert_eq!(
        totals(&archive),
        [("kernel".into(), 2, 30, 30), ("main".into(), 2, 59, 17), ("solve".into(), 3, 42, 12)]
    );
    assert_eq!(diagnostics(&loaded(&archive)), []);
}

/// libotf2 3.0 cannot write matched probes, so records of the same layout are written, and then given their types.
#[test]
fn matched_probes_pair_in_the_order_of_the_probes_or_are_reported_as_unreadable() {
    let (mut archive, to) = (Archive::mpi(2, 2), |peer, bytes| Envelope { peer, comm: WORLD, tag: 0, bytes });
    let (probe, two) = (|message| Recv(to(0, message)), |contingent, sequence| ThreadCreate { contingent, sequence });
    archive.locations[0].records = vec![(1, Send(to(1, 10))), (2, Send(to(1, 20))), (3, Send(to(1, 30)))];
    let retyped = [
        (89, probe(u64::MAX)),
        (89, probe(7)),
        (89, probe(8)),
        (18, Recv(to(0, 30))),
        (91, two(7, 5)),
        (90, two(8, 20)),
        (92, two(5, 10)),
    ];
    archive.locations[1].records = (1001..).zip(retyped.map(|(_, record)| record)).collect();
    let folder = tempfile::tempdir().unwrap();
    let (anchor, file) = (archive.write(folder.path()).unwrap(), folder.path().join("traces/1.evt"));
    let mut bytes = std::fs::read(&file).unwrap();
    for (time, (kind, _)) in (1001u64..).zip(retyped) {
        let at = bytes.windows(8).position(|window| window == time.to_ne_bytes()).unwrap();
        bytes[at + 8] = kind;
    }
    std::fs::write(file, bytes).unwrap();
    let trace = load(&anchor, &Progress::default()).unwrap();
    if cfg!(otf2_has_probes) {
        let received = trace.lanes[LaneId(0)]
            .sends
            .iter()
            .map(|send| trace.lanes[LaneId(1)].receives[send.partner.index as usize].time.0);
        assert_eq!((received.collect::<Vec<_>>(), diagnostics(&trace)), (vec![1007, 1006, 1004], vec![]));
    } else {
        assert_eq!(diagnostics(&trace), [("unknown_record", 6), ("unmatched_send", 2)]);
    }
}

#[test]
fn a_remote_completion_leaves_another_threads_transfer_alone() {
    let (mut archive, put, done) =
        (Archive::mpi(2, 2), Put { window: 0, target: 1, bytes: 8, id: 1 }, TransferComplete { window: 0, id: 1 });
    let worker = archive.add_thread(0, "worker");
    archive.windows = vec![WORLD];
    archive.locations[0].records = vec![(0, put), (2, done), (5, RemoteComplete { window: 0, id: 1 })];
    archive.locations[worker].records = vec![(3, put), (90, done)];
    let trace = loaded(&archive);
    assert_eq!(trace.lanes[LaneId(1)].records[0].span, span(3, 90));
    let target_only = filtered(&trace, Filter { ranks: Some(1.into()), ..Filter::default() });
    assert_eq!(
        rows(record_tables::transfers(&target_only, trace.clock.run, false), &["operation", "count"]),
        ["put 2"]
    );
}

#[test]
fn only_calls_without_a_record_get_a_row_of_their_own() {
    let mut archive = medley();
    archive.call(1, "MPI_Win_fence", (910, 920), &[]);
    archive.call(1, "run_shmem_put_test", (930, 940), &[]);
    let scope = filtered(&loaded(&archive), Filter { comms: [CommId(WORLD)].into(), ..Filter::default() });
    let listed = rows(record_tables::transfers(&scope, span(490, 1000), false), &["operation", "count"]);
    assert_eq!(listed, ["quiet 1", "fence 1", "release_lock 1"]);
}

#[test]
fn a_kernel_that_overlaps_a_copy_keeps_its_time() {
    let mut archive = medley();
    let copy = archive.region("pack");
    archive.locations[3].records[3].1 = EnterAs(copy, 2);
    let scope = scope_of(&archive);
    assert_eq!(
        rows(record_tables::devices(&scope, whole(&scope)), &["kernels_s", "copies_on_device_s"]),
        ["1e-7 1e-7"]
    );
}

#[test]
fn a_gauge_that_claims_to_accumulate_and_a_stray_context_leave_are_reported() {
    let mut archive = medley();
    archive.counters[2].mode = 0;
    archive.locations[4].records = (0..40)
        .map(|time| (time, Metric(2, (time % 2) as f64 * 1e3)))
        .chain([(50, ContextLeave { context: 0 })])
        .collect();
    let trace = loaded(&archive);
    assert_eq!((&*tracks(&trace)[2].unit, tracks(&trace)[2].series[0].1.level_at(Tick(1))), ("W", 1.0));
    assert_eq!(diagnostics(&trace), [("leave_without_enter", 1), ("out_of_order_leave", 1), ("counter_relabelled", 1)]);
}
