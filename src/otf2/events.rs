//! A location's event records, delivered as plain values.

use std::ffi::c_void;

use otf2_sys as sys;

use super::reader::{Guarded, Handle, array};
use crate::trace::{AttributeValue, RecordKind};

#[derive(Clone, Copy, Debug)]
pub struct Envelope {
    /// A rank in `comm`.
    pub peer: u32,
    pub comm: u32,
    pub tag: u32,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct CollectiveRecord {
    pub operation: u8,
    pub comm: u32,
    pub root: u32,
    pub sent: u64,
    pub received: u64,
}

#[derive(Debug)]
pub enum Event<'a> {
    Enter {
        region: u32,
    },
    Leave {
        region: u32,
    },
    Send {
        envelope: Envelope,
        request: Option<u64>,
    },
    SendCompleted {
        request: u64,
    },
    ReceivePosted {
        request: u64,
    },
    Receive {
        envelope: Envelope,
        request: Option<u64>,
    },
    CollectiveBegin {
        request: Option<u64>,
    },
    CollectiveEnd {
        record: CollectiveRecord,
        request: Option<u64>,
    },
    /// Its `comm` is a window's id.
    WindowCollectiveEnd(CollectiveRecord),
    Metric {
        metric: u32,
        values: MetricValues<'a>,
    },
    ContextEnter {
        context: u32,
        unwind_distance: u32,
    },
    ContextLeave {
        context: u32,
    },
    /// Any other record's fields, in OTF2's order.
    Plain(&'a [u64]),
}

pub trait EventSink {
    /// Takes the next record, and returns whether to go on.
    fn event(&mut self, time: u64, kind: RecordKind, event: Event, attributes: Attributes) -> bool;
}

/// A record's attributes. They live only as long as its callback.
#[derive(Clone, Copy)]
pub struct Attributes<'a>(Option<&'a sys::OTF2_AttributeList>);

impl Attributes<'_> {
    pub(super) const NONE: Self = Attributes(None);

    #[inline]
    pub fn may_hold_any(self) -> bool {
        self.0.is_some()
    }

    /// Pairs of attribute id and value.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (u32, AttributeValue)> {
        let list = self.0.map_or(std::ptr::null(), std::ptr::from_ref);
        // SAFETY: the list is live.
        let count = self.0.map_or(0, |list| unsafe { sys::OTF2_AttributeList_GetNumberOfElements(list) });
        (0..count).map(move |index| {
            let (mut id, mut kind, mut value) = (0, 0, sys::OTF2_AttributeValue { uint64: 0 });
            // SAFETY: the index is in range, and every bit pattern is valid for each of the union's numbers.
            unsafe {
                sys::OTF2_AttributeList_GetAttributeByIndex(list, index, &mut id, &mut kind, &mut value);
                let value = match u32::from(kind) {
                    sys::OTF2_TYPE_UINT8 => AttributeValue::Unsigned(value.uint8.into()),
                    sys::OTF2_TYPE_UINT16 => AttributeValue::Unsigned(value.uint16.into()),
                    sys::OTF2_TYPE_UINT64 | sys::OTF2_TYPE_LOCATION => AttributeValue::Unsigned(value.uint64),
                    sys::OTF2_TYPE_INT8 => AttributeValue::Signed(value.int8.into()),
                    sys::OTF2_TYPE_INT16 => AttributeValue::Signed(value.int16.into()),
                    sys::OTF2_TYPE_INT32 => AttributeValue::Signed(value.int32.into()),
                    sys::OTF2_TYPE_INT64 => AttributeValue::Signed(value.int64),
                    sys::OTF2_TYPE_FLOAT => AttributeValue::Real(value.float32.into()),
                    sys::OTF2_TYPE_DOUBLE => AttributeValue::Real(value.float64),
                    sys::OTF2_TYPE_STRING => AttributeValue::String(value.uint32),
                    _ => AttributeValue::Unsigned(value.uint32.into()),
                };
                (id, value)
            }
        })
    }
}

/// A metric record's types and values.
#[derive(Clone, Copy)]
pub struct MetricValues<'a>(&'a [u8], &'a [sys::OTF2_MetricValue]);

impl std::fmt::Debug for MetricValues<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl MetricValues<'_> {
    pub fn iter(self) -> impl Iterator<Item = f64> {
        // SAFETY: every bit pattern is valid for each of the union's numbers.
        self.0.iter().zip(self.1).map(|(&kind, value)| unsafe {
            match u32::from(kind) {
                sys::OTF2_TYPE_DOUBLE | sys::OTF2_TYPE_FLOAT => value.floating_point,
                sys::OTF2_TYPE_INT8..=sys::OTF2_TYPE_INT64 => value.signed_int as f64,
                _ => value.unsigned_int as f64,
            }
        })
    }
}

