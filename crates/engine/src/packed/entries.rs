//! The files in a pack, whatever its format.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Tar,
    GzippedTar,
    Zip,
}

impl Format {
    pub fn of(path: &Path) -> Option<Format> {
        const ENDINGS: [(&str, Format); 4] = [
            (".tar", Format::Tar),
            (".tar.gz", Format::GzippedTar),
            (".tgz", Format::GzippedTar),
            (".zip", Format::Zip),
        ];
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        ENDINGS.into_iter().find_map(|(ending, format)| name.ends_with(ending).then_some(format))
    }
}

pub enum Content<'a> {
    Bytes {
        size: u64,
        reader: &'a mut dyn Read,
    },
    /// A hard link to an earlier entry.
    SameAs(PathBuf),
}

pub type Visit<'a, E> = &'a mut dyn FnMut(&Path, Content) -> Result<(), E>;

/// Folders, devices and symbolic links are passed over.
pub fn visit_files<E: From<io::Error>>(pack: &Path, format: Format, visit: Visit<E>) -> Result<(), E> {
    let file = BufReader::with_capacity(1 << 16, File::open(pack)?);
    match format {
        Format::Tar => visit_tar(tar::Archive::new(file).entries_with_seek()?, visit),
        Format::GzippedTar => {
            let mut archive = tar::Archive::new(MultiGzDecoder::new(file));
            visit_tar(archive.entries()?, visit)?;
            // gzip's checksum comes after tar's closing blocks.
            const MOST_PADDING: u64 = 16 << 20;
            io::copy(&mut archive.into_inner().take(MOST_PADDING), &mut io::sink())?;
            Ok(())
        }
        Format::Zip => visit_zip(file, visit),
    }
}

fn visit_tar<E: From<io::Error>>(entries: tar::Entries<impl Read>, visit: Visit<E>) -> Result<(), E> {
    for entry in entries {
        let mut entry = entry?;
        let name = entry.path()?.into_owned();
        let kind = entry.header().entry_type();
        if kind.is_hard_link() {
            visit(&name, Content::SameAs(entry.link_name()?.unwrap_or_default().into_owned()))?;
        } else if kind.is_file() || kind.is_gnu_sparse() {
            visit(&name, Content::Bytes { size: entry.size(), reader: &mut entry })?;
        }
    }
    Ok(())
}

fn visit_zip<E: From<io::Error>>(file: BufReader<File>, visit: Visit<E>) -> Result<(), E> {
    let mut archive = zip::ZipArchive::new(file).map_err(io::Error::other)?;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(io::Error::other)?;
        if entry.is_file() {
            // Some programs on Windows write its separator.
            let name = entry.name().map_err(io::Error::other)?.replace('\\', "/");
            visit(Path::new(&name), Content::Bytes { size: entry.size(), reader: &mut entry })?;
        }
    }
    Ok(())
}
