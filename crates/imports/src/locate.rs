//! From whatever the user pointed at to the files of a run.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use platform::{entries, has_extension};

use crate::error::ImportError;

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];
pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Json,
    Sqlite,
}

#[derive(Clone, Debug)]
pub(crate) struct TraceFile {
    pub path: PathBuf,
    pub format: Format,
}

/// Some of the files may turn out to be no traces.
#[derive(Clone, Debug)]
pub struct FileSet {
    /// The one file, or the folder.
    pub anchor: PathBuf,
    pub(crate) files: Vec<TraceFile>,
}

impl FileSet {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| &*file.path)
    }
}

pub(crate) fn unpacked<'a>(file: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut file = BufReader::with_capacity(1 << 16, file);
    Ok(if file.fill_buf()?.starts_with(GZIP_MAGIC) { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) })
}

fn format_of(path: &Path) -> io::Result<Option<Format>> {
    const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";
    let mut head = Vec::new();
    File::open(path)?.take(SQLITE_MAGIC.len() as u64).read_to_end(&mut head)?;
    if head == SQLITE_MAGIC {
        return Ok(Some(Format::Sqlite));
    }
    head.clear();
    // What comes before any damage is enough to tell.
    _ = unpacked(File::open(path)?)?.take(4096).read_to_end(&mut head);
    let first = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&head).trim_ascii_start().first();
    Ok(matches!(first, Some(b'{' | b'[')).then_some(Format::Json))
}

fn examine(path: PathBuf) -> Result<Option<TraceFile>, ImportError> {
    match format_of(&path) {
        Ok(format) => Ok(format.map(|format| TraceFile { path, format })),
        Err(error) => Err(ImportError::Unreadable(path, error)),
    }
}

fn files_in(folder: &Path) -> Result<Vec<TraceFile>, ImportError> {
    let is_candidate =
        |path: &PathBuf| has_extension(path, &["json", "gz", "sqlite", "sqlite3", "db"]) && path.is_file();
    let mut paths: Vec<_> = entries(folder).into_iter().filter(is_candidate).collect();
    // So that rank2 comes before rank10.
    paths.sort_by_key(|path| path.as_os_str().len());
    paths.into_iter().filter_map(|path| examine(path).transpose()).collect()
}

fn is_nsight_report(path: &Path) -> bool {
    has_extension(path, &["nsys-rep", "qdrep"])
}

/// Nothing if there is no such trace. A folder may hold the files itself, or in one of its subfolders.
pub fn locate(given: &Path) -> Result<Option<FileSet>, ImportError> {
    let Ok(anchor) = fs::canonicalize(given) else { return Ok(None) };
    if is_nsight_report(&anchor) {
        return Err(ImportError::NsightReport(anchor));
    }
    if anchor.is_file() {
        return Ok(examine(anchor.clone())?.map(|file| FileSet { anchor, files: vec![file] }));
    }
    let files = files_in(&anchor)?;
    if !files.is_empty() {
        return Ok(Some(FileSet { anchor, files }));
    }
    if let Some(report) = entries(&anchor).into_iter().find(|path| is_nsight_report(path)) {
        return Err(ImportError::NsightReport(report));
    }
    let of_subfolder = |anchor: PathBuf| Some(FileSet { files: files_in(&anchor).ok()?, anchor });
    let mut below = entries(&anchor).into_iter().filter_map(of_subfolder).filter(|set| !set.files.is_empty());
    Ok(below.next().filter(|_| below.next().is_none()))
}
