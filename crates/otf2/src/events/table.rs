//! What is particular to OTF2 about each record: its tag in a file, its callback, and its fields in their order.

use std::ffi::c_void;

use model::{CommId, Tick};
use otf2_sys as sys;
use store::Operation;
use store::build::{CollectivePart, Envelope, Event, Root};
use store::schema::{self, RecordKind};

use super::field::{Context, Field, File, Generator, Group, Handle, Parameter, Region, StringId, Window};
use super::macros::{event, records, register_callback};
use super::sink::{Delivery, EventSink};
use crate::translation::Translation;

pub const ENTER: u8 = tag_of(RecordKind::Enter);
pub const LEAVE: u8 = tag_of(RecordKind::Leave);
pub const METRIC: u8 = tag_of(RecordKind::Metric);
pub const PROGRAM_BEGIN: u8 = tag_of(RecordKind::ProgramBegin);

/// These records hold one compressed integer, and no length.
const WITHOUT_LENGTH: [RecordKind; 10] = [
    RecordKind::Enter,
    RecordKind::Leave,
    RecordKind::MpiIsendComplete,
    RecordKind::MpiIrecvRequest,
    RecordKind::MpiRequestTest,
    RecordKind::MpiRequestCancelled,
    RecordKind::OmpFork,
    RecordKind::OmpTaskCreate,
    RecordKind::OmpTaskSwitch,
    RecordKind::OmpTaskComplete,
];

#[inline]
pub fn has_no_length(tag: u8) -> bool {
    const BY_TAG: [bool; 256] = {
        let mut by_tag = [false; 256];
        let mut index = 0;
        while index < WITHOUT_LENGTH.len() {
            by_tag[tag_of(WITHOUT_LENGTH[index]) as usize] = true;
            index += 1;
        }
        by_tag
    };
    BY_TAG[usize::from(tag)]
}

