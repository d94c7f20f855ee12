//! An open archive, and the libotf2 readers on it.

use std::ffi::{CString, c_char, c_void};
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::ptr::{NonNull, null_mut};
use std::sync::Once;
use std::{fmt, io};

use otf2_sys as sys;

use super::decoder::Decoder;
use super::framing::{self, FileKind};
use super::translation::Translation;
use super::{
    Anchor, ArchivePaths, Damage, Definitions, EventSink, Framing, MarkerRecord, OpenError, definitions, events,
    markers,
};
use crate::limits;

pub fn library_version() -> String {
    format!("{}.{}.{}", sys::OTF2_VERSION_MAJOR, sys::OTF2_VERSION_MINOR, sys::OTF2_VERSION_BUGFIX)
}

/// Keeps libotf2's error chains off standard error. `Arguments` is the platform's `va_list`.
unsafe extern "C" fn stay_quiet<Arguments>(
    _: *mut c_void,
    _: *const c_char,
    _: u64,
    _: *const c_char,
    code: sys::OTF2_ErrorCode,
    _: *const c_char,
    _: Arguments,
) -> sys::OTF2_ErrorCode {
    code
}

/// What a callback's `user_data` points to. A panic is parked here, since it must not unwind through C.
pub(super) struct Guarded<'a, T> {
    target: &'a mut T,
    panic: Option<Box<dyn std::any::Any + Send>>,
}

impl<'a, T> Guarded<'a, T> {
    /// Runs `read` with the pointer for its callbacks, and then raises any panic that they parked.
    pub(super) fn around<R>(target: &'a mut T, read: impl FnOnce(*mut c_void) -> R) -> R {
        let mut guarded = Guarded { target, panic: None };
        let result = read((&raw mut guarded).cast());
        guarded.panic.map_or(result, |payload| panic::resume_unwind(payload))
    }

    /// Runs a callback's body, which returns whether to go on.
    ///
    /// # Safety
    /// `user_data` is the pointer from a running [`Guarded::around`] for the same `T`.
    #[inline(always)]
    pub(super) unsafe fn call(user_data: *mut c_void, body: impl FnOnce(&mut T) -> bool) -> sys::OTF2_CallbackCode {
        // SAFETY: the caller's promise; libotf2 runs one callback at a time for each reader.
        let guarded = unsafe { &mut *user_data.cast::<Self>() };
        match panic::catch_unwind(AssertUnwindSafe(|| body(guarded.target))) {
            Ok(true) => return sys::OTF2_CALLBACK_SUCCESS,
            Ok(false) => {}
            Err(payload) => guarded.panic = Some(payload),
        }
        sys::OTF2_CALLBACK_INTERRUPT
    }
}

/// # Safety
/// `first` points to `count` items that outlive the slice, or `count` is zero.
pub(super) unsafe fn array<'a, T>(first: *const T, count: u32) -> &'a [T] {
    // SAFETY: the caller's promise.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, count as usize) } }
}

pub(super) struct Handle(NonNull<sys::OTF2_Reader>);

impl Handle {
    fn open(anchor: &Path) -> Option<Self> {
        static QUIET: Once = Once::new();
        let path = CString::new(anchor.as_os_str().as_bytes()).ok()?;
        // SAFETY: the callback touches none of its arguments, and libotf2 copies the path.
        unsafe {
            QUIET.call_once(|| _ = sys::OTF2_Error_RegisterCallback(Some(stay_quiet), null_mut()));
            let handle = Handle(NonNull::new(sys::OTF2_Reader_Open(path.as_ptr()))?);
            (sys::OTF2_Reader_SetSerialCollectiveCallbacks(handle.raw()) == sys::OTF2_SUCCESS).then_some(handle)
        }
    }

    pub(super) fn raw(&self) -> *mut sys::OTF2_Reader {
        self.0.as_ptr()
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the reader is open, and nothing that it handed out outlives it.
        unsafe { sys::OTF2_Reader_Close(self.raw()) };
    }
}

/// Why a location's file gave less than everything.
#[derive(Debug)]
pub enum FileProblem {
    Missing,
    Unreadable(io::Error),
    Damaged(Damage),
}

