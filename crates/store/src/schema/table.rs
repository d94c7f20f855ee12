//! The table of record types, and the code that is generated from it.

use model::{CommId, Tick};

use super::field::{Field, FieldType, Stored};

/// The fields of one kind of record.
pub trait Fields: Copy + Into<AnyFields> {
    /// Nothing if the record is of another kind.
    fn from_stored(kind: RecordKind, stored: &[u64]) -> Option<Self>;
}

impl AnyFields {
    pub(crate) fn with_ids_raised(self, offset: u32) -> Self {
        use FieldType::{Comm, File, Handle, Id, Parameter, String, Window};
        let mut stored = Vec::new();
        self.append_to(&mut stored);
        for (value, field) in stored.iter_mut().zip(self.kind().fields()) {
            if matches!(field.field_type, Id | String | Parameter | Handle | File | Window | Comm) {
                *value = (*value as u32).saturating_add(offset).into();
            }
        }
        AnyFields::from_stored(self.kind(), &stored).unwrap_or(self)
    }
}

macro_rules! field {
    ($name:ident) => {
        field!($name as Unsigned)
    };
    ($name:ident as $field_type:ident) => {
        Field { name: stringify!($name), field_type: FieldType::$field_type }
    };
}

/// Generates [`RecordKind`] from all rows, and passes those that have braces on to `kept_records`.
macro_rules! records {
    ($($(#[$doc:meta])* $kind:ident $({ $($fields:tt)* })?,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum RecordKind {
            $($(#[$doc])* $kind,)*
        }

        impl RecordKind {
            pub const ALL: &[RecordKind] = &[$(Self::$kind),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => stringify!($kind),)*
                }
            }
        }

        kept_records! { $($($kind { $($fields)* })?)* }
    };
}

macro_rules! kept_records {
    ($($kind:ident {
        $($field:ident: $value:ty $(as $field_type:ident)?),*
        $(; repeated $repeated:ident as $repeated_type:ident)?
    })*) => {
        $(
            #[derive(Clone, Copy, Debug, PartialEq)]
            pub struct $kind {
                $(pub $field: $value,)*
            }

            impl Fields for $kind {
                #[inline]
                fn from_stored(kind: RecordKind, stored: &[u64]) -> Option<Self> {
                    match (kind, stored) {
                        (RecordKind::$kind, &[$($field,)* ..]) => Some(Self { $($field: Stored::from_bits($field)),* }),
                        _ => None,
                    }
                }
            }

            impl From<$kind> for AnyFields {
                #[inline]
                fn from(fields: $kind) -> Self {
                    Self::$kind(fields)
                }
            }
        )*

        /// The fields of any kept record, for code that treats several kinds.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum AnyFields {
            $($kind($kind),)*
        }

        impl AnyFields {
            /// Nothing for a kind that is never kept.
            #[inline]
            pub fn from_stored(kind: RecordKind, stored: &[u64]) -> Option<Self> {
                match kind {
                    $(RecordKind::$kind => $kind::from_stored(kind, stored).map(Self::$kind),)*
                    _ => None,
                }
            }

            #[inline]
            pub fn kind(&self) -> RecordKind {
                match self {
                    $(Self::$kind(_) => RecordKind::$kind,)*
                }
            }

            pub fn append_to(self, stored: &mut Vec<u64>) {
                match self {
                    $(Self::$kind($kind { $($field),* }) => stored.extend_from_slice(&[$($field.to_bits()),*]),)*
                }
            }
        }

        impl RecordKind {
            /// In the order in which they are stored. The last may repeat.
            pub fn fields(self) -> &'static [Field] {
                match self {
                    $(Self::$kind => &[
                        $(field!($field $(as $field_type)?),)*
                        $(field!($repeated as $repeated_type),)?
                    ],)*
                    _ => &[],
                }
            }
        }
    };
}