/// Defines `callback`, which turns a record's fields into `$event` for the sink `S`.
macro_rules! callback {
    ($record:ident <$($parameter:ident),*> ($($field:ident: $kind:ty),*) => $event:expr) => {
        unsafe extern "C" fn callback<S: EventSink $(, $parameter: Into<i128> + Copy)*>(
            _location: u64,
            time: u64,
            _position: u64,
            user_data: *mut c_void,
            attributes: *mut sys::OTF2_AttributeList,
            $($field: $kind),*
        ) -> sys::OTF2_CallbackCode {
            // SAFETY: `read` registers these with a guarded `S`. libotf2 passes its reader's own list, and arrays of their stated length.
            unsafe {
                Guarded::<S>::call(user_data, |sink| sink.event(time, RecordKind::$record, $event, Attributes(attributes.as_ref())))
            }
        }
    };
}

macro_rules! on {
    ($callbacks:ident, $record:ident $setter:ident, |$($field:ident: $kind:ty),*| $event:expr) => {{
        callback!($record <> ($($field: $kind),*) => $event);
        // SAFETY: `register` is given a live set of callbacks.
        unsafe { sys::$setter($callbacks, Some(callback::<S>)) };
    }};
}

macro_rules! inferred {
    ($parameter:ident) => {
        _
    };
}

/// Registers record types whose fields are all integers. They are grouped by their number of fields.
macro_rules! plain {
    ($callbacks:ident, $fields:tt: $($record:ident $setter:ident)*) => { $(plain!($callbacks, $record $setter $fields);)* };
    ($callbacks:ident, $record:ident $setter:ident ($($field:ident: $parameter:ident),*)) => {{
        callback!($record <$($parameter),*> ($($field: $parameter),*) => Event::Plain(&[$($field.into() as u64),*]));
        // SAFETY: `register` is given a live set of callbacks.
        unsafe { sys::$setter($callbacks, Some(callback::<S $(, inferred!($parameter))*>)) };
    }};
}

