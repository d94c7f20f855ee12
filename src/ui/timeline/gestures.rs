//! The pointer on the lanes: zooming, panning, measuring and selecting.

use eframe::egui::{self, PointerButton, Pos2, Rect, pos2, vec2};

use super::Timeline;
use super::tooltip::{describe_summed, tooltip};
use crate::query::Item;
use crate::render::highlight;
use crate::render::scene::{Point, point};
use crate::render::timeline::Picture;
use crate::render::{Geometry, measurement};
use crate::text;
use crate::trace::{Span, Tick};
use crate::ui::actions::Action;
use crate::ui::bench::{Bench, Request};
use crate::ui::canvas;
use crate::ui::style::rgba;
use crate::view::Command;

#[derive(Clone, Copy)]
enum Drag {
    Zoom(Tick),
    Measure(Tick),
    /// From this range and scroll position, with the pointer here.
    Pan(Span, f64, Pos2),
}

#[derive(Default)]
pub struct Gestures {
    drag: Option<Drag>,
    /// What the open context menu is about.
    menu_for: (Option<Item>, Option<usize>),
}

impl Gestures {
    pub fn cancel(&mut self) {
        self.drag = None;
    }
}

/// The call edge within a few points of `at` in its row, or else the time at `at`.
fn snapped(bench: &Bench, geometry: &Geometry, at: Point) -> Tick {
    const REACH: f32 = 7.0;
    let tick = geometry.tick_at(at.x);
    let lane = geometry.layout.row_at(at.y, geometry.scroll).and_then(|row| geometry.layout.rows[row].row.lane());
    let edges = lane.map_or(&[][..], |lane| bench.trace().lanes[lane].calls.ticks());
    let after = edges.partition_point(|&edge| edge < tick);
    let nearest =
        edges[after.saturating_sub(1)..edges.len().min(after + 1)].iter().min_by_key(|edge| edge.0.abs_diff(tick.0));
    nearest.copied().filter(|&edge| (geometry.exact_x(edge) - f64::from(at.x)).abs() <= REACH.into()).unwrap_or(tick)
}

impl Timeline {
    fn local(&self, pointer: Pos2) -> Point {
        point((pointer.x - self.area.left()).clamp(0.0, self.area.width()), pointer.y - self.area.top())
    }

    pub(super) fn lanes_ui(
        &mut self,
        ui: &mut egui::Ui,
        bench: &mut Bench,
        response: &egui::Response,
        (picture, geometry): (&Picture, &Geometry),
    ) {
        let painter = ui.painter_at(self.area);
        if let Some(item) = bench.view.selected() {
            canvas::paint_shapes(
                &painter,
                self.area.min,
                &highlight(&picture.request.scope, geometry, item, &bench.theme),
            );
        }
        self.paint_pointed(&painter, bench, geometry);
        self.wheel(ui, bench, response, geometry);
        let dragged = self.drag(ui, bench, response, geometry);
        if let Some(span) = dragged.or(bench.view.measured()).filter(|span| span.touches(geometry.span)) {
            let above = self.area.top() - response.rect.top();
            let scene = measurement::scene(&bench.trace().clock, geometry, span, above, &bench.theme);
            canvas::paint_shapes(&ui.painter_at(response.rect), self.area.min, &scene);
        }

        let at = response
            .hover_pos()
            .or(response.interact_pointer_pos())
            .map(|pointer| self.local(pointer))
            .filter(|at| at.y >= 0.0);
        let is_current = picture.request.geometry == *geometry;
        let item = at.filter(|_| is_current).and_then(|at| picture.item_at(at));
        let row = at.and_then(|at| geometry.layout.row_at(at.y, geometry.scroll));
        if response.clicked() && is_current {
            bench.apply(Command::Select(item));
            self.pointed = None;
        }
        if let Some(item) = item.filter(|_| response.double_clicked()) {
            bench.apply(Command::Show(bench.view.zoom().framing(item.span(bench.trace()))));
        }
        if response.secondary_clicked() {
            self.gestures.menu_for = (item, row);
        }
        response.context_menu(|ui| self.menu(ui, bench, geometry));
        if self.gestures.drag.is_none() && bench.is_calm && response.hovered() && !ui.ctx().any_popup_open() {
            let summed = row.map(|row| &geometry.layout.rows[row].row).filter(|row| row.lanes.len() > 1);
            let summed = summed.map(|row| describe_summed(bench, row));
            tooltip(
                ui,
                bench,
                response,
                item,
                at.filter(|_| is_current).and_then(|at| picture.counter_at(at)).or(summed),
            );
        }
    }

