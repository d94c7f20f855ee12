//! Reads the global definitions through libotf2.

use std::ffi::{CStr, c_char, c_void};

use otf2_sys as sys;

use super::recorded::{
    ClockDefinition, CommDefinition, ContextDefinition, GlobalDefinitions, GroupDefinition, GroupType,
    IoHandleDefinition, LocationDefinition, LocationGroupDefinition, LocationType, MetricClassDefinition,
    MetricInstanceDefinition, MetricMemberDefinition, MetricScope, NamedDefinition, NodeDefinition, RegionDefinition,
    WindowDefinition,
};
use crate::damage::Damage;
use crate::ffi::{Guarded, Handle, array};

/// Registers a callback that runs `$body` with the definitions so far.
macro_rules! on {
    ($callbacks:ident, $setter:ident, |$all:ident $(, $field:ident: $kind:ty)*| $body:expr) => {{
        unsafe extern "C" fn callback(user_data: *mut c_void $(, $field: $kind)*) -> sys::OTF2_CallbackCode {
            // SAFETY: `read` registers these with a guarded `GlobalDefinitions`. Strings end in NUL, and arrays have
            // their stated length.
            unsafe { Guarded::<GlobalDefinitions>::call(user_data, |$all| { $body; true }) }
        }
        // SAFETY: `register` is given a live set of callbacks.
        unsafe { sys::$setter($callbacks, Some(callback)) };
    }};
}

#[rustfmt::skip]
fn register(callbacks: *mut sys::OTF2_GlobalDefReaderCallbacks) {
    on!(callbacks, OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback,
        |all, ticks_per_second: u64, _offset: u64, _length: u64, date: u64| {
            let unix_nanoseconds = (date != sys::OTF2_UNDEFINED_UINT64 && date != 0).then_some(date);
            all.clock.get_or_insert(ClockDefinition { ticks_per_second, unix_nanoseconds })
        });
    on!(callbacks, OTF2_GlobalDefReaderCallbacks_SetStringCallback,
        |all, id: u32, text: *const c_char| {
            let text = CStr::from_ptr(text).to_string_lossy();
            if **all.strings.entry(id).or_insert_with(|| text.as_ref().into()) != *text {
                all.repeated_strings.push(id);
            }
        });
    on!(callbacks, OTF2_GlobalDefReaderCallbacks_SetAttributeCallback,
        |all, id: u32, name: u32, _description: u32, kind: u8| {
            all.location_attributes.extend((u32::from(kind) == sys::OTF2_TYPE_LOCATION).then_some(id));
            all.attributes.push(NamedDefinition { id, name })
        });
    on!(callbacks, OTF2_GlobalDefReaderCallbacks_SetParameterCallback,
        |all, id: u32, name: u32, _kind: u8| all.parameters.push(NamedDefinition { id, name }));
    on!(callbacks, OTF2_GlobalDefReaderCallbacks_SetIoRegularFileCallback,
        |all, id: u32, name: u32, _node: u32| all.io_files.push(NamedDefinition { id, name }));
    on!(callbacks, OTF2_GlobalDefReaderCallbacks_SetIoDirectoryCallback,
        |all, id: u32, name: u32, _node: u32| all.io_files.push(NamedDefinition { id, name }));
    on!(callbacks, OTF2_GlobalDefReaderCallbacks_SetIoParadigmCallback,
        |all, id: u8, _identification: u32, name: u32, _class: u8, _flags: u32, _count: u8, _properties: *const u8,
         _types: *const u8, _values: *const sys::OTF2_AttributeValue| {
            all.io_paradigms.push(NamedDefinition { id: id.into(), name })
        });
    on!(callbacks, OTF2_GlobalDefReaderCallbacks_SetIoHandleCallback,
        |all, id: u32, name: u32, file: u32, paradigm: u8, _flags: u32, comm: u32, _parent: u32| {
            all.io_handles.push(IoHandleDefinition { id, name, file, paradigm: paradigm.into(), comm })
        });
    on!(callbacks, OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback,
        |all, id: u32, name: u32, comm: u32, _flags: u32| all.windows.push(WindowDefinition { id, name, comm }));
    on!(callbacks, OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback,
        |all, id: u32, region: u32, _line: u32, parent: u32| {
            all.contexts.push(ContextDefinition { id, region, parent })
        });
    on!(callbacks, OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback,
        |all, id: u32, name: u32, description: u32, _source: u8, mode: u8, _kind: u8, base: u8, exponent: i64,
         unit: u32| {
            let factor = f64::powf(if u32::from(base) == sys::OTF2_BASE_BINARY { 2.0 } else { 10.0 }, exponent as f64);
            all.metric_members.push(MetricMemberDefinition { id, name, description, unit, mode, factor })
        });
    on!(callbacks, OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback,
        |all, id: u32, count: u8, members: *const u32, occurrence: u8, _recorder: u8| {
            let is_synchronous = u32::from(occurrence) != sys::OTF2_METRIC_ASYNCHRONOUS;
            let members = array(members, count).to_vec();
            all.metric_classes.push(MetricClassDefinition { id, members, is_synchronous })
        });
    on!(callbacks, OTF2_GlobalDefReaderCallbacks_SetMetricInstanceCallback,
        |all, id: u32, class: u32, _recorder: u64, kind: u8, scope: u64| {
            let scope = match u32::from(kind) {
                sys::OTF2_SCOPE_LOCATION_GROUP => MetricScope::LocationGroup(scope as u32),
                sys::OTF2_SCOPE_SYSTEM_TREE_NODE => MetricScope::Node(scope as u32),
                sys::OTF2_SCOPE_GROUP => MetricScope::Group(scope as u32),
                _ => MetricScope::Location(scope),
            };
            all.metric_instances.push(MetricInstanceDefinition { id, class, scope })
        });
    on!(callbacks, OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback,
        |all, id: u32, name: u32, class: u32, parent: u32| all.nodes.push(NodeDefinition { id, name, class, parent }));
    on!(callbacks, OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback,
        |all, id: u32, name: u32, kind: u8, node: u32, creator: u32| {
            let is_accelerator = u32::from(kind) == sys::OTF2_LOCATION_GROUP_TYPE_ACCELERATOR;
            all.location_groups.push(LocationGroupDefinition { id, name, is_accelerator, node, creator })
        });
    on!(callbacks, OTF2_GlobalDefReaderCallbacks_SetLocationCallback,
        |all, id: u64, name: u32, kind: u8, events: u64, group: u32| {
            let kind = match u32::from(kind) {
                sys::OTF2_LOCATION_TYPE_ACCELERATOR_STREAM => LocationType::Accelerator,
                sys::OTF2_LOCATION_TYPE_METRIC => LocationType::Metric,
                _ => LocationType::Thread,
            };
            all.locations.push(LocationDefinition { id, name, kind, events, group })
        });
    on!(callbacks, OTF2_GlobalDefReaderCallbacks_SetRegionCallback,
        |all, id: u32, name: u32, _canonical: u32, description: u32, role: u8, paradigm: u8, _flags: u32, file: u32,
         line: u32, _end_line: u32| {
            all.regions.push(RegionDefinition { id, name, description, role, paradigm, file, line })
        });
    on!(callbacks, OTF2_GlobalDefReaderCallbacks_SetGroupCallback,
        |all, id: u32, _name: u32, kind: u8, paradigm: u8, flags: u32, count: u32, members: *const u64| {
            if let Some(kind) = group_type(kind) {
                let global_members = flags & sys::OTF2_GROUP_FLAG_GLOBAL_MEMBERS != 0;
                let members = array(members, count).to_vec();
                all.groups.push(GroupDefinition { id, kind, paradigm, global_members, members });
            }
        });
    on!(callbacks, OTF2_GlobalDefReaderCallbacks_SetCommCallback,
        |all, id: u32, name: u32, group: u32, _parent: u32, _flags: u32| {
            all.comms.push(CommDefinition { id, name, group, remote_group: None })
        });
    on!(callbacks, OTF2_GlobalDefReaderCallbacks_SetInterCommCallback,
        |all, id: u32, name: u32, group: u32, remote_group: u32, _common: u32, _flags: u32| {
            all.comms.push(CommDefinition { id, name, group, remote_group: Some(remote_group) })
        });
}

