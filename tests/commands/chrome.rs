//! Chrome trace JSON, as producers write it and as it arrives.

use std::io::Write;

use serde_json::{Value, json};

use super::sandbox::Sandbox;

const EVENTS: [&str; 9] = [
    r#"{"ph": "X", "name": "inner", "pid": 7, "tid": 1, "ts": 12.5, "dur": 5}"#,
    r#"{"ph": "X", "name": "outer", "pid": 7, "tid": 1, "ts": 10, "dur": 30, "args": {"list": [{"a": 1}]}}"#,
    r#"{"ph": "E", "pid": "8", "tid": "io", "ts": 50}"#,
    r#"{"ph": "B", "name": "pair", "cat": "kernel", "pid": "8", "tid": "io", "ts": 11}"#,
    r#"{"ph": "C", "name": "heap", "pid": 7, "ts": 20, "args": {"used": 3, "free": 9.5}}"#,
    r#"{"ph": "s", "name": "hand over", "id": 4, "pid": 7, "tid": 1, "ts": 15}"#,
    r#"{"ph": "f", "name": "hand over", "id": 4, "pid": "8", "tid": "io", "ts": 45}"#,
    r#"{"ph": "M", "name": "process_name", "pid": 7, "args": {"name": "compiler"}}"#,
    r#"{}"#,
];

pub fn whole() -> String {
    format!(r#"{{"before": {{"x": "]}}"}}, "traceEvents": [{}], "after": 1}}"#, EVENTS.join(",\n"))
}

pub fn gzipped(text: &str) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(text.as_bytes()).unwrap();
    packer.finish().unwrap()
}

/// Each function's exclusive microseconds.
fn profile(sandbox: &Sandbox, file: &str) -> Value {
    let rows = sandbox.run(&format!("profile {file} --format json")).json();
    let entry = |row: &Value| {
        (row["region"].as_str().unwrap().into(), json!((row["exclusive_s"].as_f64().unwrap() * 1e6).round() as u64))
    };
    Value::Object(rows.as_array().unwrap().iter().map(entry).collect())
}

#[test]
fn every_way_of_saving_gives_the_same_run() {
    let sandbox = Sandbox::new();
    sandbox.put("object.json", whole());
    sandbox.put("array.json", format!("[{}]", EVENTS.join(",")));
    sandbox.put("unclosed.json", format!("[{},\n", EVENTS.join(",")));
    sandbox.put("windows.JSON", format!("\u{feff}{}", whole().replace('\n', "\r\n")));
    sandbox.put("packed.json.gz", gzipped(&whole()));
    sandbox.put("folder/trace.json", whole());
    sandbox.put("folder/config.json", r#"{"nodes": [{"name": "no event"}]}"#);
    for file in ["object.json", "array.json", "unclosed.json", "windows.JSON", "packed.json.gz", "folder"] {
        assert_eq!(profile(&sandbox, file), json!({"pair": 39, "outer": 25, "inner": 5}), "{file}");
        let info = sandbox.run(&format!("info {file} --format json")).json();
        assert_eq!(json!([info["ranks"], info["messages"], info["diagnostics"]]), json!([2, 1, {}]), "{file}");
    }
    let counters = sandbox.run("counters object.json --format json").json();
    assert!(counters.as_array().unwrap().iter().any(|row| row["name"] == "heap free" && row["max"] == 9.5));
    assert_eq!(sandbox.run("waits object.json --format json").json(), json!([]));
    assert_eq!(sandbox.run("devices object.json --format json").json(), json!([]));
}

#[test]
fn a_broken_event_or_a_cut_loses_only_itself_and_is_counted() {
    let sandbox = Sandbox::new();
    let cut = whole().find(r#"{"ph": "C""#).unwrap() + 9;
    sandbox.put("quote.json", whole().replace("inner", r#"in"ner"#));
    sandbox.put("backslash.json", whole().replace("inner", r"C:\dir"));
    sandbox.put("cut.json", &whole()[..cut]);
    sandbox.put("newline.json", whole().replace("inner", "in\nner"));
    for (file, expected) in [
        ("quote.json", json!({"pair": 39, "outer": 30})),
        ("backslash.json", json!({"pair": 39, "outer": 30})),
        ("cut.json", json!({"pair": 39, "outer": 25, "inner": 5})),
    ] {
        assert_eq!(profile(&sandbox, file), expected);
        let info = sandbox.run(&format!("info {file} --format json"));
        info.says(0, &[file]);
        assert_eq!(info.json()["diagnostics"], json!({"events_lost": 1}), "{file}");
    }
    assert_eq!(profile(&sandbox, "newline.json")["in\nner"], 5);
}

#[test]
fn no_mutation_of_a_file_crashes() {
    let sandbox = Sandbox::new();
    let mut random = fastrand::Rng::with_seed(16);
    for round in 0..120 {
        let mut bytes = if round % 2 == 0 { whole() } else { super::pytorch::Rank::new(0).json() }.into_bytes();
        for _ in 0..random.usize(1..6) {
            let at = random.usize(..bytes.len());
            let piece = ["\"", "{", "}", "]", "-", "99999999999999", "e99", "\\", ""][random.usize(..9)];
            bytes.splice(at..at + random.usize(..2), piece.bytes());
        }
        sandbox.put("mutated.json", &bytes);
        let outcome = sandbox.run("findings mutated.json");
        assert!(matches!(outcome.code, Some(0 | 1)) && !outcome.err.contains("panic"), "{round}: {}", outcome.err);
    }
}

#[test]
fn our_own_export_comes_back_and_is_never_written_over() {
    let sandbox = Sandbox::with_example();
    sandbox.run("export run -o out.json").says(0, &[]);
    assert_eq!(profile(&sandbox, "out.json")["relax_grid"], profile(&sandbox, "run")["relax_grid"]);
    assert_eq!(sandbox.run("info out.json --format json").json()["messages"], 98);
    sandbox.run("export out.json -o out.json").says(1, &["never writes"]);
}

#[test]
fn other_json_is_refused_with_what_would_do() {
    let sandbox = Sandbox::new();
    sandbox.put("config.json", r#"{"nodes": []}"#);
    sandbox.run("info config.json").says(1, &["config.json holds no events", "traceEvents"]);
}