impl fmt::Display for FileProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            FileProblem::Missing => write!(f, "is missing"),
            FileProblem::Unreadable(error) => write!(f, "cannot be read: {error}"),
            FileProblem::Damaged(damage) => write!(f, "is {damage}"),
        }
    }
}

impl From<io::Error> for FileProblem {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::NotFound { FileProblem::Missing } else { FileProblem::Unreadable(error) }
    }
}

/// The file up to its present length, which spares each a read that finds only the end.
fn open_regular(path: &Path) -> io::Result<io::Take<File>> {
    // Opening a pipe would otherwise block for ever.
    let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)?;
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

    /// Whether each location has files of its own, which can be listed and walked.
    pub fn has_plain_files(&self) -> bool {
        !self.anchor.in_sion_containers
    }

    fn handle(&self) -> Result<Handle, OpenError> {
        let path = || self.paths.anchor.clone();
        Handle::open(&self.paths.anchor).ok_or_else(|| match self.anchor.version {
            _ if self.anchor.in_sion_containers => OpenError::Sion(path()),
            [major, minor, _] => {
                OpenError::Refused(path(), format!("its anchor, of version {major}.{minor}, is not valid to it"))
            }
        })
    }

    pub fn definitions(&self, keep_going: &dyn Fn() -> bool) -> Result<Definitions, OpenError> {
        let handle = self.handle()?;
        let (path, chunk_bytes) = (self.paths.definitions(), self.anchor.definition_chunk_bytes);
        let framing = open_regular(&path)
            .and_then(|file| framing::walk(file, FileKind::GlobalDefinitions, chunk_bytes, &mut Vec::new(), keep_going))
            .map_err(|error| OpenError::from_io(path.clone(), error, OpenError::DefinitionsMissing))?;
        // Definition chunks are not numbered, so only the anchor's count shows that zeros replaced the end of one.
        let has_gap = framing.records < self.anchor.definitions
            && path.metadata().is_ok_and(|file| file.len() > chunk_bytes as u64);
        if let Some(damage) = framing.damage.or(has_gap.then_some(Damage::Undecodable(framing.records))) {
            return Err(OpenError::DefinitionsDamaged(path, damage));
        }
        let definitions = definitions::read(&handle, framing.records)
            .map_err(|read| OpenError::DefinitionsDamaged(path.clone(), Damage::Undecodable(read)))?;
        let longest_name = definitions.strings.values().map(|text| text.len()).max().unwrap_or(0);
        let past_limit = |what, limit| Err(OpenError::PastLimit { path: path.clone(), what, limit });
        if longest_name > limits::NAME_BYTES {
            return past_limit(format!("a name of {longest_name} bytes"), limits::NAME_BYTES as u64);
        }
        if definitions.locations.len() as u64 > limits::LOCATIONS {
            return past_limit(format!("{} locations", definitions.locations.len()), limits::LOCATIONS);
        }
        if self.has_plain_files() && !definitions.locations.is_empty() {
            let folder = self.paths.event_folder();
            fs::read_dir(&folder).map_err(|error| OpenError::from_io(folder, error, OpenError::EventsMissing))?;
        }
        Ok(definitions)
    }

    /// The markers that can be read, and what kept the rest from it. Most archives have no marker file.
    pub fn markers(&self) -> (Vec<MarkerRecord>, Option<FileProblem>) {
        let (path, chunk_bytes) = (self.paths.markers(), self.anchor.definition_chunk_bytes);
        let walked = open_regular(&path)
            .and_then(|file| framing::walk(file, FileKind::Markers, chunk_bytes, &mut Vec::new(), &|| true));
        match (walked.map_err(FileProblem::from), self.handle()) {
            (Err(FileProblem::Missing), _) | (_, Err(_)) => (Vec::new(), None),
            (Err(problem), _) => (Vec::new(), Some(problem)),
            (Ok(framing), Ok(handle)) => {
                let (markers, damage) = markers::read(&handle, framing.records);
                (markers, damage.or(framing.damage).map(FileProblem::Damaged))
            }
        }
    }

    /// A reader for `locations`, which should number at most [`LocationReader::BATCH`].
    pub fn reader(&self, locations: impl Iterator<Item = u64>) -> Result<LocationReader<'_>, OpenError> {
        let handle = self.handle()?;
        // SAFETY: the handle is open. A failure here shows as a failure to get a location's reader.
        unsafe {
            for location in locations {
                sys::OTF2_Reader_SelectLocation(handle.raw(), location);
            }
            sys::OTF2_Reader_OpenDefFiles(handle.raw());
            sys::OTF2_Reader_OpenEvtFiles(handle.raw());
        }
        Ok(LocationReader { archive: self, handle, buffer: Vec::new(), translation: None })
    }
}

