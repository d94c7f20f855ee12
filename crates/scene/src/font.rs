//! Measures text in the built-in font, so that a scene can be laid out with no window and no system fonts.

use std::sync::LazyLock;

use model::text;
use skrifa::MetadataProvider;
use skrifa::charmap::Charmap;
use skrifa::instance::{LocationRef, Size};
use skrifa::metrics::GlyphMetrics;

pub(crate) const FONT: &[u8] = epaint_default_fonts::UBUNTU_LIGHT;

struct Metrics {
    glyph_of: Charmap<'static>,
    glyphs: GlyphMetrics<'static>,
}

static METRICS: LazyLock<Metrics> = LazyLock::new(|| {
    let font = skrifa::FontRef::new(FONT).expect("the built-in font is valid");
    Metrics { glyph_of: font.charmap(), glyphs: font.glyph_metrics(Size::new(1.0), LocationRef::default()) }
});

pub fn width(text: &str, size: f32) -> f32 {
    let Metrics { glyph_of, glyphs } = &*METRICS;
    let advance = |character| glyph_of.map(character).and_then(|glyph| glyphs.advance_width(glyph)).unwrap_or(1.0);
    text.chars().map(advance).sum::<f32>() * size
}

/// A few characters say more from the start alone than from both ends.
fn abbreviated(name: &str, most: usize) -> String {
    const BOTH_ENDS_FROM: usize = 16;
    if most < BOTH_ENDS_FROM
        && name.chars().nth(most).is_some()
        && let Some((end, _)) = name.char_indices().nth(most - 1)
    {
        return format!("{}…", text::printable(&name[..end]));
    }
    text::shortened(name, most)
}

/// `name`, printable and shortened to fit `room`, unless too little of it would be left to mean anything.
pub fn fitted(name: &str, size: f32, room: f32) -> Option<String> {
    fitted_by(abbreviated, name, size, room)
}

/// The same for the names of ranks and threads, which differ in their last digits.
pub fn fitted_with_end(name: &str, size: f32, room: f32) -> Option<String> {
    fitted_by(text::shortened, name, size, room)
}

fn fitted_by(shorten: fn(&str, usize) -> String, name: &str, size: f32, room: f32) -> Option<String> {
    const FEWEST_CHARACTERS: usize = 6;
    const NARROWEST_CHARACTER: f32 = 0.3;
    let mut most = (room / size / NARROWEST_CHARACTER) as usize;
    loop {
        let label = shorten(name, most.max(FEWEST_CHARACTERS));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_never_outgrows_its_room() {
        let name = "std::vector<Größe, std::allocator<Größe>>::emplace_back";
        assert_eq!(fitted(name, 12.0, 20.0), None);
        assert_eq!(fitted(name, 12.0, 60.0).as_deref(), Some("std::vect…"));
        for room in (45..400_u16).map(f32::from) {
            assert!(width(&fitted(name, 12.0, room).unwrap(), 12.0) <= room);
        }
    }
}
