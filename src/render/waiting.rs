//! Waiting, painted into a lane's pixels, and the critical path over the lanes.

use super::scene::{Pen, Scene, Shape, point};
use super::{Geometry, Theme};
use crate::analysis::{Wait, WaitKind};
use crate::legend::Colour;
use crate::query::Buckets;
use crate::query::Scope;
use crate::trace::{LaneId, Span};
use crate::view::Row;

pub const PATH_COLOUR: Colour = Colour::rgb(0xe6007e);

pub fn colour_of(kind: WaitKind) -> Colour {
    const COLOURS: [u32; WaitKind::ALL.len()] = [
        0xd55e00, 0xcc79a7, 0x8f2d1e, 0xe69f00, 0x56b4e9, 0x009e73, 0xf08a6c, 0x0072b2, 0xb5835a, 0xe3d23a, 0x7d8f3a,
        0x8e5bc9,
    ];
    Colour::rgb(COLOURS[kind as usize])
}

/// A lane's waits that belong in a row: in a call stack, those of the calls at the row's level.
fn waits_in_row(scope: &Scope, lane: LaneId, level: Option<u32>, span: Span) -> impl Iterator<Item = &Wait> {
    let calls = &scope.trace.lanes[lane].calls;
    let levels = level.map(|level| (level, scope.levels(calls)));
    let is_here = move |wait: &&Wait| {
        levels.as_ref().is_none_or(|(level, levels)| levels[calls.stack_after(wait.entries as usize)].max(1) == *level)
    };
    scope.waits(lane, span).map(|(_, wait)| wait).filter(is_here)
}

/// Hatches the waits that are wide enough to make out.
pub fn hatch(scope: &Scope, row: &Row, (buckets, pixels_per_bucket, scale): (&Buckets, f32, f32), bar: &mut [Colour]) {
    const NARROWEST: f32 = 4.0;
    /// Where a bucket is a wide tick, stripes would be stretched into blocks.
    const WIDEST_BUCKET: f32 = 2.0;
    let (Some(lane), Some(analysis)) = (row.lane(), &scope.analysis) else { return };
    let (width, stripe) = (buckets.count(), (2.0 * scale).round() as usize);
    if analysis.lanes[lane].around(buckets.whole()).len() > 4 * width {
        return;
    }
    let bucket_ticks = buckets.whole().ticks() / width as u64;
    let may_show = |wait: &&Wait| pixels_per_bucket > WIDEST_BUCKET || wait.span.ticks() >= bucket_ticks;
    for wait in waits_in_row(scope, lane, row.level(), buckets.whole()).filter(may_show) {
        let columns = buckets.index_of(wait.span.start)
            ..buckets.index_of(wait.span.end) + usize::from(wait.span.end >= buckets.whole().end);
        if columns.len() as f32 * pixels_per_bucket < NARROWEST * scale {
            continue;
        }
        for (y, line) in bar.chunks_exact_mut(width).enumerate() {
            let shift = |x: usize| if pixels_per_bucket > WIDEST_BUCKET { 0 } else { x };
            let striped = columns.clone().filter(|&x| (shift(x) + y * (4 * stripe - 1)) % (4 * stripe) < stripe);
            striped.for_each(|x| line[x] = line[x].mixed(Colour::WHITE, 0.42));
        }
    }
}

/// Stacks each kind's share of the lanes' time from the bottom of each column.
pub fn paint_shares(scope: &Scope, lanes: &[LaneId], level: Option<u32>, buckets: &Buckets, bar: &mut [Colour]) {
    let (width, height) = (buckets.count(), bar.len() / buckets.count());
    let mut ticks = vec![[0.0_f32; WaitKind::ALL.len()]; width];
    for wait in lanes.iter().flat_map(|&lane| waits_in_row(scope, lane, level, buckets.whole())) {
        let columns =
            buckets.index_of(wait.span.start).saturating_sub(1)..width.min(buckets.index_of(wait.span.end) + 2);
        columns.for_each(|x| ticks[x][wait.kind as usize] += wait.ticks_in(buckets.span(x..x + 1)) as f32);
    }
    for (x, ticks) in ticks.iter().enumerate() {
        let (per_tick, mut below) =
            (height as f32 / (buckets.span(x..x + 1).ticks() as f32 * lanes.len() as f32), 0.0_f32);
        for (kind, ticks) in WaitKind::ALL.into_iter().zip(ticks).filter(|(_, ticks)| **ticks > 0.0) {
            let above = (below + ticks * per_tick).min(height as f32);
            for y in below as usize..above.ceil() as usize {
                let (pixel, floor) = (&mut bar[(height - 1 - y) * width + x], y as f32);
                *pixel = pixel.mixed(colour_of(kind), (above.min(floor + 1.0) - below.max(floor)).clamp(0.0, 1.0));
            }
            below = above;
        }
    }
}

pub fn draw_path_line(scene: &mut Scene, lines: Vec<Vec<super::scene::Point>>, theme: &Theme) {
    for pen in [Pen::solid(theme.background, 4.5), Pen::solid(PATH_COLOUR, 2.5)] {
        lines.iter().for_each(|line| scene.add(Shape::Line(line.clone(), pen)));
    }
}

/// Where the path changes lanes within a few points, it is drawn on the row that holds most of it there.
pub fn draw_path(scope: &Scope, geometry: &Geometry, theme: &Theme, scene: &mut Scene) {
    const POINTS_PER_STRETCH: f32 = 6.0;
    let row_of = |lane| geometry.layout.rows_of(lane).map(|rows| rows.start);
    let most = (geometry.width / POINTS_PER_STRETCH) as usize;
    let mut stretches: Vec<(Option<usize>, Span)> = Vec::new();
    if scope.critical_path(geometry.span).len() <= most {
        stretches.extend(scope.critical_path(geometry.span).map(|stretch| (row_of(stretch.lane), stretch.span)));
    } else {
        let buckets = Buckets::new(scope.trace.clock.run.start, geometry.span, most);
        for span in (0..buckets.count()).map(|bucket| buckets.span(bucket..bucket + 1)) {
            let mut ticks = std::collections::BTreeMap::<_, u64>::new();
            scope
                .critical_path(span)
                .for_each(|stretch| *ticks.entry(row_of(stretch.lane)).or_default() += stretch.span.ticks());
            stretches.extend(ticks.into_iter().max_by_key(|(_, ticks)| *ticks).map(|(row, _)| (row, span)));
        }
    }
    let line = |joined: &[(Option<usize>, Span)]| {
        let corners = |same_row: &[(Option<usize>, Span)]| {
            let (row, under_labels) = (same_row[0].0?, (geometry.layout.lane_height / 2.0 - 3.0).clamp(0.0, 9.0));
            let y = (geometry.row_middle(row) + under_labels).clamp(-8.0, geometry.height() + 8.0);
            Some([same_row[0].1.start, same_row[same_row.len() - 1].1.end].map(|tick| point(geometry.x(tick), y)))
        };
        joined.chunk_by(|a, b| a.0 == b.0).filter_map(corners).flatten().collect::<Vec<_>>()
    };
    let lines = stretches.chunk_by(|a, b| a.0.and(b.0).is_some() && a.1.end == b.1.start).map(line);
    draw_path_line(scene, lines.filter(|line| !line.is_empty()).collect(), theme);
}
