//! The timeline: overview, ruler, lane names and lanes.

mod gestures;
mod lane_tree;
mod overview;
mod tooltip;

use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui::{self, Rect, Sense, vec2};

use super::bench::Bench;
use super::canvas::{self, Placement, Texture};
use super::job::{Latest, Same};
use super::widgets::{self, SCROLLBAR_WIDTH};
use crate::legend::Colour;
use crate::render::Geometry;
use crate::render::names::Columns;
use crate::render::ruler::{self, Ruler};
use crate::render::timeline::{DENSITY_HEIGHT, Picture, Request};
use crate::trace::{LaneId, Tick, Trace};
use crate::view::{Layout, Row};
use crate::{text, threads};

/// The rows, the height and the lane height that a layout is for.
type LayoutKey = (Same<[Row]>, f32, Option<f32>);

pub struct Timeline {
    pub columns: Columns,
    has_density: bool,
    layout: Option<(LayoutKey, Arc<Layout>)>,
    scroll: f64,
    /// What to bring on screen once the layout is current.
    wanted_lane: Option<LaneId>,
    /// The share of the rows' height that should stay at this height on screen.
    wanted_anchor: Option<(f32, f32)>,
    /// The picture that is wanted, and since when.
    wanted: Option<(Request, Instant)>,
    pictures: Latest<Request, (Arc<Picture>, Instant)>,
    pub picture: Option<Arc<Picture>>,
    /// When the picture was asked for, in the frame that first shows it.
    pub arrived: Option<Instant>,
    textures: [Texture; 2],
    pub overview: overview::Overview,
    gestures: gestures::Gestures,
    lane_tree: lane_tree::LaneTree,
    /// A place that the trust report pointed to.
    pointed: Option<(LaneId, Option<Tick>)>,
    /// Where the lanes were in the last frame.
    pub area: Rect,
    /// The pointer's place across the lanes, from 0 to 1.
    pointer_share: Option<f64>,
}

impl Timeline {
    pub fn new(trace: &Trace) -> Self {
        Timeline {
            columns: Columns::new(trace),
            has_density: trace.has_communication(),
            layout: None,
            scroll: 0.0,
            wanted_lane: None,
            wanted_anchor: None,
            wanted: None,
            pictures: Latest::default(),
            picture: None,
            arrived: None,
            textures: Default::default(),
            overview: Default::default(),
            gestures: Default::default(),
            lane_tree: Default::default(),
            pointed: None,
            area: Rect::NOTHING,
            pointer_share: None,
        }
    }

    fn current_layout(&self) -> Option<&Layout> {
        self.layout.as_ref().map(|(_, layout)| &**layout)
    }

    pub fn has_shared_rows(&self) -> bool {
        self.current_layout().is_some_and(|layout| layout.has_shared_rows)
    }

    pub fn zoom_anchor(&self) -> f64 {
        self.pointer_share.unwrap_or(0.5)
    }

    pub fn scroll_to(&mut self, lane: Option<LaneId>) {
        self.wanted_lane = lane;
    }

    pub fn point_at(&mut self, lane: LaneId, time: Option<Tick>) {
        (self.wanted_lane, self.pointed) = (Some(lane), Some((lane, time)));
    }

    pub fn clear_marks(&mut self) {
        self.pointed = None;
        self.gestures.cancel();
    }

    pub fn scroll_pages(&mut self, pages: f32) {
        self.scroll += f64::from(self.area.height() * pages);
    }

    /// The lane height that is `factor` times the present one, with the middle of the screen staying in place.
    pub fn scale_lanes(&mut self, factor: f32) -> Option<f32> {
        self.scale_lanes_at(factor, self.area.height() / 2.0)
    }

    fn scale_lanes_at(&mut self, factor: f32, y: f32) -> Option<f32> {
        let layout = self.current_layout()?;
        let (height, anchor) = (layout.lane_height * factor, (self.scroll as f32 + y) / layout.height().max(1.0));
        // Thin lanes that don't fill the window help nobody, so they go back to fitting it.
        let is_pointless = height < 4.0 && layout.height() * factor <= layout.viewport_height;
        self.wanted_anchor = Some((anchor, y));
        (!is_pointless).then_some(height)
    }

