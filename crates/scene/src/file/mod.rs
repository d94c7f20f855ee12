//! A page as the bytes of a PNG, SVG or PDF file.

mod error;
mod pdf;
mod png;
pub mod svg;

use std::path::Path;

use model::Asker;
use resvg::{tiny_skia, usvg};

use crate::font;
use crate::page::Page;
use crate::shapes::Size;
use crate::timeline::Medium;
pub use error::{PictureError, UnknownFormat};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PictureFormat {
    Png,
    Svg,
    Pdf,
}

impl PictureFormat {
    pub fn of(path: &Path) -> Result<Self, UnknownFormat> {
        match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("png") => Ok(Self::Png),
            Some(extension) if extension.eq_ignore_ascii_case("svg") => Ok(Self::Svg),
            Some(extension) if extension.eq_ignore_ascii_case("pdf") => Ok(Self::Pdf),
            _ => Err(UnknownFormat),
        }
    }

    /// `size` is in points, and a PNG has `scale` pixels for each.
    pub fn encode(self, page: &Page, asker: &Asker, size: Size, scale: f32) -> Result<Vec<u8>, PictureError> {
        /// Edges in a figure are exact to a third of a point, unless that takes more pixels than these on a side.
        const MOST_PIXELS: f32 = 6000.0;
        let document =
            |scale, medium| Ok::<_, PictureError>(svg::document(&page.scene(asker, size, scale, medium)?, size)?);
        let figure = || document((MOST_PIXELS / size.width.max(size.height)).clamp(1.0, 3.0).floor(), Medium::Vector);
        match self {
            Self::Svg => Ok(figure()?.into_bytes()),
            Self::Pdf => pdf::encode(&figure()?),
            Self::Png => {
                let pixels = rasterised(&document(scale, Medium::File)?, size, scale)?;
                Ok(png::encode(pixels.data(), pixels.width(), pixels.height())?)
            }
        }
    }
}

fn rasterised(document: &str, size: Size, scale: f32) -> Result<tiny_skia::Pixmap, PictureError> {
    let resolvers = usvg::Resolvers { font: &BuiltInFont, ..usvg::Resolvers::default() };
    let tree = usvg::Tree::from_str(document, &usvg::Options::default(), &resolvers)?;
    let width = (size.width * scale).round() as u32;
    let height = (size.height * scale).round() as u32;
    let mut pixels = tiny_skia::Pixmap::new(width, height).ok_or(PictureError::NoArea)?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixels.as_mut());
    Ok(pixels)
}

struct BuiltInFont;

impl usvg::FontResolver for BuiltInFont {
    fn select_font(&self, _: &usvg::Font) -> Option<usvg::FontKey> {
        Some(usvg::FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &usvg::Font, _: &[usvg::FontKey]) -> Option<usvg::FontKey> {
        None
    }

    fn load(&self, _: usvg::FontKey) -> Option<usvg::FontData> {
        Some(usvg::FontData::new(font::FONT, 0))
    }
}
