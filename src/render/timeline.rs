//! One picture of the timeline. Making it asks the trace, so the window does that off its own thread.

use std::sync::Arc;

use super::communication::{self, Arrow, Band};
use super::lanes::{self, Canvas};
use super::scene::{Area, Image, Pen, Point, Scene, Shape};
use super::{Geometry, Theme};
use crate::query::communication::{Crowd, collectives, messages};
use crate::query::strips::{self, Buckets, Class};
use crate::query::{Item, Scope};
use crate::text;
use crate::trace::{CollectiveId, MessageId, Span};
use crate::view::Paint;

/// More arrows than this hide the lanes, and cost 10 ms a frame on software OpenGL.
const MOST_ARROWS: usize = 1000;
/// The same for collectives, as points of width that each needs and as members in all.
const POINTS_PER_BAND: f32 = 6.0;
const MOST_BAND_MEMBERS: usize = 4000;
pub const DENSITY_HEIGHT: f32 = 14.0;

#[derive(Clone, PartialEq)]
pub struct Request {
    pub scope: Arc<Scope>,
    pub paint: Arc<Paint>,
    pub geometry: Geometry,
    pub theme: Theme,
    /// Pixels per point.
    pub scale: f32,
}

pub struct Picture {
    pub request: Request,
    pub lanes: Scene,
    /// A strip that shows when messages and collectives start.
    pub density: Scene,
    pub arrows: Vec<(MessageId, Arrow)>,
    pub bands: Vec<(CollectiveId, Band)>,
    pub folded_messages: u64,
    pub folded_collectives: u64,
}

impl Picture {
    pub fn new(request: Request) -> Self {
        let Request { scope, paint, geometry, theme, scale } = &request;
        let (trace, layout) = (&scope.trace, &geometry.layout);
        let buckets = Buckets::new(trace.clock.run.start, geometry.span, (geometry.width * scale) as usize);
        let mut lanes = Canvas { scope, paint, theme, geometry, buckets: &buckets, scale: *scale }.draw();

        let mut on_screen = trace.lanes.map(|_| false);
        let rows: Vec<_> = layout.visible_rows(geometry.scroll).collect();
        rows.iter().flat_map(|&row| &layout.rows[row].row.lanes).for_each(|&lane| on_screen[lane] = true);
        let least_weight = (MOST_BAND_MEMBERS as f32 * POINTS_PER_BAND / geometry.width) as usize;
        let weight = |members: usize| {
            members.min(rows.len()).max(least_weight * members.min(rows.len()) / rows.len().max(1)).max(4)
        };
        let (messages, collectives) = rayon::join(
            || messages(scope, &buckets, &on_screen, MOST_ARROWS),
            || collectives(scope, &buckets, &on_screen, MOST_BAND_MEMBERS, weight),
        );
        let band = |&id| (id, Band::of(scope, geometry, &trace.collectives.operations[id]));
        let bands: Vec<_> = collectives.each.iter().map(band).collect();
        let arrows: Vec<_> = messages
            .each
            .iter()
            .filter_map(|&id| Some((id, Arrow::of(scope, geometry, &trace.message(id))?)))
            .collect();
        communication::draw(&arrows, &bands, geometry, theme, &mut lanes);

        let density = density(&messages, &collectives, &buckets, &request);
        let folded = |is_folded, count| if is_folded { count } else { 0 };
        let (folded_messages, folded_collectives) =
            (folded(messages.is_folded(), messages.count), folded(collectives.is_folded(), collectives.count));
        Picture { request, lanes, density, arrows, bands, folded_messages, folded_collectives }
    }

