//! Looking for something to select.

use model::query::{Find, Found, StepAt, Subject, Target};
use model::{Asker, Failure};
use scene::Hit;

#[derive(Clone, PartialEq)]
pub enum Goal {
    Target(Target),
    /// What a picture of the timeline shows at a point.
    Hit(Hit),
    /// What the pane of logical time shows at a point.
    Step(StepAt),
}

impl Goal {
    pub fn find(self, asker: &Asker, subject: Subject) -> Result<Option<Found>, Failure> {
        match self {
            Goal::Target(target) => asker.ask(Find { subject, target }),
            Goal::Hit(hit) => hit.find(asker, &subject),
            Goal::Step(question) => match asker.ask(question)? {
                Some(event) => asker.ask(Find { subject, target: Target::Item(event.item) }),
                None => Ok(None),
            },
        }
    }
}

/// What happens to the thing that is found.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Select,
    /// Selects it, and scrolls to its lane.
    Mark,
    /// Selects it, and zooms to it.
    Frame,
    /// Selects it and moves as little as is needed to see it, with a way back.
    Reveal,
}

/// What happens if nothing is found.
#[derive(Clone, Copy, PartialEq)]
pub enum IfMissing {
    Ignore,
    Deselect,
    SaySo,
}

pub struct Lookup {
    pub subject: Subject,
    pub goal: Goal,
    pub effect: Effect,
    pub if_missing: IfMissing,
}

impl Lookup {
    pub fn new(subject: Subject, target: Target, effect: Effect) -> Self {
        Lookup { subject, goal: Goal::Target(target), effect, if_missing: IfMissing::SaySo }
    }
}
