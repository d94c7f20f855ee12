//! What a picture is to show, and the question that it needs answered.

use std::sync::Arc;

use model::Catalogue;
use model::query::{Buckets, Budget, PathRequest, Representative, RowRequest, Shading, Subject, Timeline, WaitDetail};

use crate::geometry::Geometry;
use crate::identity::ByIdentity;
use crate::theme::Theme;
use crate::view::{Blend, Paint, Row, View};

/// Even the shortest arrows hide the lanes where each has fewer square points than this.
const AREA_PER_ARROW: f32 = 200.0;
const MOST_ARROWS: usize = 6000;
/// The same for collectives, as points of width that each needs and as members in all.
const POINTS_PER_BAND: f32 = 6.0;
const MOST_BAND_MEMBERS: usize = 4000;
/// Where the critical path changes lanes within fewer points, it is drawn on the row that holds most of it there.
const POINTS_PER_STRETCH: f32 = 6.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Medium {
    /// The picture is drawn frame after frame.
    Screen,
    File,
    /// Lanes with few calls are shapes.
    Vector,
}

#[derive(Clone, PartialEq)]
pub struct PictureRequest {
    pub(crate) catalogue: ByIdentity<Catalogue>,
    /// Its range is the geometry's.
    pub subject: Subject,
    pub(crate) paint: Arc<Paint>,
    pub geometry: Geometry,
    pub(crate) theme: Theme,
    /// Pixels per point.
    pub(crate) scale: f32,
    pub(crate) medium: Medium,
}

fn row_request(row: &Row) -> RowRequest {
    RowRequest { kind: row.kind, lanes: row.lanes.clone(), plot: row.plot.as_ref().map(|plot| plot.series) }
}

impl PictureRequest {
    pub fn new(view: &View, geometry: Geometry, theme: Theme, scale: f32, medium: Medium) -> Self {
        PictureRequest {
            catalogue: ByIdentity::new(view.catalogue()),
            subject: view.subject(geometry.span),
            paint: view.paint().clone(),
            geometry,
            theme,
            scale,
            medium,
        }
    }

    /// It lists every lane on screen, so the window does this off its own thread.
    pub fn question(&self) -> Timeline {
        let PictureRequest { paint, geometry, .. } = self;
        let shading = paint.shading.as_ref();
        let area = geometry.width * geometry.height().min(geometry.layout.height());
        let arrows = ((area / AREA_PER_ARROW) as usize).min(MOST_ARROWS);
        Timeline {
            subject: self.subject.clone(),
            buckets: self.pixels_across(),
            rows: geometry.visible_rows().map(|row| row_request(geometry.row(row))).collect(),
            emphasised: paint.emphasised.clone(),
            representative: match paint.blend {
                Blend::Sum => None,
                Blend::LeastMpi => Some(Representative::LeastMpi),
                Blend::MostMpi => Some(Representative::MostMpi),
            },
            shading: shading.map(|shading| Shading { track: shading.track.id, is_heat: shading.is_heat }),
            waits: self.wait_detail(),
            budget: Budget {
                messages: arrows,
                transfers: arrows,
                thread_links: arrows / 2,
                collectives: MOST_BAND_MEMBERS,
                least_full_weight: (MOST_BAND_MEMBERS as f32 * POINTS_PER_BAND / geometry.width) as usize,
            },
            critical_path: paint.shows_critical_path.then(|| PathRequest {
                most_stretches: (geometry.width / POINTS_PER_STRETCH) as usize,
                row_of: geometry.layout.row_of.clone(),
            }),
            may_sample: self.medium == Medium::Screen,
        }
    }

    fn pixels_across(&self) -> usize {
        (self.geometry.width * self.scale) as usize
    }

    /// Each is one column of the picture's images.
    pub(super) fn buckets(&self) -> Buckets {
        Buckets::new(self.catalogue.clock.run.start, self.subject.span, self.pixels_across())
    }

    pub(super) fn pixels_per_bucket(&self, buckets: &Buckets) -> f32 {
        self.geometry.width * self.scale / buckets.count() as f32
    }

    /// Whether each is a tick that is drawn several pixels wide.
    pub(super) fn has_wide_buckets(&self, buckets: &Buckets) -> bool {
        self.pixels_per_bucket(buckets) > 2.0
    }

    fn wait_detail(&self) -> WaitDetail {
        if self.paint.shows_waiting {
            return WaitDetail::ByKind;
        }
        let buckets = self.buckets();
        let bucket_ticks = buckets.whole().ticks() / buckets.count() as u64;
        WaitDetail::Each { shortest: if self.has_wide_buckets(&buckets) { 0 } else { bucket_ticks } }
    }
}
