//! The tables of findings and of efficiencies.

use std::collections::BTreeSet;

use model::query::Value::{self, Count, Ids, Share};
use model::query::{Efficiencies, Efficiency, Finding, Lead, describe_doubts};
use model::{Cancelled, Span, Topology};

use super::cells::{call_path, constant, fractional_seconds, instant, location, rank_of, seconds};
use super::rows::{Row, TableOf};
use crate::scope::Scope;
use crate::sums;

impl Row for Finding {
    fn lead(&self) -> Lead {
        Lead::Nowhere
    }
}

/// It is for CSV and JSON alone. People read the findings as prose.
pub fn findings(findings: Vec<Finding>, span: Span) -> TableOf<Finding> {
    let mut table = TableOf::new(findings);
    table.untitled("kind", |_, row| Value::text(&*row.kind));
    table.untitled("title", |_, row| Value::text(&*row.title));
    table.untitled("cost_s", |scope, row| fractional_seconds(scope, row.ticks));
    table.untitled("share", move |_, row| Share(row.ticks / span.ticks() as f64));
    table
        .untitled("locations", |scope, row| Ids(row.lanes.iter().map(|&lane| scope.trace.location(lane).id).collect()));
    table.untitled("ranks", |scope, row| {
        let ranks: BTreeSet<_> = row.lanes.iter().map(|&lane| scope.trace.process_of(lane).rank).collect();
        Ids(ranks.into_iter().map(u64::from).collect())
    });
    table.untitled("evidence", |_, row| Value::text(&*row.evidence));
    table.untitled("advice", |_, row| Value::text(&*row.advice));
    table.untitled("caveat", |_, row| Value::or_missing(describe_doubts(&row.doubts), Value::text));
    table.untitled("worst_location", |scope, row| location(scope, row.worst.lane));
    table.untitled("worst_from_s", |scope, row| instant(scope, row.worst.span.start));
    table.untitled("worst_to_s", |scope, row| instant(scope, row.worst.span.end));
    table.untitled("call_path", |scope, row| call_path(scope, &row.call_path));
    table.untitled("pattern", |_, row| constant(row.pattern.key()));
    table.untitled("gain_s", |scope, row| Value::or_missing(row.gain, |gain| fractional_seconds(scope, gain)));
    table
}

impl Row for Efficiency {
    fn lead(&self) -> Lead {
        Lead::Place { lane: self.busiest, time: Some(self.span.start) }
    }
}

pub fn efficiencies(scope: &Scope, question: &Efficiencies) -> Result<TableOf<Efficiency>, Cancelled> {
    let mut table = TableOf::new(sums::efficiencies(scope, question)?);
    table.column("from_s", "From", |scope, row| instant(scope, row.span.start));
    table.column("to_s", "To", |scope, row| instant(scope, row.span.end));
    table.column("parallel_efficiency", "Parallel efficiency", |_, row| Share(row.parallel()));
    table.column("load_balance", "Load balance", |_, row| Share(row.load_balance()));
    table.column("communication_efficiency", "Communication efficiency", |_, row| Share(row.communication()));
    table.untitled("ranks", |_, row| Count(row.ranks as u64));
    table.untitled("useful_mean_s", |scope, row| fractional_seconds(scope, row.mean_useful));
    table.untitled("useful_max_s", |scope, row| seconds(scope, row.most_useful));
    table.column("busiest_rank", "Busiest rank", |scope, row| rank_of(scope, row.busiest));
    let has_threads = table.rows().iter().any(|row| row.threads.is_some_and(|threads| threads.threads > row.ranks));
    let share = |share| Value::or_missing(share, Share);
    table.column("serialisation_efficiency", "Serialisation", move |_, row| share(row.serialisation()));
    table.column("transfer_efficiency", "Transfer", move |_, row| share(row.transfer()));
    table.optionally_titled("hybrid_efficiency", has_threads.then_some("Hybrid"), move |_, row| share(row.hybrid()));
    table.optionally_titled("thread_efficiency", has_threads.then_some("Thread"), move |_, row| share(row.thread()));
    table.untitled("threads", |_, row| Value::or_missing(row.threads, |threads| Count(threads.threads as u64)));
    table.untitled("ideal_s", |scope, row| Value::or_missing(row.ideal, |ideal| fractional_seconds(scope, ideal)));
    Ok(table)
}
