//! Notices when an index is cut or purged while it is mapped.

use std::fs::File;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use model::Failure;
use platform::MappingGuard;
use store::MappedFile;

pub(crate) struct IndexInUse {
    /// It is dropped before what it guards.
    guard: MappingGuard,
    pub(super) columns: MappedFile,
    file: File,
    path: PathBuf,
}

impl IndexInUse {
    pub(super) fn new(path: &Path, file: File, columns: MappedFile) -> Self {
        // SAFETY: the bytes are a mapping of their own, which outlives the guard.
        let guard = unsafe { MappingGuard::new(columns.bytes()) };
        IndexInUse { guard, columns, file, path: path.canonicalize().unwrap_or_else(|_| path.into()) }
    }

    /// If so, whatever was read from it lately may have been zeros.
    pub fn is_lost(&self) -> bool {
        // The rest of the page in which a file was cut reads as zeros, with no signal.
        self.guard.has_failed()
            || !self.file.metadata().is_ok_and(|file| file.len() == self.columns.bytes().len() as u64)
    }

    fn check(&self) -> Result<(), Failure> {
        if !self.is_lost() {
            return Ok(());
        }
        Err(Failure::IndexLost {
            message: format!(
                "The index {} was cut or removed while in use, as a purge of scratch space does.\nOpen the archive again, which \
                 then is read itself, or first run `tracelane index` again.",
                self.path.display()
            ),
        })
    }

    /// Runs `work`, whose result or panic counts only if the index has stayed whole.
    pub fn while_whole<T>(index: Option<&Self>, work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
        let Some(index) = index else { return work() };
        index.check()?;
        let outcome = panic::catch_unwind(AssertUnwindSafe(work));
        index.check()?;
        outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))
    }
}
