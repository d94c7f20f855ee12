//! The sizes past which an archive is refused. docs/troubleshooting.md lists them for users.

use std::ops::RangeInclusive;

pub const LOCATIONS: u64 = 4_000_000;
pub const DEFINITIONS: u64 = 1_000_000_000;
/// Open calls on one location.
pub const STACK_DEPTH: u32 = 1_000_000;
/// Entries are indexed by `u32`, and a call that is never left adds one.
pub const EVENTS_PER_LOCATION: u64 = 2_000_000_000;
/// Summed over all operations. They are indexed by `u32`.
pub const COLLECTIVE_MEMBERS: u64 = 4_000_000_000;
pub const NAME_BYTES: usize = 4 << 20;
pub const ANCHOR_BYTES: u64 = 16 << 20;
/// Of one event in a JSON trace.
pub const JSON_VALUE_BYTES: usize = 64 << 20;
pub const SOURCE_BYTES: u64 = 16 << 20;
pub const VIEW_FILE_BYTES: u64 = 64 << 20;
/// libotf2's own bounds.
pub const CHUNK_BYTES: RangeInclusive<usize> = 256 << 10..=16 << 20;
/// Each side of a rendered picture.
pub const PICTURE_PIXELS: RangeInclusive<u32> = 100..=8192;
