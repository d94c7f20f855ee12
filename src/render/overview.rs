//! The whole run in one strip.

use super::scene::Image;
use super::{Theme, lanes};
use crate::query::strips::{self, Class};
use crate::query::{Buckets, Scope};
use crate::trace::Span;

/// The share of each group of functions, over all shown lanes.
pub fn overview(scope: &Scope, whole: Span, [width, height]: [usize; 2], theme: &Theme) -> Image {
    let (legend, buckets) = (&scope.legend, Buckets::new(whole.start, whole, width));
    let cells = strips::strip(scope, &scope.lanes, None, &buckets, &legend.group_of.map(|group| 1 + group.0 as Class));
    let mut pixels = vec![theme.idle; cells.len() * height.max(1)];
    lanes::paint_cells(
        &cells,
        |function, _| legend.groups[legend.group_of[function]].colour(),
        theme.idle,
        &mut pixels,
    );
    Image { width: cells.len(), pixels }
}