#[rustfmt::skip]
fn register<S: EventSink>(callbacks: *mut sys::OTF2_EvtReaderCallbacks) {
    on!(callbacks, Enter OTF2_EvtReaderCallbacks_SetEnterCallback,
        |region: u32| Event::Enter { region });
    on!(callbacks, Leave OTF2_EvtReaderCallbacks_SetLeaveCallback,
        |region: u32| Event::Leave { region });
    on!(callbacks, MpiSend OTF2_EvtReaderCallbacks_SetMpiSendCallback,
        |peer: u32, comm: u32, tag: u32, bytes: u64|
        Event::Send { envelope: Envelope { peer, comm, tag, bytes }, request: None });
    on!(callbacks, MpiIsend OTF2_EvtReaderCallbacks_SetMpiIsendCallback,
        |peer: u32, comm: u32, tag: u32, bytes: u64, request: u64|
        Event::Send { envelope: Envelope { peer, comm, tag, bytes }, request: Some(request) });
    on!(callbacks, MpiIsendComplete OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback,
        |request: u64| Event::SendCompleted { request });
    on!(callbacks, MpiIrecvRequest OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback,
        |request: u64| Event::ReceivePosted { request });
    on!(callbacks, MpiRecv OTF2_EvtReaderCallbacks_SetMpiRecvCallback,
        |peer: u32, comm: u32, tag: u32, bytes: u64|
        Event::Receive { envelope: Envelope { peer, comm, tag, bytes }, request: None });
    on!(callbacks, MpiIrecv OTF2_EvtReaderCallbacks_SetMpiIrecvCallback,
        |peer: u32, comm: u32, tag: u32, bytes: u64, request: u64|
        Event::Receive { envelope: Envelope { peer, comm, tag, bytes }, request: Some(request) });
    on!(callbacks, MpiCollectiveBegin OTF2_EvtReaderCallbacks_SetMpiCollectiveBeginCallback,
        | | Event::CollectiveBegin { request: None });
    on!(callbacks, MpiCollectiveEnd OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback,
        |operation: u8, comm: u32, root: u32, sent: u64, received: u64|
        Event::CollectiveEnd { record: CollectiveRecord { operation, comm, root, sent, received }, request: None });
    on!(callbacks, NonBlockingCollectiveRequest OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback,
        |request: u64| Event::CollectiveBegin { request: Some(request) });
    on!(callbacks, NonBlockingCollectiveComplete OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback,
        |operation: u8, comm: u32, root: u32, sent: u64, received: u64, request: u64|
        Event::CollectiveEnd { record: CollectiveRecord { operation, comm, root, sent, received }, request: Some(request) });
    on!(callbacks, RmaCollectiveBegin OTF2_EvtReaderCallbacks_SetRmaCollectiveBeginCallback,
        | | Event::CollectiveBegin { request: None });
    on!(callbacks, RmaCollectiveEnd OTF2_EvtReaderCallbacks_SetRmaCollectiveEndCallback,
        |operation: u8, _level: u32, comm: u32, root: u32, sent: u64, received: u64|
        Event::WindowCollectiveEnd(CollectiveRecord { operation, comm, root, sent, received }));
    on!(callbacks, Metric OTF2_EvtReaderCallbacks_SetMetricCallback,
        |metric: u32, count: u8, types: *const u8, values: *const sys::OTF2_MetricValue|
        Event::Metric { metric, values: MetricValues(array(types, count.into()), array(values, count.into())) });
    on!(callbacks, CallingContextEnter OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback,
        |context: u32, unwind_distance: u32| Event::ContextEnter { context, unwind_distance });
    on!(callbacks, CallingContextLeave OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback,
        |context: u32| Event::ContextLeave { context });
    on!(callbacks, ProgramBegin OTF2_EvtReaderCallbacks_SetProgramBeginCallback,
        |name: u32, count: u32, arguments: *const u32|
        Event::Plain(&[name].iter().chain(array(arguments, count)).map(|&string| string.into()).collect::<Vec<_>>()));
    plain!(callbacks, ():
        Unknown OTF2_EvtReaderCallbacks_SetUnknownCallback
        OmpJoin OTF2_EvtReaderCallbacks_SetOmpJoinCallback
    );
    plain!(callbacks, (a: A):
        BufferFlush OTF2_EvtReaderCallbacks_SetBufferFlushCallback
        MeasurementOnOff OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback
        MpiRequestTest OTF2_EvtReaderCallbacks_SetMpiRequestTestCallback
        MpiRequestCancelled OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback
        OmpFork OTF2_EvtReaderCallbacks_SetOmpForkCallback
        OmpTaskCreate OTF2_EvtReaderCallbacks_SetOmpTaskCreateCallback
        OmpTaskSwitch OTF2_EvtReaderCallbacks_SetOmpTaskSwitchCallback
        OmpTaskComplete OTF2_EvtReaderCallbacks_SetOmpTaskCompleteCallback
        RmaWinCreate OTF2_EvtReaderCallbacks_SetRmaWinCreateCallback
        RmaWinDestroy OTF2_EvtReaderCallbacks_SetRmaWinDestroyCallback
        RmaWaitChange OTF2_EvtReaderCallbacks_SetRmaWaitChangeCallback
        ThreadJoin OTF2_EvtReaderCallbacks_SetThreadJoinCallback
        ThreadTeamBegin OTF2_EvtReaderCallbacks_SetThreadTeamBeginCallback
        ThreadTeamEnd OTF2_EvtReaderCallbacks_SetThreadTeamEndCallback
        IoDestroyHandle OTF2_EvtReaderCallbacks_SetIoDestroyHandleCallback
        ProgramEnd OTF2_EvtReaderCallbacks_SetProgramEndCallback
        CommCreate OTF2_EvtReaderCallbacks_SetCommCreateCallback
        CommDestroy OTF2_EvtReaderCallbacks_SetCommDestroyCallback
    );
    plain!(callbacks, (a: A, b: B):
        OmpAcquireLock OTF2_EvtReaderCallbacks_SetOmpAcquireLockCallback
        OmpReleaseLock OTF2_EvtReaderCallbacks_SetOmpReleaseLockCallback
        ParameterString OTF2_EvtReaderCallbacks_SetParameterStringCallback
        ParameterInt OTF2_EvtReaderCallbacks_SetParameterIntCallback
        ParameterUnsignedInt OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback
        RmaOpCompleteBlocking OTF2_EvtReaderCallbacks_SetRmaOpCompleteBlockingCallback
        RmaOpCompleteNonBlocking OTF2_EvtReaderCallbacks_SetRmaOpCompleteNonBlockingCallback
        RmaOpTest OTF2_EvtReaderCallbacks_SetRmaOpTestCallback
        RmaOpCompleteRemote OTF2_EvtReaderCallbacks_SetRmaOpCompleteRemoteCallback
        ThreadFork OTF2_EvtReaderCallbacks_SetThreadForkCallback
        ThreadCreate OTF2_EvtReaderCallbacks_SetThreadCreateCallback
        ThreadBegin OTF2_EvtReaderCallbacks_SetThreadBeginCallback
        ThreadWait OTF2_EvtReaderCallbacks_SetThreadWaitCallback
        ThreadEnd OTF2_EvtReaderCallbacks_SetThreadEndCallback
        IoChangeStatusFlags OTF2_EvtReaderCallbacks_SetIoChangeStatusFlagsCallback
        IoDeleteFile OTF2_EvtReaderCallbacks_SetIoDeleteFileCallback
        IoOperationTest OTF2_EvtReaderCallbacks_SetIoOperationTestCallback
        IoOperationIssued OTF2_EvtReaderCallbacks_SetIoOperationIssuedCallback
        IoOperationCancelled OTF2_EvtReaderCallbacks_SetIoOperationCancelledCallback
        IoAcquireLock OTF2_EvtReaderCallbacks_SetIoAcquireLockCallback
        IoReleaseLock OTF2_EvtReaderCallbacks_SetIoReleaseLockCallback
        IoTryLock OTF2_EvtReaderCallbacks_SetIoTryLockCallback
    );
    plain!(callbacks, (a: A, b: B, c: C):
        RmaGroupSync OTF2_EvtReaderCallbacks_SetRmaGroupSyncCallback
        RmaReleaseLock OTF2_EvtReaderCallbacks_SetRmaReleaseLockCallback
        RmaSync OTF2_EvtReaderCallbacks_SetRmaSyncCallback
        ThreadAcquireLock OTF2_EvtReaderCallbacks_SetThreadAcquireLockCallback
        ThreadReleaseLock OTF2_EvtReaderCallbacks_SetThreadReleaseLockCallback
        ThreadTaskCreate OTF2_EvtReaderCallbacks_SetThreadTaskCreateCallback
        ThreadTaskSwitch OTF2_EvtReaderCallbacks_SetThreadTaskSwitchCallback
        ThreadTaskComplete OTF2_EvtReaderCallbacks_SetThreadTaskCompleteCallback
        CallingContextSample OTF2_EvtReaderCallbacks_SetCallingContextSampleCallback
        IoDuplicateHandle OTF2_EvtReaderCallbacks_SetIoDuplicateHandleCallback
        IoOperationComplete OTF2_EvtReaderCallbacks_SetIoOperationCompleteCallback
    );
    plain!(callbacks, (a: A, b: B, c: C, d: D):
        RmaRequestLock OTF2_EvtReaderCallbacks_SetRmaRequestLockCallback
        RmaAcquireLock OTF2_EvtReaderCallbacks_SetRmaAcquireLockCallback
        RmaTryLock OTF2_EvtReaderCallbacks_SetRmaTryLockCallback
        RmaPut OTF2_EvtReaderCallbacks_SetRmaPutCallback
        RmaGet OTF2_EvtReaderCallbacks_SetRmaGetCallback
        IoCreateHandle OTF2_EvtReaderCallbacks_SetIoCreateHandleCallback
        IoSeek OTF2_EvtReaderCallbacks_SetIoSeekCallback
    );
    plain!(callbacks, (a: A, b: B, c: C, d: D, e: E):
        IoOperationBegin OTF2_EvtReaderCallbacks_SetIoOperationBeginCallback
    );
    plain!(callbacks, (a: A, b: B, c: C, d: D, e: E, f: F):
        RmaAtomic OTF2_EvtReaderCallbacks_SetRmaAtomicCallback
    );
    #[cfg(otf2_has_probes)]
    {
        plain!(callbacks, (a: A, b: B, c: C, d: D):
            MpiProbe OTF2_EvtReaderCallbacks_SetMpiProbeCallback
        );
        plain!(callbacks, (a: A, b: B):
            MpiMrecv OTF2_EvtReaderCallbacks_SetMpiMrecvCallback
            MpiImrecvRequest OTF2_EvtReaderCallbacks_SetMpiImrecvRequestCallback
            MpiImrecv OTF2_EvtReaderCallbacks_SetMpiImrecvCallback
        );
    }
}

