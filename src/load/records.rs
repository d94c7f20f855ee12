//! Links one process's plain records: each start to its end, and each thread's start to what caused it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lane::LoadedLane;
use crate::trace::RecordKind::*;
use crate::trace::*;

/// What a start and its end have in common: the kind of start, and the fields that name it.
type Key = (RecordKind, [u64; 3]);

struct Linker<'a> {
    first_lane: LaneId,
    lanes: &'a mut [LoadedLane],
    /// Starts that have not ended, by lane.
    open: FxHashMap<Key, FxHashMap<LaneId, Vec<RecordRef>>>,
    /// Records that later ones, on any lane, refer to.
    causes: FxHashMap<Key, RecordRef>,
    completed_locally: FxHashSet<(LaneId, [u64; 3])>,
    /// How often each lane has joined each team.
    rounds: FxHashMap<(LaneId, u64), u64>,
    /// Records, with the key of a cause that may be stamped later than they are.
    effects: Vec<(RecordRef, Key)>,
}

pub fn link(first_lane: LaneId, lanes: &mut [LoadedLane]) {
    let mut order = Vec::new();
    for (lane, loaded) in (first_lane.0..).map(LaneId).zip(lanes.iter_mut()) {
        loaded.lane.records.sort_by_key(|record| (record.span.start, record.entries));
        order.extend(
            (0..).zip(loaded.lane.records.iter()).map(|(index, record)| (record.span.start, RecordRef { lane, index })),
        );
    }
    order.sort_unstable();
    let (open, causes, completed_locally, rounds, effects) = Default::default();
    let mut linker = Linker { first_lane, lanes, open, causes, completed_locally, rounds, effects };
    order.into_iter().for_each(|(_, id)| linker.take(id));
    linker.finish();
}

