//! Reads an archive into a new index.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use model::query::BuiltIndex;
use model::{Cancelled, Progress};
use rayon::prelude::*;
use store::build::{BuildError, Options};
use store::{ColumnFile, Job, Lane, Trace};
use tempfile::NamedTempFile;

use super::contents::{self, ContentsError};
use super::error::IndexError;
use super::format::{EncodedList, Header};
use super::hashes::{fingerprint, hash, path_in};
use super::sections::Sections;
use super::{cache, partial};
use crate::recording::{ReadError, Recording};

pub(crate) struct Built {
    pub index: BuiltIndex,
    pub events: u64,
}

/// An index that has its file, under a temporary name.
pub(super) struct Draft<'a> {
    recording: &'a Recording,
    cache: &'a Path,
    folder: PathBuf,
    partial: NamedTempFile,
    /// Taken first, so that an archive that changes while it is read makes the index stale.
    fingerprint: u64,
}

/// Writes the index into `folder`, or else into `cache`, where later opens find it either way.
pub(crate) fn build(
    recording: &Recording,
    cache: &Path,
    folder: Option<&Path>,
    progress: &Progress,
) -> Result<Built, IndexError> {
    let draft = Draft::begin(recording, cache, folder)?;
    let file = draft.file().try_clone().map_err(|cause| IndexError::of_writing(&draft.folder, cause))?;
    // SAFETY: the file is new, and no one looks for it under its temporary name.
    unsafe { draft.complete(&Arc::new(ColumnFile::new(file, Header::size(recording.anchor()))), None, progress) }
}

impl<'a> Draft<'a> {
    pub fn begin(recording: &'a Recording, cache: &'a Path, folder: Option<&Path>) -> Result<Self, IndexError> {
        let folder = std::path::absolute(folder.unwrap_or(cache)).unwrap_or_default();
        prepare_folders(recording, cache, &folder)?;
        let partial = partial::create(&folder).map_err(|cause| IndexError::of_writing(&folder, cause))?;
        Ok(Draft { recording, cache, folder, partial, fingerprint: fingerprint(recording) })
    }

    fn file(&self) -> &File {
        self.partial.as_file()
    }

    pub fn path(&self) -> &Path {
        self.partial.path()
    }

    /// The file is renamed only after all its columns are dropped.
    ///
    /// # Safety
    ///
    /// `columns` writes to the draft's file, and nothing but the `job` does.
    pub unsafe fn complete(
        self,
        columns: &Arc<ColumnFile>,
        job: Option<&Job>,
        progress: &Progress,
    ) -> Result<Built, IndexError> {
        let not_written = |cause| IndexError::of_writing(&self.folder, cause);
        let anchor = self.recording.anchor();
        let trace = read_into(columns, self.recording, job, &self.folder, progress)?;
        let events = trace.lanes.iter().map(|lane| lane.events).sum();
        let diagnostics = trace.diagnostics.clone();
        // SAFETY: the caller's promise.
        let sections = unsafe { contents::append_all(trace, columns, self.file(), job, progress) };
        let sections = sections.map_err(|error| match error {
            ContentsError::NotWritten(cause) => not_written(cause),
            ContentsError::Cancelled => Cancelled.into(),
        })?;
        let encoded = append_list(columns, &sections).map_err(not_written)?;
        let header = Header::new(self.file(), anchor, self.fingerprint, encoded).map_err(not_written)?;
        let target = path_in(&self.folder, anchor);
        publish(self.partial, &header, &target, self.cache).map_err(not_written)?;
        progress.finish();

        let bytes = target.metadata().map_or(0, |file| file.len());
        Ok(Built { index: BuiltIndex { path: target.into(), bytes, diagnostics }, events })
    }
}

/// About how large the trace's index would be. It changes nothing.
pub(crate) fn estimated_bytes(trace: &mut Trace) -> u64 {
    /// What the analysis takes for each, in the benchmark's stencil.
    const BYTES_PER_RECEIVE: usize = 55;
    const BYTES_PER_MEMBER: usize = 150;
    let of_lane = |lane: &mut Lane| {
        let analysis = lane.receives.len() * BYTES_PER_RECEIVE + lane.collective_members.len() * BYTES_PER_MEMBER;
        analysis + lane.columns().iter().map(|column| column.bytes().len()).sum::<usize>()
    };
    trace.lanes.raw.par_iter_mut().map(of_lane).sum::<usize>() as u64
}

/// Fails before any work is done, if it can.
fn prepare_folders(recording: &Recording, cache: &Path, folder: &Path) -> Result<(), IndexError> {
    if folder.ancestors().any(|place| recording.archives().iter().any(|paths| paths.owns(&place.join("index")))) {
        return Err(IndexError::of_writing(folder, io::Error::other("that is inside the archive")));
    }
    if folder != cache {
        let tried = fs::create_dir_all(cache).and_then(|()| tempfile::tempfile_in(cache));
        tried.map_err(|error| IndexError::CacheNotWritten { cache: cache.into(), cause: error.kind() })?;
    }
    fs::create_dir_all(folder).map_err(|cause| IndexError::of_writing(folder, cause))
}

pub(super) fn read_into(
    columns: &ColumnFile,
    recording: &Recording,
    job: Option<&Job>,
    folder: &Path,
    progress: &Progress,
) -> Result<Trace, IndexError> {
    // There is nothing cheaper to advise, so address space is not guessed at: it may run out, which is reported too.
    let memory = Some(platform::memory::resident_room());
    let loaded = recording.read(progress, &Options { spill_to: Some(columns), memory, job, ..Options::default() });
    loaded.map_err(|error| match error {
        ReadError::Build(BuildError::SpillFailed(cause)) => IndexError::of_writing(folder, cause),
        ReadError::Build(BuildError::OutOfMemory { .. }) => IndexError::OutOfMemory,
        other => IndexError::Load(other),
    })
}

fn append_list(columns: &ColumnFile, sections: &Sections) -> io::Result<EncodedList> {
    let encoded = postcard::to_stdvec(sections).map_err(io::Error::other)?;
    columns.skip_to_end();
    Ok(EncodedList { place: columns.append(&encoded)?, hash: hash(&encoded) })
}

/// Completes the file, gives it its name, and makes the cache lead to it.
fn publish(partial: NamedTempFile, header: &Header, target: &Path, cache: &Path) -> io::Result<()> {
    header.write(partial.as_file())?;
    partial.as_file().sync_all()?;
    let in_cache = path_in(cache, &header.anchor);
    cache::delete_superseded(&in_cache, target);
    partial.persist(target)?;
    cache::delete_under_other_names(&in_cache, &header.anchor);
    cache::link(&in_cache, target)
}
