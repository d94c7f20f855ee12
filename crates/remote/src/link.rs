//! One login, through which several threads ask at once.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, ChildStdout};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender, TrySendError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use model::query::{Query, Reply};
use model::{Cancel, Failure, Priority, text};

use crate::ssh::Ssh;
use crate::wire::{self, Content, QueryId, Request, Response, SessionId};

/// Where each query's responses go. Nothing once the pipe has ended.
type Waiting = Mutex<Option<HashMap<QueryId, SyncSender<Content>>>>;

pub struct Link {
    requests: Mutex<ChildStdin>,
    waiting: Arc<Waiting>,
    next_id: AtomicU64,
    ssh: Mutex<Ssh>,
}

pub enum AskError {
    Dropped,
    Failed(Failure),
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn receive<T>(receiver: &Receiver<T>, cancel: &Cancel) -> Result<T, AskError> {
    const CANCEL_CHECK_INTERVAL: Duration = Duration::from_millis(2);
    while !cancel.is_set() {
        match receiver.recv_timeout(CANCEL_CHECK_INTERVAL) {
            Ok(value) => return Ok(value),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Err(AskError::Dropped),
        }
    }
    Err(AskError::Failed(Failure::Cancelled))
}

/// The version that the far side greets with, after whatever else it prints.
fn read_greeting(input: &mut impl BufRead) -> Option<String> {
    const MOST_NOISE: u64 = 16 << 20;
    let mut lines = input.take(MOST_NOISE).split(b'\n').map_while(Result::ok);
    lines.find_map(|line| Some(String::from_utf8_lossy(line.strip_prefix(wire::GREETING.as_bytes())?).into_owned()))
}

/// It never waits for an asker, so a slow one holds up no other.
fn hand_out(mut input: BufReader<ChildStdout>, waiting: &Waiting) {
    while let Ok(Response { id, content }) = wire::read_frame(&mut input, wire::MOST_RESPONSE_BYTES) {
        let sender = locked(waiting).as_ref().and_then(|waiting| waiting.get(&id).cloned());
        if sender.is_some_and(|sender| matches!(sender.try_send(content), Err(TrySendError::Full(_)))) {
            break;
        }
    }
    *locked(waiting) = None;
}

impl Link {
    /// It has no time limit, since a person may be typing a password, or a job waiting in a queue.
    pub fn over(mut ssh: Ssh, host: &str, cancel: &Cancel) -> Result<Link, Failure> {
        let (requests, responses) = ssh.child.stdin.take().zip(ssh.child.stdout.take()).ok_or(Failure::Protocol)?;
        let waiting = Arc::new(Mutex::new(Some(HashMap::new())));
        let (greeted, greeting) = mpsc::channel();
        let for_reader = waiting.clone();
        std::thread::spawn(move || {
            let mut input = BufReader::new(responses);
            if read_greeting(&mut input).is_some_and(|version| greeted.send(version).is_ok()) {
                hand_out(input, &for_reader);
            }
        });
        match receive(&greeting, cancel) {
            Ok(version) if version == wire::VERSION => {
                Ok(Link { requests: Mutex::new(requests), waiting, next_id: AtomicU64::new(0), ssh: Mutex::new(ssh) })
            }
            Ok(version) => Err(Failure::CannotOpen {
                message: format!(
                    "The tracelane on {host} is another version: {}, and this one is {}.\nInstall the same on both, or give the path of one \
                     that is with --remote-program.",
                    text::shortened(&version, 40),
                    wire::VERSION
                ),
            }),
            Err(AskError::Dropped) => Err(ssh.why_it_failed()),
            Err(AskError::Failed(failure)) => Err(failure),
        }
    }

    pub fn is_alive(&self) -> bool {
        locked(&self.waiting).is_some()
    }

    /// What ssh or the far side said last, once the link is dead.
    pub fn last_words(&self) -> String {
        locked(&self.ssh).last_words()
    }

    pub fn new_session(&self) -> SessionId {
        SessionId(self.next_id.fetch_add(1, Relaxed))
    }

    pub fn close(&self, session: SessionId) {
        _ = self.send(&Request::Close(session));
    }

    fn send(&self, request: &Request) -> io::Result<()> {
        let frame = wire::frame(request)?;
        locked(&self.requests).write_all(&frame).inspect_err(|_| *locked(&self.waiting) = None)
    }

    pub fn ask(
        &self,
        session: SessionId,
        query: Query,
        priority: Priority,
        cancel: &Cancel,
        take: &mut dyn FnMut(Reply),
    ) -> Result<(), AskError> {
        let id = QueryId(self.next_id.fetch_add(1, Relaxed));
        // With room for the end.
        let (sender, responses) = mpsc::sync_channel(wire::REPLIES_IN_FLIGHT + 1);
        locked(&self.waiting).as_mut().ok_or(AskError::Dropped)?.insert(id, sender);
        // A failure to send ends all queries, and so shows below.
        _ = self.send(&Request::Ask { id, session, query: Box::new(query), priority });
        let outcome = loop {
            match receive(&responses, cancel) {
                Ok(Content::Reply(reply)) => {
                    _ = self.send(&Request::Taken(id));
                    take(reply);
                }
                Ok(Content::End(outcome)) => break outcome.map_err(AskError::Failed),
                Err(error) => {
                    _ = self.send(&Request::Cancel(id));
                    break Err(error);
                }
            }
        };
        if let Some(waiting) = locked(&self.waiting).as_mut() {
            waiting.remove(&id);
        }
        outcome
    }
}
