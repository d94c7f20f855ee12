use std::sync::Arc;

use model::query::{DeriveTrack, TableKind, Value};
use model::{Cancel, CommId, Filter, Priority, Span, Tick, TrackId};
use synthetic::Record::{EnterAs, Get, Leave, Put, TransferComplete};
use synthetic::{Archive, HIP, Process, UNDEFINED, WORLD, medley, tangle};

use super::kinds::{TableInputs, count};
use crate::kept_sums::KeptSums;
use crate::responder::Responder;
use crate::scope::Scope;
use crate::testing::{filtered, loaded, scope_of, span, subject};
use crate::tracks::Tracks;

const TRANSFERS: TableKind = TableKind::Transfers { per_rank: false };
const EVENTS: TableKind = TableKind::Events { lane: None };

fn cell_text(value: Value) -> String {
    match value {
        Value::Missing => String::new(),
        Value::Text(text) | Value::Name(text) => text.to_string(),
        Value::Id(number) | Value::Count(number) => number.to_string(),
        Value::Bytes(bytes) => bytes.to_string(),
        other => format!("{:?}", other.number().unwrap()),
    }
}

/// The chosen columns of each row, joined by spaces.
fn rows_with_tracks(scope: &Scope, tracks: &Tracks, span: Span, kind: TableKind, keys: &[&str]) -> Vec<String> {
    let inputs = TableInputs { scope, tracks, sums: &KeptSums::default() };
    let responder = Responder { priority: Priority::Normal, cancel: &scope.cancel, receive: &mut |_| {} };
    let table = count(&inputs, &subject(scope, span), &kind, &responder).unwrap();
    let headings = table.headings(scope, None);
    let column_of = |key: &&str| headings.iter().position(|heading| heading.key == *key).unwrap();
    let text_of = |row| Vec::from_iter(keys.iter().map(|key| cell_text(table.cell(scope, row, column_of(key)))));
    (0..table.row_count()).map(|row| text_of(row).join(" ")).collect()
}

fn rows_in(scope: &Scope, span: Span, kind: TableKind, keys: &[&str]) -> Vec<String> {
    rows_with_tracks(scope, &Tracks::new(&scope.trace), span, kind, keys)
}

fn rows(scope: &Scope, kind: TableKind, keys: &[&str]) -> Vec<String> {
    rows_in(scope, scope.trace.clock.run, kind, keys)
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
    assert_eq!(rows(&scope, TRANSFERS, &keys), expected);
    let per_rank = rows(&scope, TableKind::Transfers { per_rank: true }, &["operation", "rank", "count"]);
    assert!(per_rank.contains(&"barrier 0 1".into()) && per_rank.contains(&"barrier 1 1".into()));
    let matrix = rows(&scope, TableKind::Matrix, &["sender_rank", "receiver_rank", "one_sided", "bytes"]);
    assert_eq!(matrix, ["0 1 1 4096", "1 0 2 528"]);
    assert!(rows(&scope, TableKind::Collectives, &["operation"]).is_empty());
    let diagnostics = Vec::from_iter(scope.trace.diagnostics.iter().map(|found| (found.kind.key(), found.count)));
    assert_eq!(diagnostics, [("out_of_order_leave", 1)]);
    let gpu_only = filtered(&scope.trace, Filter { comms: [CommId(1)].into(), ..Filter::default() });
    assert_eq!(rows(&gpu_only, TRANSFERS, &["bytes"]), ["1048576", "64"]);
}

#[test]
fn a_transfer_stays_when_only_its_target_is_shown() {
    let mut archive = Archive::mpi(2, 2);
    archive.windows = vec![WORLD];
    archive.record(0, 0, Put { window: 0, target: 1, bytes: 8, id: 1 });
    archive.record(0, 2, TransferComplete { window: 0, id: 1 });
    archive.record(0, 3, Get { window: 0, target: 0, bytes: 8, id: 2 });
    let target_only = filtered(&loaded(&archive), Filter { ranks: Some(1.into()), ..Filter::default() });
    assert_eq!(rows(&target_only, TRANSFERS, &["operation", "count"]), ["put 1"]);
}

#[test]
fn only_calls_without_a_record_get_a_row_to_themselves() {
    let mut archive = medley();
    archive.call(1, "MPI_Win_fence", 910..920, &[]);
    archive.call(1, "run_shmem_put_test", 930..940, &[]);
    let scope = filtered(&loaded(&archive), Filter { comms: [CommId(WORLD)].into(), ..Filter::default() });
    let listed = rows_in(&scope, span(490, 1000), TRANSFERS, &["operation", "count"]);
    assert_eq!(listed, ["quiet 1", "fence 1", "release_lock 1"]);
}

#[test]
fn a_device_and_a_file_are_summed() {
    let scope = scope_of(&medley());
    let keys = ["device", "kernels_s", "copies_in_s", "bytes_in", "copies_out_s", "idle_s", "host_synchronising_s"];
    assert_eq!(rows(&scope, TableKind::Devices, &keys), ["GPU 0 1.5e-7 1e-7 1048576 4e-8 7.1e-7 2e-7"]);
    assert_eq!(rows_in(&scope, span(550, 700), TableKind::Devices, &keys), ["GPU 0 1e-7 5e-8 0 0.0 0.0 1e-7"]);
    let files = rows(&scope, TableKind::Files, &["file", "operation", "bytes", "time_s"]);
    assert_eq!(files, ["/data/out.h5 write 8000 2.5e-7"]);
}

