//! The spans in which nothing was measured, and what follows the end of a damaged file.

use model::Span;
use model::query::{Buckets, Gap};

use super::labels::Labels;
use super::request::PictureRequest;
use crate::shapes::Image;
use crate::view::Row;

/// Hatches them, with a solid line where each starts.
pub fn paint(request: &PictureRequest, gaps: &[Option<Gap>], bar: &mut Image) {
    let theme = &request.theme;
    let stripe = (3.0 * request.scale) as usize + 1;
    for (x, gap) in gaps.iter().enumerate() {
        let colour = match gap {
            Some(Gap::Interruption(kind)) => theme.hatching(*kind),
            Some(Gap::Lost) => theme.warning.mixed(theme.idle, 0.7),
            None => continue,
        };
        let is_edge = x > 0 && gaps[x - 1].is_none();
        for (y, pixel) in bar.column_mut(x).enumerate() {
            if is_edge || ((x + y) / stripe).is_multiple_of(2) {
                *pixel = colour;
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
        labels.centre(Span { start: lost_from, end: window.end }, words, request.theme.text);
    }
}
