//! The sums that several queries in a row are answered from.

use std::sync::Arc;

use model::query::{Diagnosis, Shares, Subject, TimeShares, TreeDirection};
use model::{Cancelled, Filter};

use crate::findings;
use crate::last::Last;
use crate::responder::Responder;
use crate::scope::Scope;
use crate::sums::{self, CallTree};

#[derive(PartialEq)]
struct TreeKey {
    subject: Subject,
    direction: TreeDirection,
}

#[derive(Default)]
pub struct KeptSums {
    /// For its table, however that is unfolded.
    call_tree: Last<TreeKey, CallTree>,
    /// For any width of the flame graph, which does not wait for the causes.
    flames: Last<Subject, CallTree>,
    /// For each page of the functions.
    shares: Last<Shares, TimeShares>,
    /// For the findings and for their table.
    diagnosis: Last<Subject, Diagnosis>,
    /// From an index: for the run after start-up, with no filter.
    stored_diagnosis: Option<Arc<Diagnosis>>,
}

impl KeptSums {
    pub fn new(stored_diagnosis: Option<Diagnosis>) -> Self {
        KeptSums { stored_diagnosis: stored_diagnosis.map(Arc::new), ..KeptSums::default() }
    }

    pub fn call_tree(
        &self,
        scope: &Scope,
        subject: &Subject,
        direction: TreeDirection,
        responder: &Responder,
    ) -> Result<Arc<CallTree>, Cancelled> {
        let key = TreeKey { subject: subject.clone(), direction };
        self.call_tree.get(key, &scope.cancel, || responder.run(|| sums::call_tree(scope, subject.span, direction))?)
    }

    pub fn flames(&self, scope: &Scope, subject: &Subject, responder: &Responder) -> Result<Arc<CallTree>, Cancelled> {
        let sum = || sums::call_tree(scope, subject.span, TreeDirection::TopDown);
        self.flames.get(subject.clone(), &scope.cancel, || responder.run(sum)?)
    }

    pub fn shares(&self, scope: &Scope, question: &Shares, responder: &Responder) -> Result<TimeShares, Cancelled> {
        let of_any_page = Shares { functions: 0..0, ..question.clone() };
        let all =
            self.shares.get(of_any_page, &scope.cancel, || responder.run(|| sums::all_shares(scope, question))?)?;
        Ok(sums::page_of_shares(&all, &question.functions))
    }

    pub fn diagnosis(
        &self,
        scope: &Scope,
        subject: &Subject,
        responder: &Responder,
    ) -> Result<Arc<Diagnosis>, Cancelled> {
        let is_whole = subject.span == scope.catalogue.after_start_up && *subject.filter == Filter::default();
        if let Some(stored) = self.stored_diagnosis.as_ref().filter(|_| is_whole && subject.with_analysis) {
            return Ok(stored.clone());
        }
        let with_any_counters = Subject { counter_sets: Arc::default(), ..subject.clone() };
        self.diagnosis
            .get(with_any_counters, &scope.cancel, || responder.run(|| findings::diagnosis(scope, subject.span))?)
    }
}
