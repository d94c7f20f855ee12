//! Every report as people read it. `INSTA_UPDATE=always` accepts a change.

use super::sandbox::Sandbox;

/// What each command prints, under its own line.
fn transcript(sandbox: &Sandbox, commands: &[&str]) -> String {
    let folder = sandbox.path("run").canonicalize().unwrap();
    let mut transcript = String::new();
    for command in commands {
        let outcome = sandbox.run(command);
        outcome.says(0, &[]);
        transcript += &format!("$ tracelane {command}\n{}{}\n", outcome.out, outcome.err);
    }
    transcript.replace(folder.to_str().unwrap(), "run")
}

/// Both test programs compare with the same files.
fn assert_snapshot(name: &str, transcript: &str) {
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, transcript);
    });
}

#[test]
fn the_tables_of_the_example() {
    let sandbox = Sandbox::with_example();
    let commands = [
        "profile run",
        "profile run --from 20ms --to 30ms --ranks 4-7 --group MPI",
        "messages run --comm writers",
        "messages run --comm writers --format csv",
        "messages run --comm writers --format json",
        "collectives run --ranks 0",
        "matrix run --comm south_row",
        "events run --ranks 5 --from 9ms --to 11ms",
        "compare run run --group OpenMP",
    ];
    assert_snapshot("example_tables", &transcript(&sandbox, &commands));
}

#[test]
fn the_diagnosis_of_the_example() {
    let sandbox = Sandbox::with_example();
    let commands = [
        "findings run",
        "waits run",
        "causes run --ranks 4",
        "critical-path run --ranks 5",
        "efficiency run --parts 3",
    ];
    assert_snapshot("example_diagnosis", &transcript(&sandbox, &commands));
}

#[test]
fn the_tables_of_other_records() {
    let sandbox = Sandbox::new();
    synthetic::medley().write(&sandbox.path("run")).unwrap();
    let commands = [
        "profile run",
        "transfers run --per-rank",
        "devices run",
        "counters run --derive ipc=instructions/cycles",
        "io run",
        "events run --ranks 1",
        "glossary run --group MPI",
    ];
    assert_snapshot("medley_tables", &transcript(&sandbox, &commands));
}