    fn menu(&mut self, ui: &mut egui::Ui, bench: &mut Bench, geometry: &Geometry) {
        let (item, row) = self.gestures.menu_for;
        if let Some(Item::Call(lane, call)) = item {
            let function = bench.trace().lanes[lane].calls.paths[call.path].function;
            ui.weak(text::shortened(bench.trace().functions[function].label(), 40));
            bench.function_menu(ui, function);
            ui.separator();
        }
        if let Some(placed) = row.and_then(|row| geometry.layout.rows.get(row)) {
            super::lane_tree::lane_menu(ui, bench, &placed.row.lanes);
            ui.separator();
        }
        for action in [Action::UndoZoom, Action::ShowAll] {
            if action.entry(ui, crate::ui::bench::is_possible(bench.view, action)) {
                bench.act(action);
            }
        }
    }

    fn wheel(&mut self, ui: &egui::Ui, bench: &mut Bench, response: &egui::Response, geometry: &Geometry) {
        const POINTS_PER_DOUBLING: f32 = 110.0;
        let Some(anchor) = self.pointer_share.filter(|_| response.hovered()) else { return };
        let ((mut factor, wheel), zoom) =
            (ui.input(|input| (1.0 / input.zoom_delta(), input.smooth_scroll_delta())), bench.view.zoom());
        if geometry.layout.most_scroll() == 0.0 && wheel.y.abs() > wheel.x.abs() {
            factor *= (-wheel.y / POINTS_PER_DOUBLING).exp2();
        } else if wheel.y != 0.0 {
            self.scroll -= f64::from(wheel.y);
            ui.ctx().request_repaint();
        }
        if factor != 1.0 {
            bench.requests.push(Request::Glide(zoom.scaled(factor.into(), anchor)));
        } else if wheel.x.abs() > wheel.y.abs() {
            bench.requests.push(Request::Glide(zoom.panned(zoom.span(), f64::from(-wheel.x / geometry.width))));
        }
    }

    /// Returns the range that is being dragged out.
    fn drag(
        &mut self,
        ui: &egui::Ui,
        bench: &mut Bench,
        response: &egui::Response,
        geometry: &Geometry,
    ) -> Option<Span> {
        const SHORTEST_DRAG: f32 = 3.0;
        let pointer = response.interact_pointer_pos()?;
        if response.drag_started() {
            let (origin, is_measuring) =
                ui.input(|input| (input.pointer.press_origin().unwrap_or(pointer), input.modifiers.shift));
            self.gestures.drag = Some(match response.drag_started_by(PointerButton::Primary) {
                true if is_measuring => Drag::Measure(snapped(bench, geometry, self.local(origin))),
                true => Drag::Zoom(geometry.tick_at(self.local(origin).x)),
                false => Drag::Pan(geometry.span, self.scroll, origin),
            });
        }
        let (drag, at, is_over) = (self.gestures.drag?, self.local(pointer), response.drag_stopped());
        self.gestures.drag.take_if(|_| is_over);
        match drag {
            Drag::Zoom(from) => {
                let span = Span::between(from, geometry.tick_at(at.x));
                if is_over && (geometry.x(from) - at.x).abs() >= SHORTEST_DRAG {
                    bench.apply(Command::Show(span));
                }
                Some(span)
            }
            Drag::Measure(from) => {
                let span = Span::between(from, snapped(bench, geometry, at));
                if is_over {
                    bench.apply(Command::Measure(Some(span).filter(|span| span.ticks() > 0)));
                }
                Some(span)
            }
            Drag::Pan(from, scroll, origin) => {
                let span = bench.view.zoom().panned(from, f64::from((origin.x - pointer.x) / geometry.width));
                if span != geometry.span {
                    bench.requests.push(Request::Glide(span));
                }
                self.scroll = scroll + f64::from(origin.y - pointer.y);
                ui.ctx().set_cursor_icon(egui::CursorIcon::Grabbing);
                None
            }
        }
    }

    fn paint_pointed(&self, painter: &egui::Painter, bench: &Bench, geometry: &Geometry) {
        let Some((rows, time)) = self.pointed.and_then(|(lane, time)| Some((geometry.layout.rows_of(lane)?, time)))
        else {
            return;
        };
        if let Some(area) = geometry.area(rows.start, time.map_or(geometry.span, Span::at)) {
            let rect = Rect::from_min_max(pos2(area.left, area.top), pos2(area.right, area.bottom))
                .translate(self.area.min.to_vec2());
            for (colour, width) in [(bench.theme.background, 5.0), (bench.theme.warning, 2.5)] {
                painter.rect_stroke(rect.expand2(vec2(8.0, 1.0)), 5.0, (width, rgba(colour)), egui::StrokeKind::Middle);
            }
        }
    }
}
