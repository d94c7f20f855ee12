//! The wheel and drags on the lanes: zooming, panning and measuring.

use eframe::egui::{self, PointerButton, Pos2};
use model::{Span, Tick};
use scene::{Command, Geometry};

use super::snapping::SnappingRange;
use super::viewport::Viewport;
use crate::frame::{FrameContext, Request};

enum Drag {
    Zoom {
        from: Tick,
    },
    Measure(Box<SnappingRange>),
    /// From this range and scroll position, with the pointer at `origin`.
    Pan {
        span: Span,
        scroll: f64,
        origin: Pos2,
    },
}

#[derive(Default)]
pub struct Gestures {
    drag: Option<Drag>,
    /// A measurement whose drag is over, until its ends have snapped.
    released: Option<Box<SnappingRange>>,
}

impl Gestures {
    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    pub fn is_snapping(&self) -> bool {
        self.released.is_some()
    }

    /// Returns the range that is being dragged out.
    pub fn ui(
        &mut self,
        frame: &mut FrameContext,
        response: &egui::Response,
        viewport: &mut Viewport,
        geometry: &Geometry,
    ) -> Option<Span> {
        let dragged = self.drag(frame, response, viewport, geometry);
        let snapping = self.finish_measuring(frame);
        dragged.or(snapping)
    }

    fn drag(
        &mut self,
        frame: &mut FrameContext,
        response: &egui::Response,
        viewport: &mut Viewport,
        geometry: &Geometry,
    ) -> Option<Span> {
        const SHORTEST_DRAG: f32 = 3.0;
        let pointer = response.interact_pointer_pos()?;
        if response.drag_started() {
            self.drag = Some(start_drag(response, pointer, viewport, geometry));
        }
        let at = viewport.local(pointer);
        let is_over = response.drag_stopped();
        let dragged = match self.drag.as_mut()? {
            Drag::Zoom { from } => {
                let span = Span::between(*from, geometry.tick_at(at.x));
                if is_over && (geometry.x(*from) - at.x).abs() >= SHORTEST_DRAG {
                    frame.apply(Command::Show(span));
                }
                Some(span)
            }
            Drag::Measure(range) => {
                range.move_to(geometry, at);
                Some(range.span(frame.connection))
            }
            Drag::Pan { span, scroll, origin } => {
                let span = frame.view.zoom().panned(*span, f64::from((origin.x - pointer.x) / geometry.width));
                if span != geometry.span {
                    frame.request(Request::Glide(span));
                }
                viewport.scroll = *scroll + f64::from(origin.y - pointer.y);
                response.ctx.set_cursor_icon(egui::CursorIcon::Grabbing);
                None
            }
        };
        if is_over && let Some(Drag::Measure(range)) = self.drag.take() {
            self.released = Some(range);
        }
        dragged
    }

    fn finish_measuring(&mut self, frame: &mut FrameContext) -> Option<Span> {
        let range = self.released.as_mut()?;
        let span = range.span(frame.connection);
        if range.is_settled() {
            frame.apply(Command::Measure(Some(span).filter(|span| span.ticks() > 0)));
            self.released = None;
        }
        Some(span)
    }
}

fn start_drag(response: &egui::Response, pointer: Pos2, viewport: &Viewport, geometry: &Geometry) -> Drag {
    let origin = response.ctx.input(|input| input.pointer.press_origin()).unwrap_or(pointer);
    if !response.drag_started_by(PointerButton::Primary) {
        Drag::Pan { span: geometry.span, scroll: viewport.scroll, origin }
    } else if response.ctx.input(|input| input.modifiers.shift) {
        Drag::Measure(Box::new(SnappingRange::new(geometry, viewport.local(origin))))
    } else {
        Drag::Zoom { from: geometry.tick_at(viewport.local(origin).x) }
    }
}

/// `anchor` is the pointer's place across the lanes, from 0 to 1.
pub fn wheel(ui: &egui::Ui, frame: &mut FrameContext, viewport: &mut Viewport, geometry: &Geometry, anchor: f64) {
    const POINTS_PER_DOUBLING: f32 = 110.0;
    let zoom = frame.view.zoom();
    let wheel = ui.input(|input| input.smooth_scroll_delta());
    let mut factor = 1.0 / ui.input(|input| input.zoom_delta());
    if geometry.layout.most_scroll() == 0.0 && wheel.y.abs() > wheel.x.abs() {
        factor *= (-wheel.y / POINTS_PER_DOUBLING).exp2();
    } else if wheel.y != 0.0 {
        viewport.scroll -= f64::from(wheel.y);
        ui.ctx().request_repaint();
    }
    if factor != 1.0 {
        frame.request(Request::Glide(zoom.scaled(factor.into(), anchor)));
    } else if wheel.x.abs() > wheel.y.abs() {
        frame.request(Request::Glide(zoom.panned(zoom.span(), f64::from(-wheel.x / geometry.width))));
    }
}
