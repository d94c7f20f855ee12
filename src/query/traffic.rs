//! Lists and sums of communication. Sums count every send whose receiver is known, paired or not.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Item, Scope};
use crate::trace::*;

/// The messages that start in `span`, in order of start.
pub fn messages(scope: &Scope, span: Span, with_unmatched: bool) -> Vec<MessageId> {
    let wanted = scope.messages(span).filter(|message| with_unmatched || message.is_paired());
    let mut timed: Vec<_> = wanted.map(|message| (message.first.time, message.id)).collect();
    timed.par_sort_unstable();
    timed.into_iter().map(|(_, id)| id).collect()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flow {
    pub messages: u64,
    pub bytes: u128,
    /// From send to receive, over the pairs. One that runs backwards adds nothing.
    pub ticks: u128,
    /// Whether there is any pair.
    pub is_timed: bool,
    /// How many of the messages, and of their bytes, are one-sided transfers.
    pub one_sided: (u64, u128),
    /// The one that took longest, and its ticks.
    pub slowest: (u64, Item),
}

impl Flow {
    fn of(message: &Message) -> Self {
        let ticks = message.span().end.since(message.first.time);
        Flow {
            messages: 1,
            bytes: message.first.bytes.into(),
            ticks: ticks.into(),
            is_timed: message.is_paired(),
            one_sided: (0, 0),
            slowest: (ticks, Item::Message(message.id)),
        }
    }

    pub fn add(&mut self, more: &Flow) {
        self.messages += more.messages;
        self.bytes += more.bytes;
        self.ticks += more.ticks;
        self.is_timed |= more.is_timed;
        self.one_sided = (self.one_sided.0 + more.one_sided.0, self.one_sided.1 + more.one_sided.1);
        self.slowest = if more.slowest.0 > self.slowest.0 { more.slowest } else { self.slowest };
    }
}

fn add_flow<K: Eq + std::hash::Hash>(mut flows: FxHashMap<K, Flow>, (key, more): (K, Flow)) -> FxHashMap<K, Flow> {
    flows.entry(key).and_modify(|flow| flow.add(&more)).or_insert(more);
    flows
}

fn is_traffic(message: &Message) -> bool {
    message.id.side == Side::Send && message.first.known_peer().is_some()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MatrixCell {
    pub sender: ProcessId,
    pub receiver: ProcessId,
    pub flow: Flow,
}

/// Only the pairs of ranks that communicate, in order of sender and receiver. A transfer counts the way its data goes.
pub fn matrix(scope: &Scope, span: Span) -> Vec<MatrixCell> {
    let mut transfers_from = scope.trace.processes.map(|_| Vec::new());
    let records = scope
        .trace
        .lanes
        .pairs()
        .flat_map(|(lane, own)| own.records_in(span).map(move |(index, _)| RecordRef { lane, index }));
    for transfer in
        records.filter_map(|id| scope.trace.transfer(id)).filter(|own| own.direction == Direction::BetweenRanks)
    {
        let (ticks, bytes, ends) =
            (transfer.record.span.ticks(), transfer.bytes.into(), transfer.source.zip(transfer.destination));
        if let Some((source, destination)) =
            ends.filter(|&(a, b)| (scope.shows_lane[a] || scope.shows_lane[b]) && scope.keeps_record(transfer.id))
        {
            let flow = Flow {
                messages: 1,
                bytes,
                ticks: ticks.into(),
                is_timed: true,
                one_sided: (1, bytes),
                slowest: (ticks, Item::Record(transfer.id)),
            };
            transfers_from[scope.trace.lanes[source].location.process]
                .push((scope.trace.lanes[destination].location.process, flow));
        }
    }
    let row = |sender: ProcessId| {
        let sends = scope.trace.processes[sender]
            .lane_ids()
            .flat_map(|lane| scope.messages_from(lane, span))
            .filter(is_traffic);
        let flows = sends
            .map(|send| (send.first.peer, Flow::of(&send)))
            .chain(transfers_from[sender].iter().copied())
            .fold(FxHashMap::default(), add_flow);
        let mut cells: Vec<_> =
            flows.into_iter().map(|(receiver, flow)| MatrixCell { sender, receiver, flow }).collect();
        cells.sort_unstable_by_key(|cell| cell.receiver);
        cells
    };
    (0..scope.trace.processes.len()).into_par_iter().map(ProcessId::at).flat_map_iter(row).collect()
}

/// Messages by size, keyed by the power of two at or below their size, or by 0.
pub fn sizes(scope: &Scope, span: Span) -> BTreeMap<u64, Flow> {
    let class = |bytes: u64| bytes.checked_ilog2().map_or(0, |power| 1 << power);
    let flows = scope.messages(span).filter(is_traffic).map(|send| (class(send.first.bytes), Flow::of(&send)));
    let flows = flows
        .fold(FxHashMap::default, add_flow)
        .reduce(FxHashMap::default, |all, more| more.into_iter().fold(all, add_flow));
    flows.into_iter().collect()
}

/// What the members of one collective add up to.
#[derive(Clone, Copy, Debug)]
pub struct Participation {
    pub sent: u128,
    pub received: u128,
    /// The sum of the members' ticks from begin to end.
    pub ticks: u128,
    /// The member that began last.
    pub last: Site,
}

pub fn participation(trace: &Trace, collective: &Collective) -> Participation {
    let mut all = Participation { sent: 0, received: 0, ticks: 0, last: Site::UNRECORDED };
    for (_, member) in trace.members(collective) {
        all.sent += u128::from(member.sent);
        all.received += u128::from(member.received);
        all.ticks += u128::from(member.span().ticks());
        // Of several at once, the one that the analysis takes.
        if all.last == Site::UNRECORDED || member.begin.time >= all.last.time {
            all.last = member.begin;
        }
    }
    all
}

pub struct CollectiveSum {
    pub operation: Operation,
    pub comm: CommId,
    pub count: u64,
    pub sent: u128,
    pub member_ticks: u128,
    /// The operation that took longest, and its ticks.
    pub longest: (u64, CollectiveId),
}

/// The collectives that start in `span`, by operation and communicator, the costliest first.
pub fn collective_sums(scope: &Scope, span: Span) -> Vec<CollectiveSum> {
    let mut sums = BTreeMap::new();
    for (id, collective @ &Collective { operation, comm, .. }) in scope.collectives(span) {
        let (own, longest) = (participation(&scope.trace, collective), (collective.span.ticks(), id));
        let sum = sums.entry((operation, comm)).or_insert(CollectiveSum {
            operation,
            comm,
            count: 0,
            sent: 0,
            member_ticks: 0,
            longest,
        });
        sum.count += 1;
        sum.sent += own.sent;
        sum.member_ticks += own.ticks;
        sum.longest = sum.longest.max(longest);
    }
    let mut sums: Vec<_> = sums.into_values().collect();
    sums.sort_by_key(|sum| std::cmp::Reverse(sum.member_ticks));
    sums
}
