//! The pane under the timeline that shows the visible range in logical time.

use std::sync::Arc;

use eframe::egui::{self, Rect, Sense, vec2};

use super::actions::Action;
use super::bench::Bench;
use super::canvas::{self, Placement, Texture};
use super::job::{Latest, Same};
use super::style::rgba;
use super::widgets::{SCROLLBAR_WIDTH, name_area, placeholder};
use crate::analysis::steps::Steps;
use crate::query::Scope;
use crate::render::names::Columns;
use crate::render::page::{SYMBOL_WIDTH, Symbol};
use crate::render::scene::{Scene, point};
use crate::render::steps::{StepsPicture, item_of};
use crate::render::{Geometry, Theme, ruler};
use crate::report::details::Details;
use crate::text;
use crate::threads;
use crate::trace::{Span, Trace};
use crate::view::{Command, Layout, Row, RowKind};

type Question = (Arc<Scope>, Same<Steps>, Same<[Row]>, Span, [f32; 3], Theme);

#[derive(Default)]
pub struct StepsPane {
    steps: Latest<Same<Trace>, Steps>,
    pictures: Latest<Question, StepsPicture>,
    texture: Texture,
    /// Where a drag started.
    dragged_from: Option<f32>,
}

fn draw((scope, Same(steps), Same(rows), span, [width, height, scale], theme): Question) -> StepsPicture {
    let communicates = |row: &&Row| {
        row.kind != RowKind::Counter
            && row.level() < Some(2)
            && row.lanes.iter().any(|&lane| !steps.lanes[lane].is_empty())
    };
    let folded = |row: &Row| Row {
        kind: if row.level().is_some() { RowKind::Lane } else { row.kind },
        is_pinned: false,
        ..row.clone()
    };
    let rows: Vec<_> = rows.iter().filter(communicates).map(folded).collect();
    let layout = Arc::new(Layout::new(&rows, scope.trace.lanes.len(), height, None));
    StepsPicture::new(scope, steps, Geometry { span, width, layout, scroll: 0.0 }, &theme, scale)
}

impl StepsPane {
    pub fn ui(&mut self, ui: &mut egui::Ui, bench: &mut Bench, columns: Columns) {
        let (whole, theme) = (ui.max_rect(), bench.theme);
        let columns = columns.within(whole.width() * 0.4);
        let area = Rect::from_min_max(
            whole.min + vec2(columns.width(), 26.0 + ruler::HEIGHT),
            whole.max - vec2(SCROLLBAR_WIDTH, 0.0),
        );

        let steps = self
            .steps
            .ask(bench.jobs, Same(bench.view.trace().clone()), |Same(trace)| threads::aside(|| Steps::new(&trace)));
        let scale =
            ui.pixels_per_point().min((ui.input(|input| input.max_texture_side) - 2) as f32 / area.size().max_elem());
        let picture = steps.filter(|_| area.width() > 20.0 && area.height() > 10.0).and_then(|steps| {
            let size = [area.width().floor(), area.height().floor(), scale];
            self.pictures.ask(
                bench.jobs,
                (
                    bench.view.scope().clone(),
                    Same(steps),
                    Same(bench.view.rows().clone()),
                    bench.view.span(),
                    size,
                    theme,
                ),
                draw,
            )
        });
        ui.add_space(3.0);
        ui.horizontal(|ui| heading(ui, bench, picture.as_deref()));
        let Some(picture) = picture.as_ref().filter(|picture| !picture.range.is_empty()) else {
            return placeholder(
                ui,
                if picture.is_some() {
                    "No message or collective lies in the visible range."
                } else {
                    "Numbering the steps…"
                },
            );
        };
        ui.painter().rect_filled(area, 0.0, rgba(theme.background));
        canvas::paint(&ui.painter_at(area), Placement::at(area.min), &picture.scene, &mut self.texture);
        canvas::paint_shapes(
            ui.painter(),
            area.min - vec2(0.0, ruler::HEIGHT),
            &picture.ruler().scene(area.width(), &theme),
        );
        let names = area.with_min_x(whole.left()).with_max_x(area.left());
        canvas::paint_shapes(
            &ui.painter_at(names),
            names.min,
            &columns.scene(bench.trace(), &picture.geometry, &theme, false),
        );
        self.pointer(ui, bench, picture, area);
    }

    fn pointer(&mut self, ui: &egui::Ui, bench: &mut Bench, picture: &StepsPicture, area: Rect) {
        let response = ui.interact(area, ui.scope_id().with("steps"), Sense::CLICK | Sense::DRAG);
        name_area(&response, || "Logical steps".into());
        let Some(at) =
            response.interact_pointer_pos().or(response.hover_pos()).map(|pointer| area.clamp(pointer) - area.min)
        else {
            return;
        };
        if response.drag_started() {
            self.dragged_from = ui.input(|input| input.pointer.press_origin()).map(|origin| origin.x - area.left());
        }
        if let Some(xs) = self.dragged_from.map(|from| from.min(at.x)..from.max(at.x)) {
            let covered = area.with_min_x(area.left() + xs.start).with_max_x(area.left() + xs.end);
            ui.painter().rect_filled(covered, 0.0, rgba(bench.theme.accent.with_opacity(0.3)));
            if self.dragged_from.take_if(|_| !response.dragged()).is_some() {
                picture.span_under(xs).into_iter().for_each(|span| bench.apply(Command::Show(span)));
            }
        } else if let Some((lane, stepped, lateness)) = picture.act_at(point(at.x, at.y)) {
            let (trace, item) = (bench.trace(), item_of(bench.trace(), lane, stepped.act));
            if response.clicked() {
                bench.apply(if response.double_clicked() {
                    Command::Reveal(item)
                } else {
                    Command::Select(Some(item))
                });
            }
            response.on_hover_text_at_pointer(format!(
                "{}\n{}, step {}\n{} after the first of its step\n{}",
                Details::of(bench.view.scope(), item).title,
                text::shortened(&trace.lane_name(lane), 80),
                text::count(stepped.step.into()),
                trace.clock.duration(lateness),
                super::bench::LEAD_HINT
            ));
        }
    }
}

fn heading(ui: &mut egui::Ui, bench: &mut Bench, picture: Option<&StepsPicture>) {
    ui.add_space(6.0);
    bench.button(ui, "Close logical time", Action::ToggleSteps);
    let Some(picture) = picture.filter(|picture| !picture.range.is_empty()) else { return };
    ui.label("Lateness within each step: none");
    let (rect, mut sample) = (ui.allocate_space(vec2(SYMBOL_WIDTH, 16.0)).1, Scene::default());
    Symbol::Ramp.draw(&mut sample, 0.0, 8.0, &bench.theme);
    canvas::paint_shapes(ui.painter(), rect.min, &sample);
    ui.label(bench.trace().clock.duration(picture.latest));
}
