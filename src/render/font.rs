//! Measures text in the built-in font, so that a scene can be laid out with no window and no system fonts.

use std::sync::LazyLock;

use skrifa::MetadataProvider;
use skrifa::charmap::Charmap;
use skrifa::instance::{LocationRef, Size};
use skrifa::metrics::GlyphMetrics;

use crate::text;

pub const FONT: &[u8] = epaint_default_fonts::UBUNTU_LIGHT;

static METRICS: LazyLock<(Charmap, GlyphMetrics)> = LazyLock::new(|| {
    let font = skrifa::FontRef::new(FONT).expect("the built-in font is valid");
    (font.charmap(), font.glyph_metrics(Size::new(1.0), LocationRef::default()))
});

pub fn width(text: &str, size: f32) -> f32 {
    let (glyphs, metrics) = &*METRICS;
    let advance = |character| glyphs.map(character).and_then(|glyph| metrics.advance_width(glyph)).unwrap_or(1.0);
    text.chars().map(advance).sum::<f32>() * size
}

/// `name`, printable and shortened to fit `room`, unless too little of it would be left to mean anything.
pub fn fitted(name: &str, size: f32, room: f32) -> Option<String> {
    const FEWEST_CHARACTERS: usize = 6;
    const BOTH_ENDS_FROM: usize = 16;
    const NARROWEST_CHARACTER: f32 = 0.3;
    let mut most = (room / size / NARROWEST_CHARACTER) as usize;
    loop {
        let kept = most.max(FEWEST_CHARACTERS);
        // A few characters say more from the start alone than from both ends.
        let label = match name
            .char_indices()
            .nth(kept - 1)
            .filter(|_| kept < BOTH_ENDS_FROM && name.chars().nth(kept).is_some())
        {
            Some((end, _)) => format!("{}…", text::printable(&name[..end])),
            None => text::shortened(name, kept),
        };
        let needed = width(&label, size);
        if needed <= room {
            return Some(label);
        }
        let length = label.chars().count().min(most);
        if length <= FEWEST_CHARACTERS {
            return None;
        }
        most = ((length as f32 * room / needed).ceil() as usize).min(length - 1);
    }
}
