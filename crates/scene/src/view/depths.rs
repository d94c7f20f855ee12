//! How deep the expanded lanes' call stacks are. Where functions are hidden, only the source can tell.

use std::collections::BTreeSet;

use model::query::{StackDepths, Subject};
use model::{Catalogue, Filter, LaneId};

fn hides_functions(filter: &Filter) -> bool {
    !filter.hidden_functions.is_empty() || !filter.hidden_groups.is_empty()
}

/// The source's last answer. It stands in until the next arrives, so that the rows change only once.
#[derive(Default)]
pub struct Depths {
    /// Its lanes are in rising order.
    answered: Option<StackDepths>,
    depths: Vec<u32>,
}

impl Depths {
    pub fn new(question: StackDepths, depths: Vec<u32>) -> Self {
        Depths { answered: Some(question), depths }
    }

    /// None if the catalogue or the last answer says it all.
    pub fn question(&self, subject: Subject, expanded: &BTreeSet<LaneId>) -> Option<StackDepths> {
        if expanded.is_empty() || !hides_functions(&subject.filter) {
            return None;
        }
        let subject = Subject { with_analysis: false, ..subject };
        let question = StackDepths { subject, lanes: expanded.iter().copied().collect() };
        (self.answered.as_ref() != Some(&question)).then_some(question)
    }

    pub fn of(&self, catalogue: &Catalogue, filter: &Filter, lane: LaneId) -> u32 {
        self.answer_for(lane).filter(|_| hides_functions(filter)).unwrap_or(catalogue.lanes[lane].depth)
    }

    fn answer_for(&self, lane: LaneId) -> Option<u32> {
        let index = self.answered.as_ref()?.lanes.binary_search(&lane).ok()?;
        self.depths.get(index).copied()
    }
}