/// Reads up to `count` events, and returns how many it read and whether the sink stopped it.
/// If libotf2 failed, the number is the error.
pub(super) fn read<S: EventSink>(handle: &Handle, location: u64, count: u64, sink: &mut S) -> Result<(u64, bool), u64> {
    let mut read = 0;
    // SAFETY: the handle is open; libotf2 copies the callbacks, and calls them only during the read.
    let code = Guarded::around(sink, |user_data| unsafe {
        let reader = sys::OTF2_Reader_GetEvtReader(handle.raw(), location);
        if reader.is_null() {
            return sys::OTF2_ERROR_INVALID_DATA;
        }
        let callbacks = sys::OTF2_EvtReaderCallbacks_New();
        register::<S>(callbacks);
        sys::OTF2_Reader_RegisterEvtCallbacks(handle.raw(), reader, callbacks, user_data);
        sys::OTF2_EvtReaderCallbacks_Delete(callbacks);
        let code = sys::OTF2_Reader_ReadLocalEvents(handle.raw(), reader, count, &mut read);
        sys::OTF2_Reader_CloseEvtReader(handle.raw(), reader);
        code
    });
    let was_stopped = code == sys::OTF2_ERROR_INTERRUPTED_BY_CALLBACK;
    if was_stopped || code == sys::OTF2_SUCCESS { Ok((read, was_stopped)) } else { Err(read) }
}
