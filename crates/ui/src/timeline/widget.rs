//! Lays out the timeline's parts, and hands the pointer to each.

use eframe::egui::{self, Rect, Sense, pos2, vec2};
use model::{Catalogue, LaneId, Span, Tick, text};
use scene::{Command, Expanders, Geometry, Hit, LaneNames, Medium, Picture, PictureRequest, RULER_HEIGHT, Ruler, View};

use super::context_menu::ContextMenu;
use super::gestures::{self, Gestures};
use super::lane_tree::{LaneTree, NamesArea};
use super::overview::{OVERVIEW_HEIGHT, OverviewStrip};
use super::pictures::Pictures;
use super::tooltip::Tooltip;
use super::viewport::Viewport;
use crate::canvas::{self, Placement};
use crate::frame::{FrameContext, Request};
use crate::lookup::{Effect, Goal, IfMissing, Lookup};
use crate::style::rgba;
use crate::widgets::{SCROLLBAR_WIDTH, Scrollbar, name_area, placeholder};

/// A place that a table or the trust report pointed to.
struct Pointed {
    lane: LaneId,
    time: Option<Tick>,
}

/// Where the timeline's parts are on screen.
struct Parts {
    overview: Rect,
    /// The ruler, and the density strip under it.
    head: Rect,
    names: Rect,
    lanes: Rect,
    scrollbar: Rect,
}

impl Parts {
    fn new(whole: Rect, names_width: f32, density_height: f32) -> Self {
        let ruler_top = whole.top() + OVERVIEW_HEIGHT;
        let corner = pos2(whole.left() + names_width, ruler_top + RULER_HEIGHT + density_height);
        let lanes = Rect::from_min_max(corner, whole.max - vec2(SCROLLBAR_WIDTH, 0.0));
        Parts {
            overview: lanes.with_min_y(whole.top() + 4.0).with_max_y(ruler_top - 3.0),
            head: lanes.with_min_y(ruler_top).with_max_y(lanes.top()),
            names: lanes.with_min_x(whole.left()).with_max_x(lanes.left()),
            scrollbar: lanes.with_min_x(lanes.right()).with_max_x(whole.right()),
            lanes,
        }
    }
}

pub struct Timeline {
    pub names: LaneNames,
    pub viewport: Viewport,
    pub pictures: Pictures,
    pub overview: OverviewStrip,
    gestures: Gestures,
    lane_tree: LaneTree,
    menu: ContextMenu,
    tooltip: Tooltip,
    pointed: Option<Pointed>,
    /// The pointer's place across the lanes, from 0 to 1.
    pointer_share: Option<f64>,
}

impl Timeline {
    pub fn new(catalogue: &Catalogue) -> Self {
        Timeline {
            names: LaneNames::new(catalogue),
            viewport: Viewport::default(),
            pictures: Pictures::new(catalogue),
            overview: OverviewStrip::default(),
            gestures: Gestures::default(),
            lane_tree: LaneTree::default(),
            menu: ContextMenu::default(),
            tooltip: Tooltip::default(),
            pointed: None,
            pointer_share: None,
        }
    }

    /// Across the lanes, from 0 to 1.
    pub fn pointer_share(&self) -> Option<f64> {
        self.pointer_share
    }

    pub fn is_snapping(&self) -> bool {
        self.gestures.is_snapping()
    }

    pub fn point_at(&mut self, lane: LaneId, time: Option<Tick>) {
        self.viewport.scroll_to(Some(lane));
        self.pointed = Some(Pointed { lane, time });
    }

    pub fn is_dragging(&self) -> bool {
        self.gestures.is_dragging()
    }

    pub fn has_mark(&self) -> bool {
        self.pointed.is_some()
    }

    pub fn clear_mark(&mut self) {
        self.pointed = None;
    }

