//! The records that have no column of their own, kept as they were recorded and linked to those that they pair with.

use bytemuck::{Pod, Zeroable};

use super::{Lane, LaneId, RecordRef, Site, Span, Tick, Trace};

macro_rules! record_kinds {
    ($($name:ident $fields:literal)*) => {
        /// OTF2's event record types.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum RecordKind {
            /// Too new for the libotf2 in use.
            Unknown,
            $($name),*
        }

        impl RecordKind {
            pub const ALL: &[RecordKind] = &[Self::Unknown, $(Self::$name),*];

            pub fn name(self) -> &'static str { match self { Self::Unknown => "Unknown", $(Self::$name => stringify!($name)),* } }

            /// The names of its fields, where it is kept as a [`Record`]. The last may repeat.
            pub fn field_names(self) -> impl Iterator<Item = &'static str> + Clone {
                match self { Self::Unknown => "", $(Self::$name => $fields),* }.split_whitespace()
            }

            pub fn from_number(number: u8) -> Self {
                Self::ALL.get(usize::from(number)).copied().unwrap_or(Self::Unknown)
            }
        }
    };
}

record_kinds! {
    BufferFlush "until"
    MeasurementOnOff "mode"
    Enter "region"
    Leave "region"
    MpiSend ""
    MpiIsend "request"
    MpiIsendComplete "request"
    MpiIrecvRequest "request"
    MpiRecv ""
    MpiIrecv ""
    MpiRequestTest "request"
    MpiRequestCancelled "request"
    MpiCollectiveBegin ""
    MpiCollectiveEnd ""
    OmpFork "threads"
    OmpJoin ""
    OmpAcquireLock "lock order"
    OmpReleaseLock "lock order"
    OmpTaskCreate "task"
    OmpTaskSwitch "task"
    OmpTaskComplete "task"
    Metric "metric"
    ParameterString "parameter string"
    ParameterInt "parameter integer"
    ParameterUnsignedInt "parameter value"
    RmaWinCreate "window"
    RmaWinDestroy "window"
    RmaCollectiveBegin ""
    RmaCollectiveEnd ""
    RmaGroupSync "level window group"
    RmaRequestLock "window target lock lock_type"
    RmaAcquireLock "window target lock lock_type"
    RmaTryLock "window target lock lock_type"
    RmaReleaseLock "window target lock"
    RmaSync "window target sync_type"
    RmaWaitChange "window"
    RmaPut "window target bytes id"
    RmaGet "window target bytes id"
    RmaAtomic "window target atomic_type bytes_sent bytes_received id"
    RmaOpCompleteBlocking "window id"
    RmaOpCompleteNonBlocking "window id"
    RmaOpTest "window id"
    RmaOpCompleteRemote "window id"
    ThreadFork "paradigm threads"
    ThreadJoin "paradigm"
    ThreadTeamBegin "team"
    ThreadTeamEnd "team"
    ThreadAcquireLock "paradigm lock order"
    ThreadReleaseLock "paradigm lock order"
    ThreadTaskCreate "team creator generation"
    ThreadTaskSwitch "team creator generation"
    ThreadTaskComplete "team creator generation"
    ThreadCreate "contingent sequence"
    ThreadBegin "contingent sequence"
    ThreadWait "contingent sequence"
    ThreadEnd "contingent sequence"
    CallingContextEnter ""
    CallingContextLeave "context"
    CallingContextSample "context unwind_distance generator"
    IoCreateHandle "handle access_mode creation_flags status_flags"
    IoDestroyHandle "handle"
    IoDuplicateHandle "handle new_handle status_flags"
    IoSeek "handle requested_offset whence offset"
    IoChangeStatusFlags "handle status_flags"
    IoDeleteFile "io_paradigm file"
    IoOperationBegin "handle io_mode flags bytes_requested id"
    IoOperationTest "handle id"
    IoOperationIssued "handle id"
    IoOperationComplete "handle bytes id"
    IoOperationCancelled "handle id"
    IoAcquireLock "handle lock_type"
    IoReleaseLock "handle lock_type"
    IoTryLock "handle lock_type"
    ProgramBegin "program argument"
    ProgramEnd "exit_status"
    NonBlockingCollectiveRequest "request"
    NonBlockingCollectiveComplete ""
    CommCreate "communicator"
    CommDestroy "communicator"
    MpiProbe "sender communicator tag message"
    MpiMrecv ""
    MpiImrecvRequest "message request"
    MpiImrecv ""
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Record {
    /// From the record to the one that ends what it starts, if there is one.
    pub span: Span,
    /// An index into [`Lane::fields`].
    pub first_field: u64,
    /// What started or ends it. For a one-sided transfer only the lane counts, which is the target's.
    pub partner: RecordRef,
    pub entries: u32,
    pub field_count: u16,
    pub kind_number: u8,
    /// Whether the record that ends it was found.
    pub is_ended: u8,
}

impl Record {
    #[inline]
    pub fn kind(&self) -> RecordKind {
        RecordKind::from_number(self.kind_number)
    }

    pub fn site(&self, lane: LaneId) -> Site {
        Site { time: self.span.start, lane, entries: self.entries }
    }

    pub fn is_transfer(&self) -> bool {
        matches!(self.kind(), RecordKind::RmaPut | RecordKind::RmaGet | RecordKind::RmaAtomic)
    }

    /// Its span, and the time of the record that it pairs with.
    pub fn reach<'a>(&self, record: impl FnOnce(RecordRef) -> &'a Record) -> Span {
        self.partner
            .some()
            .filter(|_| !self.is_transfer())
            .map_or(self.span, |partner| self.span.union(Span::at(record(partner).span.start)))
    }

    /// Whether it and its partner are a thread's start or end, as seen from two threads.
    pub fn links_threads(&self, lane: LaneId) -> bool {
        use RecordKind::*;
        matches!(self.kind(), ThreadTeamBegin | ThreadTeamEnd | ThreadBegin | ThreadWait)
            && self.partner.some().is_some_and(|partner| partner.lane != lane)
    }
}

