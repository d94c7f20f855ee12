//! Records that are neither calls nor arrows, as a thin strip along the bottom of their lane.

use super::Theme;
use crate::legend::Colour;
use crate::query::Buckets;
use crate::query::Scope;
use crate::trace::RecordKind::*;
use crate::trace::{Direction, Lane, LaneId, Record, RecordKind, RecordRef, Span, Trace};

/// In points.
pub const STRIP_HEIGHT: f32 = 5.0;

/// Later ones are drawn over earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Team,
    Task,
    Lock,
    Io,
    Copy,
    Point,
}

impl Mark {
    pub const ALL: [Mark; 6] = [Mark::Team, Mark::Task, Mark::Lock, Mark::Io, Mark::Copy, Mark::Point];

    fn of_kind(kind: RecordKind) -> Option<Mark> {
        match kind {
            ThreadTeamBegin | OmpFork => Some(Mark::Team),
            ThreadTaskSwitch | OmpTaskSwitch => Some(Mark::Task),
            ThreadAcquireLock | OmpAcquireLock | RmaAcquireLock | RmaRequestLock => Some(Mark::Lock),
            IoOperationBegin => Some(Mark::Io),
            RmaPut | RmaGet => Some(Mark::Copy),
            ThreadTaskCreate | OmpTaskCreate | ThreadCreate | ThreadWait | RmaGroupSync | RmaSync | RmaWaitChange
            | RmaTryLock => Some(Mark::Point),
            ParameterString | ParameterInt | ParameterUnsignedInt | IoCreateHandle | IoDestroyHandle | IoSeek
            | IoDeleteFile => Some(Mark::Point),
            _ => None,
        }
    }

    fn of(trace: &Trace, id: RecordRef, record: &Record) -> Option<Mark> {
        match Mark::of_kind(record.kind())? {
            // Generation 0 is a thread's implicit task, which is no task to the user.
            Mark::Task if trace.lanes[id.lane].fields_of(record).last() == Some(&0) => None,
            Mark::Copy if trace.transfer(id)?.direction == Direction::BetweenRanks => None,
            mark => Some(mark),
        }
    }

    pub fn occurs_in(self, trace: &Trace) -> bool {
        let kinds = RecordKind::ALL.iter().filter(|&&kind| Mark::of_kind(kind) == Some(self));
        let could = self != Mark::Copy || trace.windows.values().any(|window| !window.joins_processes);
        could && kinds.into_iter().any(|&kind| trace.lanes.iter().any(|lane| lane.count_of(kind) > 0))
    }

    pub fn name(self) -> &'static str {
        match self {
            Mark::Team => "In a thread team",
            Mark::Task => "Running task, by colour",
            Mark::Lock => "Lock held",
            Mark::Io => "I/O operation",
            Mark::Copy => "GPU copy",
            Mark::Point => "Other record",
        }
    }

    pub fn colour(self, theme: &Theme) -> Colour {
        match self {
            Mark::Team => Colour::rgb(0x8a6212),
            Mark::Task => Colour::rgb(0xd944b5),
            Mark::Lock => Colour::rgb(0xc1121f),
            Mark::Io => Colour::rgb(0x1d6b2c),
            Mark::Copy => Colour::rgb(0x5b4a9e),
            Mark::Point => theme.ink,
        }
    }
}

/// The shown marks of a lane that touch `span`.
pub fn marks_in(scope: &Scope, lane: LaneId, span: Span) -> impl Iterator<Item = (Mark, RecordRef, &Record)> {
    let own = &scope.trace.lanes[lane];
    let records = own
        .record_extents
        .candidates(span)
        .flatten()
        .map(move |index| (RecordRef { lane, index: index as u32 }, &own.records[index]));
    let touching = records.filter(move |(_, record)| record.span.touches(span));
    touching
        .filter_map(|(id, record)| Some((Mark::of(&scope.trace, id, record)?, id, record)))
        .filter(|(_, id, _)| scope.keeps_record(*id))
}

fn task_colour(lane: &Lane, record: &Record) -> Colour {
    const COLOURS: [u32; 6] = [0xd944b5, 0x18a9d9, 0x7ac143, 0x6a4fd0, 0xf5e663, 0xff7a59];
    Colour::rgb(
        COLOURS[(lane.fields_of(record).iter().fold(0u64, |sum, field| sum.wrapping_mul(5).wrapping_add(*field)) % 6)
            as usize],
    )
}

/// A stream does nothing else while it copies, so its copies fill the lane where it is idle.
pub fn paint(scope: &Scope, lane: LaneId, (buckets, scale): (&Buckets, f32), theme: &Theme, bar: &mut [Colour]) {
    let (own, width) = (&scope.trace.lanes[lane], buckets.count());
    let mut line = Vec::new();
    for (mark, _, record) in marks_in(scope, lane, buckets.whole()) {
        line.resize(width, None);
        let colour = if mark == Mark::Task { task_colour(own, record) } else { mark.colour(theme) };
        let covered = &mut line[buckets.index_of(record.span.start)..=buckets.index_of(record.span.end)];
        covered
            .iter_mut()
            .filter(|cell| cell.is_none_or(|(other, _)| other <= mark))
            .for_each(|cell| *cell = Some((mark, colour)));
    }
    let height = bar.len() / width;
    let strip = ((STRIP_HEIGHT * scale) as usize).min(height / 4);
    for (x, (mark, colour)) in line.into_iter().enumerate().filter_map(|(x, cell)| Some((x, cell?))) {
        let top = height - if mark == Mark::Team { strip.div_ceil(2) } else { strip };
        for (y, pixel) in bar.iter_mut().skip(x).step_by(width).enumerate() {
            if y >= top || (mark == Mark::Copy && own.location.device.is_some() && *pixel == theme.idle) {
                *pixel = colour;
            }
        }
    }
}
