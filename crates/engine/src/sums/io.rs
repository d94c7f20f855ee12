//! I/O operations, and their sums by file.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use model::{Cancelled, Item, RecordRef, Span};
use store::Trace;
use store::schema::{IoOperationBegin, IoOperationComplete};

use super::amount::{Amount, AmountOf};
use crate::scope::Scope;

pub struct IoOperation {
    pub file: Arc<str>,
    layer: Option<Arc<str>>,
    pub mode: &'static str,
    /// Those that were moved, or else those that were asked for.
    pub bytes: u64,
}

/// Nothing unless the record begins one.
pub fn io_operation(trace: &Trace, id: RecordRef) -> Option<IoOperation> {
    let record = trace.record(id);
    let IoOperationBegin { handle, io_mode, bytes_requested, .. } = trace.lanes[id.lane].fields_as(record)?;
    let bytes = record.partner.some().map_or(bytes_requested, |end| bytes_moved(trace, end));
    Some(IoOperation {
        file: trace.names.handles.get(&handle).cloned().unwrap_or_else(|| format!("<handle {handle}>").into()),
        layer: trace.names.handle_layers.get(&handle).cloned(),
        mode: ["read", "write", "flush"].get(usize::from(io_mode)).unwrap_or(&"other"),
        // OTF2 writes "undefined" for a failed operation, and for a size that is not known.
        bytes: if bytes == u64::MAX { 0 } else { bytes },
    })
}

/// A cancelled operation moves nothing.
fn bytes_moved(trace: &Trace, end: RecordRef) -> u64 {
    let completion = trace.lanes[end.lane].fields_as::<IoOperationComplete>(trace.record(end));
    completion.map_or(0, |completion| completion.bytes)
}

/// Layers stay apart, since MPI-IO's bytes pass through POSIX again.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct FileKey {
    pub file: Arc<str>,
    pub layer: Option<Arc<str>>,
    pub mode: &'static str,
}

pub type FileSum = AmountOf<FileKey>;

/// The costliest first.
pub fn files(scope: &Scope, span: Span) -> Result<Vec<FileSum>, Cancelled> {
    let mut amounts = BTreeMap::<_, Amount>::new();
    for (id, record) in scope.records(span) {
        if let Some(IoOperation { file, layer, mode, bytes }) = io_operation(&scope.trace, id) {
            amounts.entry(FileKey { file, layer, mode }).or_default().add(Item::Record(id), record.span, bytes);
        }
    }
    scope.cancel.check()?;
    let mut sums: Vec<_> = amounts.into_iter().map(|(key, amount)| AmountOf { key, amount }).collect();
    sums.sort_by_key(|sum| Reverse(sum.amount.ticks));
    Ok(sums)
}
