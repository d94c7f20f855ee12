//! Launches in OTF2 archives, which have no correlation ids.

use std::ops::Range;

use serde_json::Value;
use synthetic::Archive;

use super::sandbox::Sandbox;

fn run_with(host: &[(&str, Range<u64>)], kernels: &[(&str, Range<u64>)]) -> Sandbox {
    const MILLISECOND: u64 = 1_000_000;
    let mut archive = Archive::mpi(1, 1);
    let stream = archive.add_thread(0, "CUDA[0:7]");
    archive.locations[stream].accelerator = true;
    for (location, calls) in [(0, host), (stream, kernels)] {
        for (name, time) in calls {
            archive.call(location, name, time.start * MILLISECOND..time.end * MILLISECOND, &[]);
        }
    }
    let sandbox = Sandbox::new();
    archive.write(&sandbox.path("run")).unwrap();
    sandbox
}

fn delay_of(sandbox: &Sandbox, kernel: &str) -> Option<f64> {
    let rows = sandbox.run("devices run --kernels --format json").json();
    rows.as_array().unwrap().iter().find(|row| row["region"] == kernel).unwrap()["mean_delay_s"].as_f64()
}

#[test]
fn queued_kernels_follow_the_order_of_their_launches() {
    let sandbox = run_with(&[("cuLaunchKernel", 0..1), ("cuLaunchKernel", 2..3)], &[("a", 5..50), ("b", 50..60)]);
    assert_eq!([delay_of(&sandbox, "a"), delay_of(&sandbox, "b")], [Some(0.005), Some(0.048)]);
}

#[test]
fn a_graph_starts_many_and_a_launch_that_is_in_doubt_none() {
    let graph = run_with(&[("cudaGraphLaunch", 0..1)], &[("a", 5..50), ("b", 50..60)]);
    assert_eq!(delay_of(&graph, "b"), Some(0.05));
    let lost_kernel = run_with(&[("cuLaunchKernel", 0..1), ("cuLaunchKernel", 2..3)], &[("a", 5..50)]);
    assert_eq!(delay_of(&lost_kernel, "a"), None);
}

#[test]
fn the_idle_finding_cites_the_largest_part_and_not_the_longest_pause() {
    let mut host = vec![("read_input", 0..200)];
    let mut kernels = Vec::new();
    for start in (200..1000).step_by(40) {
        host.extend([
            ("cuLaunchKernel", start..start + 1),
            ("cuCtxSynchronize", start + 1..start + 10),
            ("pack", start + 10..start + 40),
        ]);
        kernels.push(("stencil", start + 1..start + 10));
    }
    let sandbox = run_with(&host, &kernels);
    let first: Value = sandbox.run("findings run --format json").json()[0].clone();
    assert!(first["kind"] == "idle_gpu" && first["title"].as_str().unwrap().contains("`pack` (73%)"), "{first}");
}
