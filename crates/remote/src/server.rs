//! Answers the queries that come through a pipe, until that ends.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use model::query::{BuildIndex, Query};
use model::{Cancel, Connect, Failure, Priority, Source, SourcePath};

use crate::limits;
use crate::routing::archive_in;
use crate::wire::{self, Content, QueryId, Request, Response, SessionId};

const MOST_SESSIONS: usize = 16;
const MOST_QUERIES: usize = 256;

type Output = Arc<Mutex<dyn Write + Send>>;

struct Running {
    cancel: Cancel,
    /// It holds one item for each reply that has not been taken. Nothing once the query is cancelled.
    untaken: Option<Receiver<()>>,
    thread: JoinHandle<()>,
}

impl Running {
    fn stop(&mut self) {
        self.cancel.set();
        self.untaken = None;
    }
}

struct Answerer {
    id: QueryId,
    source: Arc<dyn Source>,
    output: Output,
    cancel: Cancel,
    untaken: SyncSender<()>,
}

fn send(output: &Output, id: QueryId, content: Content) -> io::Result<()> {
    let frame = wire::frame(&Response { id, content })?;
    let mut output = output.lock().unwrap_or_else(PoisonError::into_inner);
    output.write_all(&frame)?;
    output.flush()
}

impl Answerer {
    fn answer(self, query: Query, priority: Priority) {
        let mut pass_on = |reply| {
            if self.untaken.send(()).is_err() || send(&self.output, self.id, Content::Reply(reply)).is_err() {
                self.cancel.set();
            }
        };
        // A query may name a lane or a call that does not exist.
        let outcome =
            panic::catch_unwind(AssertUnwindSafe(|| self.source.ask(query, priority, &self.cancel, &mut pass_on)));
        // If the pipe is gone, so is whoever asked.
        _ = send(&self.output, self.id, Content::End(outcome.unwrap_or(Err(Failure::Protocol))));
    }
}

/// No shell has seen the path.
fn expand_home(path: &mut SourcePath) {
    if let Some((home, rest)) = std::env::home_dir().zip(path.strip_prefix("~").ok()) {
        *path = home.join(rest).into();
    }
}

struct Server<'a> {
    connect: &'a Connect,
    output: Output,
    sessions: HashMap<SessionId, Arc<dyn Source>>,
    running: HashMap<QueryId, Running>,
}

impl Server<'_> {
    fn start(&mut self, id: QueryId, session: SessionId, mut query: Query, priority: Priority) -> io::Result<()> {
        self.running.retain(|_, running| !running.thread.is_finished());
        let has_room = self.running.len() < MOST_QUERIES
            && (self.sessions.len() < MOST_SESSIONS || self.sessions.contains_key(&session));
        if !has_room || self.running.contains_key(&id) || !limits::admit(&query) {
            return send(&self.output, id, Content::End(Err(Failure::Protocol)));
        }
        if let Some(path) = archive_in(&mut query) {
            expand_home(path);
        }
        if let Query::BuildIndex(BuildIndex { folder: Some(folder), .. }) = &mut query {
            expand_home(folder);
        }
        let source = self.sessions.entry(session).or_insert_with(|| (self.connect)()).clone();
        let (sender, untaken) = mpsc::sync_channel(wire::REPLIES_IN_FLIGHT);
        let cancel = Cancel::default();
        let answerer = Answerer { id, source, output: self.output.clone(), cancel: cancel.clone(), untaken: sender };
        let thread = thread::Builder::new().spawn(move || answerer.answer(query, priority))?;
        self.running.insert(id, Running { cancel, untaken: Some(untaken), thread });
        Ok(())
    }

    fn take_requests(&mut self, mut input: impl Read) -> io::Result<()> {
        loop {
            match wire::read_frame(&mut input, wire::MOST_REQUEST_BYTES)? {
                Request::Ask { id, session, query, priority } => self.start(id, session, *query, priority)?,
                Request::Taken(id) => {
                    _ = self.running.get(&id).and_then(|running| running.untaken.as_ref()?.try_recv().ok())
                }
                Request::Cancel(id) => _ = self.running.get_mut(&id).map(Running::stop),
                Request::Close(session) => _ = self.sessions.remove(&session),
            }
        }
    }

    /// A cancelled index needs a moment to delete its file.
    fn stop_all(&mut self) {
        let deadline = Instant::now() + Duration::from_secs(3);
        for running in self.running.values_mut() {
            running.stop();
        }
        while self.running.values().any(|running| !running.thread.is_finished()) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(5));
        }
    }
}

/// It fails on bytes that are no request.
pub fn serve(input: impl Read, mut output: impl Write + Send + 'static, connect: &Connect) -> io::Result<()> {
    write!(output, "\n{}{}\n", wire::GREETING, wire::VERSION)?;
    output.flush()?;
    platform::fatal::shorten_panics();
    let mut server =
        Server { connect, output: Arc::new(Mutex::new(output)), sessions: HashMap::new(), running: HashMap::new() };
    let outcome = server.take_requests(input);
    server.stop_all();
    // Freeing gigabytes would only delay the end.
    std::mem::forget(server.sessions);
    match outcome {
        Err(error) if matches!(error.kind(), io::ErrorKind::UnexpectedEof | io::ErrorKind::BrokenPipe) => Ok(()),
        other => other,
    }
}
