//! The answer to a question that keeps changing.

use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use model::{Asker, Failure, Priority, Question};

use super::connection::Connection;
use super::jobs::Job;

/// One of the model's questions, or a few of them with what is made of their answers, such as a picture.
pub trait Task: Clone + PartialEq + Send + 'static {
    type Output: Send + Sync + 'static;

    fn run(self, asker: &Asker) -> Result<Self::Output, Failure>;
}

impl<Q: Question> Task for Q {
    type Output = Q::Answer;

    fn run(self, asker: &Asker) -> Result<Q::Answer, Failure> {
        asker.ask(self)
    }
}

/// What becomes of a running query when the question changes.
#[derive(Clone, Copy, PartialEq)]
pub enum Superseded {
    Cancel,
    /// For pictures. If none has arrived for a while it finishes first, or else a long drag would see none at all.
    CancelUnlessStarved,
    /// For cheap questions that follow the pointer. It runs on until a newer one is answered, so the answers lag by
    /// one query however long the pointer moves.
    Overtake,
}

const STARVED_AFTER: Duration = Duration::from_millis(250);
const MOST_OVERLAPPING: usize = 8;

pub struct Answered<T: Task> {
    pub question: T,
    pub answer: T::Output,
}

struct Running<T: Task> {
    question: T,
    job: Job<T::Output>,
}

/// The newest question wins, and the last answer stays until then. Dropping it cancels what runs.
pub struct Latest<T: Task> {
    /// The oldest first.
    running: Vec<Running<T>>,
    /// Since when something has run without an answer.
    waiting_since: Instant,
    last: Option<Arc<Answered<T>>>,
    /// It is not asked again, which would repeat its notice in every frame.
    failed: Option<T>,
    /// Of the connection, when it was last asked.
    recoveries: usize,
}

impl<T: Task> Default for Latest<T> {
    fn default() -> Self {
        Latest { running: Vec::new(), waiting_since: Instant::now(), last: None, failed: None, recoveries: 0 }
    }
}

impl<T: Task> Latest<T> {
    /// The last answer, which may be to an earlier question.
    pub fn last(&self) -> Option<Arc<Answered<T>>> {
        self.last.clone()
    }

    /// Whether the question has been answered, or has failed.
    pub fn is_settled(&self, question: &T) -> bool {
        self.last.as_ref().is_some_and(|last| last.question == *question) || self.failed.as_ref() == Some(question)
    }

    /// Returns the last answer.
    pub fn ask(&mut self, connection: &Connection, question: T, superseded: Superseded) -> Option<Arc<Answered<T>>> {
        self.ask_at(Priority::Normal, connection, question, superseded)
    }

    pub fn ask_at(
        &mut self,
        priority: Priority,
        connection: &Connection,
        question: T,
        superseded: Superseded,
    ) -> Option<Arc<Answered<T>>> {
        self.collect();
        let recoveries = connection.outage().recoveries();
        if std::mem::replace(&mut self.recoveries, recoveries) != recoveries {
            self.failed = None;
        }
        if self.is_settled(&question) {
            self.running.clear();
        } else if self.running.last().is_none_or(|newest| newest.question != question) && self.make_room(superseded) {
            let task = question.clone();
            self.running.push(Running { question, job: connection.start(priority, |asker| task.run(asker)) });
        }
        self.last()
    }

    /// Cancels what `question` supersedes, but does not ask it yet. Returns the last answer.
    pub fn put_off(&mut self, question: &T) -> Option<Arc<Answered<T>>> {
        self.collect();
        self.running.retain(|running| running.question == *question);
        self.last()
    }

    pub fn cancel(&mut self) {
        self.running.clear();
    }

    /// Gives the newest query so much time to end.
    pub fn wait(&mut self, patience: Duration) {
        if let Some(Poll::Ready(answer)) = self.running.last().map(|newest| newest.job.wait(patience)) {
            self.accept(self.running.len() - 1, answer);
        }
    }

    /// Returns whether a new query may start.
    fn make_room(&mut self, superseded: Superseded) -> bool {
        if self.running.is_empty() {
            self.waiting_since = Instant::now();
        }
        match superseded {
            Superseded::CancelUnlessStarved if self.waiting_since.elapsed() >= STARVED_AFTER => {}
            Superseded::Cancel | Superseded::CancelUnlessStarved => self.running.clear(),
            Superseded::Overtake => self.running.truncate(MOST_OVERLAPPING - 1),
        }
        superseded == Superseded::Overtake || self.running.is_empty()
    }

    fn collect(&mut self) {
        for index in (0..self.running.len()).rev() {
            if let Poll::Ready(answer) = self.running[index].job.poll() {
                return self.accept(index, answer);
            }
        }
    }

