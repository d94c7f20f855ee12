//! The spans in which nothing was measured, and what follows the end of a damaged file.

use model::Span;
use model::query::{Buckets, Gap, GapShare};

use super::labels::Labels;
use super::request::PictureRequest;
use crate::shapes::Image;
use crate::view::Row;

/// Hatches them as strongly as they fill their buckets, with a solid line where each starts.
pub fn paint(request: &PictureRequest, gaps: &[Option<GapShare>], bar: &mut Image) {
    let theme = &request.theme;
    let stripe = (3.0 * request.scale) as usize + 1;
    for (x, gap) in gaps.iter().enumerate() {
        let Some(GapShare { gap, share }) = *gap else { continue };
        let colour = match gap {
            Gap::Interruption(kind) => theme.hatching(kind),
            Gap::Lost => theme.warning.mixed(theme.idle, 0.7),
        };
        let is_edge = x > 0 && gaps[x - 1].is_none();
        for (y, pixel) in bar.column_mut(x).enumerate() {
            if is_edge || ((x + y) / stripe).is_multiple_of(2) {
                *pixel = pixel.mixed(colour, f32::from(share) / 255.0);
            }
        }
    }
}

pub fn label_lost_data(request: &PictureRequest, buckets: &Buckets, row: &Row, labels: &mut Labels) {
    let Some(lane) = row.lane().filter(|_| !row.continues_a_stack()) else { return };
    let lane = &request.catalogue.lanes[lane];
    let window = buckets.whole();
    let lost_from = lane.extent.map_or(window.start, |extent| extent.end);
    if lane.incomplete && lost_from <= window.end {
        let words = match lane.events {
            0 => "No data: its event file is missing or damaged",
            _ => "Data ends here: its event file is damaged",
        };
        labels.centre(Span { start: lost_from, end: window.end }, words, request.theme.text, request.theme.background);
    }
}
