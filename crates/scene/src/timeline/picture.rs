//! The layers of a picture, put together.

use model::query::{Folded, Link, TimelineData};
use model::{Item, LaneId, text};
use rustc_hash::FxHashMap;

use super::counters::{SharedScale, StripScale};
use super::hit_box::HitBox;
use super::lanes::Lanes;
use super::request::{Medium, PictureRequest};
use super::{communication, critical_path, density, flatten, lanes, markers};
use crate::arrows::Arrow;
use crate::bands::Band;
use crate::shapes::{Area, Scene};

pub struct Picture {
    pub request: PictureRequest,
    /// It starts with the lanes' image, unless they are shapes.
    pub lanes: Scene,
    /// A strip that shows when messages and collectives start.
    pub density: Scene,
    pub arrows: Vec<HitBox<Arrow>>,
    pub bands: Vec<HitBox<Band>>,
    pub(super) flags: Vec<HitBox<Area>>,
    pub(super) labels: Vec<Area>,
    pub strip_scales: Vec<StripScale>,
    /// By the layout's row.
    representatives: FxHashMap<usize, LaneId>,
    /// How many of what are too dense to draw.
    pub folded: Folded,
    /// The scale of the counter that is shown on all lanes.
    pub shading_note: Option<String>,
    is_sampled: bool,
}

impl Picture {
    /// `data` answers the request's question.
    pub fn new(request: PictureRequest, mut data: TimelineData) -> Self {
        let geometry = &request.geometry;
        let buckets = request.buckets();
        let rows: Vec<_> = geometry.visible_rows().collect();
        let shading = request.paint.shading.as_ref().and_then(|shading| SharedScale::new(shading, data.shading_range));
        let Lanes { scene: mut lanes, labels, strip_scales } = lanes::draw(&request, &buckets, shading, &data.rows);

        let arrow = |link: &Link| Some(HitBox { item: link.item, shape: Arrow::of(link, geometry)? });
        let arrows: Vec<_> = data.links.iter().filter_map(arrow).collect();
        let bands: Vec<_> = (data.collectives.iter())
            .map(|collective| HitBox {
                item: Item::Collective(collective.id),
                shape: Band::of(collective, &rows, geometry),
            })
            .collect();
        let communication = communication::draw(&request, arrows, bands, &mut data.folded);
        match request.medium {
            Medium::Screen => flatten::add_flattened(&mut lanes, communication.scene, request.scale),
            Medium::File | Medium::Vector => lanes.append(communication.scene),
        }
        critical_path::draw(&request, &data.critical_path, &mut lanes);
        let label_areas = labels.iter().map(|label| label.area()).collect();
        for label in labels {
            label.draw(&communication.ink, &mut lanes);
        }
        let flags = markers::draw(&request, &mut lanes);

        let representatives = rows.iter().zip(&data.rows).filter_map(|(&row, data)| Some((row, data.representative?)));
        Picture {
            lanes,
            density: density::draw(&request, &buckets, &data),
            arrows: communication.arrows,
            bands: communication.bands,
            labels: label_areas,
            strip_scales,
            flags,
            representatives: representatives.collect(),
            folded: data.folded,
            is_sampled: data.is_sampled,
            shading_note: shading.map(|shading| shading.scale.describe(shading.track)),
            request,
        }
    }

    /// The lane that is drawn for one of the layout's rows, in place of the sum of several.
    pub fn representative(&self, row: usize) -> Option<LaneId> {
        self.representatives.get(&row).copied()
    }

    pub fn sampling_note(&self) -> Option<String> {
        self.is_sampled.then(|| "Estimated from some of the lanes".into())
    }

    /// Says what is too dense to draw, if anything is.
    pub fn folding_note(&self) -> Option<String> {
        let part = |count: u64, noun: &str| (count > 0).then(|| text::counted(count, noun));
        let parts = [
            part(self.folded.messages, "message"),
            part(self.folded.collectives, "collective"),
            part(self.folded.transfers, "transfer"),
            part(self.folded.thread_links, "thread link"),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        let fate = if self.request.medium == Medium::Screen { "folded; zoom in to see each" } else { "not drawn" };
        (!parts.is_empty()).then(|| format!("{} {fate}", parts.join(", ")))
    }
}
