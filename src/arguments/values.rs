//! The values of the options that name a file to write, its size, or a limit.

use std::path::PathBuf;

use model::limits::PICTURE_PIXELS;
use scene::{PictureFormat, Size, UnknownFormat};

#[derive(Clone)]
pub struct PictureFile {
    pub path: PathBuf,
    pub format: PictureFormat,
}

pub fn picture_file(path: PathBuf) -> Result<PictureFile, UnknownFormat> {
    Ok(PictureFile { format: PictureFormat::of(&path)?, path })
}

#[derive(Debug, thiserror::Error)]
#[error("export writes plain JSON; to compress it, use a pipe such as `-o - | gzip > trace.json.gz`")]
pub struct CompressedName;

pub fn export_path(path: PathBuf) -> Result<PathBuf, CompressedName> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("gz" | "zip" | "xz" | "bz2" | "zst") => Err(CompressedName),
        _ => Ok(path),
    }
}

#[derive(Debug, thiserror::Error)]
#[error("expected a size such as 1600x900, with sides from {} to {} pixels", PICTURE_PIXELS.start(), PICTURE_PIXELS.end())]
pub struct BadSize;

pub fn picture_size(typed: &str) -> Result<Size, BadSize> {
    let side = |text: &str| match text.trim().parse() {
        Ok(pixels) if PICTURE_PIXELS.contains(&pixels) => Ok(pixels as f32),
        _ => Err(BadSize),
    };
    let (width, height) = typed.split_once(['x', 'X', '×', '*']).ok_or(BadSize)?;
    Ok(Size { width: side(width)?, height: side(height)? })
}

#[derive(Debug, thiserror::Error)]
#[error("expected a percentage with its sign, such as 5% or 0.5%")]
pub struct BadPercentage;

/// A bare 0.05 could be either of two limits, so the sign is needed.
pub fn share_from_percent(typed: &str) -> Result<f64, BadPercentage> {
    let number = typed.trim().strip_suffix('%').ok_or(BadPercentage)?;
    let percent = number.trim().parse::<f64>().ok().filter(|percent| percent.is_finite() && *percent >= 0.0);
    Ok(percent.ok_or(BadPercentage)? / 100.0)
}