/// How many records of one type a lane has.
#[derive(Clone, Copy, Pod, Zeroable, serde::Serialize, serde::Deserialize)]
#[repr(C)]
pub struct RecordCount {
    pub kind_number: u32,
    pub count: u32,
}

/// An attribute of a record.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Attribute {
    pub time: Tick,
    bits: u64,
    /// The call entries that precede its record.
    pub entries: u32,
    pub id: u32,
    /// The low bits of the lane's number of fields so far, which tell plain records of one tick apart.
    fields: u32,
    pub kind_number: u8,
    value_type: u8,
    padding: [u8; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AttributeValue {
    Unsigned(u64),
    Signed(i64),
    Real(f64),
    /// A key of [`super::Names::strings`].
    String(u32),
}

impl Attribute {
    pub fn new(
        time: Tick,
        (entries, fields): (u32, usize),
        kind: RecordKind,
        (id, value): (u32, AttributeValue),
    ) -> Self {
        let (value_type, bits) = match value {
            AttributeValue::Unsigned(number) => (0, number),
            AttributeValue::Signed(number) => (1, number as u64),
            AttributeValue::Real(number) => (2, number.to_bits()),
            AttributeValue::String(id) => (3, id.into()),
        };
        Attribute {
            time,
            bits,
            entries,
            id,
            fields: fields as u32,
            kind_number: kind as u8,
            value_type,
            padding: [0; 2],
        }
    }

    pub fn kind(&self) -> RecordKind {
        RecordKind::from_number(self.kind_number)
    }

    pub fn value(&self) -> AttributeValue {
        match self.value_type {
            0 => AttributeValue::Unsigned(self.bits),
            1 => AttributeValue::Signed(self.bits as i64),
            2 => AttributeValue::Real(f64::from_bits(self.bits)),
            _ => AttributeValue::String(self.bits as u32),
        }
    }
}

impl Lane {
    pub fn count_of(&self, kind: RecordKind) -> u64 {
        self.record_counts.iter().find(|own| own.kind_number == kind as u32).map_or(0, |own| own.count.into())
    }

    pub fn fields_of(&self, record: &Record) -> &[u64] {
        &self.fields[record.first_field as usize..][..record.field_count.into()]
    }

    /// The field of this name, or zero if its kind has none.
    pub fn field(&self, record: &Record, name: &str) -> u64 {
        let at = record.kind().field_names().position(|own| own == name);
        at.and_then(|at| self.fields_of(record).get(at).copied()).unwrap_or(0)
    }

    /// The records that start in `span`, with their indices.
    pub fn records_in(&self, span: Span) -> impl Iterator<Item = (u32, &Record)> {
        let first = self.records.partition_point(|record| record.span.start < span.start);
        (first as u32..).zip(&self.records[first..]).take_while(move |(_, record)| record.span.start <= span.end)
    }

    pub fn attributes_of(&self, record: &Record) -> impl Iterator<Item = &Attribute> {
        let (key, place) = ((record.span.start, record.entries, record.first_field as u32), |own: &Attribute| {
            (own.time, own.entries, own.fields)
        });
        let at_place = self.attributes[self.attributes.partition_point(|own| place(own) < key)..]
            .iter()
            .take_while(move |own| place(own) == key);
        at_place.filter(|own| own.kind() == record.kind())
    }

    /// The attributes of the records that stand at `time` after `entries` call entries.
    pub fn attributes_at(&self, time: Tick, entries: u32) -> impl Iterator<Item = &Attribute> {
        let first = self.attributes.partition_point(|own| (own.time, own.entries) < (time, entries));
        self.attributes[first..].iter().take_while(move |own| (own.time, own.entries) == (time, entries))
    }
}

impl Trace {
    pub fn record(&self, id: RecordRef) -> &Record {
        &self.lanes[id.lane].records[id.index as usize]
    }
}

/// Appends a record to a lane's two columns.
pub fn push_record(records: &mut Vec<Record>, all_fields: &mut Vec<u64>, site: Site, kind: RecordKind, fields: &[u64]) {
    let field_count = u16::try_from(fields.len()).unwrap_or(u16::MAX);
    let (span, first_field, partner) = (Span::at(site.time), all_fields.len() as u64, RecordRef::NONE);
    records.push(Record {
        span,
        first_field,
        partner,
        entries: site.entries,
        field_count,
        kind_number: kind as u8,
        is_ended: 0,
    });
    all_fields.extend(&fields[..field_count.into()]);
}