/// Reads a few locations on one thread. For each, call the methods once, in the order they stand here.
pub struct LocationReader<'a> {
    archive: &'a Archive,
    handle: Handle,
    /// The chunk that was read last.
    buffer: Vec<u8>,
    /// The current location's, unless its local definitions are damaged: only libotf2 knows what it made of those.
    translation: Option<Translation>,
}

impl LocationReader<'_> {
    /// One libotf2 reader's cost is quadratic in its locations: 18.9 s against 1.9 s in batches, at 50,000.
    pub const BATCH: usize = 64;

    fn walk(&mut self, path: &Path, kind: FileKind, keep_going: &dyn Fn() -> bool) -> Result<Framing, FileProblem> {
        let anchor = &self.archive.anchor;
        let chunk_bytes =
            if kind == FileKind::Events { anchor.event_chunk_bytes } else { anchor.definition_chunk_bytes };
        if anchor.in_sion_containers {
            let mut unchecked = Framing::default();
            (unchecked.records, unchecked.has_attributes) = (limits::EVENTS_PER_LOCATION, true);
            unchecked.handover.records = unchecked.records;
            return Ok(unchecked);
        }
        Ok(framing::walk(open_regular(path)?, kind, chunk_bytes, &mut self.buffer, keep_going)?)
    }

    /// Applies the location's id mappings and clock offsets, as far as they can be read.
    pub fn apply_local_definitions(&mut self, location: u64) -> Result<(), FileProblem> {
        self.translation = Some(Translation::default());
        let framing =
            self.walk(&self.archive.paths.local_definitions(location), FileKind::LocalDefinitions, &|| true)?;
        let mut damage = framing.damage;
        if framing.records > 0 {
            let read = Translation::read(&self.handle, location, framing.records);
            self.translation = read.map_err(|read| damage = Some(Damage::Undecodable(read))).ok();
        }
        damage.map_or(Ok(()), |damage| Err(FileProblem::Damaged(damage)))
    }

    pub fn frame_events(&mut self, location: u64, keep_going: &dyn Fn() -> bool) -> Result<Framing, FileProblem> {
        self.walk(&self.archive.paths.events(location), FileKind::Events, keep_going)
    }

    /// Feeds the framed events to `sink`, until it says stop. Returns how many were read, and any damage.
    pub fn read_events(
        &mut self,
        location: u64,
        framing: &Framing,
        sink: &mut impl EventSink,
    ) -> (u64, Option<Damage>) {
        let handover = framing.handover;
        let by_library =
            if self.translation.is_some() { handover.records.min(framing.records) } else { framing.records };
        let (read, was_stopped) = match by_library {
            0 => (0, false),
            count => match events::read(&self.handle, location, count, sink) {
                Ok(outcome) => outcome,
                Err(read) => return (read, Some(Damage::Undecodable(read))),
            },
        };
        let has_more = !was_stopped && read == by_library && read < framing.records;
        let Some(translation) = self.translation.as_mut().filter(|_| has_more) else { return (read, framing.damage) };
        let mut decoder = Decoder { sink, translation, read, wanted: framing.records, time: handover.time };
        let decoded = if framing.chunks == 1 {
            decoder.only_chunk(&self.buffer, handover.offset)
        } else {
            let (file, chunk_bytes) =
                (open_regular(&self.archive.paths.events(location)), self.archive.anchor.event_chunk_bytes);
            file.ok()
                .and_then(|file| decoder.file(file.into_inner(), handover.offset, chunk_bytes as u64, &mut self.buffer))
        };
        match decoded {
            Some(()) => (decoder.read, framing.damage),
            None => (decoder.read, Some(Damage::Undecodable(decoder.read))),
        }
    }
}
