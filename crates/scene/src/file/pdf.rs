//! SVG as PDF, with its text as text in the built-in font.

use svg2pdf::{ConversionOptions, PageOptions, usvg};

use super::error::PictureError;
use crate::font;

pub fn encode(svg: &str) -> Result<Vec<u8>, PictureError> {
    let mut options = usvg::Options::default();
    options.fontdb_mut().load_font_data(font::FONT.into());
    let tree = usvg::Tree::from_str(svg, &options)?;
    svg2pdf::to_pdf(&tree, ConversionOptions::default(), PageOptions::default()).map_err(PictureError::Pdf)
}
