//! Chrome's trace event format, and PyTorch's (Kineto's) use of it.

mod event;
mod finishing;
mod flows;
mod kineto;
mod scanner;
mod staging;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use model::Progress;

use crate::error::ImportError;
use crate::load::Watch;
use crate::locate::unpacked;
use crate::staged::StagedFile;
use scanner::Scanner;
use staging::Stager;

struct Counted<'a> {
    file: File,
    progress: &'a Progress,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read(buffer).inspect(|&bytes| self.progress.add_bytes(bytes as u64))
    }
}

pub fn read(path: &Path, watch: &Watch) -> Result<StagedFile, ImportError> {
    let opened = File::open(path).and_then(|file| unpacked(Counted { file, progress: watch.progress }));
    let input = opened.map_err(|error| ImportError::Unreadable(path.into(), error))?;
    let mut stager = Stager::new(path);
    Scanner::new(input, watch).scan(&mut stager)?;
    Ok(stager.finish())
}
