//! The commands, their options and their formats.

use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::json;
use synthetic::Record::*;
use synthetic::{Archive, BARRIER, BCAST, Collective, Envelope, UNDEFINED, WORLD};

use super::sandbox::{BINARY, Outcome, Sandbox};

/// In milliseconds: a message from 1 to 3, a lost send at 5, and a broadcast from 6 to 10.
fn small_run() -> Sandbox {
    let mut archive = Archive::mpi(2, 1);
    let to = |peer| Envelope { peer, comm: WORLD, tag: 7, bytes: 5 << 32 };
    archive.ticks_per_second = Some(1000);
    archive.call(0, "MPI_Send", 100..102, &[(101, Send(to(1)))]);
    archive.call(0, "MPI_Send", 104..105, &[(105, Send(to(1)))]);
    archive.call(1, "MPI_Recv", 100..104, &[(103, Recv(to(0)))]);
    for (rank, begin) in [(0, 106), (1, 108)] {
        let end = CollectiveEnd(Collective { operation: BCAST, comm: WORLD, root: 1, bytes: 4 });
        archive.call(rank, "MPI_Bcast", begin..110, &[(begin, CollectiveBegin), (110, end)]);
    }
    let sandbox = Sandbox::new();
    archive.write(&sandbox.path("run")).unwrap();
    sandbox
}

#[track_caller]
fn assert_has(object: &serde_json::Value, wanted: serde_json::Value) {
    for (key, value) in wanted.as_object().unwrap() {
        assert_eq!(object.get(key), Some(value), "{key} in {object}");
    }
}

#[test]
fn json_has_its_promised_keys() {
    let sandbox = small_run();
    let report = |command: &str| sandbox.run(&format!("{command} run --format json")).json();
    let counts = json!({"locations": 2, "events": 17, "calls": 5, "messages": 1, "collectives": 1, "one_sided": 0, "duration_s": 0.01});
    assert_has(&report("info"), counts);
    assert_has(&report("info"), json!({"diagnostics": {"unmatched_send": 1}}));
    assert_has(
        &report("profile")[0],
        json!({"region": "MPI_Bcast", "calls": 2, "inclusive_s": 0.006, "exclusive_s": 0.006}),
    );
    assert_has(&report("profile")[0], json!({"rank_min_s": 0.002, "rank_mean_s": 0.003, "rank_max_s": 0.004}));
    assert_has(&report("profile")[1], json!({"region": "MPI_Recv", "rank_min_s": 0.0}));
    assert_has(
        &report("messages")[0],
        json!({"send_s": 0.001, "receive_s": 0.003, "sender": 0, "receiver": 1, "comm": 0, "tag": 7, "bytes": 5u64 << 32}),
    );
    assert_eq!(report("messages").as_array().unwrap().len(), 1);
    assert_has(
        &report("messages --unmatched")[1],
        json!({"send_s": 0.005, "receive_s": null, "receiver": null, "receiver_rank": 1}),
    );
    assert_has(
        &report("collectives")[0],
        json!({"operation": "bcast", "comm": 0, "start_s": 0.006, "end_s": 0.01, "members": 2, "root_rank": 1}),
    );
    assert_has(
        &report("matrix")[0],
        json!({"sender_rank": 0, "receiver_rank": 1, "messages": 2, "bytes": 10u64 << 32}),
    );
}

#[test]
fn view_options_narrow_every_report() {
    let sandbox = small_run();
    let report = |arguments: &[&str]| {
        Outcome::of(sandbox.command(BINARY).args(arguments).args(["run", "--format", "JSON"])).json()
    };
    assert_has(
        &report(&["info", "--from", "2 MS", "--to", "6e-3"]),
        json!({"calls": 2, "messages": 0, "collectives": 1, "duration_s": 0.004}),
    );
    assert_has(
        &report(&["profile", "--to", "1ms", "--ranks", " 1, "])[0],
        json!({"region": "MPI_Recv", "inclusive_s": 0.001}),
    );
    assert_has(&report(&["matrix", "--from", "5000µs", "--comm", "mpi_comm_world"])[0], json!({"messages": 1}));
    assert_eq!(report(&["collectives", "--from", "7ms"]), json!([]));
}

