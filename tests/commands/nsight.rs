//! Exports of Nsight Systems, in the layout that its manual gives.

use serde_json::json;

use super::sandbox::Sandbox;

/// Rank 1 launches a kernel, waits for it, and then sends to rank 0, which waits. The ranks' sessions start 1 ms apart.
pub fn write_rank(sandbox: &Sandbox, rank: i64) {
    let process = (1 << 48) + ((50 + rank) << 24);
    let thread = process + 50 + rank;
    let own = match rank {
        0 => format!("INSERT INTO MPI_P2P_EVENTS VALUES (1000000, 9000000, {thread}, 5, 77, 3, 1, 64)"),
        _ => format!(
            "INSERT INTO MPI_P2P_EVENTS VALUES (7000000, 7100000, {thread}, 4, 88, 3, 0, 64);
             CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);
             INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (100, 900, {thread}, 6, 1), (1000, 7000000, {thread}, 7, 2);
             CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId, correlationId, globalPid, demangledName);
             INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (2000, 6999000, 0, 7, 6, {process}, 3);
             CREATE TABLE NVTX_EVENTS (start, end, eventType, globalTid, text);
             INSERT INTO NVTX_EVENTS VALUES (0, 50, 59, {thread}, 'aten::mm, op_id = 1'), (60, 950, 59, {thread}, 'aten::mm, seq = 4, op_id = 2')"
        ),
    };
    let tables = format!(
        "PRAGMA journal_mode = WAL;
         CREATE TABLE StringIds (id, value);
         INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel_v7000'), (2, 'cudaDeviceSynchronize_v3020'), (3, 'saxpy(float *)'), (4, 'MPI_Send'), (5, 'MPI_Recv');
         CREATE TABLE TARGET_INFO_SESSION_START_TIME (utcEpochNs);
         INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (1700000000000000000 + {rank} * 1000000);
         CREATE TABLE MPI_RANKS (globalTid, rank);
         INSERT INTO MPI_RANKS VALUES ({thread}, {rank});
         CREATE TABLE MPI_P2P_EVENTS (start, end, globalTid, textId, commHandle, tag, remoteRank, size);
         {own}"
    );
    std::fs::create_dir_all(sandbox.path("run?")).unwrap();
    rusqlite::Connection::open(sandbox.path(&format!("run?/{rank}.sqlite"))).unwrap().execute_batch(&tables).unwrap();
}

#[test]
fn ranks_files_make_one_run_and_nothing_is_written_beside_them() {
    let sandbox = Sandbox::new();
    write_rank(&sandbox, 0);
    write_rank(&sandbox, 1);
    let report = |command: &str| sandbox.run(&format!("{command} run? --format json")).json();
    let profile = report("profile");
    assert!(profile.as_array().unwrap().iter().any(|row| row["region"] == "aten::mm" && row["calls"] == 2));
    assert_eq!(report("devices")[0]["kernels_with_launch"], 1);
    let waits = report("waits");
    assert!(
        waits.as_array().unwrap().iter().any(|row| row["kind"] == "late_sender" && row["wait_s"] == 0.007),
        "{waits}"
    );
    assert_eq!(json!([report("causes")[0]["region"], report("causes")[0]["rank"]]), json!(["saxpy(float *)", 1]));
    assert_eq!(std::fs::read_dir(sandbox.path("run?")).unwrap().count(), 2);
}

#[test]
fn what_must_be_converted_gets_its_command_and_a_cut_export_its_cause() {
    let sandbox = Sandbox::new();
    sandbox.put("closed/report1.nsys-rep", "NVIDIA Tegra Profiler Report");
    sandbox.run("info closed").says(1, &["nsys export --type sqlite ", "report1.nsys-rep"]);
    rusqlite::Connection::open(sandbox.path("9_results.db"))
        .unwrap()
        .execute_batch("CREATE TABLE rocpd_string_1 (id)")
        .unwrap();
    sandbox.run("info 9_results.db").says(1, &["rocpd convert -i ", "--output-format otf2"]);
    write_rank(&sandbox, 1);
    sandbox.put("cut.sqlite", &sandbox.read("run?/1.sqlite")[..5000]);
    sandbox.run("info cut.sqlite").says(1, &["cut.sqlite cannot be read"]);
}