    /// For a saved picture: the width and the lanes' height, and the lane height and scroll position.
    pub fn framing(&self) -> Option<([f32; 2], (f32, f32))> {
        let layout = self.current_layout()?;
        let size = [
            self.area.width() + self.columns.width() + 20.0,
            layout.height().min(layout.viewport_height).ceil().max(170.0),
        ];
        Some((size, (layout.lane_height, self.scroll as f32)))
    }

    fn lay_out(&mut self, bench: &Bench, height: f32) -> Arc<Layout> {
        let key = (Same(bench.view.rows().clone()), height, bench.view.arrangement().lane_height);
        self.layout.take_if(|(old, _)| *old != key);
        let new = || (key.clone(), Arc::new(Layout::new(&key.0.0, bench.trace().lanes.len(), height, key.2)));
        let layout = self.layout.get_or_insert_with(new).1.clone();
        if let Some((share, y)) = self.wanted_anchor.take() {
            self.scroll = (share * layout.height() - y).into();
        }
        if let Some(lane) = self.wanted_lane.take() {
            self.scroll = layout.scroll_to(lane, self.scroll.round() as f32).into();
        }
        layout
    }

    pub fn ui(&mut self, ui: &mut egui::Ui, bench: &mut Bench) {
        let (whole, theme, trace) = (ui.max_rect(), bench.theme, bench.trace());
        let whole = Rect::from_min_max(whole.min.round(), whole.max.round());
        let columns = self.columns.within(whole.width() * 0.4);
        let ruler_top = whole.top() + overview::HEIGHT;
        let lanes_top = ruler_top + ruler::HEIGHT + if self.has_density { DENSITY_HEIGHT } else { 0.0 };
        let area = Rect::from_min_max(
            egui::pos2(whole.left() + columns.width(), lanes_top),
            whole.max - vec2(SCROLLBAR_WIDTH, 0.0),
        );

        if area.width() < 20.0 || area.height() < 10.0 {
            return;
        }
        self.area = area;
        let (head, names) =
            (area.with_min_y(ruler_top).with_max_y(lanes_top), area.with_min_x(whole.left()).with_max_x(area.left()));

        self.overview.ui(ui, bench, Rect::from_x_y_ranges(area.x_range(), whole.top() + 4.0..=ruler_top - 3.0));

        let layout = self.lay_out(bench, area.height());
        let extent = [area.height(), area.height() + layout.most_scroll()].map(f64::from);
        widgets::scrollbar(
            ui,
            area.with_min_x(area.right()).with_max_x(whole.right()),
            &mut self.scroll,
            extent,
            &theme,
        );
        let geometry =
            Geometry { span: bench.view.span(), width: area.width(), layout, scroll: self.scroll.round() as f32 };
        // A texture cannot be wider than the driver allows.
        let scale =
            ui.pixels_per_point().min((ui.input(|input| input.max_texture_side) - 2) as f32 / area.size().max_elem());
        let request = Request {
            scope: bench.view.scope().clone(),
            paint: bench.view.paint().clone(),
            geometry: geometry.clone(),
            theme,
            scale,
            is_for_screen: true,
        };
        self.ask_for_picture(request, bench);

        let ruler = Ruler::new(&trace.clock, geometry.span, area.width());
        canvas::paint_shapes(&ui.painter_at(head), head.min, &ruler.scene(area.width(), &theme));
        canvas::paint_shapes(
            ui.painter(),
            egui::pos2(whole.left(), ruler_top),
            &ruler.corner(columns.width(), self.has_density, &theme),
        );
        let response = ui.interact(area.union(head), ui.scope_id().with("lanes"), Sense::CLICK | Sense::DRAG);
        widgets::name_area(&response, || "Timeline".into());
        self.pointer_share = response.hover_pos().map(|pointer| f64::from((pointer.x - area.left()) / area.width()));
        let Some(picture) = self.picture.clone() else {
            return canvas::fill_around(ui.painter(), area, None, theme.background);
        };
        // Names and marks follow the picture's rows, so that they never stand beside the wrong lane.
        let geometry = Geometry { span: geometry.span, width: geometry.width, ..picture.request.geometry.clone() };
        self.paint_picture(ui, &picture, &geometry, theme.background);
        canvas::paint_shapes(&ui.painter_at(names), names.min, &columns.scene(trace, &geometry, &theme, true));
        self.names_ui(ui, bench, (names, columns), &geometry);
        self.lanes_ui(ui, bench, &response, (&picture, &geometry));
        if let Some(reason) = why_empty(bench) {
            widgets::placeholder(&mut ui.new_child(egui::UiBuilder::new().max_rect(area)), reason);
        }
    }

