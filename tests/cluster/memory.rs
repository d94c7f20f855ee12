//! Under any cap on memory a command either works, or ends with status 1 and advice.

use synthetic::{Archive, Envelope, Record, Simulation, WORLD};

use crate::commands::sandbox::{BINARY, Outcome, Sandbox};

pub fn ping_pong(messages: usize) -> Archive {
    let mut run = Simulation::new(2, 0);
    for message in 0..messages {
        run.message(message % 2, 1 - message % 2, 8);
    }
    run.finish()
}

fn outstanding(requests: u64) -> Archive {
    let mut archive = Archive::mpi(2, 2);
    for rank in 0..2 {
        for request in 0..requests {
            let envelope = Envelope { peer: 1 - rank, comm: WORLD, tag: request as u32, bytes: 8 };
            archive.record(rank as usize, request, Record::Isend(envelope, request));
        }
    }
    archive
}

fn capped(sandbox: &Sandbox, kibibytes: u32, command: &str) -> Outcome {
    let line = format!("ulimit -v {kibibytes}; exec \"$0\" {command}");
    Outcome::of(sandbox.command("sh").args(["-c", &line, BINARY]).env("RAYON_NUM_THREADS", "2"))
}

#[test]
fn no_cap_aborts_a_command() {
    for (archive, command) in [(ping_pong(1_000_000), "findings run"), (outstanding(1_000_000), "info run")] {
        let sandbox = Sandbox::new();
        archive.write(&sandbox.path("run")).unwrap();
        let expected = sandbox.run(command).out;
        let mut statuses = Vec::new();
        for cap in (1..=9).map(|step| step * 100_000).chain([4_000_000]) {
            let outcome = capped(&sandbox, cap, command);
            if outcome.code == Some(0) {
                assert_eq!(outcome.out, expected, "{command} under {cap}");
            } else {
                outcome.says(1, &["memory", "Raise", "ulimit -v"]);
                assert!(!outcome.err.contains("tracelane index"), "an index needs as much address space");
            }
            statuses.extend(outcome.code);
        }
        assert!(statuses.starts_with(&[1]) && statuses.ends_with(&[0]), "{statuses:?}");
    }
}

#[test]
fn an_index_of_a_million_messages_is_built_and_used_under_400_mb() {
    let sandbox = Sandbox::new();
    ping_pong(1_000_000).write(&sandbox.path("run")).unwrap();
    capped(&sandbox, 400_000, "index run").says(0, &[]);
    let indexed = capped(&sandbox, 400_000, "findings run");
    indexed.says(0, &[]);
    assert!(sandbox.uses_index());
    assert_eq!(indexed.out, sandbox.run("findings run --no-index").out);
}
