//! A location's event records, delivered as plain values.

use std::ffi::c_void;

use otf2_sys as sys;

use super::reader::{Guarded, Handle};
use crate::trace::AttributeValue;

#[derive(Clone, Copy)]
pub struct Envelope {
    /// A rank in `comm`.
    pub peer: u32,
    pub comm: u32,
    pub tag: u32,
    pub bytes: u64,
}

#[derive(Clone, Copy)]
pub struct CollectiveRecord {
    pub operation: u8,
    pub comm: u32,
    pub root: u32,
    pub sent: u64,
    pub received: u64,
}

pub enum Event {
    Enter { region: u32 },
    Leave { region: u32 },
    Send { envelope: Envelope, request: Option<u64> },
    SendCompleted { request: u64 },
    ReceivePosted { request: u64 },
    Receive { envelope: Envelope, request: Option<u64> },
    Cancelled { request: u64 },
    CollectiveBegin { request: Option<u64> },
    CollectiveEnd { record: CollectiveRecord, request: Option<u64> },
    BufferFlush { until: u64 },
    Measurement { on: bool },
    OneSided,
    Other,
}

pub trait EventSink {
    /// Takes the next record, and returns whether to go on.
    fn event(&mut self, time: u64, event: Event, attributes: Attributes) -> bool;
}

/// A record's attributes. They live only as long as its callback.
#[derive(Clone, Copy)]
pub struct Attributes<'a>(&'a sys::OTF2_AttributeList);

