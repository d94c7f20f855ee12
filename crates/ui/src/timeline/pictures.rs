//! Asking for pictures of the lanes, and painting the last one that came.

use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui::{self, Rect};
use model::{Asker, Catalogue, Colour, Failure, Priority, Topology};
use scene::{DENSITY_HEIGHT, Geometry, Picture, PictureRequest};

use crate::canvas::{self, Placement, Texture};
use crate::work::{Connection, Latest, Superseded, Task};

/// A quick picture is waited for, since drawing the old one once more would take the cores from it.
const PATIENCE: Duration = Duration::from_millis(25);

#[derive(Clone, PartialEq)]
struct DrawLanes {
    request: PictureRequest,
    wanted_since: Instant,
}

struct Drawn {
    picture: Arc<Picture>,
    took: Duration,
}

impl Task for DrawLanes {
    type Output = Drawn;

    fn run(self, asker: &Asker) -> Result<Drawn, Failure> {
        let started = Instant::now();
        let data = asker.ask(self.request.question())?;
        asker.cancel.check()?;
        let picture = platform::run_at(asker.priority, || Picture::new(self.request, data));
        Ok(Drawn { picture: Arc::new(picture), took: started.elapsed() })
    }
}

#[derive(Default)]
pub struct Pictures {
    /// The strip that shows when messages start, above the lanes.
    has_density: bool,
    wanted: Option<DrawLanes>,
    latest: Latest<DrawLanes>,
    pub shown: Option<Arc<Picture>>,
    /// When the shown picture was asked for, in the frame that first shows it.
    pub arrived: Option<Instant>,
    lanes_texture: Texture,
    density_texture: Texture,
}

impl Pictures {
    pub fn new(catalogue: &Catalogue) -> Self {
        Pictures { has_density: catalogue.has_communication(), ..Pictures::default() }
    }

    pub fn density_height(&self) -> f32 {
        if self.has_density { DENSITY_HEIGHT } else { 0.0 }
    }

    /// What the status bar says about the shown picture.
    pub fn notes(&self) -> Vec<String> {
        let Some(picture) = &self.shown else { return Vec::new() };
        [picture.shading_note.clone(), picture.sampling_note(), picture.folding_note()].into_iter().flatten().collect()
    }

    pub fn ask(&mut self, request: PictureRequest, connection: &Connection) {
        let is_quick = self.latest.last().is_some_and(|last| last.answer.took < 3 * PATIENCE);
        let outlasts_frames = request.geometry.layout.has_shared_rows && !is_quick;
        let priority = if outlasts_frames { Priority::Low } else { Priority::BelowFrames };
        self.wanted.take_if(|wanted| wanted.request != request);
        let wanted = self.wanted.get_or_insert_with(|| DrawLanes { request, wanted_since: Instant::now() });
        self.latest.ask_at(priority, connection, wanted.clone(), Superseded::CancelUnlessStarved);
        if is_quick {
            self.latest.wait(PATIENCE.saturating_sub(wanted.wanted_since.elapsed()));
        }
        if let Some(last) = self.latest.last()
            && self.shown.as_ref().is_none_or(|shown| !Arc::ptr_eq(shown, &last.answer.picture))
        {
            self.shown = Some(last.answer.picture.clone());
            self.arrived = Some(last.question.wanted_since);
        }
    }

    /// Fits a picture of another range to that of `geometry`.
    pub fn paint(&mut self, ui: &egui::Ui, picture: &Picture, area: Rect, geometry: &Geometry, background: Colour) {
        /// Beyond this, nothing of the old picture would be recognised, and `f32` would run out.
        const MOST_STRETCH: f64 = 2000.0;
        let old = &picture.request.geometry;
        let left = geometry.exact_x(old.span.start);
        let stretch = (geometry.exact_x(old.span.end) - left) / f64::from(old.width);
        if stretch > MOST_STRETCH || !old.span.touches(geometry.span) {
            return canvas::fill_around(ui.painter(), area, None, background);
        }
        let placed = |rect: Rect| Placement::at(rect.min).stretched(left as f32, stretch as f32);
        canvas::fill_around(ui.painter(), area, placed(area).image_rect(&picture.lanes), background);
        canvas::paint(&ui.painter_at(area), placed(area), &picture.lanes, &mut self.lanes_texture);
        if self.has_density {
            let strip = area.with_min_y(area.top() - DENSITY_HEIGHT).with_max_y(area.top());
            canvas::paint(&ui.painter_at(strip), placed(strip), &picture.density, &mut self.density_texture);
        }
    }
}
