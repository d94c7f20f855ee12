//! Why a page did not become a file.

use std::{fmt, io};

use model::Failure;
use resvg::usvg;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the file's name must end in .png, .svg or .pdf")]
pub struct UnknownFormat;

#[derive(Debug, thiserror::Error)]
pub enum PictureError {
    #[error(transparent)]
    Source(#[from] Failure),
    #[error(transparent)]
    WritingSvg(#[from] fmt::Error),
    #[error(transparent)]
    ReadingSvg(#[from] usvg::Error),
    #[error(transparent)]
    Png(#[from] png::EncodingError),
    #[error(transparent)]
    ReadingSvgForPdf(#[from] svg2pdf::usvg::Error),
    #[error("{0}")]
    Pdf(svg2pdf::ConversionError),
    #[error("the picture has no area")]
    NoArea,
}

impl From<PictureError> for io::Error {
    fn from(error: PictureError) -> Self {
        io::Error::other(error)
    }
}
