//! An index file is a fixed prefix, the anchor's path, the sections with their columns, and a list of the sections.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable};
use model::query::IndexFlaw;

use super::hashes::{fingerprint, hash, hash_after};
use crate::recording::Recording;

const MAGIC: [u8; 16] = *b"tracelane index\n";
/// Of the prefix and the list. In the other byte order it reads as another version.
const VERSION: u64 = 2;
const PREFIX_BYTES: u64 = size_of::<Prefix>() as u64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Prefix {
    magic: [u8; 16],
    anchor_bytes: u64,
    version: u64,
    /// Of the archive's files.
    fingerprint: u64,
    list_start: u64,
    list_end: u64,
    list_hash: u64,
    columns_hash: u64,
}

/// All that precedes the columns.
pub(super) struct Header {
    prefix: Prefix,
    /// Of the archive that was indexed.
    pub anchor: PathBuf,
}

/// The list of sections, once it is written.
pub(super) struct EncodedList {
    pub place: Range<u64>,
    pub hash: u64,
}

impl Header {
    pub fn size(anchor: &Path) -> u64 {
        PREFIX_BYTES + anchor.as_os_str().len() as u64
    }

    /// For a file that holds all the rest.
    pub fn new(file: &File, anchor: &Path, fingerprint: u64, list: EncodedList) -> io::Result<Header> {
        let columns = Header::size(anchor)..list.place.start;
        let prefix = Prefix {
            magic: MAGIC,
            anchor_bytes: anchor.as_os_str().len() as u64,
            version: VERSION,
            fingerprint,
            list_start: list.place.start,
            list_end: list.place.end,
            list_hash: list.hash,
            columns_hash: sampled_hash(file, columns).ok_or(io::ErrorKind::UnexpectedEof)?,
        };
        Ok(Header { prefix, anchor: anchor.into() })
    }

    pub fn write(&self, file: &File) -> io::Result<()> {
        let bytes = [bytemuck::bytes_of(&self.prefix), self.anchor.as_os_str().as_encoded_bytes()].concat();
        file.write_all_at(&bytes, 0)
    }

    /// Nothing unless the file starts like an index.
    pub fn read(file: &File) -> Option<Header> {
        const LONGEST_PATH: u64 = 1 << 16;
        let prefix: Prefix = bytemuck::pod_read_unaligned(&read_at(file, 0..PREFIX_BYTES)?);
        if prefix.magic != MAGIC {
            return None;
        }
        let anchor = read_at(file, PREFIX_BYTES..PREFIX_BYTES + prefix.anchor_bytes.min(LONGEST_PATH))?;
        Some(Header { prefix, anchor: OsString::from_vec(anchor).into() })
    }

    /// The encoded list, if the file can be trusted as an index of this archive.
    pub fn check(&self, file: &File, recording: &Recording) -> Result<Vec<u8>, IndexFlaw> {
        let prefix = &self.prefix;
        if prefix.version != VERSION {
            return Err(IndexFlaw::OtherVersion);
        }
        let encoded = read_at(file, prefix.list_start..prefix.list_end).ok_or(IndexFlaw::Damaged)?;
        let columns = PREFIX_BYTES.saturating_add(prefix.anchor_bytes)..prefix.list_start;
        if hash(&encoded) != prefix.list_hash || sampled_hash(file, columns) != Some(prefix.columns_hash) {
            return Err(IndexFlaw::Damaged);
        }
        if prefix.fingerprint != fingerprint(recording) {
            return Err(if recording.anchor().exists() { IndexFlaw::Stale } else { IndexFlaw::Orphaned });
        }
        Ok(encoded)
    }
}

pub(super) fn read_at(file: &File, bytes: Range<u64>) -> Option<Vec<u8>> {
    if bytes.start > bytes.end || bytes.end > file.metadata().ok()?.len() {
        return None;
    }
    let mut buffer = vec![0; (bytes.end - bytes.start) as usize];
    file.read_exact_at(&mut buffer, bytes.start).ok()?;
    Some(buffer)
}

/// Of all columns up to 16 MiB, and of an even sample of more: to read them all would undo the gain.
fn sampled_hash(file: &File, columns: Range<u64>) -> Option<u64> {
    const BLOCK: u64 = 1 << 16;
    const MOST_BLOCKS: u64 = 256;
    let stride = columns.end.saturating_sub(columns.start).div_ceil(MOST_BLOCKS).max(BLOCK);
    let mut so_far: u64 = 0;
    for start in columns.clone().step_by(stride as usize) {
        let block = read_at(file, start..columns.end.min(start + BLOCK))?;
        so_far = hash_after(&block, so_far);
    }
    Some(so_far)
}