impl Attributes<'_> {
    /// Pairs of attribute id and value.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (u32, AttributeValue)> {
        // SAFETY: the list is live.
        let count = unsafe { sys::OTF2_AttributeList_GetNumberOfElements(self.0) };
        (0..count).map(move |index| {
            let (mut id, mut kind, mut value) = (0, 0, sys::OTF2_AttributeValue { uint64: 0 });
            // SAFETY: the index is in range, and every bit pattern is valid for each of the union's numbers.
            unsafe {
                sys::OTF2_AttributeList_GetAttributeByIndex(self.0, index, &mut id, &mut kind, &mut value);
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

/// Defines `callback`, which turns a record's fields into `$event` for the sink `S`.
macro_rules! callback {
    (<$($parameter:ident),*> ($($field:tt: $kind:ty),*) => $event:expr) => {
        unsafe extern "C" fn callback<S: EventSink $(, $parameter)*>(
            _location: u64,
            time: u64,
            _position: u64,
            user_data: *mut c_void,
            attributes: *mut sys::OTF2_AttributeList,
            $($field: $kind),*
        ) -> sys::OTF2_CallbackCode {
            // SAFETY: `read` registers these with a guarded `S`, and libotf2 always passes its reader's own list.
            unsafe { Guarded::<S>::call(user_data, |sink| sink.event(time, $event, Attributes(&*attributes))) }
        }
    };
}

macro_rules! on {
    ($callbacks:ident, $setter:ident, |$($field:ident: $kind:ty),*| $event:expr) => {{
        callback!(<> ($($field: $kind),*) => $event);
        // SAFETY: `register` is given a live set of callbacks.
        unsafe { sys::$setter($callbacks, Some(callback::<S>)) };
    }};
}

macro_rules! inferred {
    ($parameter:ident) => {
        _
    };
}

/// Registers record types of which only the time is used. They are grouped by their number of fields.
macro_rules! other {
    ($callbacks:ident, $parameters:tt: $($setter:ident)*) => { $(other!($callbacks, $setter, $parameters);)* };
    ($callbacks:ident, $setter:ident, ($($parameter:ident),*)) => {{
        callback!(<$($parameter),*> ($(_: $parameter),*) => Event::Other);
        // SAFETY: `register` is given a live set of callbacks.
        unsafe { sys::$setter($callbacks, Some(callback::<S $(, inferred!($parameter))*>)) };
    }};
}

#[rustfmt::skip]
fn register<S: EventSink>(callbacks: *mut sys::OTF2_EvtReaderCallbacks) {
    on!(callbacks, OTF2_EvtReaderCallbacks_SetEnterCallback, |region: u32| Event::Enter { region });
    on!(callbacks, OTF2_EvtReaderCallbacks_SetLeaveCallback, |region: u32| Event::Leave { region });
    on!(callbacks, OTF2_EvtReaderCallbacks_SetMpiSendCallback, |peer: u32, comm: u32, tag: u32, bytes: u64|
        Event::Send { envelope: Envelope { peer, comm, tag, bytes }, request: None });
    on!(callbacks, OTF2_EvtReaderCallbacks_SetMpiIsendCallback, |peer: u32, comm: u32, tag: u32, bytes: u64, request: u64|
        Event::Send { envelope: Envelope { peer, comm, tag, bytes }, request: Some(request) });
    on!(callbacks, OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback, |request: u64| Event::SendCompleted { request });
    on!(callbacks, OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback, |request: u64| Event::ReceivePosted { request });
    on!(callbacks, OTF2_EvtReaderCallbacks_SetMpiRecvCallback, |peer: u32, comm: u32, tag: u32, bytes: u64|
        Event::Receive { envelope: Envelope { peer, comm, tag, bytes }, request: None });
    on!(callbacks, OTF2_EvtReaderCallbacks_SetMpiIrecvCallback, |peer: u32, comm: u32, tag: u32, bytes: u64, request: u64|
        Event::Receive { envelope: Envelope { peer, comm, tag, bytes }, request: Some(request) });
    on!(callbacks, OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback, |request: u64| Event::Cancelled { request });
    on!(callbacks, OTF2_EvtReaderCallbacks_SetMpiCollectiveBeginCallback, | | Event::CollectiveBegin { request: None });
    on!(callbacks, OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback,
        |operation: u8, comm: u32, root: u32, sent: u64, received: u64|
        Event::CollectiveEnd { record: CollectiveRecord { operation, comm, root, sent, received }, request: None });
    on!(callbacks, OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback, |request: u64|
        Event::CollectiveBegin { request: Some(request) });
    on!(callbacks, OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback,
        |operation: u8, comm: u32, root: u32, sent: u64, received: u64, request: u64|
        Event::CollectiveEnd { record: CollectiveRecord { operation, comm, root, sent, received }, request: Some(request) });
    on!(callbacks, OTF2_EvtReaderCallbacks_SetBufferFlushCallback, |until: u64| Event::BufferFlush { until });
    on!(callbacks, OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback, |mode: u8|
        Event::Measurement { on: u32::from(mode) != sys::OTF2_MEASUREMENT_OFF });
    on!(callbacks, OTF2_EvtReaderCallbacks_SetRmaPutCallback, |_window: u32, _peer: u32, _bytes: u64, _id: u64| Event::OneSided);
    on!(callbacks, OTF2_EvtReaderCallbacks_SetRmaGetCallback, |_window: u32, _peer: u32, _bytes: u64, _id: u64| Event::OneSided);
    on!(callbacks, OTF2_EvtReaderCallbacks_SetRmaAtomicCallback,
        |_window: u32, _peer: u32, _kind: u8, _sent: u64, _received: u64, _id: u64| Event::OneSided);
    other!(callbacks, ():
        OTF2_EvtReaderCallbacks_SetUnknownCallback
        OTF2_EvtReaderCallbacks_SetOmpJoinCallback
        OTF2_EvtReaderCallbacks_SetRmaCollectiveBeginCallback
    );
    other!(callbacks, (A):
        OTF2_EvtReaderCallbacks_SetMpiRequestTestCallback
        OTF2_EvtReaderCallbacks_SetOmpForkCallback
        OTF2_EvtReaderCallbacks_SetOmpTaskCreateCallback
        OTF2_EvtReaderCallbacks_SetOmpTaskSwitchCallback
        OTF2_EvtReaderCallbacks_SetOmpTaskCompleteCallback
        OTF2_EvtReaderCallbacks_SetRmaWinCreateCallback
        OTF2_EvtReaderCallbacks_SetRmaWinDestroyCallback
        OTF2_EvtReaderCallbacks_SetRmaWaitChangeCallback
        OTF2_EvtReaderCallbacks_SetThreadJoinCallback
        OTF2_EvtReaderCallbacks_SetThreadTeamBeginCallback
        OTF2_EvtReaderCallbacks_SetThreadTeamEndCallback
        OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback
        OTF2_EvtReaderCallbacks_SetIoDestroyHandleCallback
        OTF2_EvtReaderCallbacks_SetProgramEndCallback
        OTF2_EvtReaderCallbacks_SetCommCreateCallback
        OTF2_EvtReaderCallbacks_SetCommDestroyCallback
    );
    other!(callbacks, (A, B):
        OTF2_EvtReaderCallbacks_SetOmpAcquireLockCallback
        OTF2_EvtReaderCallbacks_SetOmpReleaseLockCallback
        OTF2_EvtReaderCallbacks_SetParameterStringCallback
        OTF2_EvtReaderCallbacks_SetParameterIntCallback
        OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback
        OTF2_EvtReaderCallbacks_SetRmaOpCompleteBlockingCallback
        OTF2_EvtReaderCallbacks_SetRmaOpCompleteNonBlockingCallback
        OTF2_EvtReaderCallbacks_SetRmaOpTestCallback
        OTF2_EvtReaderCallbacks_SetRmaOpCompleteRemoteCallback
        OTF2_EvtReaderCallbacks_SetThreadForkCallback
        OTF2_EvtReaderCallbacks_SetThreadCreateCallback
        OTF2_EvtReaderCallbacks_SetThreadBeginCallback
        OTF2_EvtReaderCallbacks_SetThreadWaitCallback
        OTF2_EvtReaderCallbacks_SetThreadEndCallback
        OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback
        OTF2_EvtReaderCallbacks_SetIoChangeStatusFlagsCallback
        OTF2_EvtReaderCallbacks_SetIoDeleteFileCallback
        OTF2_EvtReaderCallbacks_SetIoOperationTestCallback
        OTF2_EvtReaderCallbacks_SetIoOperationIssuedCallback
        OTF2_EvtReaderCallbacks_SetIoOperationCancelledCallback
        OTF2_EvtReaderCallbacks_SetIoAcquireLockCallback
        OTF2_EvtReaderCallbacks_SetIoReleaseLockCallback
        OTF2_EvtReaderCallbacks_SetIoTryLockCallback
    );
    other!(callbacks, (A, B, C):
        OTF2_EvtReaderCallbacks_SetRmaGroupSyncCallback
        OTF2_EvtReaderCallbacks_SetRmaReleaseLockCallback
        OTF2_EvtReaderCallbacks_SetRmaSyncCallback
        OTF2_EvtReaderCallbacks_SetThreadAcquireLockCallback
        OTF2_EvtReaderCallbacks_SetThreadReleaseLockCallback
        OTF2_EvtReaderCallbacks_SetThreadTaskCreateCallback
        OTF2_EvtReaderCallbacks_SetThreadTaskSwitchCallback
        OTF2_EvtReaderCallbacks_SetThreadTaskCompleteCallback
        OTF2_EvtReaderCallbacks_SetCallingContextSampleCallback
        OTF2_EvtReaderCallbacks_SetIoDuplicateHandleCallback
        OTF2_EvtReaderCallbacks_SetIoOperationCompleteCallback
        OTF2_EvtReaderCallbacks_SetProgramBeginCallback
    );
    other!(callbacks, (A, B, C, D):
        OTF2_EvtReaderCallbacks_SetMetricCallback
        OTF2_EvtReaderCallbacks_SetRmaRequestLockCallback
        OTF2_EvtReaderCallbacks_SetRmaAcquireLockCallback
        OTF2_EvtReaderCallbacks_SetRmaTryLockCallback
        OTF2_EvtReaderCallbacks_SetIoCreateHandleCallback
        OTF2_EvtReaderCallbacks_SetIoSeekCallback
    );
    other!(callbacks, (A, B, C, D, E):
        OTF2_EvtReaderCallbacks_SetIoOperationBeginCallback
    );
    other!(callbacks, (A, B, C, D, E, F):
        OTF2_EvtReaderCallbacks_SetRmaCollectiveEndCallback
    );
}

/// Reads up to `count` events, and returns how many it read. If libotf2 failed, that number is the error.
pub(super) fn read<S: EventSink>(handle: &Handle, location: u64, count: u64, sink: &mut S) -> Result<u64, u64> {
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
    if matches!(code, sys::OTF2_SUCCESS | sys::OTF2_ERROR_INTERRUPTED_BY_CALLBACK) { Ok(read) } else { Err(read) }
}