    /// Takes the outcome of one query, and cancels the older ones.
    fn accept(&mut self, index: usize, answer: Option<T::Output>) {
        let question = self.running.remove(index).question;
        self.running.drain(..index);
        self.waiting_since = Instant::now();
        self.failed = None;
        match answer {
            Some(answer) => self.last = Some(Arc::new(Answered { question, answer })),
            None => self.failed = Some(question),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;
    use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

    use model::query::{NearestEdge, Query, Reply};
    use model::{Cancel, LaneId, Source, Tick};

    use super::*;
    use crate::work::jobs::Jobs;

    const REFUSED: u64 = 99;

    /// Answers each tick with itself, once it has been let through.
    #[derive(Default)]
    struct Echo {
        highest_let_through: AtomicU64,
        cancelled: Mutex<Vec<u64>>,
    }

    impl Source for Echo {
        fn ask(&self, query: Query, _: Priority, cancel: &Cancel, send: &mut dyn FnMut(Reply)) -> Result<(), Failure> {
            let Query::NearestEdge(NearestEdge { tick, .. }) = query else { return Err(Failure::Protocol) };
            if tick == Tick(REFUSED) {
                return Err(Failure::NotOpen);
            }
            loop {
                let is_let_through = tick.0 <= self.highest_let_through.load(SeqCst);
                if cancel.is_set() {
                    self.cancelled.lock().unwrap().push(tick.0);
                    return Err(Failure::Cancelled);
                }
                if is_let_through {
                    send(NearestEdge::reply(Some(tick)));
                    return Ok(());
                }
                std::thread::sleep(Duration::from_millis(1));
            }
        }
    }

    struct Slot {
        echo: Arc<Echo>,
        connection: Connection,
        latest: Latest<NearestEdge>,
    }

    impl Slot {
        fn new() -> Self {
            let echo = Arc::new(Echo::default());
            let connection = Connection::new(echo.clone(), Jobs::new(&Default::default()));
            Slot { echo, connection, latest: Latest::default() }
        }

        fn ask(&mut self, tick: u64, superseded: Superseded) -> Option<u64> {
            let question = NearestEdge { lane: LaneId(0), tick: Tick(tick) };
            Some(self.latest.ask(&self.connection, question, superseded)?.answer?.0)
        }

        /// Lets all through, and returns those that were cancelled.
        fn release(&self) -> Vec<u64> {
            self.echo.highest_let_through.store(u64::MAX, SeqCst);
            while self.connection.jobs().running() > 0 {
                std::thread::yield_now();
            }
            self.echo.cancelled.lock().unwrap().clone()
        }
    }

    #[test]
    fn the_newest_question_cancels_the_one_before_and_the_last_answer_stays_meanwhile() {
        let mut slot = Slot::new();
        slot.ask(1, Superseded::Cancel);
        assert_eq!(slot.ask(2, Superseded::Cancel), None);
        assert_eq!(slot.release(), [1]);
        assert_eq!(slot.ask(3, Superseded::Cancel), Some(2));
    }

    #[test]
    fn dropping_the_slot_cancels_its_query() {
        let mut slot = Slot::new();
        slot.ask(1, Superseded::Cancel);
        slot.latest = Latest::default();
        assert_eq!(slot.release(), [1]);
    }

    #[test]
    fn a_starved_picture_finishes_before_the_next_is_asked_for() {
        let mut slot = Slot::new();
        slot.ask(1, Superseded::CancelUnlessStarved);
        slot.latest.waiting_since = Instant::now() + Duration::from_secs(3600);
        slot.ask(2, Superseded::CancelUnlessStarved);
        slot.latest.waiting_since = Instant::now() - STARVED_AFTER;
        slot.ask(3, Superseded::CancelUnlessStarved);
        assert_eq!(slot.release(), [1]);
        assert_eq!(slot.ask(3, Superseded::CancelUnlessStarved), Some(2));
        slot.release();
        assert_eq!(slot.ask(3, Superseded::CancelUnlessStarved), Some(3));
    }

    #[test]
    fn a_pointers_question_is_answered_while_newer_ones_run() {
        let mut slot = Slot::new();
        for tick in 1..=3 {
            slot.ask(tick, Superseded::Overtake);
        }
        slot.echo.highest_let_through.store(2, SeqCst);
        while slot.ask(3, Superseded::Overtake) != Some(2) {
            std::thread::yield_now();
        }
        slot.release();
        assert_eq!(slot.ask(3, Superseded::Overtake), Some(3));
    }

    #[test]
    fn a_failure_is_one_notice() {
        let mut slot = Slot::new();
        for _ in 0..3 {
            assert_eq!(slot.ask(REFUSED, Superseded::Cancel), None);
            slot.release();
        }
        assert_eq!(slot.connection.jobs().take_notices(), [Failure::NotOpen.to_string()]);
    }
}
