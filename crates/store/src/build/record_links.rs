//! Links one process's kept records: each start to its end, and each thread's start to what caused it.

use std::mem;

use model::{CommId, Diagnostic, LaneId, Place, RecordRef};
use rustc_hash::{FxHashMap, FxHashSet};

use super::built_lane::ProcessLanes;
use crate::schema::{
    AnyFields, IoOperationCancelled, IoOperationComplete, RecordKind, RmaAcquireLock, RmaAtomic, RmaGet,
    RmaOpCompleteBlocking, RmaOpCompleteNonBlocking, RmaOpCompleteRemote, RmaPut, RmaReleaseLock, RmaRequestLock,
    ThreadAcquireLock, ThreadBegin, ThreadCreate, ThreadEnd, ThreadReleaseLock, ThreadTaskCreate, ThreadTaskSwitch,
    ThreadWait,
};
use crate::{Extents, Record};

/// What a start and its end have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Activity {
    Transfer { window: u32, id: u64 },
    IoOperation { handle: u32, id: u64 },
    WindowLock { window: u32, target: u32, lock: u64 },
    ThreadLock { paradigm: u8, lock: u32 },
    OmpLock { lock: u32 },
    Fork,
    Team(CommId),
    RunningTask,
}

/// What a record has in common with later ones, on any lane, that refer to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cause {
    Fork { team: CommId, round: u64 },
    Task { team: CommId, creator: u32, generation: u32 },
    OmpTask { task: u64 },
    ThreadCreation { contingent: CommId, sequence: u64 },
    ThreadEnd { contingent: CommId, sequence: u64 },
}

/// A record whose cause may be stamped later than it is.
struct Effect {
    record: RecordRef,
    cause: Cause,
}

struct Linker<'a> {
    process: ProcessLanes<'a>,
    /// Starts that have not ended, by lane.
    open: FxHashMap<Activity, FxHashMap<LaneId, Vec<RecordRef>>>,
    causes: FxHashMap<Cause, RecordRef>,
    effects: Vec<Effect>,
    completed_locally: FxHashSet<(LaneId, Activity)>,
    /// How often each lane has joined each team.
    rounds: FxHashMap<(LaneId, CommId), u64>,
}

pub fn link(process: ProcessLanes) {
    let mut order = Vec::new();
    for built in process.lanes.iter_mut() {
        let lane = built.id;
        built.lane.records.sort_by_key(|record| (record.span.start, record.entries));
        let numbered = (0..).zip(built.lane.records.iter());
        order.extend(numbered.map(|(index, record)| (record.span.start, RecordRef { lane, index })));
    }
    order.sort_unstable();
    let mut linker = Linker {
        process,
        open: FxHashMap::default(),
        causes: FxHashMap::default(),
        effects: Vec::new(),
        completed_locally: FxHashSet::default(),
        rounds: FxHashMap::default(),
    };
    for (_, id) in order {
        linker.take(id);
    }
    linker.link_effects();
    linker.settle_unended();
    linker.index_extents();
}

