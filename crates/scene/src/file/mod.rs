//! A page as the bytes of a PNG, SVG or PDF file.

mod error;
mod pdf;
mod png;
mod raster;
pub mod svg;

use std::path::Path;

use model::Asker;

use crate::page::Page;
use crate::shapes::{Scene, Size};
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
        self.encode_scene(&self.scene(page, asker, size, scale)?, size, scale)
    }

    /// The first half of [`Self::encode`], which keeps all cores busy.
    pub fn scene(self, page: &Page, asker: &Asker, size: Size, scale: f32) -> Result<Scene, PictureError> {
        /// Edges in a figure are exact to a third of a point, unless that takes more pixels than these on a side.
        const MOST_PIXELS: f32 = 6000.0;
        let of_figure = (MOST_PIXELS / size.width.max(size.height)).clamp(1.0, 3.0).floor();
        Ok(match self {
            Self::Png => page.scene(asker, size, scale, Medium::File),
            Self::Svg | Self::Pdf => page.scene(asker, size, of_figure, Medium::Vector),
        }?)
    }

    /// The second half, which takes one core.
    pub fn encode_scene(self, scene: &Scene, size: Size, scale: f32) -> Result<Vec<u8>, PictureError> {
        match self {
            Self::Svg => Ok(svg::document(scene, size)?.into_bytes()),
            Self::Pdf => pdf::encode(&svg::document(scene, size)?),
            Self::Png => {
                let pixels = raster::rasterised(scene, size, scale)?;
                Ok(png::encode(pixels.data(), pixels.width(), pixels.height())?)
            }
        }
    }
}
