//! Checks the count of items that a record declares against its length.

use super::chunk::FileKind;
use crate::events::{METRIC, PROGRAM_BEGIN};
use crate::wire::{ATTRIBUTE_LIST, ByteOrder};

const MAPPING_TABLE: u8 = 5;
const GROUP: u8 = 18;

#[inline(always)]
pub fn has_room_for_items(order: ByteOrder, file: FileKind, tag: u8, mut payload: &[u8]) -> bool {
    least_bytes_of_items(order, file, tag, &mut payload).is_some_and(|needed| needed <= payload.len() as u64)
}

/// Takes `payload` up to its count of items, if it has one, and returns the fewest bytes that they need.
#[inline(always)]
fn least_bytes_of_items(order: ByteOrder, file: FileKind, tag: u8, payload: &mut &[u8]) -> Option<u64> {
    match (file, tag) {
        (FileKind::Events, ATTRIBUTE_LIST) => Some(order.compressed(payload)?.saturating_mul(3)),
        (FileKind::Events, METRIC) => {
            let _metric = order.compressed(payload)?;
            Some(2 * u64::from(*payload.split_off_first()?))
        }
        (FileKind::Events, PROGRAM_BEGIN) => {
            let _program = order.compressed(payload)?;
            order.compressed(payload)
        }
        (FileKind::Events, _) => Some(0),
        (FileKind::LocalDefinitions, MAPPING_TABLE) => {
            let _mapping_type = payload.split_off_first()?;
            order.compressed(payload)
        }
        (_, GROUP) => {
            let _id = order.compressed(payload)?;
            let _name = order.compressed(payload)?;
            let _group_type = payload.split_off_first()?;
            order.compressed(payload)
        }
        _ => Some(0),
    }
}
