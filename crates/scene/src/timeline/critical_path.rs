//! The critical path, as a line over the lanes.

use model::query::PathStretch;

use super::request::PictureRequest;
use crate::geometry::Geometry;
use crate::shapes::{Point, Scene, Shape, point};

fn is_joined(earlier: &PathStretch, later: &PathStretch) -> bool {
    earlier.row.is_some() && later.row.is_some() && earlier.span.end == later.span.start
}

/// Where an unbroken part of the path comes to each row, and where it leaves it.
fn corners(joined: &[PathStretch], geometry: &Geometry) -> Vec<Point> {
    let under_labels = (geometry.layout.lane_height / 2.0 - 3.0).clamp(0.0, 9.0);
    let mut corners = Vec::new();
    for same_row in joined.chunk_by(|a, b| a.row == b.row) {
        let row = same_row[0].row.map(|row| row as usize);
        let Some(row) = row.filter(|&row| row < geometry.layout.rows.len()) else { continue };
        let y = (geometry.row_middle(row) + under_labels).clamp(-8.0, geometry.height() + 8.0);
        corners.push(point(geometry.x(same_row[0].span.start), y));
        corners.push(point(geometry.x(same_row[same_row.len() - 1].span.end), y));
    }
    corners
}

pub fn draw(request: &PictureRequest, stretches: &[PathStretch], scene: &mut Scene) {
    let lines = stretches.chunk_by(is_joined).map(|joined| corners(joined, &request.geometry));
    let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
    for pen in request.theme.path_pens() {
        for line in &lines {
            scene.add(Shape::Line(line.clone(), pen));
        }
    }
}
