//! Records that are neither calls nor links, which the timeline marks along their lane.

use model::{LaneId, Mark, RecordRef, Span};
use store::schema::RecordKind;
use store::{Direction, Record, Trace};

use crate::scope::Scope;

pub struct MarkedRecord<'a> {
    pub mark: Mark,
    pub id: RecordRef,
    pub record: &'a Record,
}

/// The mark that records of this kind get, if they get one.
pub fn mark_of_kind(kind: RecordKind) -> Option<Mark> {
    use RecordKind::*;
    match kind {
        ThreadTeamBegin | OmpFork => Some(Mark::Team),
        ThreadTaskSwitch | OmpTaskSwitch => Some(Mark::Task),
        ThreadAcquireLock | OmpAcquireLock | RmaAcquireLock | RmaRequestLock => Some(Mark::Lock),
        IoOperationBegin => Some(Mark::Io),
        RmaPut | RmaGet => Some(Mark::Copy),
        ThreadTaskCreate | OmpTaskCreate | ThreadCreate | ThreadWait => Some(Mark::Point),
        RmaGroupSync | RmaSync | RmaWaitChange | RmaTryLock => Some(Mark::Point),
        ParameterString | ParameterInt | ParameterUnsignedInt => Some(Mark::Point),
        IoCreateHandle | IoDestroyHandle | IoSeek | IoDeleteFile => Some(Mark::Point),
        _ => None,
    }
}

fn mark_of(trace: &Trace, id: RecordRef, record: &Record) -> Option<Mark> {
    match mark_of_kind(record.kind())? {
        // Generation 0 is a thread's implicit task, which is no task to the user.
        Mark::Task if trace.lanes[id.lane].fields_of(record).last() == Some(&0) => None,
        Mark::Copy if trace.transfer(id)?.direction == Direction::BetweenRanks => None,
        mark => Some(mark),
    }
}

/// The shown marks of a lane that touch `span`. They end early if the query is cancelled.
pub fn marks_in(scope: &Scope, lane: LaneId, span: Span) -> impl Iterator<Item = MarkedRecord<'_>> {
    let store::Lane { records, record_extents, .. } = &scope.trace.lanes[lane];
    let marked = move |index: usize| {
        let record = Some(&records[index]).filter(|record| record.span.touches(span))?;
        let id = RecordRef { lane, index: index as u32 };
        let mark = mark_of(&scope.trace, id, record)?;
        scope.keeps_record(id).then_some(MarkedRecord { mark, id, record })
    };
    record_extents.candidates(span).take_while(|_| !scope.cancel.is_set()).flatten().filter_map(marked)
}