    pub fn cancel_gestures(&mut self) {
        self.gestures = Gestures::default();
        self.menu.cancel();
    }

    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let whole = Rect::from_min_max(ui.max_rect().min.round(), ui.max_rect().max.round());
        let names = self.names.beside_lanes_in(ui.ctx().content_rect().width());
        let parts = Parts::new(whole, names.width(), self.pictures.density_height());
        let area = parts.lanes;
        if area.width() < 20.0 || area.height() < 10.0 {
            return;
        }
        self.viewport.area = area;
        self.overview.ui(ui, frame, parts.overview);
        let wanted = self.scroll(ui, frame, parts.scrollbar);
        let request =
            PictureRequest::new(frame.view, wanted, frame.theme, canvas::image_scale(ui, area), Medium::Screen);
        let notes_before = self.pictures.notes();
        self.pictures.ask(request, frame.connection);
        // The status bar was drawn before this picture was taken in.
        if self.pictures.notes() != notes_before {
            ui.ctx().request_repaint();
        }
        paint_ruler(ui, frame, &parts, names.width());

        let response = ui.interact(area.union(parts.head), ui.scope_id().with("lanes"), Sense::CLICK | Sense::DRAG);
        name_area(&response, || "Timeline".into());
        self.pointer_share = response.hover_pos().map(|pointer| f64::from((pointer.x - area.left()) / area.width()));
        let Some(picture) = self.pictures.shown.clone() else {
            return canvas::fill_around(ui.painter(), area, None, frame.theme.background);
        };
        // Names and marks follow the picture's rows, so that they never stand beside the wrong lane.
        let geometry = Geometry { span: frame.view.span(), width: area.width(), ..picture.request.geometry.clone() };
        self.pictures.paint(ui, &picture, area, &geometry, frame.theme.background);
        let scene = names.scene(frame.catalogue(), &geometry, &frame.theme, Expanders::Shown);
        canvas::paint_shapes(&ui.painter_at(parts.names), parts.names.min, &scene);
        self.lane_tree.ui(ui, frame, &NamesArea { rect: parts.names, names, geometry: &geometry }, &mut self.viewport);
        self.paint_selection(ui, frame, &geometry);
        self.wheel_and_drag(ui, frame, &response, &geometry);
        self.click_and_hover(frame, &response, &picture, &geometry);
        if let Some(reason) = why_empty(frame.view) {
            placeholder(&mut ui.new_child(egui::UiBuilder::new().max_rect(area)), reason);
        }
    }

    /// Returns what a picture should show now.
    fn scroll(&mut self, ui: &mut egui::Ui, frame: &FrameContext, rect: Rect) -> Geometry {
        let layout = self.viewport.lay_out(frame.view);
        let area = self.viewport.area;
        let bar =
            Scrollbar { rect, visible: area.height().into(), total: (area.height() + layout.most_scroll()).into() };
        bar.ui(ui, &mut self.viewport.scroll, &frame.theme);
        Geometry { span: frame.view.span(), width: area.width(), layout, scroll: self.viewport.scroll.round() as f32 }
    }

    fn paint_selection(&self, ui: &egui::Ui, frame: &FrameContext, geometry: &Geometry) {
        let theme = &frame.theme;
        let origin = self.viewport.area.min;
        let painter = ui.painter_at(self.viewport.area);
        if let Some(selection) = frame.view.selection() {
            canvas::paint_shapes(&painter, origin, &scene::highlight(geometry, selection, theme));
        }
        if let Some(Pointed { lane, time }) = self.pointed
            && let Some(rows) = geometry.layout.rows_of(lane)
            && let Some(area) = geometry.area(rows.start, time.map_or(geometry.span, Span::at))
        {
            let ring = Placement::at(origin).rect(area).expand2(vec2(8.0, 1.0));
            painter.rect_stroke(ring, 5.0, (5.0, rgba(theme.background)), egui::StrokeKind::Middle);
            painter.rect_stroke(ring, 5.0, (2.5, rgba(theme.warning)), egui::StrokeKind::Middle);
        }
    }

    fn wheel_and_drag(
        &mut self,
        ui: &egui::Ui,
        frame: &mut FrameContext,
        response: &egui::Response,
        geometry: &Geometry,
    ) {
        if let Some(anchor) = self.pointer_share.filter(|_| response.hovered()) {
            gestures::wheel(ui, frame, &mut self.viewport, geometry, anchor);
        }
        let dragged = self.gestures.ui(frame, response, &mut self.viewport, geometry);
        if let Some(span) = dragged.or(frame.view.measured()).filter(|span| span.touches(geometry.span)) {
            let area = self.viewport.area;
            let above = area.top() - response.rect.top();
            let scene = scene::measurement(&frame.catalogue().clock, geometry, span, above, &frame.theme);
            canvas::paint_shapes(&ui.painter_at(response.rect), area.min, &scene);
        }
    }

    fn click_and_hover(
        &mut self,
        frame: &mut FrameContext,
        response: &egui::Response,
        picture: &Picture,
        geometry: &Geometry,
    ) {
        let pointer = response.hover_pos().or(response.interact_pointer_pos());
        let at = pointer.map(|pointer| self.viewport.local(pointer)).filter(|at| at.y >= 0.0);
        let is_current = picture.request.geometry == *geometry;
        let in_picture = at.filter(|_| is_current);
        let hit = || picture.hit(in_picture?);
        if response.clicked() && is_current {
            self.pointed = None;
            select(frame, hit(), if response.double_clicked() { Effect::Frame } else { Effect::Select });
        }
        if let Some(pointer) = pointer.filter(|_| response.secondary_clicked()) {
            let row = at.and_then(|at| geometry.layout.row_at(at.y, geometry.scroll));
            let lanes = row.map(|row| geometry.layout.rows[row].row.lanes.clone()).unwrap_or_default();
            self.menu = ContextMenu::for_click(frame, pointer, lanes, hit());
        }
        self.menu.ui(frame, response);
        let is_resting = frame.is_calm && !self.gestures.is_dragging() && !response.ctx.any_popup_open();
        match in_picture.filter(|_| is_resting && response.hovered()) {
            Some(at) => self.tooltip.ui(frame, response, picture, at),
            None => self.tooltip = Tooltip::default(),
        }
    }

    /// `outcome` is that of the last command.
    pub fn status(&self, ui: &mut egui::Ui, view: &View, outcome: &str) {
        let clock = &view.catalogue().clock;
        let span = view.span();
        let run = clock.run.ticks();
        let visible = format!("{} of {}", clock.duration(span.ticks().min(run)), clock.duration(run));
        let mut parts = vec![visible, count_lanes(view)];
        parts.extend(self.pictures.notes());
        if !outcome.is_empty() {
            parts.push(outcome.into());
        }
        let words = parts.join("   ·   ");
        let ticks_per_point = span.ticks() / self.viewport.area.width().max(1.0) as u64;
        let pointer = match self.pointer_share {
            Some(share) => format!("Pointer at {}", clock.instant(span.tick_at(share), ticks_per_point)),
            None => "Drag to zoom, ? for keys".into(),
        };
        ui.horizontal(|ui| {
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                ui.weak(pointer);
                let rest = egui::Layout::left_to_right(egui::Align::Center);
                ui.with_layout(rest, |ui| ui.add(egui::Label::new(words).truncate()));
            });
        });
    }
}

