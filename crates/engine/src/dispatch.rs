//! Passes each question about the open archive to the code that answers it.

use std::sync::Arc;

use analysis::LogicalTime;
use model::query::{
    Analyse, Analysed, CounterLevel, Export, Findings, NearestEdge, Query, ReadSource, Shares, StepsSpan, Subject,
};
use model::{Cancelled, Failure, Question};

use crate::responder::Responder;
use crate::run::Run;
use crate::scope::Scope;
use crate::tables::TableInputs;
use crate::timeline::PictureInputs;
use crate::{calls, caveats, export, selection, source_text, steps, sums, timeline};

pub struct Dispatch<'run, 'a> {
    pub run: &'run Run,
    pub responder: Responder<'a>,
}

impl Dispatch<'_, '_> {
    pub fn answer(mut self, query: &Query) -> Result<(), Failure> {
        let run = self.run;
        match query {
            Query::Analyse(_) => {
                let analysis = run.analysis(&self.responder)?;
                self.reply::<Analyse>(Analysed {
                    has_waits: analysis.lanes.iter().any(|lane| !lane.waits.all.is_empty()),
                })
            }

            Query::Timeline(question) => {
                let mpi_times = timeline::is_sampled(question).then(|| run.mpi_times(&self.responder)).transpose()?;
                let inputs =
                    PictureInputs { tracks: &run.tracks, strips: &run.strips, mpi_times: mpi_times.as_deref() };
                self.in_scope(question, &question.subject, |scope, question| {
                    timeline::timeline(scope, inputs, question)
                })
            }
            Query::Overview(question) => self.in_scope(question, &question.subject, timeline::overview),
            Query::StackDepths(question) => self.in_scope(question, &question.subject, timeline::stack_depths),

            Query::Steps(question) => self.in_logical_time(question, &question.subject, steps::steps),
            Query::StepAt(question) => self.in_logical_time(question, &question.subject, steps::step_at),
            Query::StepsSpan(question) => {
                let logical_time = run.logical_time(self.responder.cancel)?;
                self.reply::<StepsSpan>(steps::span_of_steps(&logical_time, question))
            }

            Query::Find(question) => self.in_scope(question, &question.subject, selection::find),
            Query::NearestEdge(question) => self.reply::<NearestEdge>(calls::nearest_edge(&run.trace, question)),
            Query::ReadSource(question) => self.reply::<ReadSource>(source_text::read(&run.trace, question)),
            Query::CountCalls(question) => self.in_scope(question, &question.subject, calls::count),
            Query::CompareCall(question) => self.in_scope(question, &question.subject, calls::compare),
            Query::LengthHistogram(question) => self.in_scope(question, &question.subject, calls::histogram),

            Query::Table(question) => {
                let scope = run.scope(&question.subject, &self.responder)?;
                let inputs = TableInputs { scope: &scope, tracks: &run.tracks, sums: &run.sums };
                Ok(run.tables.stream(&inputs, question, &mut self.responder)?)
            }
            Query::Export(Export { subject }) => {
                let scope = run.scope(subject, &self.responder)?;
                Ok(export::stream(&scope, subject.span, &mut |piece| self.responder.reply::<Export>(piece))?)
            }
            Query::Findings(Findings { subject }) => {
                let scope = run.scope(subject, &self.responder)?;
                let diagnosis = run.sums.diagnosis(&scope, subject, &self.responder)?;
                self.reply::<Findings>(Arc::unwrap_or_clone(diagnosis))
            }
            Query::Shares(question) => {
                let scope = run.scope(&question.subject, &self.responder)?;
                let shares = run.sums.shares(&scope, question, &self.responder)?;
                self.reply::<Shares>(shares)
            }
            Query::FlameGraph(question) => {
                let scope = run.scope(&question.subject, &self.responder)?;
                let tree = run.sums.flames(&scope, &question.subject, &self.responder)?;
                self.responder.answer(question, |question| Ok::<_, Cancelled>(sums::flame_graph(&tree, question)))
            }
            Query::Summarise(question) => self.in_scope(question, &question.subject, sums::summary),
            Query::Caveats(question) => self.in_scope(question, &question.subject, caveats::caveats),
            Query::Efficiencies(question) => self.in_scope(question, &question.subject, sums::efficiencies),
            Query::LanesByTime(question) => self.in_scope(question, &question.subject, sums::lanes_by_time),
            Query::TimeRun(question) => self.in_scope(question, &question.subject, sums::run_times),
            Query::CommTimes(question) => self.in_scope(question, &question.subject, sums::comm_times),
            Query::RankBars(question) => self.in_scope(question, &question.subject, sums::rank_bars),
            Query::SizeHistogram(question) => self.in_scope(question, &question.subject, sums::size_histogram),
            Query::Matrix(question) => self.in_scope(question, &question.subject, sums::matrix),

            Query::DeriveTrack(question) => {
                let cancel = self.responder.cancel;
                self.responder.answer(question, |question| run.tracks.derive(&run.trace, question, cancel))
            }
            Query::CounterLevel(question) => self.reply::<CounterLevel>(run.tracks.level(&run.trace, question)),

            // The engine answers these itself.
            Query::Open(_)
            | Query::BuildIndex(_)
            | Query::ListIndices(_)
            | Query::DeleteIndices(_)
            | Query::Timings(_)
            | Query::HoldIdleWork(_) => Err(Failure::Protocol),
        }
    }

    fn reply<Q: Question>(&mut self, answer: Q::Answer) -> Result<(), Failure> {
        self.responder.reply::<Q>(answer);
        Ok(())
    }

    /// Answers from the subject's scope, at the query's priority.
    fn in_scope<Q: Question + Sync>(
        &mut self,
        question: &Q,
        subject: &Subject,
        work: impl FnOnce(&Scope, &Q) -> Result<Q::Answer, Cancelled> + Send,
    ) -> Result<(), Failure> {
        let scope = self.run.scope(subject, &self.responder)?;
        self.responder.answer(question, |question| work(&scope, question))
    }

    fn in_logical_time<Q: Question + Sync>(
        &mut self,
        question: &Q,
        subject: &Subject,
        work: impl FnOnce(&Scope, &LogicalTime, &Q) -> Result<Q::Answer, Cancelled> + Send,
    ) -> Result<(), Failure> {
        let logical_time = self.run.logical_time(self.responder.cancel)?;
        self.in_scope(question, subject, |scope, question| work(scope, &logical_time, question))
    }
}
