//! A [`Source`] that stands for a slow connection: every query, reply and failure is encoded, delayed and decoded.
//!
//! Nothing is shared between its two sides, so what works through it needs no more than the seam.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use model::query::{Query, Reply};
use model::{Cancel, Failure, Priority, Source};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Replies that may be on their way. With more, the far side waits, as it would for a pipe.
const REPLIES_IN_FLIGHT: usize = 8;
const CANCEL_CHECK_INTERVAL: Duration = Duration::from_millis(2);

pub struct Relay {
    far_source: Arc<dyn Source>,
    /// In each direction.
    delay: Duration,
}

#[derive(Serialize, Deserialize)]
struct Request {
    query: Query,
    priority: Priority,
}

#[derive(Serialize, Deserialize)]
enum Response {
    Reply(Reply),
    End(Result<(), Failure>),
}

struct Packet {
    /// None if the value has no encoding.
    bytes: Option<Vec<u8>>,
    arrives: Instant,
}

impl Packet {
    fn receive<T: DeserializeOwned>(self) -> Result<T, Failure> {
        thread::sleep(self.arrives.saturating_duration_since(Instant::now()));
        self.bytes.and_then(|bytes| postcard::from_bytes(&bytes).ok()).ok_or(Failure::Protocol)
    }
}

impl Relay {
    pub fn new(far_source: Arc<dyn Source>, delay: Duration) -> Self {
        Relay { far_source, delay }
    }

    fn send(&self, value: &impl Serialize) -> Packet {
        Packet { bytes: postcard::to_stdvec(value).ok(), arrives: Instant::now() + self.delay }
    }

    /// The far side of one query.
    fn serve(&self, request: Packet, cancel: &Cancel, responses: SyncSender<Packet>) {
        let respond = |response: Response| {
            if responses.send(self.send(&response)).is_err() {
                cancel.set();
            }
        };
        let outcome = request.receive().and_then(|Request { query, priority }| {
            self.far_source.ask(query, priority, cancel, &mut |reply| respond(Response::Reply(reply)))
        });
        respond(Response::End(outcome));
    }
}

impl Source for Relay {
    fn ask(
        &self,
        query: Query,
        priority: Priority,
        cancel: &Cancel,
        receive: &mut dyn FnMut(Reply),
    ) -> Result<(), Failure> {
        let request = self.send(&Request { query, priority });
        let far_cancel = Cancel::default();
        thread::scope(|threads| {
            let (sender, responses) = mpsc::sync_channel(REPLIES_IN_FLIGHT);
            threads.spawn(|| self.serve(request, &far_cancel, sender));
            loop {
                if cancel.is_set() {
                    far_cancel.set();
                    return Err(Failure::Cancelled);
                }
                match responses.recv_timeout(CANCEL_CHECK_INTERVAL) {
                    Ok(packet) => match packet.receive()? {
                        Response::Reply(reply) => receive(reply),
                        Response::End(outcome) => return outcome,
                    },
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return Err(Failure::Protocol),
                }
            }
        })
    }
}

#[cfg(test)]
mod tests;