#[test]
fn a_kernel_that_overlaps_a_copy_keeps_its_time() {
    let mut archive = medley();
    let copy = archive.region("pack");
    let (_, entry) = &mut archive.locations[3].records[3];
    *entry = EnterAs(copy, 2);
    assert_eq!(rows(&scope_of(&archive), TableKind::Devices, &["kernels_s", "copies_on_device_s"]), ["1e-7 1e-7"]);
}

#[test]
fn rocprofv3s_categories_give_groups_and_copies() {
    let mut archive = Archive::mpi(1, 1);
    archive.processes.push(Process { id: 1, name: "gfx942".into(), node: 1, creator: Some(UNDEFINED) });
    let queue = archive.add_thread(1, "Thread 5, Compute on GPU 0, Queue 0");
    archive.locations[queue].accelerator = true;
    let calls =
        [(0, "launch"), (queue, "saxpy"), (queue, "MEMORY_COPY_HOST_TO_DEVICE"), (0, "reduce"), (0, "my phase")];
    for (category, (location, name)) in (0..).zip(calls) {
        let region = archive.region(name);
        let start = u64::from(category) * 10;
        archive.regions[region as usize].paradigm = HIP;
        archive.record(location, start, EnterAs(region, category));
        archive.record(location, start + 10, Leave(region));
    }
    let scope = scope_of(&archive);
    let legend = scope.legend();
    let groups: Vec<_> = legend.group_of.iter().map(|&group| legend.groups[group].name.as_str()).collect();
    assert_eq!(groups, ["GPU API", "GPU kernels", "GPU copies", "NCCL/RCCL", "User ranges"]);
    assert_eq!(rows(&scope, TableKind::Devices, &["rank", "kernels_s", "copies_in_s"]), ["0 1e-8 1e-8"]);
}

#[test]
fn no_record_vanishes_from_the_event_table() {
    let archive = medley();
    let listed = rows(&scope_of(&archive), EVENTS, &["type", "details"]);
    assert_eq!(listed.len(), archive.locations.iter().map(|location| location.records.len()).sum::<usize>());
    for wanted in [
        "ParameterInt parameter: step, integer: -4",
        "ProgramEnd exit status: 3",
        "Metric node/power: 900 W",
        "Leave gemm",
    ] {
        assert!(listed.contains(&wanted.into()), "{wanted} is not in {listed:#?}");
    }

    let archive = tangle(3, 3000);
    let scope = scope_of(&archive);
    let times = rows(&scope, EVENTS, &["time_s"]);
    for (time, record) in archive.locations.iter().flat_map(|location| &location.records) {
        assert!(
            times.iter().any(|listed| listed.parse() == Ok(scope.trace.clock.seconds_at(Tick(*time)))),
            "{record:?}"
        );
    }
    assert!(rows(&scope, EVENTS, &["type", "attributes"]).contains(&"Enter size: 2".into()));
}

#[test]
fn counters_are_scaled_derived_and_given_to_functions() {
    let scope = scope_of(&medley());
    let tracks = Tracks::new(&scope.trace);
    let recorded: Vec<_> = tracks.recorded().indices().collect();
    let derive = |typed: &str| {
        let formula = DeriveTrack::Formula { typed: typed.into(), among: recorded.clone() };
        tracks.derive(&scope.trace, &formula, &Cancel::default()).map(|track: Arc<_>| track.id)
    };
    let mut all = recorded.clone();
    all.push(derive("ipc = Instructions / cycles").unwrap());
    all.push(derive("({node/power} * 1e9) / cycles").unwrap());
    let expected = [
        "cycles 3 0.0 700.0 3000000000.0 /s",
        "instructions 3 0.0 950.0 4000000000.0 /s",
        "node/power 4 100.0 900.0 900.0 W",
        "ipc 3 0.5 2.0 2.0 ",
        "({node/power} * 1e9) / cycles 6 33.333333333333336 50.0 50.0 ",
    ];
    let keys = ["name", "samples", "min", "max", "level_max", "level_unit"];
    let run = scope.trace.clock.run;
    assert_eq!(rows_with_tracks(&scope, &tracks, run, TableKind::Counters { tracks: all }, &keys), expected);
    for wrong in ["1 + 1", "cycles +", "cycle / 2", &"(".repeat(9999)] {
        assert!(derive(wrong).is_err(), "{wrong}");
    }
    let power = tracks.get(TrackId(2));
    let is_covered = Vec::from_iter(power.by_lane(&scope.trace).iter().map(Option::is_some));
    assert_eq!(is_covered, [true, true, true, true, false]);
    let profile =
        rows_in(&scope, span(50, 1000), TableKind::Profile { splits_comms: false }, &["region", "counter:cycles"]);
    assert!(profile.contains(&"main 150.0".into()) && profile.contains(&"solve 400.0".into()), "{profile:?}");
}
