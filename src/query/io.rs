//! I/O operations, and their sums by file.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::transfers::Amount;
use super::{Item, Scope};
use crate::trace::*;

/// An I/O operation's file, mode and bytes: those that were moved, or else those that were asked for.
pub fn io_operation(trace: &Trace, id: RecordRef) -> Option<(Arc<str>, &'static str, u64)> {
    let (lane, record) =
        (&trace.lanes[id.lane], Some(trace.record(id)).filter(|record| record.kind() == RecordKind::IoOperationBegin)?);
    let handle = lane.field(record, "handle") as u32;
    let file = trace.names.handles.get(&handle).cloned().unwrap_or_else(|| format!("<handle {handle}>").into());
    let bytes = record
        .partner
        .some()
        .map_or(lane.field(record, "bytes_requested"), |end| trace.lanes[end.lane].field(trace.record(end), "bytes"));
    let mode = ["read", "write", "flush"].get(lane.field(record, "io_mode") as usize).unwrap_or(&"other");
    // OTF2 writes "undefined" for a failed operation, and for a size that is not known.
    Some((file, mode, if bytes == u64::MAX { 0 } else { bytes }))
}

pub type FileRow = ((Arc<str>, Option<Arc<str>>, &'static str), Amount);

/// By file, layer and mode, the costliest first. Layers stay apart, since MPI-IO's bytes pass through POSIX again.
pub fn files(scope: &Scope, span: Span) -> Vec<FileRow> {
    let mut rows = BTreeMap::<_, Amount>::new();
    for (id, record) in scope.records(span) {
        if let Some((file, mode, bytes)) = io_operation(&scope.trace, id) {
            let layer =
                scope.trace.names.handle_layers.get(&(scope.trace.lanes[id.lane].field(record, "handle") as u32));
            rows.entry((file, layer.cloned(), mode)).or_default().add(1, bytes, record.span, Item::Record(id));
        }
    }
    let mut rows = Vec::from_iter(rows);
    rows.sort_by_key(|(_, amount)| std::cmp::Reverse(amount.ticks));
    rows
}