impl Linker<'_> {
    fn loaded(&mut self, lane: LaneId) -> &mut LoadedLane {
        &mut self.lanes[lane.index() - self.first_lane.index()]
    }

    fn record(&mut self, id: RecordRef) -> &mut Record {
        &mut self.loaded(id.lane).lane.records[id.index as usize]
    }

    fn start(&mut self, key: Key, id: RecordRef) {
        self.open.entry(key).or_default().entry(id.lane).or_default().push(id);
    }

    fn close(&mut self, start: RecordRef, end: RecordRef) {
        let time = self.record(end).span.start;
        let record = self.record(start);
        (record.span.end, record.is_ended) = (time, 1);
        if !record.is_transfer() {
            record.partner = end;
        }
    }

    /// Ends the latest start on the same lane.
    fn end_latest(&mut self, key: Key, end: RecordRef) -> Option<RecordRef> {
        let start = self.open.get_mut(&key)?.get_mut(&end.lane)?.pop()?;
        self.close(start, end);
        Some(start)
    }

    /// Ends all starts on the same lane, or else those on the others: streams share one id, but any thread may complete.
    fn end_all(&mut self, key: Key, end: RecordRef) {
        let Some(mut by_lane) = self.open.remove(&key) else { return };
        let starts =
            by_lane.remove(&end.lane).unwrap_or_else(|| by_lane.drain().flat_map(|(_, starts)| starts).collect());
        self.open.extend((!by_lane.is_empty()).then_some((key, by_lane)));
        starts.into_iter().for_each(|start| self.close(start, end));
    }

    fn take(&mut self, id: RecordRef) {
        let record = *self.record(id);
        let lane = &self.loaded(id.lane).lane;
        let [a, b, c] = [0, 1, 2].map(|at| lane.fields_of(&record).get(at).copied().unwrap_or(0));
        let (request, running_task) = ([a, lane.field(&record, "id"), 0], (ThreadTaskSwitch, [0; 3]));
        match record.kind() {
            RmaPut | RmaGet | RmaAtomic => {
                self.completed_locally.remove(&(id.lane, request));
                self.start((RmaPut, request), id);
            }
            // It follows a local completion on its own lane, and has nothing left to end.
            RmaOpCompleteRemote if self.completed_locally.remove(&(id.lane, request)) => {}
            kind @ (RmaOpCompleteBlocking | RmaOpCompleteNonBlocking | RmaOpCompleteRemote) => {
                self.completed_locally.extend((kind != RmaOpCompleteRemote).then_some((id.lane, request)));
                self.end_all((RmaPut, request), id);
            }
            IoOperationBegin => self.start((IoOperationBegin, request), id),
            IoOperationComplete | IoOperationCancelled => self.end_all((IoOperationBegin, request), id),
            RmaRequestLock | RmaAcquireLock => self.start((RmaAcquireLock, [a, b, c]), id),
            RmaReleaseLock => self.end_all((RmaAcquireLock, [a, b, c]), id),
            ThreadAcquireLock => self.start((ThreadAcquireLock, [a, b, 0]), id),
            ThreadReleaseLock => _ = self.end_latest((ThreadAcquireLock, [a, b, 0]), id),
            OmpAcquireLock => self.start((OmpAcquireLock, [a, 0, 0]), id),
            OmpReleaseLock => _ = self.end_latest((OmpAcquireLock, [a, 0, 0]), id),
            ThreadFork | OmpFork => self.start((ThreadFork, [0; 3]), id),
            ThreadJoin | OmpJoin => _ = self.end_latest((ThreadFork, [0; 3]), id),
            ThreadTeamBegin => self.join_team(id, a),
            ThreadTeamEnd => {
                self.end_latest(running_task, id);
                self.end_latest((ThreadTeamBegin, [a, 0, 0]), id);
            }
            ThreadTaskSwitch | OmpTaskSwitch => {
                self.end_latest(running_task, id);
                self.start(running_task, id);
                self.effects.push((id, (ThreadTaskCreate, [a, b, c])));
            }
            ThreadTaskComplete | OmpTaskComplete => _ = self.end_latest(running_task, id),
            ThreadTaskCreate | OmpTaskCreate => _ = self.causes.insert((ThreadTaskCreate, [a, b, c]), id),
            kind @ (ThreadCreate | ThreadEnd) => _ = self.causes.insert((kind, [a, b, 0]), id),
            ThreadBegin => self.effects.push((id, (ThreadCreate, [a, b, 0]))),
            ThreadWait => self.effects.push((id, (ThreadEnd, [a, b, 0]))),
            _ => {}
        }
    }

    /// Every member's n-th entry into a team belongs to one fork: the one that directly precedes the forking thread's.
    fn join_team(&mut self, id: RecordRef, team: u64) {
        let round = self.rounds.entry((id.lane, team)).or_default();
        *round += 1;
        let fork = (ThreadFork, [team, *round, 0]);
        let before = id
            .index
            .checked_sub(1)
            .map(|index| RecordRef { index, ..id })
            .filter(|&before| self.record(before).kind() == ThreadFork);
        self.causes.extend(before.map(|before| (fork, before)));
        self.effects.push((id, fork));
        self.start((ThreadTeamBegin, [team, 0, 0]), id);
    }

    fn finish(mut self) {
        for (effect, key) in std::mem::take(&mut self.effects) {
            let cause = self.causes.get(&key).copied();
            let end = std::mem::replace(&mut self.record(effect).partner, cause.unwrap_or(RecordRef::NONE));
            if let (ThreadFork, Some(fork), Some(team_end)) = (key.0, cause, end.some()) {
                self.record(team_end).partner = self.record(fork).partner;
            }
        }
        let mut left: Vec<_> =
            std::mem::take(&mut self.open).into_values().flat_map(FxHashMap::into_values).flatten().collect();
        left.sort_unstable();
        for id in left {
            let (record, loaded) = (*self.record(id), self.loaded(id.lane));
            if record.is_transfer() || record.kind() == IoOperationBegin {
                loaded.diagnostics.add(Diagnostic::RequestNeverCompleted, || {
                    Place::at(id.lane, record.span.start, record.kind().name().into())
                });
            } else {
                // A task that is never switched away from, or a lock that is never released, lasts as long as its lane.
                self.record(id).span.end = loaded.lane.extent.map_or(record.span.end, |extent| extent.end);
            }
        }
        for lane in 0..self.lanes.len() {
            let reach = |record: &Record| {
                record
                    .reach(|id| &self.lanes[id.lane.index() - self.first_lane.index()].lane.records[id.index as usize])
            };
            self.lanes[lane].lane.record_extents = Extents::new(&self.lanes[lane].lane.records, reach);
        }
    }
}