#[test]
fn times_and_rank_lists_need_no_quotes() {
    let sandbox = Sandbox::with_example();
    let [loose, tight] = ["--from 20 ms --ranks 0-1, 4, 6 run --to 30 MS", "run --from 20ms --to 30ms --ranks 0-1,4,6"]
        .map(|options| sandbox.run(&format!("profile {options} --format json")).json());
    assert!(loose == tight && loose[0].is_object());
}

#[test]
fn an_empty_table_says_why_and_an_unknown_time_is_empty() {
    let sandbox = small_run();
    sandbox.run("io run").says(0, &["No I/O operation"]);
    sandbox.run("messages run --from 5ms").says(0, &["--unmatched"]);
    assert!(!sandbox.run("io run --format csv").err.contains("No I/O"));
    assert_has(&sandbox.run("matrix run --from 5ms --format json").json()[0], json!({"messages": 1, "time_s": null}));
}

#[test]
fn wrong_usage_is_2_and_what_cannot_be_done_is_1() {
    let sandbox = Sandbox::with_example();
    sandbox.run("info").says(2, &["ARCHIVE"]);
    sandbox.run("info run --from 3m").says(2, &["minutes or milliseconds"]);
    sandbox.run("info run --from 2 --to 1").says(2, &["later than --to"]);
    sandbox.run("finding run").says(2, &["unrecognized subcommand 'finding'", "findings"]);
    sandbox.run("critical_path --example").says(2, &["critical-path"]);
    sandbox.run("--timings profile run").says(2, &["the command comes first", "tracelane profile ARCHIVE"]);
    sandbox.run("info run --legend none.toml").says(1, &["none.toml cannot be read: No such file"]);
    sandbox.run("export run -o a.json.GZ").says(2, &["plain JSON", "gzip"]);
    sandbox.run("render run -o a.png --color group").says(0, &[]);
    sandbox.run("efficiency run --group MPI").says(0, &["--group does not apply"]);
    sandbox.run("glossary run --ranks 1").says(0, &["--ranks does not apply"]);
    std::fs::write(sandbox.path("wide.toml"), b"\xff\xfe#\0").unwrap();
    sandbox.run("info run --legend wide.toml").says(1, &["Save it as UTF-8"]);
    sandbox.run("render run -o a.jpg").says(2, &[".png, .svg or .pdf"]);
    sandbox.run("render run -o a.png --size 99999x5").says(2, &["100 to 8192"]);
    sandbox.run("messages run --comm east_row").says(1, &["east_row", "north_row", "MPI_COMM_WORLD"]);
    sandbox.run("profile run --ranks 3,12").says(1, &["no rank 12", "0-7"]);
    sandbox.run("profile run --from 20").says(1, &["only 73.0 ms long"]);
    sandbox.run("render run -o nowhere/a.png").says(1, &["nowhere/a.png cannot be written"]);
    sandbox.run("run").says(1, &["display", "info, profile, call-tree, messages"]);
}

