//! All that one location recorded.

use std::sync::Arc;

use model::{InterruptionKind, Location, Side, Span, Tick};
use serde::{Deserialize, Serialize};

use crate::Launch;
use crate::attributes::{Attribute, Attributes};
use crate::calls::Calls;
use crate::collectives::CollectiveMember;
use crate::column::{Column, Spillable};
use crate::counters::Series;
use crate::extents::Extents;
use crate::message_end::MessageEnds;
use crate::records::{Record, RecordCount};
use crate::rows::Rows;
use crate::schema::{AnyFields, Fields, RecordKind};

#[derive(Serialize, Deserialize)]
pub struct Lane {
    pub location: Location,
    pub events: u64,
    pub record_counts: Vec<RecordCount>,
    /// From its first event to its last.
    pub extent: Option<Span>,
    /// Its event file is missing or damaged, so nothing is known after `extent`.
    pub incomplete: bool,
    pub calls: Calls,
    pub sends: MessageEnds,
    pub receives: MessageEnds,
    pub send_extents: Extents,
    /// Indices into `receives`.
    pub unmatched_receives: Column<u32>,
    pub collective_members: Rows<CollectiveMember>,
    /// On a stream those of its work, in order of that. On a thread those of its calls, in their order.
    pub launches: Column<Launch>,
    pub interruptions: Vec<Interruption>,
    pub attributes: Attributes,
    /// In order of time.
    pub records: Column<Record>,
    pub fields: Column<u64>,
    /// Each reaches as far as the record's span and its partner.
    pub record_extents: Extents,
    pub series: Vec<Arc<Series>>,
}

/// A span in which the measurement did not watch the program.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interruption {
    pub span: Span,
    pub kind: InterruptionKind,
}

#[derive(Clone, Copy)]
pub struct IndexedRecord<'a> {
    /// Into its lane's `records`.
    pub index: u32,
    pub record: &'a Record,
}

impl Lane {
    pub fn is_thread_with_calls(&self) -> bool {
        self.location.device.is_none() && !self.calls.ticks().is_empty()
    }

    #[inline]
    pub fn ends(&self, side: Side) -> &MessageEnds {
        if side == Side::Send { &self.sends } else { &self.receives }
    }

    pub(crate) fn ends_mut(&mut self, side: Side) -> &mut MessageEnds {
        if side == Side::Send { &mut self.sends } else { &mut self.receives }
    }

    /// Those that grow with the events.
    pub fn columns(&mut self) -> Vec<&mut dyn Spillable> {
        let direct =
            [self.send_extents.column(), self.collective_members.column(), &mut self.records, &mut self.fields];
        let ends = self.sends.columns().into_iter().chain(self.receives.columns());
        let series = self.series.iter_mut().filter_map(Arc::get_mut).flat_map(Series::columns);
        ends.chain(direct).chain(self.calls.columns()).chain(self.attributes.columns()).chain(series).collect()
    }

    pub fn count_of(&self, kind: RecordKind) -> u64 {
        let counted = self.record_counts.iter().find(|counted| counted.kind_number == kind as u32);
        counted.map_or(0, |counted| counted.count.into())
    }

    #[inline]
    pub fn fields_of(&self, record: &Record) -> &[u64] {
        &self.fields[record.first_field as usize..][..record.field_count.into()]
    }

    /// Nothing if the record is of another kind.
    #[inline]
    pub fn fields_as<F: Fields>(&self, record: &Record) -> Option<F> {
        F::from_stored(record.kind(), self.fields_of(record))
    }

    #[inline]
    pub fn any_fields(&self, record: &Record) -> Option<AnyFields> {
        AnyFields::from_stored(record.kind(), self.fields_of(record))
    }

    /// The records that start in `span`.
    pub fn records_in(&self, span: Span) -> impl Iterator<Item = IndexedRecord<'_>> {
        let first = self.records.partition_point(|record| record.span.start < span.start);
        let inside = self.records[first..].iter().take_while(move |record| record.span.start <= span.end);
        (first as u32..).zip(inside).map(|(index, record)| IndexedRecord { index, record })
    }

    pub fn attributes_of(&self, record: &Record) -> impl Iterator<Item = Attribute> {
        let at_record = self.attributes.at(record.span.start, record.entries, Some(record.first_field));
        at_record.filter(|attribute| attribute.kind == record.kind())
    }

    /// The attributes of the records that stand at `time` after `entries` call entries.
    pub fn attributes_at(&self, time: Tick, entries: u32) -> impl Iterator<Item = Attribute> {
        self.attributes.at(time, entries, None)
    }
}
