//! Indices: a loaded trace as a file that later opens map. An index is a cache, and is ignored at the slightest doubt.
//!
//! The file is a fixed prefix, the columns, and then everything else about the trace in postcard's encoding.

mod catalogue;

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

pub use catalogue::{Entry, delete, list};

use crate::load::{self, LoadError, Phase, Progress};
use crate::otf2::{self, ArchivePaths};
use crate::trace::{ColumnFile, Trace};

const MAGIC: [u8; 16] = *b"tracelane index\n";

/// The start of the file. The anchor's path follows it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Prefix {
    magic: [u8; 16],
    anchor_bytes: u64,
    /// Of the code that wrote it.
    version: u64,
    /// Of the archive's files.
    fingerprint: u64,
    trace_start: u64,
    trace_end: u64,
    trace_hash: u64,
    columns_hash: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    Damaged,
    OtherVersion,
    Stale,
    /// The archive is gone.
    Orphaned,
    Deleted,
    Unmappable,
}

impl Flaw {
    pub fn describe(self) -> &'static str {
        match self {
            Flaw::Damaged => "cut or damaged",
            Flaw::OtherVersion => "from another version",
            Flaw::Stale => "older than its archive",
            Flaw::Orphaned => "without its archive",
            Flaw::Deleted => "deleted",
            Flaw::Unmappable => "too large for the address space that `ulimit -v` leaves",
        }
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// build.rs hashes the sources that decide what an index holds, so no one has to remember to count versions.
fn version() -> u64 {
    hash((env!("TRACE_SOURCES_HASH"), otf2::library_version(), std::env::consts::ARCH))
}

fn fingerprint(paths: &ArchivePaths) -> u64 {
    let mut files: Vec<_> =
        fs::read_dir(paths.event_folder()).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    files.extend([paths.anchor.clone(), paths.definitions(), paths.markers()]);
    let stamp = |file: &PathBuf| {
        hash((
            file,
            fs::metadata(file)
                .ok()
                .map(|own| (own.len(), own.mtime(), own.mtime_nsec(), own.ctime(), own.ctime_nsec())),
        ))
    };
    files.par_iter().map(stamp).reduce(|| 0, u64::wrapping_add)
}

/// tracelane's folder in the user's cache.
pub fn cache_folder() -> Option<PathBuf> {
    dirs::cache_dir().map(|folder| folder.join("tracelane"))
}

fn path_in(folder: &Path, anchor: &Path) -> PathBuf {
    folder.join(format!("{:016x}.index", hash(anchor)))
}

fn read_at(file: &File, bytes: std::ops::Range<u64>) -> Option<Vec<u8>> {
    let is_inside = bytes.start <= bytes.end && bytes.end <= file.metadata().ok()?.len();
    let mut buffer = vec![0; is_inside.then(|| bytes.end - bytes.start)? as usize];
    file.read_exact_at(&mut buffer, bytes.start).ok().map(|()| buffer)
}

/// Of all columns up to 16 MiB, and of an even sample of more: to read them all would undo the gain.
fn sampled_hash(file: &File, anchor_bytes: u64, end: u64) -> Option<u64> {
    const BLOCK: u64 = 1 << 16;
    const MOST_BLOCKS: u64 = 256;
    let start = anchor_bytes.saturating_add(size_of::<Prefix>() as u64);
    let stride = end.saturating_sub(start).div_ceil(MOST_BLOCKS).max(BLOCK);
    (start..end)
        .step_by(stride as usize)
        .try_fold(0, |sum, at| Some(hash((sum, read_at(file, at..end.min(at + BLOCK))?))))
}

/// The archive that an index is of.
fn anchor_of(file: &File) -> Option<(Prefix, PathBuf)> {
    const LONGEST_PATH: u64 = 1 << 16;
    let start = size_of::<Prefix>() as u64;
    let prefix = Some(bytemuck::pod_read_unaligned::<Prefix>(&read_at(file, 0..start)?))
        .filter(|prefix| prefix.magic == MAGIC)?;
    let anchor = read_at(file, start..start + prefix.anchor_bytes.min(LONGEST_PATH))?;
    Some((prefix, <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(anchor).into()))
}

/// The encoded trace, if the index can be trusted.
fn check(file: &File, paths: &ArchivePaths) -> Result<Vec<u8>, Flaw> {
    let (prefix, _) = anchor_of(file).ok_or(Flaw::Damaged)?;
    if prefix.version != version() {
        return Err(Flaw::OtherVersion);
    }
    let encoded = read_at(file, prefix.trace_start..prefix.trace_end)
        .filter(|encoded| hash(encoded) == prefix.trace_hash)
        .filter(|_| sampled_hash(file, prefix.anchor_bytes, prefix.trace_start) == Some(prefix.columns_hash))
        .ok_or(Flaw::Damaged)?;
    match prefix.fingerprint == fingerprint(paths) {
        true => Ok(encoded),
        false => Err(if paths.anchor.exists() { Flaw::Stale } else { Flaw::Orphaned }),
    }
}

/// The trace from its index, if there is one in `cache`.
pub fn open(cache: &Path, paths: &ArchivePaths) -> Option<Result<Trace, Flaw>> {
    let file = File::open(path_in(cache, &paths.anchor)).ok()?;
    Some(check(&file, paths).and_then(|encoded| {
        let decoded = ColumnFile::while_reading(&file, || postcard::from_bytes::<Trace>(&encoded).ok());
        let mut trace = decoded
            .map_err(|error| if error.kind() == io::ErrorKind::OutOfMemory { Flaw::Unmappable } else { Flaw::Damaged })?
            .ok_or(Flaw::Damaged)?;
        trace.facts.anchor = paths.anchor.clone();
        Ok(trace)
    }))
}

/// Writes the index into `folder`, or else into `cache`, where later opens find it either way. Returns its path, and a trace
/// that must not be changed, since that would change the index.
pub fn build(
    paths: &ArchivePaths,
    cache: &Path,
    folder: Option<&Path>,
    progress: &Progress,
) -> Result<(Trace, PathBuf), LoadError> {
    let folder = std::path::absolute(folder.unwrap_or(cache)).unwrap_or_default();
    let failed = |error: io::Error| match error.kind() {
        io::ErrorKind::OutOfMemory => LoadError::NoMemoryToIndex,
        _ => LoadError::IndexNotWritten(folder.clone(), error),
    };
    let target = path_in(&folder, &paths.anchor);
    if folder.ancestors().any(|place| paths.owns(&place.join("index"))) {
        return Err(failed(io::Error::other("that is inside the archive")));
    }
    if folder != cache {
        let tried = fs::create_dir_all(cache).and_then(|()| tempfile::tempfile_in(cache));
        tried.map_err(|error| LoadError::CacheNotWritten(cache.into(), error.kind().into()))?;
    }
    fs::create_dir_all(&folder).map_err(failed)?;
    let partial = catalogue::partial_file(&folder).map_err(failed)?;
    let (anchor, fingerprint) = (paths.anchor.as_os_str().as_encoded_bytes(), fingerprint(paths));
    let columns = Arc::new(ColumnFile::new(
        partial.as_file().try_clone().map_err(failed)?,
        (size_of::<Prefix>() + anchor.len()) as u64,
    ));
    let trace =
        load::load_with(&paths.anchor, progress, &load::Options { spill_to: Some(&columns), ..Default::default() })
            .map_err(|error| match error {
                LoadError::IndexNotWritten(_, error) => failed(error),
                LoadError::OutOfMemory { .. } => LoadError::NoMemoryToIndex,
                other => other,
            })?;
    progress.begin(Phase::Indexing)?;
    let finish = || -> io::Result<()> {
        let encoded = columns.while_writing(|| postcard::to_stdvec(&trace))?.map_err(io::Error::other)?;
        let (place, trace_hash, anchor_bytes) = (columns.append(&encoded)?, hash(&encoded), anchor.len() as u64);
        let prefix = Prefix {
            magic: MAGIC,
            anchor_bytes,
            version: version(),
            fingerprint,
            trace_start: place.start,
            trace_end: place.end,
            trace_hash,
            columns_hash: sampled_hash(partial.as_file(), anchor_bytes, place.start)
                .ok_or(io::ErrorKind::UnexpectedEof)?,
        };
        partial.as_file().write_all_at(&[bytemuck::bytes_of(&prefix), anchor].concat(), 0)?;
        partial.as_file().sync_all()?;
        catalogue::delete_superseded(&path_in(cache, &paths.anchor), &target);
        partial.persist(&target)?;
        catalogue::link(&path_in(cache, &paths.anchor), &target)
    };
    finish().map_err(failed)?;
    progress.finish();
    Ok((trace, target))
}
