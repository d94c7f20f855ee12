//! The outline of what is selected.

use super::arrows::Arrow;
use super::bands::Band;
use super::scene::{Pen, Scene};
use super::{Geometry, Theme};
use crate::query::{Item, Scope};

pub fn highlight(scope: &Scope, geometry: &Geometry, item: Item, theme: &Theme) -> Scene {
    let (trace, mut scene) = (&scope.trace, Scene::default());
    for (colour, width) in [(theme.background, 4.0), (theme.ink, 2.0)] {
        match item {
            Item::Call(lane, call) => {
                let row = geometry.row_of_record(scope, lane, call.enter + 1);
                row.and_then(|row| geometry.area(row, call.span))
                    .into_iter()
                    .for_each(|area| scene.outline(area, Pen::solid(colour, width)));
                scope
                    .wait_in(lane, call)
                    .and_then(|(_, wait)| Arrow::of_wait(scope, geometry, lane, wait))
                    .into_iter()
                    .for_each(|arrow| arrow.draw(&mut scene, colour, width));
            }
            Item::Message(_) | Item::Record(_) | Item::Marker(_) => match Arrow::of(scope, geometry, item) {
                Some(arrow) => arrow.draw(&mut scene, colour, width),
                None => {
                    let row = item
                        .lane(trace)
                        .and_then(|lane| geometry.layout.rows_of(lane))
                        .filter(|_| !matches!(item, Item::Message(_)));
                    let area = row.and_then(|rows| geometry.area(rows.start, item.span(trace)));
                    area.into_iter().for_each(|area| scene.outline(area, Pen::solid(colour, width)));
                }
            },
            Item::Collective(id) => {
                Band::of(scope, geometry, &trace.collectives.operations[id]).draw(&mut scene, colour, width)
            }
        }
    }
    scene
}