#[test]
fn names_stay_text_in_every_format() {
    let sandbox = Sandbox::new();
    let mut archive = Archive::mpi(1, 1);
    let names = ["=1+1", " @cmd", "a,\"b\"\nc", "\x1b[31m\u{9b}\x7f", ""];
    for (nth, name) in (0..).zip(names) {
        archive.call(0, name, nth * 10..nth * 10 + 9 - nth, &[]);
    }
    archive.write(&sandbox.path("run")).unwrap();
    let [table, csv, json] =
        ["table", "csv", "json"].map(|format| sandbox.run(&format!("profile run --format {format}")));
    assert!([&table, &csv, &json].iter().all(|outcome| !outcome.out.contains(|c: char| c.is_control() && c != '\n')));
    assert_eq!(table.out.lines().count(), 6);
    assert!(table.out.lines().last().unwrap().starts_with("(no name)"));
    let cells: Vec<_> =
        csv::Reader::from_reader(csv.out.as_bytes()).records().map(|row| row.unwrap()[0].to_owned()).collect();
    assert_eq!(cells[..3], ["'=1+1", "' @cmd", names[2]]);
    assert_eq!(
        json.json().as_array().unwrap().iter().map(|row| row["region"].as_str().unwrap()).collect::<Vec<_>>(),
        names
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::with_example();
    // Its reports outgrow the buffer, so the pipe breaks while their queries run.
    let mut archive = Archive::mpi(2, 1);
    let barrier = Collective { operation: BARRIER, comm: WORLD, root: UNDEFINED, bytes: 0 };
    for nth in 0..3000 {
        archive.call(0, &format!("function_{nth}"), 10 * nth..10 * nth + 10, &[]);
    }
    for (rank, start) in [(0, 30_000), (1, 0)] {
        let records = [(start, CollectiveBegin), (30_001, CollectiveEnd(barrier))];
        archive.call(rank, "MPI_Barrier", start..30_001, &records);
    }
    archive.write(&sandbox.path("many")).unwrap();
    for report in [["messages", "run"], ["causes", "many"], ["critical-path", "many"]] {
        for format in ["table", "csv", "json"] {
            let (reader, writer) = std::io::pipe().unwrap();
            drop(reader);
            let outcome = Outcome::of(
                sandbox.command(BINARY).args(report).args(["--format", format]).stdout(Stdio::from(writer)),
            );
            assert_eq!((outcome.code, outcome.err.as_str()), (Some(0), ""), "{report:?}");
        }
    }
}

#[test]
fn a_table_of_several_pages_is_whole_and_aligned() {
    const CALLS: u64 = 5000;
    let sandbox = Sandbox::new();
    let mut archive = Archive::mpi(1, 1);
    for nth in 0..CALLS {
        let name = if nth + 1 == CALLS { "the_last_and_by_far_the_longest_name" } else { "f" };
        archive.call(0, name, nth * 10..nth * 10 + 5, &[]);
    }
    archive.write(&sandbox.path("run")).unwrap();
    let rows = sandbox.run("events run --format json").json();
    let times: Vec<_> = rows.as_array().unwrap().iter().map(|row| row["time_s"].as_f64().unwrap()).collect();
    assert_eq!(times, Vec::from_iter((0..2 * CALLS).map(|entry| (entry * 5) as f64 / 1e9)));
    assert_eq!(sandbox.run("events run --format csv").out.lines().count() as u64, 1 + 2 * CALLS);
    let table = sandbox.run("events run").out;
    assert_eq!(table.lines().count() as u64, 1 + 2 * CALLS);
    assert!(table.lines().next().unwrap().contains(&format!("{:36}  Attributes", "Details")));
}

#[test]
fn the_relay_stands_between_a_command_and_its_archive() {
    let sandbox = Sandbox::with_example();
    let relayed = |delay| Outcome::of(sandbox.command(BINARY).args(["info", "run"]).env("TRACELANE_RELAY_MS", delay));
    let started = Instant::now();
    relayed("300").says(0, &[]);
    // Two queries, each there and back. No machine is too slow for a least time.
    assert!(started.elapsed() >= Duration::from_millis(4 * 300));
    relayed("soon").says(1, &["TRACELANE_RELAY_MS", "milliseconds"]);
}

#[test]
fn render_writes_the_size_asked_for_and_never_into_the_archive() {
    let sandbox = Sandbox::with_example();
    sandbox.run("render --example -o a.PNG --size 640X200 --timings").says(0, &["first picture", "peak memory"]);
    assert_eq!(sandbox.read("a.PNG")[16..24], [0, 0, 2, 128, 0, 0, 0, 200]);
    std::os::unix::fs::symlink("run/traces.def", sandbox.path("link.svg")).unwrap();
    let definitions = sandbox.read("run/traces.def");
    for output in ["link.svg", "run/traces/a.svg"] {
        sandbox.run(&format!("render run -o {output}")).says(1, &["part of the archive"]);
    }
    assert_eq!(sandbox.read("run/traces.def"), definitions);
}

#[test]
fn the_other_reports_have_their_promised_keys() {
    let sandbox = Sandbox::new();
    synthetic::medley().write(&sandbox.path("run")).unwrap();
    let report = |command: &str| sandbox.run(&format!("{command} run --format json")).json();
    assert_has(&report("info"), json!({"one_sided": 5, "collectives": 0, "exit_status": "3"}));
    assert_has(&report("info")["records"], json!({"RmaPut": 2, "Metric": 10}));
    assert_has(&report("info")["markers"][0], json!({"time_s": 5e-7, "text": "half way"}));
    assert_has(&report("transfers --group shmem")[0], json!({"operation": "quiet", "count": 1, "bytes": 0}));
    assert_has(
        &report("counters --derive ipc=instructions/cycles")[3],
        json!({"name": "ipc", "unit": "", "samples": 3}),
    );
    assert_eq!(report("profile --group gpu-kernels --group io").as_array().unwrap().len(), 3);
    assert!(!sandbox.run("events run --group gpu-kernels").out.contains("MPI_Put"));
    sandbox.run("profile run --group fortran").says(1, &["no group `fortran`", "GPU kernels"]);
}

#[test]
fn layers_of_io_are_not_summed() {
    use synthetic::Record::{IoBegin, IoComplete};
    let sandbox = Sandbox::new();
    let mut archive = Archive::mpi(1, 1);
    archive.files = ["MPI-IO", "POSIX I/O"].map(|io_paradigm| synthetic::File { name: "/out.dat", io_paradigm }).into();
    let begin = |handle| IoBegin { handle, mode: 1, bytes: 1000, id: 1 };
    let end = |handle| IoComplete { handle, bytes: 1000, id: 1 };
    archive.locations[0].records = vec![(1, begin(0)), (2, begin(1)), (10, end(1)), (11, end(0))];
    archive.write(&sandbox.path("run")).unwrap();
    let rows = sandbox.run("io run --format json").json();
    assert_has(&rows[0], json!({"layer": "MPI-IO", "bytes": 1000, "time_s": 1e-8}));
    assert_has(&rows[1], json!({"layer": "POSIX I/O", "bytes": 1000, "time_s": 8e-9}));
}

#[test]
fn a_windows_collective_goes_with_its_calls_group() {
    let sandbox = Sandbox::new();
    synthetic::medley().write(&sandbox.path("run")).unwrap();
    let listed = |group| sandbox.run(&format!("events run --group {group}")).out.matches("RmaCollective").count();
    assert_eq!(["MPI", "Python"].map(listed), [4, 0]);
}

#[test]
fn legends_are_layered_and_the_glossary_is_escaped() {
    let sandbox = Sandbox::with_example();
    sandbox.put(
        "config/tracelane/legend.toml",
        "[[function]]\nname = ['residual', 'main']\ngroup = 'Mine'\ndescription = 'a|b <i> *c*'",
    );
    sandbox.put("team.toml", "[[function]]\nname = 'main'\ngroup = 'Team'");
    let glossary = sandbox.run("glossary run --legend team.toml").out;
    for line in [
        r"| residual | Mine | a\|b &lt;i&gt; \*c\* |",
        "| main | Team | a",
        r"| !\$omp parallel | OpenMP |",
        "| MPI_Send | MPI |",
    ] {
        assert!(glossary.contains(line), "{line} is not in\n{glossary}");
    }
    sandbox.put("team.toml", "[[function]]\nname = 'main'\n[[function]]\nname = 'main'");
    sandbox.run("profile run --legend team.toml").says(1, &["team.toml, lines 2 and 4"]);
}

#[test]
fn counters_beyond_a_floats_digits_stay_exact() {
    const FIRST: u64 = (1 << 62) + 1;
    let sandbox = Sandbox::new();
    let mut archive = Archive::mpi(1, 1);
    archive.counters = synthetic::medley().counters;
    archive.call(0, "work", 0..10, &[(1, WholeMetric(0, FIRST)), (9, WholeMetric(0, FIRST + 2))]);
    archive.write(&sandbox.path("run")).unwrap();
    let counters = sandbox.run("counters run --format json").json();
    assert_eq!([&counters[0]["min"], &counters[0]["max"]], [&json!(FIRST), &json!(FIRST + 2)]);
    assert!(sandbox.run("events run").out.contains(&(FIRST + 2).to_string()));
}
