//! Hands an [`Archive`] to libotf2's writer.

use std::collections::HashMap;
use std::ffi::{CString, c_void};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};

use otf2_sys::*;

use crate::{Archive, CallingContext, ClockOffset, File, Group, Location, Marker, Record, Region, UNDEFINED};

/// The smallest that libotf2 takes, so that small archives still span several chunks.
const CHUNK_BYTES: u64 = 256 * 1024;

fn check(code: OTF2_ErrorCode) -> io::Result<()> {
    if code == OTF2_SUCCESS {
        Ok(())
    } else {
        Err(io::Error::other(format!("libotf2's writer failed with code {code}")))
    }
}

fn non_null<T>(pointer: *mut T) -> io::Result<*mut T> {
    if pointer.is_null() { Err(io::Error::other("libotf2 could not create a writer")) } else { Ok(pointer) }
}

unsafe extern "C" fn always_flush(_: *mut c_void, _: OTF2_FileType, _: u64, _: *mut c_void, _: bool) -> OTF2_FlushType {
    OTF2_FLUSH as _
}

static FLUSH: OTF2_FlushCallbacks = OTF2_FlushCallbacks { otf2_pre_flush: Some(always_flush), otf2_post_flush: None };

impl Archive {
    /// Writes `traces.otf2` and its companions into `folder`, and returns that anchor's path.
    pub fn write(&self, folder: &Path) -> io::Result<PathBuf> {
        let c_folder = CString::new(folder.as_os_str().as_bytes())?;
        // SAFETY: the strings outlive the call, and the handle is used until it is closed, once.
        unsafe {
            let handle = non_null(OTF2_Archive_Open(
                c_folder.as_ptr(),
                c"traces".as_ptr(),
                OTF2_FILEMODE_WRITE as _,
                CHUNK_BYTES,
                CHUNK_BYTES,
                OTF2_SUBSTRATE_POSIX as _,
                OTF2_COMPRESSION_NONE as _,
            ))?;
            let written = self.write_into(handle);
            written.and(check(OTF2_Archive_Close(handle)))?;
        }
        Ok(folder.join("traces.otf2"))
    }

    unsafe fn write_into(&self, handle: *mut OTF2_Archive) -> io::Result<()> {
        let creator = CString::new(self.creator.as_str())?;
        // SAFETY: `handle` is open, and each writer is used only until it is closed.
        unsafe {
            check(OTF2_Archive_SetFlushCallbacks(handle, &FLUSH, null_mut()))?;
            check(OTF2_Archive_SetSerialCollectiveCallbacks(handle))?;
            check(OTF2_Archive_SetCreator(handle, creator.as_ptr()))?;
            check(OTF2_Archive_OpenEvtFiles(handle))?;
            check(OTF2_Archive_OpenDefFiles(handle))?;
            for location in &self.locations {
                let events = non_null(OTF2_Archive_GetEvtWriter(handle, location.id))?;
                for &(time, record) in &location.records {
                    check(write_record(events, time, record))?;
                }
                check(OTF2_Archive_CloseEvtWriter(handle, events))?;
                let local = non_null(OTF2_Archive_GetDefWriter(handle, location.id))?;
                write_local_definitions(local, location)?;
                check(OTF2_Archive_CloseDefWriter(handle, local))?;
            }
            check(OTF2_Archive_CloseEvtFiles(handle))?;
            check(OTF2_Archive_CloseDefFiles(handle))?;
            if !self.markers.is_empty() {
                let writer = non_null(OTF2_Archive_GetMarkerWriter(handle))?;
                check(OTF2_MarkerWriter_WriteDefMarker(writer, 0, c"user".as_ptr(), c"note".as_ptr(), 0))?;
                for Marker { time, text } in &self.markers {
                    check(OTF2_MarkerWriter_WriteMarker(
                        writer,
                        *time,
                        0,
                        0,
                        0,
                        0,
                        CString::new(text.as_str())?.as_ptr(),
                    ))?;
                }
                check(OTF2_Archive_CloseMarkerWriter(handle, writer))?;
            }
            self.write_definitions(non_null(OTF2_Archive_GetGlobalDefWriter(handle))?)
        }
    }

