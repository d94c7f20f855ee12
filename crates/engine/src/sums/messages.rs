//! The list of messages, and their sums. Sums count every send whose receiver is known, paired or not.

use std::hash::Hash;

use model::query::{Flow, SizeClass, SizeHistogram};
use model::{Cancelled, Item, MessageId, Side, Span};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use store::Message;

use crate::scope::Scope;

#[derive(Clone, Copy, PartialEq)]
pub enum Unmatched {
    Listed,
    LeftOut,
}

/// The messages that start in `span`, in order of start.
pub fn messages(scope: &Scope, span: Span, unmatched: Unmatched) -> Result<Vec<MessageId>, Cancelled> {
    let wanted = scope.messages(span).filter(|message| unmatched == Unmatched::Listed || message.is_paired());
    let mut timed: Vec<_> = wanted.map(|message| (message.first.time, message.id)).collect();
    scope.cancel.check()?;
    timed.par_sort_unstable();
    Ok(timed.into_iter().map(|(_, id)| id).collect())
}

pub fn size_histogram(scope: &Scope, question: &SizeHistogram) -> Result<Vec<SizeClass>, Cancelled> {
    let add_send = |mut flows, send: Message| {
        let least_bytes = send.first.bytes.checked_ilog2().map_or(0, |power| 1 << power);
        add_flow(&mut flows, least_bytes, flow_of(&send));
        flows
    };
    let merge = |mut flows, others: FxHashMap<u64, Flow>| {
        for (least_bytes, more) in others {
            add_flow(&mut flows, least_bytes, more);
        }
        flows
    };
    let sends = scope.messages(question.subject.span).filter(is_traffic);
    let flows = sends.fold(FxHashMap::default, add_send).reduce(FxHashMap::default, merge);
    scope.cancel.check()?;
    let mut classes: Vec<_> = flows.into_iter().map(|(least_bytes, flow)| SizeClass { least_bytes, flow }).collect();
    classes.sort_unstable_by_key(|class| class.least_bytes);
    Ok(classes)
}

pub(super) fn is_traffic(message: &Message) -> bool {
    message.id.side == Side::Send && message.first.known_peer().is_some()
}

pub(super) fn flow_of(message: &Message) -> Flow {
    let ticks = message.span().end.since(message.first.time);
    Flow {
        messages: 1,
        bytes: message.first.bytes.into(),
        ticks: ticks.into(),
        is_timed: message.is_paired(),
        one_sided: 0,
        one_sided_bytes: 0,
        slowest: Item::Message(message.id),
        slowest_ticks: ticks,
    }
}

pub(super) fn add_flow<K: Eq + Hash>(flows: &mut FxHashMap<K, Flow>, key: K, more: Flow) {
    flows.entry(key).and_modify(|flow| flow.add(&more)).or_insert(more);
}