// A row without `=>` fills the schema's struct of its name. Its fields stand in the order of both the file and the callback.
// A `cfg` applies only to the callback. `Unknown` stands for every tag that is not here.
records! {
    0 OTF2_EvtReaderCallbacks_SetUnknownCallback
        Unknown();
    10 OTF2_EvtReaderCallbacks_SetBufferFlushCallback
        BufferFlush(until: Tick);
    11 OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback
        MeasurementOnOff(mode: u8);
    12 OTF2_EvtReaderCallbacks_SetEnterCallback
        Enter(region: Region) => Event::Enter { region };
    13 OTF2_EvtReaderCallbacks_SetLeaveCallback
        Leave(region: Region) => Event::Leave { region };
    14 OTF2_EvtReaderCallbacks_SetMpiSendCallback
        MpiSend(peer: u32, comm: CommId, tag: u32, bytes: u64)
        => Event::Send { envelope: Envelope { peer, comm, tag, bytes }, request: None };
    15 OTF2_EvtReaderCallbacks_SetMpiIsendCallback
        MpiIsend(peer: u32, comm: CommId, tag: u32, bytes: u64, request: u64)
        => Event::Send { envelope: Envelope { peer, comm, tag, bytes }, request: Some(request) };
    16 OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback
        MpiIsendComplete(request: u64) => Event::SendCompleted { request };
    17 OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback
        MpiIrecvRequest(request: u64) => Event::ReceivePosted { request };
    18 OTF2_EvtReaderCallbacks_SetMpiRecvCallback
        MpiRecv(peer: u32, comm: CommId, tag: u32, bytes: u64)
        => Event::Receive { envelope: Envelope { peer, comm, tag, bytes }, request: None };
    19 OTF2_EvtReaderCallbacks_SetMpiIrecvCallback
        MpiIrecv(peer: u32, comm: CommId, tag: u32, bytes: u64, request: u64)
        => Event::Receive { envelope: Envelope { peer, comm, tag, bytes }, request: Some(request) };
    20 OTF2_EvtReaderCallbacks_SetMpiRequestTestCallback
        MpiRequestTest(request: u64);
    21 OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback
        MpiRequestCancelled(request: u64);
    22 OTF2_EvtReaderCallbacks_SetMpiCollectiveBeginCallback
        MpiCollectiveBegin() => Event::CollectiveBegin { request: None };
    23 OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback
        MpiCollectiveEnd(operation: Operation, comm: CommId, root: Root, sent: u64, received: u64)
        => Event::CollectiveEnd { comm, part: CollectivePart { operation, root, sent, received }, request: None };
    24 OTF2_EvtReaderCallbacks_SetOmpForkCallback
        OmpFork(threads: u32);
    25 OTF2_EvtReaderCallbacks_SetOmpJoinCallback
        OmpJoin();
    26 OTF2_EvtReaderCallbacks_SetOmpAcquireLockCallback
        OmpAcquireLock(lock: u32, order: u32);
    27 OTF2_EvtReaderCallbacks_SetOmpReleaseLockCallback
        OmpReleaseLock(lock: u32, order: u32);
    28 OTF2_EvtReaderCallbacks_SetOmpTaskCreateCallback
        OmpTaskCreate(task: u64);
    29 OTF2_EvtReaderCallbacks_SetOmpTaskSwitchCallback
        OmpTaskSwitch(task: u64);
    30 OTF2_EvtReaderCallbacks_SetOmpTaskCompleteCallback
        OmpTaskComplete(task: u64);
    32 OTF2_EvtReaderCallbacks_SetParameterStringCallback
        ParameterString(parameter: Parameter, string: StringId);
    33 OTF2_EvtReaderCallbacks_SetParameterIntCallback
        ParameterInt(parameter: Parameter, integer: i64);
    34 OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback
        ParameterUnsignedInt(parameter: Parameter, value: u64);
    35 OTF2_EvtReaderCallbacks_SetRmaWinCreateCallback
        RmaWinCreate(window: Window);
    36 OTF2_EvtReaderCallbacks_SetRmaWinDestroyCallback
        RmaWinDestroy(window: Window);
    37 OTF2_EvtReaderCallbacks_SetRmaCollectiveBeginCallback
        RmaCollectiveBegin() => Event::WindowCollectiveBegin;
    38 OTF2_EvtReaderCallbacks_SetRmaCollectiveEndCallback
        RmaCollectiveEnd(operation: Operation, level: u32, window: Window, root: Root, sent: u64, received: u64)
        => Event::WindowCollectiveEnd {
            window,
            part: CollectivePart { operation, root, sent, received },
            synchronises_processes: level & otf2_sys::OTF2_RMA_SYNC_LEVEL_PROCESS != 0,
        };
    39 OTF2_EvtReaderCallbacks_SetRmaGroupSyncCallback
        RmaGroupSync(level: u32, window: Window, group: Group);
    40 OTF2_EvtReaderCallbacks_SetRmaRequestLockCallback
        RmaRequestLock(window: Window, target: u32, lock: u64, lock_type: u8);
    41 OTF2_EvtReaderCallbacks_SetRmaAcquireLockCallback
        RmaAcquireLock(window: Window, target: u32, lock: u64, lock_type: u8);
    42 OTF2_EvtReaderCallbacks_SetRmaTryLockCallback
        RmaTryLock(window: Window, target: u32, lock: u64, lock_type: u8);
    43 OTF2_EvtReaderCallbacks_SetRmaReleaseLockCallback
        RmaReleaseLock(window: Window, target: u32, lock: u64);
    44 OTF2_EvtReaderCallbacks_SetRmaSyncCallback
        RmaSync(window: Window, target: u32, sync_type: u8);
    45 OTF2_EvtReaderCallbacks_SetRmaWaitChangeCallback
        RmaWaitChange(window: Window);
    46 OTF2_EvtReaderCallbacks_SetRmaPutCallback
        RmaPut(window: Window, target: u32, bytes: u64, id: u64);
    47 OTF2_EvtReaderCallbacks_SetRmaGetCallback
        RmaGet(window: Window, target: u32, bytes: u64, id: u64);
    48 OTF2_EvtReaderCallbacks_SetRmaAtomicCallback
        RmaAtomic(window: Window, target: u32, atomic_type: u8, bytes_sent: u64, bytes_received: u64, id: u64);
    49 OTF2_EvtReaderCallbacks_SetRmaOpCompleteBlockingCallback
        RmaOpCompleteBlocking(window: Window, id: u64);
    50 OTF2_EvtReaderCallbacks_SetRmaOpCompleteNonBlockingCallback
        RmaOpCompleteNonBlocking(window: Window, id: u64);
    51 OTF2_EvtReaderCallbacks_SetRmaOpTestCallback
        RmaOpTest(window: Window, id: u64);
    52 OTF2_EvtReaderCallbacks_SetRmaOpCompleteRemoteCallback
        RmaOpCompleteRemote(window: Window, id: u64);
    53 OTF2_EvtReaderCallbacks_SetThreadForkCallback
        ThreadFork(paradigm: u8, threads: u32);
    54 OTF2_EvtReaderCallbacks_SetThreadJoinCallback
        ThreadJoin(paradigm: u8);
    55 OTF2_EvtReaderCallbacks_SetThreadTeamBeginCallback
        ThreadTeamBegin(team: CommId);
    56 OTF2_EvtReaderCallbacks_SetThreadTeamEndCallback
        ThreadTeamEnd(team: CommId);
    57 OTF2_EvtReaderCallbacks_SetThreadAcquireLockCallback
        ThreadAcquireLock(paradigm: u8, lock: u32, order: u32);
    58 OTF2_EvtReaderCallbacks_SetThreadReleaseLockCallback
        ThreadReleaseLock(paradigm: u8, lock: u32, order: u32);
    59 OTF2_EvtReaderCallbacks_SetThreadTaskCreateCallback
        ThreadTaskCreate(team: CommId, creator: u32, generation: u32);
    60 OTF2_EvtReaderCallbacks_SetThreadTaskSwitchCallback
        ThreadTaskSwitch(team: CommId, creator: u32, generation: u32);
    61 OTF2_EvtReaderCallbacks_SetThreadTaskCompleteCallback
        ThreadTaskComplete(team: CommId, creator: u32, generation: u32);
    62 OTF2_EvtReaderCallbacks_SetThreadCreateCallback
        ThreadCreate(contingent: CommId, sequence: u64);
    63 OTF2_EvtReaderCallbacks_SetThreadBeginCallback
        ThreadBegin(contingent: CommId, sequence: u64);
    64 OTF2_EvtReaderCallbacks_SetThreadWaitCallback
        ThreadWait(contingent: CommId, sequence: u64);
    65 OTF2_EvtReaderCallbacks_SetThreadEndCallback
        ThreadEnd(contingent: CommId, sequence: u64);
    66 OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback
        CallingContextEnter(context: Context, unwind_distance: u32) => Event::ContextEnter { context, unwind_distance };
    67 OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback
        CallingContextLeave(context: Context) => Event::ContextLeave { context };
    68 OTF2_EvtReaderCallbacks_SetCallingContextSampleCallback
        CallingContextSample(context: Context, unwind_distance: u32, generator: Generator);
    69 OTF2_EvtReaderCallbacks_SetIoCreateHandleCallback
        IoCreateHandle(handle: Handle, access_mode: u8, creation_flags: u32, status_flags: u32);
    70 OTF2_EvtReaderCallbacks_SetIoDestroyHandleCallback
        IoDestroyHandle(handle: Handle);
    71 OTF2_EvtReaderCallbacks_SetIoDuplicateHandleCallback
        IoDuplicateHandle(handle: Handle, new_handle: Handle, status_flags: u32);
    72 OTF2_EvtReaderCallbacks_SetIoSeekCallback
        IoSeek(handle: Handle, requested_offset: i64, whence: u8, offset: u64);
    73 OTF2_EvtReaderCallbacks_SetIoChangeStatusFlagsCallback
        IoChangeStatusFlags(handle: Handle, status_flags: u32);
    74 OTF2_EvtReaderCallbacks_SetIoDeleteFileCallback
        IoDeleteFile(io_paradigm: u8, file: File);
    75 OTF2_EvtReaderCallbacks_SetIoOperationBeginCallback
        IoOperationBegin(handle: Handle, io_mode: u8, flags: u32, bytes_requested: u64, id: u64);
    76 OTF2_EvtReaderCallbacks_SetIoOperationTestCallback
        IoOperationTest(handle: Handle, id: u64);
    77 OTF2_EvtReaderCallbacks_SetIoOperationIssuedCallback
        IoOperationIssued(handle: Handle, id: u64);
    78 OTF2_EvtReaderCallbacks_SetIoOperationCompleteCallback
        IoOperationComplete(handle: Handle, bytes: u64, id: u64);
    79 OTF2_EvtReaderCallbacks_SetIoOperationCancelledCallback
        IoOperationCancelled(handle: Handle, id: u64);
    80 OTF2_EvtReaderCallbacks_SetIoAcquireLockCallback
        IoAcquireLock(handle: Handle, lock_type: u8);
    81 OTF2_EvtReaderCallbacks_SetIoReleaseLockCallback
        IoReleaseLock(handle: Handle, lock_type: u8);
    82 OTF2_EvtReaderCallbacks_SetIoTryLockCallback
        IoTryLock(handle: Handle, lock_type: u8);
    84 OTF2_EvtReaderCallbacks_SetProgramEndCallback
        ProgramEnd(exit_status: i64);
    85 OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback
        NonBlockingCollectiveRequest(request: u64) => Event::CollectiveBegin { request: Some(request) };
    86 OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback
        NonBlockingCollectiveComplete(
            operation: Operation, comm: CommId, root: Root, sent: u64, received: u64, request: u64
        )
        => Event::CollectiveEnd {
            comm, part: CollectivePart { operation, root, sent, received }, request: Some(request)
        };
    87 OTF2_EvtReaderCallbacks_SetCommCreateCallback
        CommCreate(communicator: CommId);
    88 OTF2_EvtReaderCallbacks_SetCommDestroyCallback
        CommDestroy(communicator: CommId);
    #[cfg(otf2_has_probes)]
    89 OTF2_EvtReaderCallbacks_SetMpiProbeCallback
        MpiProbe(sender: u32, communicator: CommId, tag: u32, message: u64);
    #[cfg(otf2_has_probes)]
    90 OTF2_EvtReaderCallbacks_SetMpiMrecvCallback
        MpiMrecv(message: u64, bytes: u64) => Event::MatchedReceive { message, bytes };
    #[cfg(otf2_has_probes)]
    91 OTF2_EvtReaderCallbacks_SetMpiImrecvRequestCallback
        MpiImrecvRequest(message: u64, request: u64);
    #[cfg(otf2_has_probes)]
    92 OTF2_EvtReaderCallbacks_SetMpiImrecvCallback
        MpiImrecv(request: u64, bytes: u64) => Event::MatchedReceiveCompleted { request, bytes };
    // `lists.rs` decodes these, and `library.rs` has their callbacks.
    with_arrays {
        31 Metric;
        83 ProgramBegin;
    }
}
