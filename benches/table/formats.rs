//! PyTorch's JSON: against Python only parsing it, and the memory that a large file takes.

use std::fs::{self, File};
use std::io::{BufWriter, Write};

use crate::timing::{folder, medians, render, row, run};

/// Operators that each launch a kernel, laid out as PyTorch writes them.
fn write_rank(name: &str, rank: u64, bytes: u64) {
    let path = folder().join(name);
    if path.exists() {
        return;
    }
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut out = BufWriter::new(File::create(path.with_extension("part")).unwrap());
    write!(out, r#"{{"distributedInfo": {{"rank": {rank}}}, "traceEvents": ["#).unwrap();
    let mut written = 0;
    for nth in 1u64.. {
        let time = 1_700_000_000_000 + 30 * nth;
        let kind = nth % 200;
        let events = format!(
            r#"
  {{"ph": "X", "cat": "cpu_op", "name": "aten::operator_{kind}", "pid": 4711, "tid": 4711, "ts": {time}.125, "dur": 21.5,
    "args": {{"External id": {nth}, "Record function id": 0, "Ev Idx": {nth}}}}},
  {{"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 4711, "tid": 4711, "ts": {time}.875, "dur": 6.25,
    "args": {{"External id": {nth}, "cbid": 211, "correlation": {nth}}}}},
  {{"ph": "s", "id": {nth}, "pid": 4711, "tid": 4711, "ts": {time}.875, "cat": "ac2g", "name": "ac2g"}},
  {{"ph": "X", "cat": "kernel", "name": "void elementwise_kernel<{kind}>(int, float*)", "pid": 0, "tid": 7, "ts": {}.5, "dur": 12.75,
    "args": {{"External id": {nth}, "device": 0, "stream": 7, "correlation": {nth}, "grid": [64, 1, 1], "block": [128, 1, 1]}}}},
  {{"ph": "f", "id": {nth}, "pid": 0, "tid": 7, "ts": {0}.5, "cat": "ac2g", "name": "ac2g", "bp": "e"}},"#,
            time + 9
        );
        out.write_all(events.as_bytes()).unwrap();
        written += events.len() as u64;
        if written >= bytes {
            break;
        }
    }
    out.write_all(b"{}]}").unwrap();
    out.flush().unwrap();
    fs::rename(path.with_extension("part"), path).unwrap();
}

pub fn measure() {
    const PARSE: &str = "import glob, gzip, json, sys; [json.load((gzip.open if name.endswith('gz') else open)(name)) and 0 \
                         for name in glob.glob(sys.argv[1] + '/*.json*')]";
    let ranks = std::env::var("PYTORCH_RUN").unwrap_or_else(|_| {
        for rank in 0..4 {
            write_rank(&format!("ranks/{rank}.json"), rank, 13_000_000);
        }
        "ranks".into()
    });
    let quoted = shlex::try_quote(&ranks).unwrap();
    let [python, ours] =
        medians([format!("python3 -c \"{PARSE}\" {quoted}"), format!("\"$0\" findings {quoted} --no-index")]);
    let detail = format!("{:.2} s over {:.2} s", ours.seconds, python.seconds);
    row("PyTorch ranks: findings over Python's json.load", ours.seconds / python.seconds, detail);

    const LARGE: u64 = 2_000_000_000;
    write_rank("large.json", 0, LARGE);
    let large = run(&render("large.json"));
    let detail = format!("{:.0} MB, {:.1} s", large.peak / 1e6, large.seconds);
    row("2 GB of JSON: memory for the first picture over its size", large.peak / LARGE as f64, detail);
}
