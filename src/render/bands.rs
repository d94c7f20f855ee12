//! Collectives, as bands across their members.

use super::Geometry;
use super::scene::{Area, Pen, Point, Scene, Shape, point};
use crate::legend::Colour;
use crate::query::Scope;
use crate::trace::{Collective, Span};

/// A collective on screen: for each row with a member, from its begin to its end.
#[derive(Clone, Debug)]
pub struct Band {
    /// From the top.
    pub pieces: Vec<Area>,
    is_blocking: bool,
}

impl Band {
    pub fn of(scope: &Scope, geometry: &Geometry, collective: &Collective) -> Band {
        let members = scope.trace.members(collective);
        let placed = members.filter_map(|(lane, member)| {
            Some((geometry.row_of_record(scope, lane, member.end_entries)?, member.span()))
        });
        let mut placed: Vec<(usize, Span)> = placed.collect();
        placed.sort_unstable_by_key(|(row, _)| *row);
        let pieces = placed.chunk_by(|a, b| a.0 == b.0).filter_map(|same_row| {
            let span = same_row.iter().map(|(_, span)| *span).reduce(Span::union)?;
            let ys = geometry.layout.visible_extent(same_row[0].0, geometry.scroll);
            (ys.end > ys.start).then(|| Area::new(geometry.xs(span), ys))
        });
        Band { pieces: pieces.collect(), is_blocking: collective.is_blocking() }
    }

    /// A sample for legends.
    pub fn covering(area: Area) -> Band {
        Band { pieces: vec![area], is_blocking: true }
    }

    /// Neighbouring members share one outline, and a thin line leads on across the rows between.
    pub fn draw(&self, scene: &mut Scene, colour: Colour, width: f32) {
        let pen = Pen { colour, width, dashes: (!self.is_blocking).then_some((6.0, 3.0)) };
        let mut above: Option<Point> = None;
        for run in self.pieces.chunk_by(|upper, lower| lower.top - upper.bottom < 0.5) {
            let down = run.iter().flat_map(|piece| [point(piece.right, piece.top), point(piece.right, piece.bottom)]);
            let up = run.iter().rev().flat_map(|piece| [point(piece.left, piece.bottom), point(piece.left, piece.top)]);
            let (start, last) = (point(run[0].right, run[0].top), run[run.len() - 1]);
            let mut outline: Vec<_> = down.chain(up).chain([start]).collect();
            outline.dedup_by(|a, b| (a.x - b.x).abs() < 0.3 && (a.y - b.y).abs() < 0.3);
            if self.is_blocking {
                run.iter().for_each(|&piece| scene.fill(piece, colour.with_opacity(0.16 * colour.opacity())));
            }
            scene.add(Shape::Line(outline, pen));
            if let Some(above) = above.replace(point(last.right, last.bottom)) {
                scene.line(above, start, Pen { colour: colour.with_opacity(0.7 * colour.opacity()), ..pen });
            }
        }
    }
}
