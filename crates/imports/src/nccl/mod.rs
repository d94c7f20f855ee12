//! Makes collectives of NCCL's and RCCL's kernels, where those of the ranks can be matched with confidence.

mod alignment;
mod facts;

use std::collections::BTreeMap;
use std::sync::Arc;

use model::{Diagnostic, Place, text};
use rustc_hash::FxHashMap;
use store::build::{CollectivePart, Event, Root};

pub use facts::{Action, Announcement, Facts, Kernel};

use crate::run::Run;
use crate::staged::{Inside, Membership, Moment, Process};

/// The kernels of one group are one sequence of collectives.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum GroupKey {
    Named(Arc<str>),
    /// Each group has a stream of its own, and a rank's n-th is taken to be another's n-th.
    NthStream(usize),
}

/// One process's kernels in a group, in order of start.
struct Member {
    process: usize,
    kernels: Vec<LaneKernel>,
}

struct LaneKernel {
    lane: usize,
    kernel: Kernel,
}

/// Gives each kernel what the calls around its launch say of it.
fn complete_facts(process: &mut Process) {
    const MOST_LOOKED_AT: usize = 8;
    let kernels = process.lanes.iter().flat_map(|lane| &lane.nccl_kernels);
    let mut announced: FxHashMap<_, _> =
        kernels.filter_map(|kernel| Some((kernel.correlation?, Facts::default()))).collect();
    for lane in process.lanes.iter_mut().filter(|lane| !lane.announcements.is_empty()) {
        lane.announcements.sort_by_key(|announcement| announcement.times.start);
        for &call in &lane.calls {
            let Some(facts) = lane.detail_of(call).correlation.and_then(|id| announced.get_mut(&id)) else { continue };
            let begun = lane.announcements.partition_point(|announcement| announcement.times.start <= call.start);
            // The outer call names the group and the size, and the inner one only the operation.
            let near = &lane.announcements[begun.saturating_sub(MOST_LOOKED_AT)..begun];
            for around in near.iter().filter(|announcement| announcement.times.end >= call.start) {
                facts.complete_with(&around.facts);
            }
        }
    }
    for kernel in process.lanes.iter_mut().flat_map(|lane| &mut lane.nccl_kernels) {
        if let Some(facts) = kernel.correlation.and_then(|id| announced.get(&id)) {
            kernel.facts.complete_with(facts);
        }
    }
}

/// Takes the kernels out of the lanes. Sends and receives are no collectives.
fn groups_of(processes: &mut [Process]) -> BTreeMap<GroupKey, Vec<Member>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (index, process) in processes.iter_mut().enumerate() {
        complete_facts(process);
        let mut streams: Vec<_> =
            process.lanes.iter_mut().enumerate().filter(|(_, lane)| !lane.nccl_kernels.is_empty()).collect();
        streams.sort_by_key(|(_, lane)| (lane.key.len(), lane.key.clone()));
        let mut of_process = BTreeMap::<_, Vec<_>>::new();
        for (nth, (lane, stream)) in streams.into_iter().enumerate() {
            for kernel in
                stream.nccl_kernels.drain(..).filter(|kernel| kernel.facts.action != Some(Action::PointToPoint))
            {
                let key = kernel.facts.group.clone().map_or(GroupKey::NthStream(nth), GroupKey::Named);
                of_process.entry(key).or_default().push(LaneKernel { lane, kernel });
            }
        }
        for (key, mut kernels) in of_process {
            kernels.sort_by_key(|placed| placed.kernel.times.start);
            groups.entry(key).or_default().push(Member { process: index, kernels });
        }
    }
    groups
}

fn name_of(key: &GroupKey, facts: &Facts) -> String {
    match (key, facts.description.as_deref().filter(|&words| words != "undefined")) {
        (GroupKey::Named(name), Some(description)) => format!("{description} ({name})"),
        (GroupKey::Named(name), None) => format!("process group {name}"),
        (GroupKey::NthStream(nth), _) => format!("NCCL stream {}", nth + 1),
    }
}

/// For each collective that all members have, the index of each one's kernel.
fn collectives_of(members: &[Member]) -> Vec<Vec<usize>> {
    let kernels_of = |member: &Member| member.kernels.iter().map(|placed| placed.kernel.clone()).collect::<Vec<_>>();
    let first = kernels_of(&members[0]);
    let mut all: Vec<_> = (0..first.len()).map(|index| first[index].operation().map(|_| vec![index])).collect();
    for member in &members[1..] {
        for (collective, partner) in all.iter_mut().zip(alignment::partners(&first, &kernels_of(member))) {
            match (collective.as_mut(), partner) {
                (Some(indices), Some(partner)) => indices.push(partner),
                _ => *collective = None,
            }
        }
    }
    all.into_iter().flatten().collect()
}

pub fn match_kernels(run: &mut Run) {
    for (number, (key, members)) in groups_of(&mut run.processes).into_iter().enumerate() {
        let name = name_of(&key, &members[0].kernels[0].kernel.facts);
        let collectives = collectives_of(&members);
        for (place, member) in members.iter().enumerate() {
            let process = &mut run.processes[member.process];
            let rank = process.rank.unwrap_or(0);
            let is_matched = |index: &usize| collectives.binary_search_by_key(index, |indices| indices[place]).is_ok();
            for index in (0..member.kernels.len()).filter(|index| !is_matched(index)) {
                let detail = || format!("collective {} of rank {rank} in {}", index + 1, text::shortened(&name, 60));
                run.diagnostics.add(Diagnostic::CollectivesUnmatched, || Place::elsewhere(detail()));
            }
            if collectives.is_empty() {
                continue;
            }
            let membership = Membership {
                key: format!("nccl {number}"),
                name: name.clone(),
                rank: place as u32,
                is_of_flows: false,
            };
            let comm = process.join(membership);
            for LaneKernel { lane, kernel } in collectives.iter().map(|indices| &member.kernels[indices[place]]) {
                let Some(operation) = kernel.operation() else { continue };
                let Facts { sent, received, .. } = kernel.facts;
                let part = CollectivePart {
                    operation,
                    root: Root::None,
                    sent: sent.unwrap_or(0),
                    received: received.unwrap_or(0),
                };
                let end = Event::CollectiveEnd { comm, part, request: None };
                process.lanes[*lane].inside.extend([
                    Inside {
                        call: kernel.call,
                        moment: Moment::AfterEnter,
                        event: Event::CollectiveBegin { request: None },
                    },
                    Inside { call: kernel.call, moment: Moment::BeforeLeave, event: end },
                ]);
            }
        }
    }
}
