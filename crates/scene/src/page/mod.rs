//! The view as a picture for a report: title, ruler, lane names, lanes and legend.

mod legend;
mod style;

use std::sync::Arc;

use model::query::{Analysed, Shares, Subject};
use model::{Asker, Catalogue, Failure, Span, text};
use report::filters::describe_filters;

use crate::geometry::Geometry;
use crate::identity::ByIdentity;
use crate::lane_names::{Expanders, LaneNames};
use crate::measurement::measurement;
use crate::ruler::{RULER_HEIGHT, Ruler};
use crate::shapes::{Align, Area, Scene, Size, point};
use crate::theme::Theme;
use crate::timeline::{DENSITY_HEIGHT, Medium, Picture, PictureRequest};
use crate::view::{ColourBy, Layout, Paint, Row, View};
use crate::{font, symbols};
use legend::{Entry, Legend, legend_height};
use style::{MARGIN, TEXT_SIZE};

const TITLE_HEIGHT: f32 = 32.0;
const TITLE_SIZE: f32 = 15.0;
const DENSITY_TOP: f32 = TITLE_HEIGHT + RULER_HEIGHT;
const LANES_TOP: f32 = DENSITY_TOP + DENSITY_HEIGHT;
/// A lower page has no legend.
const LOWEST_WITH_LEGEND: f32 = 300.0;

/// How the window shows the lanes, in points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scroll {
    pub lane_height: f32,
    pub offset: f32,
}

/// All that a page needs of a view, in a form that another thread can take.
pub struct Page {
    catalogue: Arc<Catalogue>,
    subject: Subject,
    analysed: Option<Analysed>,
    shown_lanes: usize,
    paint: Arc<Paint>,
    colour_by: ColourBy,
    rows: Arc<[Row]>,
    measured: Option<Span>,
    /// Without one, the lanes are fitted to the page.
    scroll: Option<Scroll>,
    theme: Theme,
}

impl Page {
    /// The height of everything above and below the lanes, on a page with room for all of it.
    pub fn frame_height(width: f32) -> f32 {
        LANES_TOP + legend_height(width) + MARGIN
    }

    pub fn of(view: &View, theme: Theme) -> Self {
        Page {
            catalogue: view.catalogue().clone(),
            subject: view.subject(view.span()),
            analysed: view.analysed(),
            shown_lanes: view.shown().lanes.len(),
            paint: view.paint().clone(),
            colour_by: view.colouring().by,
            rows: view.rows().clone(),
            measured: view.measured(),
            scroll: None,
            theme,
        }
    }

    pub fn scrolled(self, scroll: Scroll) -> Self {
        Page { scroll: Some(scroll), ..self }
    }

    /// `scale` is the pixels per point that the page will be drawn at.
    pub fn scene(&self, asker: &Asker, size: Size, scale: f32, medium: Medium) -> Result<Scene, Failure> {
        let Page { catalogue, theme, .. } = self;
        let has_legend = size.height >= LOWEST_WITH_LEGEND;
        let names = LaneNames::new(catalogue).beside_lanes_in(size.width);
        let names_xs = MARGIN..MARGIN + names.width();
        let lanes_xs = names_xs.end..size.width - MARGIN;
        let room = size.height - LANES_TOP - MARGIN - if has_legend { legend_height(size.width) } else { 0.0 };
        let geometry = self.geometry(Size { width: lanes_xs.end - lanes_xs.start, height: room });
        let lanes_ys = LANES_TOP..LANES_TOP + room.min(geometry.layout.height()).round();
        let names_area = Area::new(names_xs.clone(), lanes_ys.clone());
        let lanes_area = Area::new(lanes_xs.clone(), lanes_ys);
        let picture = self.picture(asker, geometry.clone(), scale, medium)?;

        let mut scene = Scene::default();
        scene.fill(Area::new(0.0..size.width, 0.0..size.height), theme.background);
        scene.fill(Area::new(MARGIN..lanes_xs.end, TITLE_HEIGHT..LANES_TOP), theme.panel);
        scene.fill(names_area, theme.panel);
        self.draw_title(&mut scene, size.width);
        if has_legend {
            self.legend(asker, &picture)?.draw(&mut scene, size.width, lanes_area.bottom + 6.0, theme);
        }
        let ruler = Ruler::new(&catalogue.clock, geometry.span, geometry.width);
        scene.inset(Area::new(names_xs, TITLE_HEIGHT..LANES_TOP), ruler.corner(names.width(), catalogue, theme));
        scene.inset(Area::new(lanes_xs.clone(), TITLE_HEIGHT..DENSITY_TOP), ruler.scene(geometry.width, theme));
        scene.inset(Area::new(lanes_xs, DENSITY_TOP..LANES_TOP), picture.density);
        scene.inset(names_area, names.scene(catalogue, &geometry, theme, Expanders::Hidden));
        scene.inset(lanes_area, picture.lanes);
        scene.inset(lanes_area, self.measurement(&geometry));
        Ok(scene)
    }