// A kind without braces only ever goes into the calls, messages or collectives. Indices store a kind's place in this
// table, and reports show the fields' names.
records! {
    /// Too new for the reader.
    Unknown {},
    BufferFlush { until: Tick as Time },
    MeasurementOnOff { mode: u8 as MeasurementMode },
    Enter,
    Leave { region: u32 },
    MpiSend,
    MpiIsend { request: u64 },
    MpiIsendComplete { request: u64 },
    MpiIrecvRequest { request: u64 },
    MpiRecv,
    MpiIrecv,
    MpiRequestTest { request: u64 },
    MpiRequestCancelled { request: u64 },
    MpiCollectiveBegin {},
    MpiCollectiveEnd,
    OmpFork { threads: u32 },
    OmpJoin {},
    OmpAcquireLock { lock: u32, order: u32 },
    OmpReleaseLock { lock: u32, order: u32 },
    OmpTaskCreate { task: u64 },
    OmpTaskSwitch { task: u64 },
    OmpTaskComplete { task: u64 },
    Metric { metric: u32 },
    ParameterString { parameter: u32 as Parameter, string: u32 as String },
    ParameterInt { parameter: u32 as Parameter, integer: i64 as Signed },
    ParameterUnsignedInt { parameter: u32 as Parameter, value: u64 },
    RmaWinCreate { window: u32 as Window },
    RmaWinDestroy { window: u32 as Window },
    RmaCollectiveBegin,
    RmaCollectiveEnd,
    RmaGroupSync { level: u32, window: u32 as Window, group: u32 as Id },
    RmaRequestLock { window: u32 as Window, target: u32, lock: u64, lock_type: u8 },
    RmaAcquireLock { window: u32 as Window, target: u32, lock: u64, lock_type: u8 },
    RmaTryLock { window: u32 as Window, target: u32, lock: u64, lock_type: u8 },
    RmaReleaseLock { window: u32 as Window, target: u32, lock: u64 },
    RmaSync { window: u32 as Window, target: u32, sync_type: u8 },
    RmaWaitChange { window: u32 as Window },
    RmaPut { window: u32 as Window, target: u32, bytes: u64 as Bytes, id: u64 },
    RmaGet { window: u32 as Window, target: u32, bytes: u64 as Bytes, id: u64 },
    RmaAtomic {
        window: u32 as Window,
        target: u32,
        atomic_type: u8,
        bytes_sent: u64 as Bytes,
        bytes_received: u64 as Bytes,
        id: u64
    },
    RmaOpCompleteBlocking { window: u32 as Window, id: u64 },
    RmaOpCompleteNonBlocking { window: u32 as Window, id: u64 },
    RmaOpTest { window: u32 as Window, id: u64 },
    RmaOpCompleteRemote { window: u32 as Window, id: u64 },
    ThreadFork { paradigm: u8 as Paradigm, threads: u32 },
    ThreadJoin { paradigm: u8 as Paradigm },
    ThreadTeamBegin { team: CommId },
    ThreadTeamEnd { team: CommId },
    ThreadAcquireLock { paradigm: u8 as Paradigm, lock: u32, order: u32 },
    ThreadReleaseLock { paradigm: u8 as Paradigm, lock: u32, order: u32 },
    ThreadTaskCreate { team: CommId, creator: u32, generation: u32 },
    ThreadTaskSwitch { team: CommId, creator: u32, generation: u32 },
    ThreadTaskComplete { team: CommId, creator: u32, generation: u32 },
    ThreadCreate { contingent: CommId, sequence: u64 },
    ThreadBegin { contingent: CommId, sequence: u64 },
    ThreadWait { contingent: CommId, sequence: u64 },
    ThreadEnd { contingent: CommId, sequence: u64 },
    CallingContextEnter,
    CallingContextLeave { context: u32 },
    CallingContextSample { context: u32 as Id, unwind_distance: u32, generator: u32 },
    IoCreateHandle { handle: u32 as Handle, access_mode: u8, creation_flags: u32, status_flags: u32 },
    IoDestroyHandle { handle: u32 as Handle },
    IoDuplicateHandle { handle: u32 as Handle, new_handle: u32 as Handle, status_flags: u32 },
    IoSeek { handle: u32 as Handle, requested_offset: i64 as Signed, whence: u8, offset: u64 },
    IoChangeStatusFlags { handle: u32 as Handle, status_flags: u32 },
    IoDeleteFile { io_paradigm: u8, file: u32 as File },
    IoOperationBegin { handle: u32 as Handle, io_mode: u8, flags: u32, bytes_requested: u64 as Bytes, id: u64 },
    IoOperationTest { handle: u32 as Handle, id: u64 },
    IoOperationIssued { handle: u32 as Handle, id: u64 },
    IoOperationComplete { handle: u32 as Handle, bytes: u64 as Bytes, id: u64 },
    IoOperationCancelled { handle: u32 as Handle, id: u64 },
    IoAcquireLock { handle: u32 as Handle, lock_type: u8 },
    IoReleaseLock { handle: u32 as Handle, lock_type: u8 },
    IoTryLock { handle: u32 as Handle, lock_type: u8 },
    ProgramBegin { program: u32 as String; repeated argument as String },
    ProgramEnd { exit_status: i64 as Signed },
    NonBlockingCollectiveRequest { request: u64 },
    NonBlockingCollectiveComplete,
    CommCreate { communicator: CommId as Comm },
    CommDestroy { communicator: CommId as Comm },
    MpiProbe { sender: u32, communicator: CommId as Comm, tag: u32, message: u64 },
    MpiMrecv,
    MpiImrecvRequest { message: u64, request: u64 },
    MpiImrecv,
}

impl RecordKind {
    #[inline]
    pub fn from_number(number: u8) -> Self {
        Self::ALL.get(usize::from(number)).copied().unwrap_or(Self::Unknown)
    }

    /// The window of a record of this kind, if it is one-sided communication.
    pub fn window_in(self, stored: &[u64]) -> Option<u32> {
        let position = self.fields().iter().position(|field| field.field_type == FieldType::Window)?;
        stored.get(position).copied().map(Stored::from_bits)
    }
}

impl MeasurementOnOff {
    pub const OFF: u8 = 2;
}
