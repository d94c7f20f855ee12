//! Who sends how much to whom.

use std::ops::Range;

use model::query::{BinnedMatrix, Flow, Matrix, MatrixBin};
use model::{Cancelled, Idx, IndexVec, Item, MapItems, ProcessId, RecordRef, Span};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use store::{Direction, Transfer};

use super::messages::{add_flow, flow_of, is_traffic};
use crate::cancellable::Cancellable;
use crate::scope::Scope;

#[derive(Clone, Copy)]
pub struct RankPair {
    pub sender: ProcessId,
    pub receiver: ProcessId,
    pub flow: Flow,
}

/// Only the pairs of ranks that communicate, in order of sender and receiver. A transfer counts the way its data goes.
pub fn rank_pairs(scope: &Scope, span: Span) -> Result<Vec<RankPair>, Cancelled> {
    let transfers_from = one_sided_flows(scope, span)?;
    let pairs_from = |sender: ProcessId| {
        let mut flows = FxHashMap::default();
        for lane in scope.trace.processes[sender].lane_ids() {
            for send in scope.messages_from(lane, span).filter(is_traffic) {
                add_flow(&mut flows, send.first.peer, flow_of(&send));
            }
        }
        for (&receiver, &flow) in &transfers_from[sender] {
            add_flow(&mut flows, receiver, flow);
        }
        let mut pairs: Vec<_> = flows.into_iter().map(|(receiver, flow)| RankPair { sender, receiver, flow }).collect();
        pairs.sort_unstable_by_key(|pair| pair.receiver);
        pairs
    };
    let senders = (0..scope.trace.processes.len()).into_par_iter().map(ProcessId::from_usize);
    let pairs = senders.flat_map_iter(pairs_from).collect();
    scope.cancel.check()?;
    Ok(pairs)
}

/// For each process, what goes from it to each other.
fn one_sided_flows(scope: &Scope, span: Span) -> Result<IndexVec<ProcessId, FxHashMap<ProcessId, Flow>>, Cancelled> {
    let trace = &scope.trace;
    let mut flows_from = trace.processes.map(|_| FxHashMap::default());
    for lane in trace.lanes.indices() {
        let records = trace.lanes[lane].records_in(span).until_cancelled(&scope.cancel);
        let transfers = records.filter_map(|indexed| trace.transfer(RecordRef { lane, index: indexed.index }));
        for pair in transfers.filter_map(|transfer| kept_transfer(scope, &transfer)) {
            add_flow(&mut flows_from[pair.sender], pair.receiver, pair.flow);
        }
        scope.cancel.check()?;
    }
    Ok(flows_from)
}

fn kept_transfer(scope: &Scope, transfer: &Transfer) -> Option<RankPair> {
    let source = transfer.source?;
    let destination = transfer.destination?;
    let is_shown = scope.shown.has_lane[source] || scope.shown.has_lane[destination];
    if transfer.direction != Direction::BetweenRanks || !is_shown || !scope.keeps_record(transfer.id) {
        return None;
    }
    let ticks = transfer.record.span.ticks();
    Some(RankPair {
        sender: scope.trace.lanes[source].location.process,
        receiver: scope.trace.lanes[destination].location.process,
        flow: Flow {
            messages: 1,
            bytes: transfer.bytes.into(),
            ticks: ticks.into(),
            is_timed: true,
            one_sided: 1,
            one_sided_bytes: transfer.bytes.into(),
            slowest: Item::Record(transfer.id),
            slowest_ticks: ticks,
        },
    })
}

pub fn matrix(scope: &Scope, question: &Matrix) -> Result<BinnedMatrix, Cancelled> {
    let pairs = rank_pairs(scope, question.subject.span)?;
    let axis = processes_on_axis(scope, &pairs);
    let per_bin = axis.len().div_ceil(question.most_bins.max(1)).max(1);
    let bin_of = |process| axis.partition_point(|&other| other < process) / per_bin;
    let mut flows = FxHashMap::default();
    for pair in pairs.iter().until_cancelled(&scope.cancel) {
        add_flow(&mut flows, (bin_of(pair.sender), bin_of(pair.receiver)), pair.flow);
    }
    scope.cancel.check()?;
    let bin = |((sender_bin, receiver_bin), flow)| MatrixBin { sender_bin, receiver_bin, flow };
    let mut cells: Vec<_> = flows.into_iter().map(bin).collect();
    cells.sort_unstable_by_key(|cell| (cell.sender_bin, cell.receiver_bin));
    Ok(BinnedMatrix { axis: runs_of(&axis), per_bin, cells })
}

/// The shown ones and their partners, in rising order.
fn processes_on_axis(scope: &Scope, pairs: &[RankPair]) -> Vec<ProcessId> {
    let mut is_on_axis = scope.trace.processes.map(|_| false);
    for &process in &scope.shown.processes {
        is_on_axis[process] = true;
    }
    for pair in pairs {
        is_on_axis[pair.sender] = true;
        is_on_axis[pair.receiver] = true;
    }
    is_on_axis.indices().filter(|&process| is_on_axis[process]).collect()
}

fn runs_of(rising: &[ProcessId]) -> Vec<Range<u32>> {
    let runs = rising.chunk_by(|before, after| before.0 + 1 == after.0);
    runs.map(|run| run[0].0..run[0].0 + run.len() as u32).collect()
}