impl Linker<'_> {
    fn record(&self, id: RecordRef) -> &Record {
        &self.process[id.lane].lane.records[id.index as usize]
    }

    fn record_mut(&mut self, id: RecordRef) -> &mut Record {
        &mut self.process[id.lane].lane.records[id.index as usize]
    }

    fn take(&mut self, record: RecordRef) {
        let Some(fields) = self.process[record.lane].lane.any_fields(self.record(record)) else { return };
        self.take_one_sided(record, fields);
        self.take_io(record, fields);
        self.take_threading(record, fields);
        self.take_task(record, fields);
    }

    fn take_one_sided(&mut self, record: RecordRef, fields: AnyFields) {
        match fields {
            AnyFields::RmaPut(RmaPut { window, id, .. })
            | AnyFields::RmaGet(RmaGet { window, id, .. })
            | AnyFields::RmaAtomic(RmaAtomic { window, id, .. }) => {
                let transfer = Activity::Transfer { window, id };
                self.completed_locally.remove(&(record.lane, transfer));
                self.start(transfer, record);
            }
            AnyFields::RmaOpCompleteBlocking(RmaOpCompleteBlocking { window, id })
            | AnyFields::RmaOpCompleteNonBlocking(RmaOpCompleteNonBlocking { window, id }) => {
                let transfer = Activity::Transfer { window, id };
                self.completed_locally.insert((record.lane, transfer));
                self.end_all(transfer, record);
            }
            AnyFields::RmaOpCompleteRemote(RmaOpCompleteRemote { window, id }) => {
                let transfer = Activity::Transfer { window, id };
                // After a local completion on the same lane it has nothing left to end.
                if !self.completed_locally.remove(&(record.lane, transfer)) {
                    self.end_all(transfer, record);
                }
            }
            AnyFields::RmaRequestLock(RmaRequestLock { window, target, lock, .. })
            | AnyFields::RmaAcquireLock(RmaAcquireLock { window, target, lock, .. }) => {
                self.start(Activity::WindowLock { window, target, lock }, record);
            }
            AnyFields::RmaReleaseLock(RmaReleaseLock { window, target, lock }) => {
                self.end_all(Activity::WindowLock { window, target, lock }, record);
            }
            _ => {}
        }
    }

    fn take_io(&mut self, record: RecordRef, fields: AnyFields) {
        match fields {
            AnyFields::IoOperationBegin(begin) => {
                self.start(Activity::IoOperation { handle: begin.handle, id: begin.id }, record);
            }
            AnyFields::IoOperationComplete(IoOperationComplete { handle, id, .. })
            | AnyFields::IoOperationCancelled(IoOperationCancelled { handle, id }) => {
                self.end_all(Activity::IoOperation { handle, id }, record);
            }
            _ => {}
        }
    }

    fn take_threading(&mut self, record: RecordRef, fields: AnyFields) {
        match fields {
            AnyFields::ThreadAcquireLock(ThreadAcquireLock { paradigm, lock, .. }) => {
                self.start(Activity::ThreadLock { paradigm, lock }, record);
            }
            AnyFields::ThreadReleaseLock(ThreadReleaseLock { paradigm, lock, .. }) => {
                self.end_latest(Activity::ThreadLock { paradigm, lock }, record);
            }
            AnyFields::OmpAcquireLock(acquire) => self.start(Activity::OmpLock { lock: acquire.lock }, record),
            AnyFields::OmpReleaseLock(release) => self.end_latest(Activity::OmpLock { lock: release.lock }, record),
            AnyFields::ThreadFork(_) | AnyFields::OmpFork(_) => self.start(Activity::Fork, record),
            AnyFields::ThreadJoin(_) | AnyFields::OmpJoin(_) => self.end_latest(Activity::Fork, record),
            AnyFields::ThreadTeamBegin(begin) => self.join_team(begin.team, record),
            AnyFields::ThreadTeamEnd(end) => {
                self.end_latest(Activity::RunningTask, record);
                self.end_latest(Activity::Team(end.team), record);
            }
            AnyFields::ThreadCreate(ThreadCreate { contingent, sequence }) => {
                self.causes.insert(Cause::ThreadCreation { contingent, sequence }, record);
            }
            AnyFields::ThreadBegin(ThreadBegin { contingent, sequence }) => {
                self.effects.push(Effect { record, cause: Cause::ThreadCreation { contingent, sequence } });
            }
            AnyFields::ThreadEnd(ThreadEnd { contingent, sequence }) => {
                self.causes.insert(Cause::ThreadEnd { contingent, sequence }, record);
            }
            AnyFields::ThreadWait(ThreadWait { contingent, sequence }) => {
                self.effects.push(Effect { record, cause: Cause::ThreadEnd { contingent, sequence } });
            }
            _ => {}
        }
    }

    fn take_task(&mut self, record: RecordRef, fields: AnyFields) {
        match fields {
            AnyFields::ThreadTaskCreate(ThreadTaskCreate { team, creator, generation }) => {
                self.causes.insert(Cause::Task { team, creator, generation }, record);
            }
            AnyFields::OmpTaskCreate(create) => {
                self.causes.insert(Cause::OmpTask { task: create.task }, record);
            }
            AnyFields::ThreadTaskSwitch(ThreadTaskSwitch { team, creator, generation }) => {
                self.switch_task(Cause::Task { team, creator, generation }, record);
            }
            AnyFields::OmpTaskSwitch(switch) => self.switch_task(Cause::OmpTask { task: switch.task }, record),
            AnyFields::ThreadTaskComplete(_) | AnyFields::OmpTaskComplete(_) => {
                self.end_latest(Activity::RunningTask, record);
            }
            _ => {}
        }
    }

    fn start(&mut self, activity: Activity, start: RecordRef) {
        self.open.entry(activity).or_default().entry(start.lane).or_default().push(start);
    }

    fn close(&mut self, start: RecordRef, end: RecordRef) {
        let time = self.record(end).span.start;
        let record = self.record_mut(start);
        record.span.end = time;
        record.is_ended = 1;
        if !record.is_transfer() {
            record.partner = end;
        }
    }

    /// Ends the latest start on the same lane.
    fn end_latest(&mut self, activity: Activity, end: RecordRef) {
        let starts = self.open.get_mut(&activity).and_then(|by_lane| by_lane.get_mut(&end.lane));
        if let Some(start) = starts.and_then(Vec::pop) {
            self.close(start, end);
        }
    }

    /// Ends all starts on the same lane, or else those on the others: streams share one id, but any thread may
    /// complete.
    fn end_all(&mut self, activity: Activity, end: RecordRef) {
        let Some(mut by_lane) = self.open.remove(&activity) else { return };
        let starts =
            by_lane.remove(&end.lane).unwrap_or_else(|| by_lane.drain().flat_map(|(_, starts)| starts).collect());
        if !by_lane.is_empty() {
            self.open.insert(activity, by_lane);
        }
        for start in starts {
            self.close(start, end);
        }
    }

    fn switch_task(&mut self, cause: Cause, record: RecordRef) {
        self.end_latest(Activity::RunningTask, record);
        self.start(Activity::RunningTask, record);
        self.effects.push(Effect { record, cause });
    }

    /// Every member's n-th entry into a team belongs to one fork: the one that directly precedes the forking thread's.
    fn join_team(&mut self, team: CommId, record: RecordRef) {
        let round = self.rounds.entry((record.lane, team)).or_default();
        *round += 1;
        let cause = Cause::Fork { team, round: *round };
        let before = record.index.checked_sub(1).map(|index| RecordRef { index, ..record });
        if let Some(fork) = before.filter(|&before| self.record(before).kind() == RecordKind::ThreadFork) {
            self.causes.insert(cause, fork);
        }
        self.effects.push(Effect { record, cause });
        self.start(Activity::Team(team), record);
    }

    /// Makes each effect's partner its cause. A team's end gets the fork's join.
    fn link_effects(&mut self) {
        for effect in mem::take(&mut self.effects) {
            let cause = self.causes.get(&effect.cause).copied();
            let end = mem::replace(&mut self.record_mut(effect.record).partner, cause.unwrap_or(RecordRef::NONE));
            if let Cause::Fork { .. } = effect.cause
                && let Some(fork) = cause
                && let Some(team_end) = end.some()
            {
                self.record_mut(team_end).partner = self.record(fork).partner;
            }
        }
    }

    fn settle_unended(&mut self) {
        let mut unended: Vec<_> =
            mem::take(&mut self.open).into_values().flat_map(FxHashMap::into_values).flatten().collect();
        unended.sort_unstable();
        for id in unended {
            let record = *self.record(id);
            let built = &mut self.process[id.lane];
            if record.is_transfer() || record.kind() == RecordKind::IoOperationBegin {
                let place = || Place::at(id.lane, record.span.start, record.kind().name().into());
                built.diagnostics.add(Diagnostic::RequestNeverCompleted, place);
            } else if let Some(extent) = built.lane.extent {
                // A task that is never switched away from, or a lock that is never released, lasts as long as its lane.
                self.record_mut(id).span.end = extent.end;
            }
        }
    }

    fn index_extents(&mut self) {
        for thread in 0..self.process.lanes.len() {
            let records = &self.process.lanes[thread].lane.records;
            let extents = Extents::new(records.iter().map(|record| record.reach(|id| self.record(id))));
            self.process.lanes[thread].lane.record_extents = extents;
        }
    }
}
