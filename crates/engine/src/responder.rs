//! One query's link to whoever asked it. It stays on the asking thread, while the work may run elsewhere.

use model::query::Reply;
use model::{Cancel, Cancelled, Failure, Priority, Question};

pub struct Responder<'a> {
    pub priority: Priority,
    pub cancel: &'a Cancel,
    pub receive: &'a mut dyn FnMut(Reply),
}

impl Responder<'_> {
    /// Runs `work` at the query's priority. What it made is dropped if the query was cancelled meanwhile.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T, Cancelled> {
        self.cancel.check()?;
        let result = platform::run_at(self.priority, work);
        self.cancel.check()?;
        Ok(result)
    }

    pub fn reply<Q: Question>(&mut self, answer: Q::Answer) {
        (self.receive)(Q::reply(answer));
    }

    /// Runs `work`, and replies with what it gives for the question.
    pub fn answer<Q: Question + Sync, E: Into<Failure> + Send>(
        &mut self,
        question: &Q,
        work: impl FnOnce(&Q) -> Result<Q::Answer, E> + Send,
    ) -> Result<(), Failure> {
        let answer = self.run(|| work(question))?.map_err(Into::into)?;
        self.reply::<Q>(answer);
        Ok(())
    }
}
