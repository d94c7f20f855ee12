//! Watches what a window asks, and holds queries back, so that no test depends on how long one takes.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, ThreadId};
use std::time::Duration;

use engine::Engine;
use model::query::{Query, Reply};
use model::{Cancel, Connect, Failure, Priority, Source};
use relay::Relay;

#[derive(Default)]
pub struct Log {
    /// On the window's side of any relay, one for each query.
    pub asking_threads: Vec<ThreadId>,
    /// Those that dropped a source, and with it an archive.
    pub freeing_threads: Vec<ThreadId>,
    /// On the engine's side, as are the rest.
    pub asked: Vec<Query>,
    pub cancelled: Vec<Query>,
    /// How many queries are waiting to be let through.
    pub held: usize,
    /// The length of each page of a table.
    pub page_rows: Vec<usize>,
    /// Such queries reach the engine only once this is lifted, or they are cancelled.
    pub holds: Option<fn(&Query) -> bool>,
}

#[derive(Clone, Default)]
pub struct Spy {
    log: Arc<Mutex<Log>>,
}

impl Spy {
    pub fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap()
    }

    /// The program `ssh` beside `cache` stands in for the real one.
    pub fn connect(&self, cache: PathBuf, relay_ms: Option<u64>) -> Connect {
        let options = remote::Options { ssh: cache.with_file_name("ssh").display().to_string(), ..Default::default() };
        let anywhere = remote::routed(self.local(cache, relay_ms), options);
        let spy = self.clone();
        Arc::new(move || Arc::new(WindowSide { source: anywhere(), spy: spy.clone() }))
    }

    fn local(&self, cache: PathBuf, relay_ms: Option<u64>) -> Connect {
        let spy = self.clone();
        Arc::new(move || -> Arc<dyn Source> {
            let engine = Arc::new(EngineSide { engine: Engine::new(Some(cache.clone())), spy: spy.clone() });
            match relay_ms {
                Some(delay) => Arc::new(Relay::new(engine, Duration::from_millis(delay))),
                None => engine,
            }
        })
    }

    fn holds(&self, query: &Query) -> bool {
        self.log().holds.is_some_and(|holds| holds(query))
    }
}

struct WindowSide {
    source: Arc<dyn Source>,
    spy: Spy,
}

impl Source for WindowSide {
    fn ask(
        &self,
        query: Query,
        priority: Priority,
        cancel: &Cancel,
        send: &mut dyn FnMut(Reply),
    ) -> Result<(), Failure> {
        self.spy.log().asking_threads.push(thread::current().id());
        self.source.ask(query, priority, cancel, send)
    }
}

impl Drop for WindowSide {
    fn drop(&mut self) {
        if let Ok(mut log) = self.spy.log.lock() {
            log.freeing_threads.push(thread::current().id());
        }
    }
}

struct EngineSide {
    engine: Engine,
    spy: Spy,
}

impl Source for EngineSide {
    fn ask(
        &self,
        query: Query,
        priority: Priority,
        cancel: &Cancel,
        send: &mut dyn FnMut(Reply),
    ) -> Result<(), Failure> {
        self.spy.log().asked.push(query.clone());
        if self.spy.holds(&query) {
            self.spy.log().held += 1;
            while self.spy.holds(&query) && !cancel.is_set() {
                thread::sleep(Duration::from_millis(1));
            }
            self.spy.log().held -= 1;
        }
        let outcome = self.engine.ask(query.clone(), priority, cancel, &mut |reply| {
            if let Reply::Table(page) = &reply {
                self.spy.log().page_rows.push(page.rows.len());
            }
            send(reply);
        });
        if outcome == Err(Failure::Cancelled) {
            self.spy.log().cancelled.push(query);
        }
        outcome
    }
}
