//! Collectives, as bands across their members.

use std::collections::BTreeMap;

use model::query::{CollectiveRows, MemberSpan, RowSpan};
use model::{Colour, Span};

use crate::geometry::Geometry;
use crate::shapes::{Area, Dashes, Pen, Point, Scene, Shape, point};

/// A collective on screen: for each row with a member, from its begin to its end.
#[derive(Clone, Debug)]
pub struct Band {
    /// From the top.
    pub pieces: Vec<Area>,
    pub(crate) is_blocking: bool,
}

/// The piece of each row that holds any of a collective's members.
pub fn pieces_of(members: &[MemberSpan], geometry: &Geometry) -> Vec<Area> {
    let mut by_row = BTreeMap::<usize, Span>::new();
    for &MemberSpan { end, span } in members {
        if let Some(row) = geometry.row_of_level(end.lane, end.level) {
            by_row.entry(row).and_modify(|others| *others = others.union(span)).or_insert(span);
        }
    }
    by_row.into_iter().filter_map(|(row, span)| geometry.area_in_row(row, span)).collect()
}

/// Down the right side of pieces that touch, and up the left.
fn outline(pieces: &[Area]) -> Vec<Point> {
    let down = pieces.iter().flat_map(|piece| [point(piece.right, piece.top), point(piece.right, piece.bottom)]);
    let up = pieces.iter().rev().flat_map(|piece| [point(piece.left, piece.bottom), point(piece.left, piece.top)]);
    let mut corners: Vec<_> = down.chain(up).collect();
    corners.push(corners[0]);
    corners.dedup_by(|a, b| (a.x - b.x).abs() < 0.3 && (a.y - b.y).abs() < 0.3);
    corners
}

impl Band {
    /// `asked_rows` has the layout's number for each row of the question.
    pub(crate) fn of(collective: &CollectiveRows, asked_rows: &[usize], geometry: &Geometry) -> Self {
        let piece = |&RowSpan { row, span }: &RowSpan| geometry.area_in_row(*asked_rows.get(row as usize)?, span);
        Band { pieces: collective.rows.iter().filter_map(piece).collect(), is_blocking: collective.is_blocking }
    }

    /// Neighbouring members share one outline, and a thin line leads on across the rows between.
    pub(crate) fn draw(&self, scene: &mut Scene, colour: Colour, width: f32) {
        let pen = Pen { colour, width, dashes: (!self.is_blocking).then_some(Dashes::NON_BLOCKING) };
        let faint_pen = Pen { colour: colour.with_opacity(0.7 * colour.opacity()), ..pen };
        let mut above: Option<Point> = None;
        for neighbours in self.pieces.chunk_by(|upper, lower| lower.top - upper.bottom < 0.5) {
            if self.is_blocking {
                for &piece in neighbours {
                    scene.fill(piece, colour.with_opacity(0.16 * colour.opacity()));
                }
            }
            scene.add(Shape::Line(outline(neighbours), pen));
            if let Some(above) = above {
                scene.line(above, point(neighbours[0].right, neighbours[0].top), faint_pen);
            }
            above = neighbours.last().map(|last| point(last.right, last.bottom));
        }
    }
}