    fn ask_for_picture(&mut self, request: Request, bench: &Bench) {
        /// A quick picture is waited for, since drawing the old one once more would take the cores from it.
        const PATIENCE: Duration = Duration::from_millis(25);
        self.wanted.take_if(|(wanted, _)| *wanted != request);
        let since = self.wanted.get_or_insert_with(|| (request.clone(), Instant::now())).1;
        let draw = move |request: Request| {
            let picture = threads::gently(request.geometry.layout.has_shared_rows, || Picture::new(request));
            (Arc::new(picture), since)
        };
        let may_be_quick = !request.geometry.layout.has_shared_rows;
        self.pictures.ask(bench.jobs, request, draw);
        if may_be_quick && self.picture.as_ref().is_some_and(|last| last.took < 3 * PATIENCE) {
            self.pictures.wait(PATIENCE.saturating_sub(since.elapsed()));
        }
        if let Some((new, since)) = self.pictures.last().as_deref()
            && self.picture.replace(new.clone()).is_none_or(|old| !Arc::ptr_eq(&old, new))
        {
            self.arrived = Some(*since);
        }
    }

    fn paint_picture(&mut self, ui: &egui::Ui, picture: &Picture, geometry: &Geometry, background: Colour) {
        /// Beyond this, nothing of the old picture would be recognised, and `f32` would run out.
        const MOST_STRETCH: f64 = 2000.0;
        let old = &picture.request.geometry;
        let [left, right] = [old.span.start, old.span.end].map(|tick| geometry.exact_x(tick));
        let stretch = (right - left) / f64::from(old.width);
        if stretch > MOST_STRETCH || !old.span.touches(geometry.span) {
            return canvas::fill_around(ui.painter(), self.area, None, background);
        }
        let placed = |rect: Rect| Placement::at(rect.min).stretched(left as f32, stretch as f32);
        let [lanes_texture, density_texture] = &mut self.textures;
        canvas::fill_around(ui.painter(), self.area, placed(self.area).image_rect(&picture.lanes), background);
        canvas::paint(&ui.painter_at(self.area), placed(self.area), &picture.lanes, lanes_texture);
        if self.has_density {
            let strip = self.area.with_min_y(self.area.top() - DENSITY_HEIGHT).with_max_y(self.area.top());
            canvas::paint(&ui.painter_at(strip), placed(strip), &picture.density, density_texture);
        }
    }

    pub fn status(&self, ui: &mut egui::Ui, bench: &Bench, outcome: &str) {
        let (trace, span, scope) = (bench.trace(), bench.view.span(), bench.view.scope());
        let lanes = match trace.lanes.len() - scope.lanes.len() {
            0 => text::counted(scope.lanes.len() as u64, "lane"),
            hidden => {
                format!("{}, {} hidden", text::counted(scope.lanes.len() as u64, "lane"), text::count(hidden as u64))
            }
        };
        let parts = [
            Some(format!(
                "{} of {}",
                trace.clock.duration(span.ticks().min(trace.clock.run.ticks())),
                trace.clock.duration(trace.clock.run.ticks())
            )),
            Some(lanes),
            self.picture.as_ref().and_then(|picture| picture.shading_note.clone()),
            self.picture.as_ref().and_then(|picture| picture.folding_note()),
            Some(outcome.to_owned()).filter(|outcome| !outcome.is_empty()),
        ];
        let pointer = self
            .pointer_share
            .map(|share| trace.clock.instant(span.tick_at(share), span.ticks() / self.area.width().max(1.0) as u64));
        ui.horizontal(|ui| {
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                ui.weak(pointer.map_or("Drag to zoom, ? for keys".into(), |time| format!("Pointer at {time}")));
                let words = parts.into_iter().flatten().collect::<Vec<_>>().join("   ·   ");
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    ui.add(egui::Label::new(words).truncate())
                });
            });
        });
    }
}

fn why_empty(bench: &Bench) -> Option<&'static str> {
    match (bench.trace(), bench.view.rows().is_empty()) {
        (trace, true) if trace.lanes.is_empty() => Some("This archive defines no locations."),
        (_, true) => Some("The filters leave no lane. Clear one above."),
        (trace, false) => (trace.clock.run.ticks() == 0).then_some("This archive's events span no time."),
    }
}
