//! Stands in for ssh over a slow network, and notes the size of all that comes back.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use model::query::Reply;
use remote::wire::{self, Content, Response};

use crate::timing::BINARY;

pub const ARGUMENT: &str = "slow-link";
/// A line for each frame: its bytes, and `picture` or `other`.
pub const LOG: &str = "frames.log";

const ONE_WAY: Duration = Duration::from_millis(25);
const BYTES_PER_SECOND: f64 = 20e6 / 8.0;

struct Packet {
    sent: Instant,
    bytes: Vec<u8>,
}

fn line_to(mut output: impl Write + Send + 'static) -> Sender<Packet> {
    let (sender, packets) = mpsc::channel();
    thread::spawn(move || -> io::Result<()> {
        let mut busy_until = Instant::now();
        for Packet { sent, bytes } in packets {
            busy_until = busy_until.max(sent) + Duration::from_secs_f64(bytes.len() as f64 / BYTES_PER_SECOND);
            thread::sleep((busy_until + ONE_WAY).saturating_duration_since(Instant::now()));
            output.write_all(&bytes)?;
            output.flush()?;
        }
        Ok(())
    });
    sender
}

fn next_frame(input: &mut impl Read) -> Option<Packet> {
    let mut length = [0; 4];
    input.read_exact(&mut length).ok()?;
    let mut bytes = length.to_vec();
    input.take(u32::from_le_bytes(length).into()).read_to_end(&mut bytes).ok()?;
    Some(Packet { sent: Instant::now(), bytes })
}

pub fn stand_in_for_ssh() {
    let mut server = Command::new(BINARY).arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let up = line_to(server.stdin.take().unwrap());
    thread::spawn(move || while next_frame(&mut io::stdin()).is_some_and(|packet| up.send(packet).is_ok()) {});

    let mut responses = BufReader::new(server.stdout.take().unwrap());
    for line in responses.by_ref().lines().take(2) {
        println!("{}", line.unwrap());
    }
    let down = line_to(io::stdout());
    let mut log = File::create(LOG).unwrap();
    while let Some(packet) = next_frame(&mut responses) {
        let frame = packet.bytes.clone();
        _ = down.send(packet);
        let response = wire::read_frame(&mut &frame[..], wire::MOST_RESPONSE_BYTES);
        let is_picture = matches!(response, Ok(Response { content: Content::Reply(Reply::Timeline(_)), .. }));
        writeln!(log, "{} {}", frame.len(), if is_picture { "picture" } else { "other" }).unwrap();
    }
    server.wait().unwrap();
}
