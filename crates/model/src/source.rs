//! The seam between the front ends and the data.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::query::{Query, Reply};
use crate::{Cancel, Failure};

/// How much a query's work gives way to other work on the same cores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Priority {
    #[default]
    Normal,
    /// For pictures, since software OpenGL draws frames on the same cores.
    BelowFrames,
    /// For pictures that outlast several frames.
    Low,
    /// For the window's analysis, which pictures must not queue behind either.
    Idle,
}

/// Answers queries about one archive. Dropping it frees the archive.
pub trait Source: Send + Sync {
    /// Blocks until the last reply has gone to `receive`, on the calling thread. Several threads may ask at once.
    ///
    /// Once `cancel` is set, the work stops and this fails with [`Failure::Cancelled`].
    fn ask(
        &self,
        query: Query,
        priority: Priority,
        cancel: &Cancel,
        receive: &mut dyn FnMut(Reply),
    ) -> Result<(), Failure>;
}

/// Makes a source for each archive that is opened.
pub type Connect = Arc<dyn Fn() -> Arc<dyn Source> + Send + Sync>;

/// One kind of [`Query`], with the type of its replies.
pub trait Question: Into<Query> + Clone + PartialEq + Send + 'static {
    type Answer: Send + Sync + 'static;

    fn reply(answer: Self::Answer) -> Reply;

    /// None if the reply is to another kind of query.
    fn answer(reply: Reply) -> Option<Self::Answer>;
}

/// Asks a source typed questions, all at one priority and cancelled together.
#[derive(Clone)]
pub struct Asker {
    pub source: Arc<dyn Source>,
    pub priority: Priority,
    pub cancel: Cancel,
}

impl Asker {
    pub fn new(source: Arc<dyn Source>) -> Self {
        Asker { source, priority: Priority::Normal, cancel: Cancel::default() }
    }

    /// The only answer, or the last of several.
    pub fn ask<Q: Question>(&self, question: Q) -> Result<Q::Answer, Failure> {
        let mut last = None;
        self.stream(question, |answer| {
            last = Some(answer);
            Ok::<(), Failure>(())
        })?;
        last.ok_or(Failure::Protocol)
    }

    /// Hands over each answer as it comes. An error from `receive` cancels this asker, and is returned.
    pub fn stream<Q: Question, E: From<Failure>>(
        &self,
        question: Q,
        mut receive: impl FnMut(Q::Answer) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut received = Ok(());
        let asked = self.source.ask(question.into(), self.priority, &self.cancel, &mut |reply| {
            if received.is_ok() {
                received = Q::answer(reply).map_or(Err(Failure::Protocol.into()), &mut receive);
            }
            if received.is_err() {
                self.cancel.set();
            }
        });
        received?;
        Ok(asked?)
    }
}
