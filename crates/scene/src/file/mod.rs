//! A page as the bytes of a PNG or SVG file.

mod error;
mod png;
mod svg;

use std::path::Path;

use model::Asker;
use resvg::{tiny_skia, usvg};

use crate::font;
use crate::page::Page;
use crate::shapes::Size;
pub use error::{PictureError, UnknownFormat};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PictureFormat {
    Png,
    Svg,
}

impl PictureFormat {
    pub fn of(path: &Path) -> Result<Self, UnknownFormat> {
        match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("png") => Ok(Self::Png),
            Some(extension) if extension.eq_ignore_ascii_case("svg") => Ok(Self::Svg),
            _ => Err(UnknownFormat),
        }
    }

    /// `size` is in points, and a PNG has `scale` pixels for each.
    pub fn encode(self, page: &Page, asker: &Asker, size: Size, scale: f32) -> Result<Vec<u8>, PictureError> {
        let document = svg::document(&page.scene(asker, size, scale)?, size)?;
        match self {
            Self::Svg => Ok(document.into_bytes()),
            Self::Png => {
                let pixels = rasterised(&document, size, scale)?;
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