fn group_type(recorded: u8) -> Option<GroupType> {
    /// The headers before 3.2 lack it.
    const COMM_LOCATION_GROUPS: u32 = 7;
    match u32::from(recorded) {
        sys::OTF2_GROUP_TYPE_COMM_LOCATIONS => Some(GroupType::WorldOfLocations),
        sys::OTF2_GROUP_TYPE_COMM_GROUP => Some(GroupType::Ranks),
        sys::OTF2_GROUP_TYPE_COMM_SELF => Some(GroupType::SelfProcess),
        sys::OTF2_GROUP_TYPE_LOCATIONS => Some(GroupType::Locations),
        COMM_LOCATION_GROUPS => Some(GroupType::WorldOfProcesses),
        _ => None,
    }
}

/// Reads `count` definitions.
pub fn read(handle: &Handle, count: u64) -> Result<GlobalDefinitions, Damage> {
    let mut definitions = GlobalDefinitions::default();
    let mut read = 0;
    // SAFETY: the handle is open; libotf2 copies the callbacks, and calls them only during the read.
    let succeeded = Guarded::around(&mut definitions, |user_data| unsafe {
        let reader = sys::OTF2_Reader_GetGlobalDefReader(handle.raw());
        if reader.is_null() {
            return false;
        }
        let callbacks = sys::OTF2_GlobalDefReaderCallbacks_New();
        register(callbacks);
        sys::OTF2_Reader_RegisterGlobalDefCallbacks(handle.raw(), reader, callbacks, user_data);
        sys::OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
        sys::OTF2_Reader_ReadGlobalDefinitions(handle.raw(), reader, count, &mut read) == sys::OTF2_SUCCESS
    });
    if succeeded { Ok(definitions) } else { Err(Damage::Undecodable(read)) }
}
