//! One picture of the timeline. Making it asks the trace, so the window does that off its own thread.

mod hit;

use std::sync::Arc;

use super::arrows::Arrow;
use super::bands::Band;
use super::crowd;
use super::lanes::{Canvas, Shaded};
use super::scene::{Align, Area, Image, Pen, Point, Scene, Shape, point};
use super::{Geometry, Theme, flatten, font, marks, waiting};
use crate::query::Buckets;
use crate::query::communication::{collectives, links, messages};
use crate::query::strips::{self};
use crate::query::{Item, Scope};
use crate::text;
use crate::trace::{CollectiveId, Span};
use crate::view::{Paint, RowKind, Shading};

/// More arrows than this hide the lanes.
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
    /// It is painted frame after frame, and not once into a file.
    pub is_for_screen: bool,
}

pub struct Picture {
    pub request: Request,
    pub took: std::time::Duration,
    pub lanes: Scene,
    /// A strip that shows when messages and collectives start.
    pub density: Scene,
    pub arrows: Vec<(Item, Arrow)>,
    pub bands: Vec<(CollectiveId, Band)>,
    flags: Vec<(usize, Area)>,
    /// How many of what are too dense to draw.
    pub folded: Vec<(u64, &'static str)>,
    /// The scale of the counter that is shown on all lanes.
    pub shading_note: Option<String>,
}

impl Picture {
    pub fn new(request: Request) -> Self {
        let started = std::time::Instant::now();
        let Request { scope, paint, geometry, theme, scale, is_for_screen } = &request;
        let (trace, layout) = (&scope.trace, &geometry.layout);
        let buckets = Buckets::new(trace.clock.run.start, geometry.span, (geometry.width * scale) as usize);
        let shaded = paint.shading.as_ref().and_then(|shading| Shaded::new(scope, shading, geometry.span));
        let shading_note = paint
            .shading
            .as_ref()
            .zip(shaded.as_ref())
            .map(|(shading, shaded)| shaded.scale.describe(&shading.track.name, &shading.track.unit));
        let mut lanes = Canvas { scope, paint, theme, geometry, buckets: &buckets, scale: *scale, shaded }.draw();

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
        let transfers = links(scope, &buckets, &on_screen, MOST_ARROWS, |_, record| record.is_transfer());
        let forks = links(scope, &buckets, &on_screen, MOST_ARROWS / 2, |lane, record| record.links_threads(lane));
        let band = |&id| (id, Band::of(scope, geometry, &trace.collectives.operations[id]));
        let bands: Vec<_> = collectives.each.iter().map(band).collect();
        let items = messages
            .each
            .iter()
            .copied()
            .map(Item::Message)
            .chain(transfers.each.iter().chain(&forks.each).copied().map(Item::Record));
        let arrows: Vec<_> = items.filter_map(|item| Some((item, Arrow::of(scope, geometry, item)?))).collect();
        let mut shapes = Scene::default();
        crowd::draw(&arrows, &bands, geometry, (theme, paint.shows_heat()), &mut shapes);
        if *is_for_screen {
            flatten::add_flattened(&mut lanes, shapes, *scale)
        } else {
            lanes.0.extend(shapes.0)
        }
        if paint.shows_critical_path {
            waiting::draw_path(scope, geometry, theme, &mut lanes);
        }
        let flags = draw_markers(&request, &mut lanes);

        let counts = [
            (messages.folded(), "message"),
            (collectives.folded(), "collective"),
            (transfers.folded(), "transfer"),
            (forks.folded(), "thread link"),
        ];
        let folded: Vec<_> = counts.into_iter().filter(|(count, _)| *count > 0).collect();
        let starts = (0..buckets.count())
            .map(|bucket| (messages.density[bucket] + collectives.density[bucket] + transfers.density[bucket]) as f32);
        let density = density(starts.collect(), !folded.is_empty(), &buckets, &request);
        Picture { took: started.elapsed(), request, lanes, density, arrows, bands, flags, folded, shading_note }
    }

    /// Says what is too dense to draw, if anything is.
    pub fn folding_note(&self) -> Option<String> {
        let parts: Vec<_> = self.folded.iter().map(|&(count, noun)| text::counted(count, noun)).collect();
        (!parts.is_empty()).then(|| format!("{} folded; zoom in to see each", parts.join(", ")))
    }
}

/// Draws each marker as a line with a flag, and returns the flags. Those that would overlap get only the line.
fn draw_markers(Request { scope, geometry, theme, .. }: &Request, scene: &mut Scene) -> Vec<(usize, Area)> {
    let (mut flags, mut drawn) = (Vec::<(usize, Area)>::new(), rustc_hash::FxHashSet::default());
    for (index, marker) in
        scope.trace.markers.iter().enumerate().filter(|(_, marker)| marker.span.touches(geometry.span))
    {
        let own_row = marker
            .lane
            .map(|lane| geometry.layout.rows_of(lane).and_then(|rows| geometry.area(rows.start, marker.span)));
        let Some(area) = own_row.unwrap_or(Some(Area::new(geometry.xs(marker.span), 0.0..geometry.height()))) else {
            continue;
        };
        if drawn.insert(((area.left / 3.0) as i32, area.top as i32)) {
            scene.outline(area, Pen::solid(theme.accent, 1.0));
        }
        if flags.iter().all(|(_, flag)| flag.right < area.left || (flag.top - area.top).abs() >= 14.0) {
            let (label, left) = (text::shortened(&marker.text, 28), area.left.max(0.0));
            let flag = Area::new(left..left + font::width(&label, 11.0) + 8.0, area.top..area.top + 14.0);
            scene.fill(flag, theme.accent);
            scene.text(point(left + 4.0, area.top + 7.0), Align::Left, label, 11.0, theme.background);
            flags.push((index, flag));
        }
    }
    flags
}

/// Bars for how many messages, transfers and collectives start at each time.
fn density(counts: Vec<f32>, is_dense: bool, buckets: &Buckets, request: &Request) -> Scene {
    let Request { geometry, theme, scale, .. } = request;
    // A periodic code beats against the pixels, and would look like a comb without some smoothing.
    let reach = if is_dense { 3 } else { 0 };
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