    /// Says what is too dense to draw, if anything is.
    pub fn folding_note(&self) -> Option<String> {
        let parts = [(self.folded_messages, "message"), (self.folded_collectives, "collective")];
        let parts: Vec<_> =
            parts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| text::counted(count, noun)).collect();
        (!parts.is_empty())
            .then(|| format!("{} folded into the density strip; zoom in to see each", parts.join(" and ")))
    }

    /// What is drawn at a point. A band is picked by its edge, and leaves its inside to the call.
    pub fn item_at(&self, at: Point) -> Option<Item> {
        const REACH: f32 = 3.5;
        let Request { scope, geometry, .. } = &self.request;
        let arrows = self
            .arrows
            .iter()
            .map(|(id, arrow)| (arrow.distance_to(at), *id))
            .filter(|(distance, _)| *distance <= REACH);
        let arrow = arrows.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id)| Item::Message(id));
        let is_on_edge = |piece: &Area| {
            [piece.left, piece.right].iter().any(|x| Area { left: x - REACH, right: x + REACH, ..*piece }.contains(at))
        };
        let band = |holds: &dyn Fn(&Area) -> bool| {
            self.bands.iter().find(|(_, band)| band.pieces.iter().any(holds)).map(|(id, _)| Item::Collective(*id))
        };
        let call = || {
            let row = &geometry.layout.rows[geometry.layout.row_at(at.y, geometry.scroll)?].row;
            Some(Item::Call(
                row.lane()?,
                strips::displayed_call(scope, row.lane()?, row.level(), geometry.tick_under(at.x))?,
            ))
        };
        arrow.or_else(|| band(&is_on_edge)).or_else(call).or_else(|| band(&|piece| piece.contains(at)))
    }
}

/// Bars for how many messages and collectives start at each time.
fn density(
    messages: &Crowd<MessageId>,
    collectives: &Crowd<CollectiveId>,
    buckets: &Buckets,
    request: &Request,
) -> Scene {
    let Request { geometry, theme, scale, .. } = request;
    let counts: Vec<_> = messages.density.iter().zip(&collectives.density).map(|(a, b)| (a + b) as f32).collect();
    // A periodic code beats against the pixels, and would look like a comb without some smoothing.
    let reach = if messages.is_folded() || collectives.is_folded() { 3 } else { 0 };
    let around = |index: usize| &counts[index.saturating_sub(reach)..counts.len().min(index + reach + 1)];
    let counts: Vec<_> =
        (0..counts.len()).map(around).map(|near| near.iter().sum::<f32>() / near.len() as f32).collect();
    let (most, height) = (counts.iter().copied().fold(f32::MIN_POSITIVE, f32::max), (DENSITY_HEIGHT * scale).round());
    let colour = theme.weak_text.mixed(theme.panel, 0.3);
    let line = |y: u32| {
        let cover = move |count: f32| {
            if count > 0.0 { (count / most * (height - 3.0)).max(2.0) - (height - 1.0 - y as f32) } else { 0.0 }
        };
        counts.iter().map(move |&count| theme.panel.mixed(colour, cover(count).clamp(0.0, 1.0)))
    };
    let image = Image { width: counts.len(), pixels: (0..height as u32).flat_map(line).collect() };
    let xs = geometry.exact_x(buckets.whole().start) as f32..geometry.exact_x(buckets.whole().end) as f32;
    Scene(vec![Shape::Image(Area::new(xs, 0.0..DENSITY_HEIGHT), Arc::new(image))])
}

/// The whole run in one strip: the share of each group of functions, over all shown lanes.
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

/// Marks `item` over the lanes.
pub fn highlight(scope: &Scope, geometry: &Geometry, item: Item, theme: &Theme) -> Scene {
    let (trace, mut scene) = (&scope.trace, Scene::default());
    for (colour, width) in [(theme.background, 4.0), (theme.ink, 2.0)] {
        match item {
            Item::Call(lane, call) => {
                let row = geometry.row_of_record(scope, lane, call.enter + 1);
                row.and_then(|row| geometry.area(row, call.span))
                    .into_iter()
                    .for_each(|area| scene.outline(area, Pen::solid(colour, width)));
            }
            Item::Message(id) => Arrow::of(scope, geometry, &trace.message(id))
                .iter()
                .for_each(|arrow| arrow.draw(&mut scene, colour, width)),
            Item::Collective(id) => {
                Band::of(scope, geometry, &trace.collectives.operations[id]).draw(&mut scene, colour, width)
            }
        }
    }
    scene
}
