//! A page as the bytes of a PNG or SVG file.

use std::io;
use std::path::Path;

use resvg::{tiny_skia, usvg};

use super::page::Page;
use super::{font, svg};

/// Opaque RGBA pixels as PNG. The default compression took longer than drawing 100 million events.
pub(super) fn png(pixels: &[u8], [width, height]: [u32; 2]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header()?.write_image_data(pixels)?;
    Ok(bytes)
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PictureFormat {
    Png,
    Svg,
}

impl PictureFormat {
    pub fn of(path: &Path) -> Result<Self, String> {
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "png" => Ok(Self::Png),
            Some(extension) if extension == "svg" => Ok(Self::Svg),
            _ => Err("the file's name must end in .png or .svg".into()),
        }
    }

    /// `size` is in points, and a PNG has `scale` pixels for each.
    pub fn encode(self, page: &Page, [width, height]: [f32; 2], scale: f32) -> io::Result<Vec<u8>> {
        let document = svg::document(&page.scene(width, height, scale), width, height).map_err(io::Error::other)?;
        if self == Self::Svg {
            return Ok(document.into_bytes());
        }
        let resolvers = usvg::Resolvers { font: &BuiltInFont, ..usvg::Resolvers::default() };
        let tree = usvg::Tree::from_str(&document, &usvg::Options::default(), &resolvers).map_err(io::Error::other)?;
        let pixels = tiny_skia::Pixmap::new((width * scale).round() as u32, (height * scale).round() as u32);
        let mut pixels = pixels.ok_or_else(|| io::Error::other("the picture has no area"))?;
        resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixels.as_mut());
        png(pixels.data(), [pixels.width(), pixels.height()])
    }
}