    unsafe fn write_definitions(&self, writer: *mut OTF2_GlobalDefWriter) -> io::Result<()> {
        let mut known = HashMap::new();
        let mut string = |text: &[u8]| -> io::Result<u32> {
            if let Some(&id) = known.get(text) {
                return Ok(id);
            }
            let id = known.len() as u32;
            let c_text = CString::new(text)?;
            known.insert(text.to_vec(), id);
            // SAFETY: `writer` is open, and copies the string.
            check(unsafe { OTF2_GlobalDefWriter_WriteString(writer, id, c_text.as_ptr()) }).map(|()| id)
        };
        let empty = string(b"")?;
        for category in crate::CATEGORIES {
            string(category.as_bytes())?;
        }
        // SAFETY: `writer` is open, and each array is passed with its own length.
        unsafe {
            if let Some(rate) = self.ticks_per_second {
                check(OTF2_GlobalDefWriter_WriteClockProperties(writer, rate, 0, 0, OTF2_UNDEFINED_UINT64))?;
            }
            check(OTF2_GlobalDefWriter_WriteAttribute(writer, 0, string(b"size")?, empty, OTF2_TYPE_UINT64 as _))?;
            check(OTF2_GlobalDefWriter_WriteAttribute(writer, 1, string(b"category")?, empty, OTF2_TYPE_STRING as _))?;
            check(OTF2_GlobalDefWriter_WriteParameter(writer, 0, string(b"step")?, OTF2_PARAMETER_TYPE_INT64 as _))?;
            for (id, &comm) in (0..).zip(&self.windows) {
                check(OTF2_GlobalDefWriter_WriteRmaWin(writer, id, string(b"window")?, comm, 0))?;
            }
            for (id, File { name: file, io_paradigm: layer }) in (0..).zip(&self.files) {
                let paradigm = id as u8;
                let layer = string(layer.as_bytes())?;
                check(OTF2_GlobalDefWriter_WriteIoParadigm(
                    writer,
                    paradigm,
                    layer,
                    layer,
                    0,
                    0,
                    0,
                    null(),
                    null(),
                    null(),
                ))?;
                check(OTF2_GlobalDefWriter_WriteIoRegularFile(writer, id, string(file.as_bytes())?, 0))?;
                check(OTF2_GlobalDefWriter_WriteIoHandle(writer, id, empty, id, paradigm, 0, UNDEFINED, UNDEFINED))?;
            }
            for (id, counter) in (0..).zip(&self.counters) {
                let name = string(counter.name.as_bytes())?;
                let unit = string(counter.unit.as_bytes())?;
                let kind = OTF2_TYPE_DOUBLE as _;
                let base = OTF2_BASE_DECIMAL as _;
                check(OTF2_GlobalDefWriter_WriteMetricMember(
                    writer,
                    id,
                    name,
                    empty,
                    0,
                    counter.mode,
                    kind,
                    base,
                    counter.exponent,
                    unit,
                ))?;
                let (class, occurrence) = if counter.node.is_some() {
                    (1000 + id, OTF2_METRIC_ASYNCHRONOUS)
                } else {
                    (id, OTF2_METRIC_SYNCHRONOUS_STRICT)
                };
                check(OTF2_GlobalDefWriter_WriteMetricClass(writer, class, 1, &id, occurrence as _, 0))?;
                if let Some(node) = counter.node {
                    check(OTF2_GlobalDefWriter_WriteMetricInstance(
                        writer,
                        id,
                        class,
                        0,
                        OTF2_SCOPE_SYSTEM_TREE_NODE as _,
                        node.into(),
                    ))?;
                }
            }
            for node in &self.nodes {
                let name = string(node.name.as_bytes())?;
                let class = string(b"node")?;
                check(OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, node.id, name, class, node.parent))?;
            }
            for process in &self.processes {
                let name = string(process.name.as_bytes())?;
                let (kind, creator) = match process.creator {
                    Some(creator) => (OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, creator),
                    None => (OTF2_LOCATION_GROUP_TYPE_PROCESS, UNDEFINED),
                };
                check(OTF2_GlobalDefWriter_WriteLocationGroup(
                    writer,
                    process.id,
                    name,
                    kind as _,
                    process.node,
                    creator,
                ))?;
            }
            for location in &self.locations {
                let name = string(location.name.as_bytes())?;
                let events = location.records.len() as u64;
                let kind = if location.accelerator {
                    OTF2_LOCATION_TYPE_ACCELERATOR_STREAM
                } else {
                    OTF2_LOCATION_TYPE_CPU_THREAD
                };
                check(OTF2_GlobalDefWriter_WriteLocation(
                    writer,
                    location.id,
                    name,
                    kind as _,
                    events,
                    location.process,
                ))?;
            }
            for region in &self.regions {
                let name = string(&region.name)?;
                let file = string(region.file.as_bytes())?;
                let role = OTF2_REGION_ROLE_FUNCTION as _;
                let Region { id, paradigm, line, .. } = *region;
                check(OTF2_GlobalDefWriter_WriteRegion(
                    writer, id, name, name, empty, role, paradigm, 0, file, line, line,
                ))?;
            }
            for group in &self.groups {
                let flags = if group.global_members { OTF2_GROUP_FLAG_GLOBAL_MEMBERS } else { OTF2_GROUP_FLAG_NONE };
                let count = group.members.len() as u32;
                let members = group.members.as_ptr();
                let Group { id, kind, paradigm, .. } = *group;
                check(OTF2_GlobalDefWriter_WriteGroup(writer, id, empty, kind, paradigm, flags, count, members))?;
            }
            for comm in &self.comms {
                let name = string(comm.name.as_bytes())?;
                check(match comm.remote_group {
                    Some(remote) => {
                        OTF2_GlobalDefWriter_WriteInterComm(writer, comm.id, name, comm.group, remote, UNDEFINED, 0)
                    }
                    None => OTF2_GlobalDefWriter_WriteComm(writer, comm.id, name, comm.group, UNDEFINED, 0),
                })?;
            }
            for &CallingContext { id, region, parent } in &self.calling_contexts {
                check(OTF2_GlobalDefWriter_WriteCallingContext(writer, id, region, UNDEFINED, parent))?;
            }
        }
        Ok(())
    }
}

