//! A server whose replies are damaged on their way to a command. `tests/window` damages the queries.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};

use remote::wire::{self, Content, Response};
use synthetic::mutated;

use super::super::sandbox::{BINARY, Outcome, Sandbox};
use super::{Ending, tally};

/// Damages some frames. Where one no longer decodes, its damaged bytes are the last that are sent.
fn pass_on(sandbox: &Sandbox, random: &mut fastrand::Rng) -> io::Result<()> {
    let mut honest = BufReader::new(File::open(sandbox.path("honest"))?);
    let mut damaged = File::options().write(true).open(sandbox.path("damaged"))?;
    for line in (&mut honest).lines().take(2) {
        writeln!(damaged, "{}", line?)?;
    }
    loop {
        let mut response: Response = wire::read_frame(&mut honest, wire::MOST_RESPONSE_BYTES)?;
        if let Content::Reply(reply) = &mut response.content
            && random.bool()
        {
            let encoded = postcard::to_stdvec(reply).unwrap();
            // A reply that decodes gets further.
            match (0..4).find_map(|_| postcard::from_bytes(&mutated(&encoded, random)).ok()) {
                Some(nonsense) => *reply = nonsense,
                None => return damaged.write_all(&mutated(&wire::frame(&response)?, random)),
            }
        }
        damaged.write_all(&wire::frame(&response)?)?;
    }
}

#[test]
fn replies() {
    let far = Sandbox::new();
    synthetic::medley().write(&far.path("run")).unwrap();
    far.put_script(
        "ssh",
        &format!("mkdir once || exit 255; exec 3<&0; '{BINARY}' serve <&3 >honest 2>&- & exec cat damaged"),
    );
    let endings = tally("replies", 60, |trial| {
        Outcome::of(trial.sandbox.command("mkfifo").args(["honest", "damaged"])).says(0, &[]);
        let command = trial.pick_command(&format!("far:{}", far.path("run").display()));
        let mut client = trial.capped(&command);
        let outcome = std::thread::scope(|threads| {
            // It ends with either pipe.
            threads.spawn(|| pass_on(&trial.sandbox, &mut trial.random));
            Outcome::of(client.env("TRACELANE_SSH", far.path("ssh")))
        });
        let is_explained = outcome.code == Some(1) && outcome.err.contains("tracelane: ");
        trial.ending(command, outcome, is_explained)
    });
    assert_eq!(endings, [Ending::Opened, Ending::Refused]);
}
