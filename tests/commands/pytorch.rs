//! PyTorch's traces of several ranks, in which the cause is known.

use serde_json::{Value, json};

use super::chrome::gzipped;
use super::sandbox::Sandbox;

const RANKS: u64 = 4;
const SLOW_RANK: u64 = 2;

/// In each step of 10 ms a rank loads a batch, launches a kernel of 3 ms, and joins an allreduce. Times are microseconds.
pub struct Rank {
    rank: u64,
    steps: std::ops::Range<u64>,
    clock_offset: u64,
    names_groups: bool,
    /// The slow rank's 4 ms go into its kernel, and not into loading.
    is_gpu_slow: bool,
}

impl Rank {
    pub fn new(rank: u64) -> Self {
        Rank { rank, steps: 0..8, clock_offset: 0, names_groups: true, is_gpu_slow: false }
    }

    fn step(&self, step: u64, events: &mut Vec<Value>) {
        // Steps differ in length, as real ones do.
        let zero = 1_000_000 + self.clock_offset + 10_000 * step + 400 * step * step;
        let excess = if self.rank == SLOW_RANK { 4000 } else { 0 };
        let launch = zero + 1000 + if self.is_gpu_slow { 0 } else { excess };
        let computed = launch + 3010 + if self.is_gpu_slow { excess } else { 0 };
        let mut add = |category: &str, name: &str, stream: Option<u64>, [start, end]: [u64; 2], args: Value| {
            let [pid, tid] = stream.map_or([100 + self.rank; 2], |stream| [0, stream]);
            events.push(json!({"ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid, "ts": start, "dur": end - start, "args": args}));
        };
        let [of_gemm, of_allreduce] = [1, 2].map(|nth| json!({"correlation": 2 * step + nth}));
        let mut of_kernel = of_allreduce.clone();
        if self.names_groups {
            of_kernel = json!({"correlation": 2 * step + 2, "Collective name": "allreduce", "Process Group Name": "0",
                "Process Group Description": "default_pg", "In msg nelems": 250, "Out msg nelems": 250, "dtype": "Float"});
        }
        add("user_annotation", &format!("ProfilerStep#{step}"), None, [zero, zero + 10_000], json!({}));
        add("user_annotation", "load_batch", None, [zero, launch], json!({}));
        add("cpu_op", "aten::mm", None, [launch, launch + 20], json!({}));
        add("cuda_runtime", "cudaLaunchKernel", None, [launch, launch + 5], of_gemm.clone());
        add("kernel", "gemm", Some(7), [launch + 10, computed], of_gemm);
        add("user_annotation", "nccl:all_reduce", None, [launch + 20, launch + 40], json!({}));
        add("cuda_runtime", "cudaLaunchKernel", None, [launch + 25, launch + 30], of_allreduce);
        add("kernel", "ncclDevKernel_Generic(args)", Some(20), [computed + 10, zero + 9000], of_kernel);
        add("gpu_user_annotation", "nccl:all_reduce", Some(20), [computed, zero + 9500], json!({}));
        add("cuda_runtime", "cudaDeviceSynchronize", None, [launch + 50, zero + 9010], json!({}));
    }

    pub fn json(&self) -> String {
        let mut events = Vec::new();
        for step in self.steps.clone() {
            self.step(step, &mut events);
        }
        json!({"traceEvents": events, "distributedInfo": {"rank": self.rank, "world_size": RANKS}}).to_string()
    }
}

fn run_of(rank: impl Fn(u64) -> Rank) -> Sandbox {
    let sandbox = Sandbox::new();
    for number in 0..RANKS {
        sandbox.put(&format!("run/worker{}.json.gz", 9 - number), gzipped(&rank(number).json()));
    }
    sandbox
}

fn report(sandbox: &Sandbox, command: &str) -> Value {
    sandbox.run(&format!("{command} run --format json")).json()
}

fn milliseconds(seconds: &Value) -> f64 {
    (seconds.as_f64().unwrap() * 1e6).round() / 1e3
}

fn waiting_in_collectives(sandbox: &Sandbox, options: &str) -> f64 {
    let waits = report(sandbox, &format!("waits {options}"));
    let of_kind = waits.as_array().unwrap().iter().filter(|row| row["kind"] == "wait_at_nxn");
    of_kind.map(|row| milliseconds(&row["wait_s"])).sum()
}

fn finding(sandbox: &Sandbox, kind: &str) -> Value {
    let findings = report(sandbox, "findings");
    let found = findings.as_array().unwrap().iter().find(|finding| finding["kind"] == kind);
    found.unwrap_or_else(|| panic!("no {kind} in {findings}")).clone()
}

#[test]
fn a_late_rank_is_named_with_what_its_host_does() {
    for names_groups in [true, false] {
        let sandbox = run_of(|rank| Rank { names_groups, ..Rank::new(rank) });
        assert_eq!(report(&sandbox, "info")["collectives"], 8);
        assert_eq!(waiting_in_collectives(&sandbox, ""), 8.0 * 3.0 * 4.0);
        let first = &report(&sandbox, "findings")[0];
        assert!(
            first["ranks"] == json!([SLOW_RANK]) && first["title"].as_str().unwrap().contains("load_batch"),
            "{first}"
        );
        let cause = &report(&sandbox, "causes")[0];
        assert!(cause["region"] == "load_batch" && cause["rank"] == SLOW_RANK, "{cause}");
    }
}

#[test]
fn a_slow_gpu_is_told_from_a_slow_host() {
    let sandbox = run_of(|rank| Rank { is_gpu_slow: true, ..Rank::new(rank) });
    let late = finding(&sandbox, "late_gpu");
    assert!(
        late["ranks"] == json!([SLOW_RANK]) && late["title"].as_str().unwrap().contains("GPU is still in `gemm`"),
        "{late}"
    );
    let path = report(&sandbox, "critical-path");
    assert!(path[0]["region"] == "gemm" && path[0]["rank"] == SLOW_RANK, "{path}");
}

#[test]
fn a_device_has_its_compute_communication_launches_and_reasons_for_idling() {
    let sandbox = run_of(|rank| Rank { steps: 0..1, ..Rank::new(rank) });
    let slow = &report(&sandbox, "devices")[SLOW_RANK as usize];
    let keys = [
        "compute_s",
        "communication_s",
        "overlap_s",
        "idle_s",
        "idle_launch_s",
        "idle_synchronisation_s",
        "idle_host_s",
    ];
    assert_eq!(keys.map(|key| milliseconds(&slow[key])), [3.0, 0.98, 0.0, 6.02, 0.02, 0.01, 5.99]);
    assert_eq!([&slow["kernels"], &slow["kernels_with_launch"]], [2, 2]);
    let reason = &report(&sandbox, "devices --idle")[0];
    assert!(reason["region"] == "load_batch" && reason["rank"] == SLOW_RANK, "{reason}");
    let kernels = report(&sandbox, "devices --kernels");
    let gemm = kernels.as_array().unwrap().iter().find(|row| row["region"] == "gemm").unwrap();
    assert!(
        gemm["launcher"] == "aten::mm" && gemm["count"] == 4 && milliseconds(&gemm["mean_delay_s"]) == 0.01,
        "{gemm}"
    );
}

#[test]
fn a_process_group_is_a_communicator() {
    let sandbox = run_of(Rank::new);
    let first = &report(&sandbox, "collectives")[0];
    assert_eq!(
        json!([first["operation"], first["comm_name"], first["members"]]),
        json!(["allreduce", "default_pg (0)", 4])
    );
    assert_eq!(json!([first["bytes_sent"], first["last_rank"]]), json!([4000, SLOW_RANK]));
}

#[test]
fn a_recording_that_starts_later_is_matched_by_its_times() {
    let sandbox = run_of(|rank| Rank { steps: if rank == 1 { 1..8 } else { 0..8 }, ..Rank::new(rank) });
    let info = report(&sandbox, "info");
    assert_eq!(json!([info["collectives"], info["diagnostics"]]), json!([7, {"collectives_unmatched": 3}]));
    assert_eq!(waiting_in_collectives(&sandbox, ""), 7.0 * 3.0 * 4.0);
}

#[test]
fn hosts_on_other_clocks_are_matched_and_fitted() {
    let sandbox = run_of(|rank| Rank { clock_offset: if rank == 3 { 500_000 } else { 0 }, ..Rank::new(rank) });
    assert_eq!(report(&sandbox, "info")["collectives"], 8);
    assert_eq!(finding(&sandbox, "late_gpu")["ranks"], json!([SLOW_RANK]));
}

#[test]
fn other_steps_stay_unmatched_and_nobody_is_blamed() {
    let sandbox = run_of(|rank| Rank { steps: 20 * rank..20 * rank + 8, ..Rank::new(rank) });
    let info = report(&sandbox, "info");
    assert_eq!(json!([info["collectives"], info["diagnostics"]]), json!([0, {"collectives_unmatched": 32}]));
    assert!(!sandbox.run("findings run").out.contains("late to"));
}

#[test]
fn a_folder_may_hold_copies_and_further_stretches_but_not_another_run() {
    let sandbox = run_of(Rank::new);
    sandbox.put("run/copy.json", Rank::new(0).json());
    for rank in 0..RANKS {
        sandbox.put(&format!("run/later{rank}.json"), Rank { steps: 8..12, ..Rank::new(rank) }.json());
    }
    sandbox.run("index run").says(0, &[]);
    let info = report(&sandbox, "info");
    assert_eq!([&info["ranks"], &info["collectives"]], [4, 12]);
    assert_eq!(report(&sandbox, "findings"), report(&sandbox, "findings --no-index"));
    sandbox.put("run/other.json", Rank::new(0).json().replace(":100,", ":555,"));
    sandbox.run("info run").says(1, &["other.json", "both rank 0"]);
}

#[test]
fn one_rank_alone_says_that_lateness_cannot_be_told() {
    let sandbox = Sandbox::new();
    sandbox.put("run/rank0.json", Rank::new(0).json());
    assert_eq!(report(&sandbox, "info")["diagnostics"], json!({"ranks_missing": 1}));
    assert_eq!(finding(&sandbox, "unexplained")["ranks"], json!([]));
}
