//! Decodes the Enters and Leaves that have a timestamp of their own, which are most of a file.

use model::Tick;
use store::build::{CallEvent, CallRun};

use super::field::Region;
use super::table::{ENTER, LEAVE};
use crate::translation::Translation;
use crate::wire::{END_OF_CHUNK, TIMESTAMP};

/// A timestamp, a tag and the size of the region's id.
const BYTES_BEFORE_ID: usize = 11;
/// The longest, and the byte that follows.
const PEEKED_BYTES: usize = BYTES_BEFORE_ID + 5;

/// It ends before one that a zero follows, which may be damaged.
pub struct StampedCalls<'a, 'b, const TRANSLATES: bool> {
    pub bytes: &'b [u8],
    /// The last timestamp before them, as recorded.
    pub time: u64,
    peeked_time: u64,
    after_peeked: &'b [u8],
    translation: &'a mut Translation,
}

impl<'a, 'b, const TRANSLATES: bool> StampedCalls<'a, 'b, TRANSLATES> {
    #[inline(always)]
    pub fn new(bytes: &'b [u8], time: u64, translation: &'a mut Translation) -> Self {
        StampedCalls { bytes, time, peeked_time: time, after_peeked: bytes, translation }
    }
}

impl<const TRANSLATES: bool> CallRun for StampedCalls<'_, '_, TRANSLATES> {
    #[inline(always)]
    fn peek(&mut self) -> Option<CallEvent> {
        let &[TIMESTAMP, ref stamp @ .., tag @ (ENTER | LEAVE), size, a, b, c, d, _] =
            self.bytes.first_chunk::<PEEKED_BYTES>()?
        else {
            return None;
        };
        // Branching on the usual sizes lets the processor run ahead of the load.
        let region = if size == 1 {
            self.after_peeked = &self.bytes[BYTES_BEFORE_ID + 1..];
            u32::from(a)
        } else if size == 2 {
            self.after_peeked = &self.bytes[BYTES_BEFORE_ID + 2..];
            u32::from_le_bytes([a, b, 0, 0])
        } else if size <= 4 {
            self.after_peeked = &self.bytes[BYTES_BEFORE_ID + usize::from(size)..];
            u32::from_le_bytes([a, b, c, d]) & ((1u64 << (8 * size)) - 1) as u32
        } else {
            return None;
        };
        if self.after_peeked.first() == Some(&END_OF_CHUNK) {
            return None;
        }
        self.peeked_time = u64::from_le_bytes(*stamp);
        let mut call = CallEvent { time: Tick(self.peeked_time), region, is_enter: tag == ENTER };
        if TRANSLATES {
            call.time = self.translation.time(self.peeked_time);
            call.region = Region::global(region.into(), self.translation);
        }
        Some(call)
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.bytes = self.after_peeked;
        self.time = self.peeked_time;
    }
}
