//! Where the rows are on screen: their layout, and how far they are scrolled.

use std::sync::Arc;

use eframe::egui::{Pos2, Rect};
use model::LaneId;
use scene::{Layout, Point, Row, View, point};

/// A layout, and what it was made from.
struct CachedLayout {
    rows: Arc<[Row]>,
    wanted_lane_height: Option<f32>,
    layout: Arc<Layout>,
}

/// A place among the rows that should stay where it is on screen while their height changes.
struct Pivot {
    share_of_rows: f32,
    y: f32,
}

pub struct Viewport {
    /// Where the lanes were in the last frame.
    pub area: Rect,
    pub scroll: f64,
    cached: Option<CachedLayout>,
    /// What to bring on screen once the layout is current.
    wanted_lane: Option<LaneId>,
    pivot: Option<Pivot>,
}

impl Default for Viewport {
    fn default() -> Self {
        Viewport { area: Rect::NOTHING, scroll: 0.0, cached: None, wanted_lane: None, pivot: None }
    }
}

impl Viewport {
    /// That of the last frame.
    pub fn layout(&self) -> Option<&Layout> {
        self.cached.as_ref().map(|cached| &*cached.layout)
    }

    /// A place on screen, as a point among the lanes.
    pub fn local(&self, pointer: Pos2) -> Point {
        point((pointer.x - self.area.left()).clamp(0.0, self.area.width()), pointer.y - self.area.top())
    }

    pub fn scroll_to(&mut self, lane: Option<LaneId>) {
        self.wanted_lane = lane;
    }

    pub fn scroll_pages(&mut self, pages: f32) {
        self.scroll += f64::from(self.area.height() * pages);
    }

    /// The lane height that is `factor` times the present one, with the middle of the screen staying in place.
    pub fn scale_lanes(&mut self, factor: f32) -> Option<f32> {
        self.scale_lanes_at(factor, self.area.height() / 2.0)
    }

    pub fn scale_lanes_at(&mut self, factor: f32, y: f32) -> Option<f32> {
        let layout = self.layout()?;
        let height = layout.lane_height * factor;
        // Thin lanes that don't fill the window help nobody, so they go back to fitting it.
        let is_pointless = height < 4.0 && layout.height() * factor <= layout.viewport_height;
        self.pivot = Some(Pivot { share_of_rows: (self.scroll as f32 + y) / layout.height().max(1.0), y });
        (!is_pointless).then_some(height)
    }

    /// Brings the layout up to date with the view and the area, and scrolls to what was asked for.
    pub fn lay_out(&mut self, view: &View) -> Arc<Layout> {
        let layout = self.current_layout(view);
        if let Some(Pivot { share_of_rows, y }) = self.pivot.take() {
            self.scroll = (share_of_rows * layout.height() - y).into();
        }
        if let Some(lane) = self.wanted_lane.take() {
            self.scroll = layout.scroll_to(lane, self.scroll.round() as f32).into();
        }
        layout
    }

    fn current_layout(&mut self, view: &View) -> Arc<Layout> {
        let height = self.area.height();
        let wanted_lane_height = view.arrangement().lane_height;
        if let Some(cached) = &self.cached
            && Arc::ptr_eq(&cached.rows, view.rows())
            && cached.layout.viewport_height == height
            && cached.wanted_lane_height == wanted_lane_height
        {
            return cached.layout.clone();
        }
        let layout = Arc::new(Layout::new(view.rows(), view.catalogue().lanes.len(), height, wanted_lane_height));
        self.cached = Some(CachedLayout { rows: view.rows().clone(), wanted_lane_height, layout: layout.clone() });
        layout
    }
}