fn select(frame: &mut FrameContext, hit: Option<Hit>, effect: Effect) {
    let Some(hit) = hit else { return frame.apply(Command::Select(None)) };
    let lookup = Lookup { subject: frame.whole_run(), goal: Goal::Hit(hit), effect, if_missing: IfMissing::Deselect };
    frame.request(Request::LookUp(lookup));
}

fn paint_ruler(ui: &egui::Ui, frame: &FrameContext, parts: &Parts, names_width: f32) {
    let head = parts.head;
    let ruler = Ruler::new(&frame.catalogue().clock, frame.view.span(), head.width());
    canvas::paint_shapes(&ui.painter_at(head), head.min, &ruler.scene(head.width(), &frame.theme));
    let corner = ruler.corner(names_width, frame.catalogue(), &frame.theme);
    canvas::paint_shapes(ui.painter(), pos2(parts.names.left(), head.top()), &corner);
}

fn count_lanes(view: &View) -> String {
    let shown = view.shown().lanes.len() as u64;
    match view.catalogue().lanes.len() as u64 - shown {
        0 => text::counted(shown, "lane"),
        hidden => format!("{}, {} hidden", text::counted(shown, "lane"), text::count(hidden)),
    }
}

fn why_empty(view: &View) -> Option<&'static str> {
    let catalogue = view.catalogue();
    if catalogue.lanes.is_empty() {
        Some("This archive defines no locations.")
    } else if view.rows().is_empty() {
        Some("The filters leave no lane. Clear one above.")
    } else {
        (catalogue.clock.run.ticks() == 0).then_some("This archive's events span no time.")
    }
}
