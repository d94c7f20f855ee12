//! One archive on another machine. After a dropped connection it is opened there again, as it was.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use model::query::{Access, Loading, Query, Reply};
use model::{Cancel, Failure, Priority, Span, TrackId};

use crate::hosts::Hosts;
use crate::link::{AskError, Link, locked};
use crate::wire::SessionId;

/// Between logins that fail. Each may ask for a password.
const PAUSE: Duration = Duration::from_secs(2);

struct Attachment {
    link: Arc<Link>,
    id: SessionId,
}

impl Attachment {
    fn new(link: Arc<Link>) -> Arc<Self> {
        Arc::new(Attachment { id: link.new_session(), link })
    }
}

impl Drop for Attachment {
    fn drop(&mut self) {
        self.link.close(self.id);
    }
}

/// What of an answer the ids in later queries rely on.
#[derive(Clone, Copy, PartialEq)]
enum Basis {
    Run { span: Span, lanes: usize, functions: usize, events: u64 },
    Track(TrackId),
}

impl Basis {
    fn of(reply: &Reply) -> Option<Basis> {
        match reply {
            Reply::Open(loading) => {
                let Loading::Done(run) = &**loading else { return None };
                Some(Basis::Run {
                    span: run.clock.run,
                    lanes: run.lanes.len(),
                    functions: run.functions.len(),
                    events: run.events(),
                })
            }
            Reply::DeriveTrack(track) => Some(Basis::Track(track.id)),
            _ => None,
        }
    }
}

/// A query that changed what the far side holds.
#[derive(Clone)]
struct Step {
    query: Query,
    basis: Basis,
}

struct State {
    attachment: Arc<Attachment>,
    steps: Vec<Step>,
    last_failure: Option<(Instant, Failure)>,
}

pub struct Session {
    pub host: String,
    hosts: Arc<Hosts>,
    state: Mutex<State>,
}

impl Session {
    pub fn new(host: String, hosts: Arc<Hosts>, cancel: &Cancel) -> Result<Self, Failure> {
        let attachment = Attachment::new(hosts.link_to(&host, cancel)?);
        Ok(Session { host, hosts, state: Mutex::new(State { attachment, steps: Vec::new(), last_failure: None }) })
    }

    fn lost(&self, cause: &Failure) -> Failure {
        let may_pass = matches!(cause, Failure::Disconnected { may_pass: true, .. });
        Failure::Disconnected { message: format!("The connection to {} is lost. {cause}", self.host), may_pass }
    }

    fn dropped(&self, link: &Link) -> Failure {
        let message = format!(
            "The network failed, or the program there ended or sent what cannot be read. {}\nTry again. A login node may end a \
             process that takes much memory: use an index, or --remote-program srun.",
            link.last_words()
        );
        self.lost(&Failure::CannotOpen { message })
    }

    /// No query's cancelling stops it, or a drag would start login after login.
    fn reconnect(&self, steps: &[Step]) -> Result<Arc<Attachment>, Failure> {
        let cancel = Cancel::default();
        let attachment =
            Attachment::new(self.hosts.link_to(&self.host, &cancel).map_err(|failure| self.lost(&failure))?);
        for Step { mut query, basis } in steps.iter().cloned() {
            if let Query::Open(open) = &mut query
                && open.access == Access::BuildIndex
            {
                open.access = Access::PreferIndex;
            }
            let mut found = None;
            match attachment
                .link
                .ask(attachment.id, query, Priority::Normal, &cancel, &mut |reply| found = Basis::of(&reply))
            {
                Ok(()) if found == Some(basis) => {}
                Ok(()) => {
                    return Err(self.lost(&Failure::CannotOpen {
                        message: "The archive there has changed since.\nOpen it again.".into(),
                    }));
                }
                Err(AskError::Dropped) => return Err(self.dropped(&attachment.link)),
                Err(AskError::Failed(failure)) => return Err(self.lost(&failure)),
            }
        }
        Ok(attachment)
    }

    fn attachment(&self) -> Result<Arc<Attachment>, Failure> {
        let mut state = locked(&self.state);
        if !state.attachment.link.is_alive() {
            if let Some((_, failure)) = state.last_failure.as_ref().filter(|(when, _)| when.elapsed() < PAUSE) {
                return Err(failure.clone());
            }
            let outcome = self.reconnect(&state.steps);
            state.last_failure = outcome.as_ref().err().map(|failure| (Instant::now(), failure.clone()));
            state.attachment = outcome?;
        }
        Ok(state.attachment.clone())
    }

    /// A query that loses its connection before any reply is asked once more.
    pub fn ask(
        &self,
        query: Query,
        priority: Priority,
        cancel: &Cancel,
        receive: &mut dyn FnMut(Reply),
    ) -> Result<(), Failure> {
        let mut has_replies = false;
        let mut is_first_attempt = true;
        loop {
            let attachment = self.attachment()?;
            let outcome = attachment.link.ask(attachment.id, query.clone(), priority, cancel, &mut |reply| {
                has_replies = true;
                if let Some(basis) = Basis::of(&reply) {
                    locked(&self.state).steps.push(Step { query: query.clone(), basis });
                }
                receive(reply);
            });
            match outcome {
                Ok(()) => return Ok(()),
                Err(AskError::Failed(failure)) => return Err(failure),
                Err(AskError::Dropped) if is_first_attempt && !has_replies => is_first_attempt = false,
                Err(AskError::Dropped) => return Err(self.dropped(&attachment.link)),
            }
        }
    }
}