unsafe fn write_local_definitions(writer: *mut OTF2_DefWriter, location: &Location) -> io::Result<()> {
    // SAFETY: `writer` is open, and the map is freed after its last use.
    unsafe {
        for &ClockOffset { time, offset } in &location.clock_offsets {
            check(OTF2_DefWriter_WriteClockOffset(writer, time, offset, 0.0))?;
        }
        let all = location.other_mappings.iter().chain([(&(OTF2_MAPPING_REGION as u8), &location.region_mapping)]);
        for (&kind, ids) in all.filter(|(_, ids)| !ids.is_empty()) {
            let map = non_null(OTF2_IdMap_CreateFromUint32Array(ids.len() as u64, ids.as_ptr(), false))?;
            let code = OTF2_DefWriter_WriteMappingTable(writer, kind, map);
            OTF2_IdMap_Free(map);
            check(code)?;
        }
    }
    Ok(())
}

unsafe fn write_record(writer: *mut OTF2_EvtWriter, time: u64, record: Record) -> OTF2_ErrorCode {
    macro_rules! write_as {
        ($function:ident $(, $field:expr)*) => { $function(writer, null_mut(), time $(, $field)*) };
    }
    // SAFETY: `writer` is open, and copies whatever it is pointed to.
    unsafe {
        match record {
            Record::Enter(region) => write_as!(OTF2_EvtWriter_Enter, region),
            Record::EnterWithSize(region, _) | Record::EnterAs(region, _) => {
                let attributes = OTF2_AttributeList_New();
                match record {
                    Record::EnterWithSize(_, size) => OTF2_AttributeList_AddUint64(attributes, 0, size),
                    Record::EnterAs(_, category) => OTF2_AttributeList_AddStringRef(attributes, 1, 1 + category),
                    _ => OTF2_SUCCESS,
                };
                let code = OTF2_EvtWriter_Enter(writer, attributes, time, region);
                OTF2_AttributeList_Delete(attributes);
                code
            }
            Record::Put { window, target, bytes, id } => write_as!(OTF2_EvtWriter_RmaPut, window, target, bytes, id),
            Record::Get { window, target, bytes, id } => write_as!(OTF2_EvtWriter_RmaGet, window, target, bytes, id),
            Record::TransferComplete { window, id } => write_as!(OTF2_EvtWriter_RmaOpCompleteNonBlocking, window, id),
            Record::RemoteComplete { window, id } => write_as!(OTF2_EvtWriter_RmaOpCompleteRemote, window, id),
            Record::WindowBegin => write_as!(OTF2_EvtWriter_RmaCollectiveBegin),
            Record::ReleaseWindow { window, target, lock } => {
                write_as!(OTF2_EvtWriter_RmaReleaseLock, window, target, lock)
            }
            Record::TeamBegin { team } => write_as!(OTF2_EvtWriter_ThreadTeamBegin, team),
            Record::TeamEnd { team } => write_as!(OTF2_EvtWriter_ThreadTeamEnd, team),
            Record::TaskCreate { team, creator, generation } => {
                write_as!(OTF2_EvtWriter_ThreadTaskCreate, team, creator, generation)
            }
            Record::TaskSwitch { team, creator, generation } => {
                write_as!(OTF2_EvtWriter_ThreadTaskSwitch, team, creator, generation)
            }
            Record::ThreadCreate { contingent, sequence } => {
                write_as!(OTF2_EvtWriter_ThreadCreate, contingent, sequence)
            }
            Record::ThreadBegin { contingent, sequence } => write_as!(OTF2_EvtWriter_ThreadBegin, contingent, sequence),
            Record::ContextEnter { context, distance } => {
                write_as!(OTF2_EvtWriter_CallingContextEnter, context, distance)
            }
            Record::ContextLeave { context } => write_as!(OTF2_EvtWriter_CallingContextLeave, context),
            Record::IoComplete { handle, bytes, id } => {
                write_as!(OTF2_EvtWriter_IoOperationComplete, handle, bytes, id)
            }
            Record::Parameter { parameter, value } => write_as!(OTF2_EvtWriter_ParameterInt, parameter, value),
            Record::ProgramEnd { status } => write_as!(OTF2_EvtWriter_ProgramEnd, status),
            Record::Atomic { window, target, sent, received, id } => {
                write_as!(OTF2_EvtWriter_RmaAtomic, window, target, 0, sent, received, id)
            }
            Record::WindowBarrier { window } => {
                write_as!(OTF2_EvtWriter_RmaCollectiveEnd, OTF2_COLLECTIVE_OP_BARRIER as _, 0, window, UNDEFINED, 0, 0)
            }
            Record::Fence { window } => {
                let level = OTF2_RMA_SYNC_LEVEL_PROCESS;
                write_as!(
                    OTF2_EvtWriter_RmaCollectiveEnd,
                    OTF2_COLLECTIVE_OP_BARRIER as _,
                    level,
                    window,
                    UNDEFINED,
                    0,
                    0
                )
            }
            Record::GroupSync { window, group } => {
                write_as!(OTF2_EvtWriter_RmaGroupSync, OTF2_RMA_SYNC_LEVEL_PROCESS, window, group)
            }
            Record::LockWindow { window, target, lock } => {
                write_as!(OTF2_EvtWriter_RmaAcquireLock, window, target, lock, 0)
            }
            Record::Fork { threads } => write_as!(OTF2_EvtWriter_ThreadFork, OTF2_PARADIGM_OPENMP as _, threads),
            Record::Join => write_as!(OTF2_EvtWriter_ThreadJoin, OTF2_PARADIGM_OPENMP as _),
            Record::Acquire { lock } => write_as!(OTF2_EvtWriter_ThreadAcquireLock, OTF2_PARADIGM_OPENMP as _, lock, 0),
            Record::Release { lock } => write_as!(OTF2_EvtWriter_ThreadReleaseLock, OTF2_PARADIGM_OPENMP as _, lock, 0),
            Record::Sample { context, distance } => {
                write_as!(OTF2_EvtWriter_CallingContextSample, context, distance, 0)
            }
            Record::IoBegin { handle, mode, bytes, id } => {
                write_as!(OTF2_EvtWriter_IoOperationBegin, handle, mode, 0, bytes, id)
            }
            Record::Metric(id, value) => {
                write_as!(
                    OTF2_EvtWriter_Metric,
                    id,
                    1,
                    &(OTF2_TYPE_DOUBLE as u8),
                    &OTF2_MetricValue { floating_point: value }
                )
            }
            Record::WholeMetric(id, value) => {
                write_as!(
                    OTF2_EvtWriter_Metric,
                    id,
                    1,
                    &(OTF2_TYPE_UINT64 as u8),
                    &OTF2_MetricValue { unsigned_int: value }
                )
            }
            Record::Leave(region) => write_as!(OTF2_EvtWriter_Leave, region),
            Record::Send(e) => write_as!(OTF2_EvtWriter_MpiSend, e.peer, e.comm, e.tag, e.bytes),
            Record::Isend(e, request) => write_as!(OTF2_EvtWriter_MpiIsend, e.peer, e.comm, e.tag, e.bytes, request),
            Record::IsendComplete(request) => write_as!(OTF2_EvtWriter_MpiIsendComplete, request),
            Record::Recv(e) => write_as!(OTF2_EvtWriter_MpiRecv, e.peer, e.comm, e.tag, e.bytes),
            Record::IrecvRequest(request) => write_as!(OTF2_EvtWriter_MpiIrecvRequest, request),
            Record::Irecv(e, request) => write_as!(OTF2_EvtWriter_MpiIrecv, e.peer, e.comm, e.tag, e.bytes, request),
            Record::Cancelled(request) => write_as!(OTF2_EvtWriter_MpiRequestCancelled, request),
            Record::CollectiveBegin => write_as!(OTF2_EvtWriter_MpiCollectiveBegin),
            Record::CollectiveEnd(c) => {
                write_as!(OTF2_EvtWriter_MpiCollectiveEnd, c.operation, c.comm, c.root, c.bytes, c.bytes)
            }
            Record::CollectiveRequest(request) => write_as!(OTF2_EvtWriter_NonBlockingCollectiveRequest, request),
            Record::CollectiveComplete(c, request) => {
                write_as!(
                    OTF2_EvtWriter_NonBlockingCollectiveComplete,
                    c.operation,
                    c.comm,
                    c.root,
                    c.bytes,
                    c.bytes,
                    request
                )
            }
            Record::BufferFlush { until } => write_as!(OTF2_EvtWriter_BufferFlush, until),
            Record::Measurement { on } => {
                write_as!(
                    OTF2_EvtWriter_MeasurementOnOff,
                    if on { OTF2_MEASUREMENT_ON } else { OTF2_MEASUREMENT_OFF } as _
                )
            }
            Record::ProgramBegin { arguments: 0 } => write_as!(OTF2_EvtWriter_ProgramBegin, 0, 0, null()),
            Record::ProgramBegin { arguments } => {
                let strings = vec![0; arguments as usize];
                write_as!(OTF2_EvtWriter_ProgramBegin, 0, arguments, strings.as_ptr())
            }
        }
    }
}