    fn geometry(&self, room: Size) -> Geometry {
        let lane_height = self.scroll.map(|scroll| scroll.lane_height);
        Geometry {
            span: self.subject.span,
            width: room.width,
            layout: Arc::new(Layout::new(&self.rows, self.catalogue.lanes.len(), room.height, lane_height)),
            scroll: self.scroll.map_or(0.0, |scroll| scroll.offset),
        }
    }

    fn picture(&self, asker: &Asker, geometry: Geometry, scale: f32, medium: Medium) -> Result<Picture, Failure> {
        let request = PictureRequest {
            catalogue: ByIdentity::new(&self.catalogue),
            subject: self.subject.clone(),
            paint: self.paint.clone(),
            geometry,
            theme: self.theme,
            scale,
            medium,
        };
        let data = asker.ask(request.question())?;
        Ok(Picture::new(request, data))
    }

    fn measurement(&self, geometry: &Geometry) -> Scene {
        match self.measured.filter(|span| span.touches(geometry.span)) {
            Some(span) => measurement(&self.catalogue.clock, geometry, span, 0.0, &self.theme),
            None => Scene::default(),
        }
    }

    fn draw_title(&self, scene: &mut Scene, width: f32) {
        let Page { catalogue, subject, theme, .. } = self;
        let title = font::fitted(&catalogue.facts.title(), TITLE_SIZE, width / 2.0 - MARGIN).unwrap_or_default();
        let instant = |tick| catalogue.clock.instant(tick, subject.span.ticks() / 100);
        let mut facts = vec![
            format!("{} to {}", instant(subject.span.start), instant(subject.span.end)),
            text::counted(self.shown_lanes as u64, "lane"),
        ];
        facts.extend(describe_filters(catalogue, &subject.filter).into_iter().map(|filter| filter.words));
        let room = width - 4.0 * MARGIN - font::width(&title, TITLE_SIZE);
        let facts = font::fitted(&facts.join("  ·  "), TEXT_SIZE, room).unwrap_or_default();
        let y = TITLE_HEIGHT / 2.0;
        scene.text(point(MARGIN, y), Align::Left, title, TITLE_SIZE, theme.text);
        scene.text(point(width - MARGIN, y), Align::Right, facts, TEXT_SIZE, theme.weak_text);
    }

    fn legend(&self, asker: &Asker, picture: &Picture) -> Result<Legend, Failure> {
        let symbols = [
            symbols::used_in(picture),
            symbols::of_analysis(self.analysed, &self.paint),
            symbols::on_lanes(&self.catalogue),
        ];
        let strips = picture.strip_scales.iter().map(Entry::of_strip);
        let symbols = symbols.into_iter().flatten().map(Entry::from).chain(strips).collect();
        let shading_note = picture.shading_note.clone();
        Ok(if self.paint.shows_heat() {
            let colours = shading_note.into_iter().map(Entry::of_ramp).collect();
            Legend { colours, symbols, note: picture.folding_note() }
        } else {
            Legend { colours: self.colours(asker)?, symbols, note: picture.folding_note().or(shading_note) }
        })
    }

    /// What the colours stand for, with the largest share of the time first.
    fn colours(&self, asker: &Asker) -> Result<Vec<Entry>, Failure> {
        let Page { catalogue, paint, .. } = self;
        let is_by_group = self.colour_by == ColourBy::Group;
        let shares = asker.ask(Shares {
            subject: self.subject.clone(),
            with_hidden: false,
            with_waits: paint.shows_waiting,
            functions: if is_by_group || paint.shows_waiting { 0..0 } else { 0..catalogue.functions.len() },
        })?;
        Ok(if paint.shows_waiting {
            shares.waits.into_iter().map(Entry::of_wait).collect()
        } else if is_by_group {
            shares.groups.into_iter().map(|share| Entry::of_group(share, catalogue)).collect()
        } else {
            let lit = shares.functions.into_iter().filter(|share| share.share > 0.0 && !paint.is_dimmed(share.of));
            lit.map(|share| Entry::of_function(share, catalogue, paint)).collect()
        })
    }
}
