//! The outline of what is selected.

use model::Item;
use model::query::{Outline, Selection};

use crate::arrows::Arrow;
use crate::bands::{self, Band};
use crate::geometry::Geometry;
use crate::shapes::{Area, Pen, Scene};
use crate::theme::Theme;

/// What there is of a selection on screen.
#[derive(Default)]
struct Figures {
    frame: Option<Area>,
    arrows: Vec<Arrow>,
    band: Option<Band>,
}

impl Figures {
    fn of(selection: &Selection, geometry: &Geometry) -> Self {
        let frame_at = |level| geometry.area(geometry.row_of_level(selection.lane?, level)?, selection.span);
        match &selection.outline {
            Outline::Call { level, awaited, launches } => Figures {
                frame: frame_at(*level),
                arrows: awaited.iter().chain(launches).filter_map(|link| Arrow::of(link, geometry)).collect(),
                band: None,
            },
            Outline::Link(link) => {
                let arrow = Arrow::of(link, geometry);
                let needs_frame = arrow.is_none() && !matches!(selection.item, Item::Message(_));
                Figures { frame: frame_at(1).filter(|_| needs_frame), arrows: Vec::from_iter(arrow), band: None }
            }
            Outline::Collective { is_blocking, members } => {
                let band = Band { pieces: bands::pieces_of(members, geometry), is_blocking: *is_blocking };
                Figures { band: Some(band), ..Figures::default() }
            }
            Outline::Span => Figures { frame: frame_at(1), ..Figures::default() },
        }
    }

    fn draw(&self, scene: &mut Scene, pen: Pen) {
        if let Some(frame) = self.frame {
            scene.outline(frame, pen);
        }
        for arrow in &self.arrows {
            arrow.draw(scene, pen.colour, pen.width);
        }
        if let Some(band) = &self.band {
            band.draw(scene, pen.colour, pen.width);
        }
    }
}

pub fn highlight(geometry: &Geometry, selection: &Selection, theme: &Theme) -> Scene {
    let figures = Figures::of(selection, geometry);
    let mut scene = Scene::default();
    figures.draw(&mut scene, Pen::solid(theme.background, 4.0));
    figures.draw(&mut scene, Pen::solid(theme.ink, 2.0));
    scene
}
