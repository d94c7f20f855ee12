//! An open archive, and its files that belong to no location.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;

use model::limits;
use platform::ArchivePaths;
use rustix::fs::{CWD, Mode, OFlags, openat};
use store::build::PastLimit;

use crate::anchor::{Anchor, Version};
use crate::damage::{Damage, FileProblem};
use crate::definitions::{self, GlobalDefinitions};
use crate::error::OpenError;
use crate::ffi::Handle;
use crate::framing::{Chunks, FileKind, Framing};
use crate::markers::{self, MarkerFile};

/// The file up to its present length, which spares each a read that finds only the end.
pub fn open_regular(path: &Path) -> io::Result<io::Take<File>> {
    open_regular_in(CWD, path)
}

/// The same for a path from an open `folder` on.
pub fn open_regular_in(folder: impl AsFd, path: &Path) -> io::Result<io::Take<File>> {
    // Opening a pipe would otherwise block for ever.
    let file = File::from(openat(folder, path, OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty())?);
    let about = file.metadata()?;
    if about.is_file() { Ok(file.take(about.len())) } else { Err(io::Error::other("it is not a regular file")) }
}

pub struct Archive {
    pub paths: ArchivePaths,
    pub anchor: Anchor,
}

impl Archive {
    pub fn open(paths: ArchivePaths) -> Result<Self, OpenError> {
        Ok(Archive { anchor: Anchor::read(&paths.anchor)?, paths })
    }

    pub fn handle(&self) -> Result<Handle, OpenError> {
        Handle::open(&self.paths.anchor).ok_or_else(|| {
            let path = self.paths.anchor.clone();
            if self.anchor.in_sion_containers {
                return OpenError::Sion(path);
            }
            let Version { major, minor, .. } = self.anchor.version;
            OpenError::Refused(path, format!("its anchor, of version {major}.{minor}, is not valid to it"))
        })
    }

    pub fn open_event_folder(&self) -> io::Result<OwnedFd> {
        Ok(openat(CWD, self.paths.event_folder(), OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?)
    }

    pub fn chunks(&self, file: io::Take<File>, kind: FileKind) -> Chunks<File> {
        let chunk_bytes =
            if kind == FileKind::Events { self.anchor.event_chunk_bytes } else { self.anchor.definition_chunk_bytes };
        let length = file.limit();
        if length > chunk_bytes as u64 {
            platform::page_cache::expect_sequential_reads(file.get_ref());
        }
        Chunks::new(file.into_inner(), length, kind, chunk_bytes)
    }

    fn walk(&self, path: &Path, kind: FileKind, keep_going: &dyn Fn() -> bool) -> io::Result<Framing> {
        self.chunks(open_regular(path)?, kind).walk_rest(&mut Vec::new(), keep_going)
    }

    pub fn definitions(&self, keep_going: &dyn Fn() -> bool) -> Result<GlobalDefinitions, OpenError> {
        let handle = self.handle()?;
        let path = self.paths.definitions();
        let damaged = |damage| OpenError::DefinitionsDamaged(path.clone(), damage);
        let framing = self
            .walk(&path, FileKind::GlobalDefinitions, keep_going)
            .map_err(|error| OpenError::from_io(path.clone(), error, OpenError::DefinitionsMissing))?;
        if let Some(damage) = framing.damage {
            return Err(damaged(damage));
        }
        // Definition chunks are not numbered, so only the anchor's count shows that zeros replaced the end of one.
        if framing.records < self.anchor.definitions
            && path.metadata().is_ok_and(|file| file.len() > self.anchor.definition_chunk_bytes as u64)
        {
            return Err(damaged(Damage::Undecodable(framing.records)));
        }
        let definitions = definitions::read(&handle, framing.records).map_err(damaged)?;
        check_limits(&definitions, &path)?;
        if !self.anchor.in_sion_containers && !definitions.locations.is_empty() {
            let folder = self.paths.event_folder();
            fs::read_dir(&folder).map_err(|error| OpenError::from_io(folder, error, OpenError::EventsMissing))?;
        }
        Ok(definitions)
    }

    /// Most archives have no marker file.
    pub fn markers(&self) -> MarkerFile {
        let walked = self.walk(&self.paths.markers(), FileKind::Markers, &|| true);
        let Ok(handle) = self.handle() else { return MarkerFile::default() };
        match walked.map_err(FileProblem::from) {
            Err(FileProblem::Missing) => MarkerFile::default(),
            Err(problem) => MarkerFile { markers: Vec::new(), problem: Some(problem) },
            Ok(framing) => {
                let MarkerFile { markers, problem } = markers::read(&handle, framing.records);
                MarkerFile { markers, problem: problem.or(framing.damage.map(FileProblem::Damaged)) }
            }
        }
    }
}

fn check_limits(definitions: &GlobalDefinitions, path: &Path) -> Result<(), PastLimit> {
    let past_limit = |what, limit| Err(PastLimit { path: path.into(), what, limit });
    let longest_name = definitions.strings.values().map(|text| text.len()).max().unwrap_or(0);
    if longest_name > limits::NAME_BYTES {
        return past_limit(format!("a name of {longest_name} bytes"), limits::NAME_BYTES as u64);
    }
    if definitions.locations.len() as u64 > limits::LOCATIONS {
        return past_limit(format!("{} locations", definitions.locations.len()), limits::LOCATIONS);
    }
    Ok(())
}
