//! The pane under the timeline that shows the visible range in logical time.

use eframe::egui::{self, Rect, Sense, vec2};
use model::query::{StepAt, StepEvent};
use model::{Asker, Catalogue, Failure, Priority, Span, Topology, text};
use scene::{
    Command, Expanders, LaneNames, RULER_HEIGHT, SYMBOL_WIDTH, Size, StepsPicture, StepsRequest, Symbol, point,
};

use crate::actions::Action;
use crate::canvas::{self, Placement, Texture};
use crate::frame::{FrameContext, Request};
use crate::lookup::{Effect, Goal, IfMissing, Lookup};
use crate::style::rgba;
use crate::widgets::{LEAD_HINT, SCROLLBAR_WIDTH, name_area, placeholder};
use crate::work::{Job, Latest, Superseded, Task};

#[derive(Clone, PartialEq)]
struct DrawSteps(StepsRequest);

impl Task for DrawSteps {
    type Output = StepsPicture;

    fn run(self, asker: &Asker) -> Result<StepsPicture, Failure> {
        let data = asker.ask(self.0.question())?;
        Ok(StepsPicture::new(self.0, data))
    }
}

#[derive(Default)]
pub struct StepsPane {
    pictures: Latest<DrawSteps>,
    texture: Texture,
    hovered: Latest<StepAt>,
    /// Where a drag started.
    dragged_from: Option<f32>,
    /// The time of the steps that were dragged over.
    zooming: Option<Job<Option<Span>>>,
}

impl StepsPane {
    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext, names: LaneNames) {
        if let Some(span) = Job::finish(&mut self.zooming).flatten() {
            frame.apply(Command::Show(span));
        }
        let whole = ui.max_rect();
        let names = names.beside_lanes_in(ui.ctx().content_rect().width());
        let area = Rect::from_min_max(
            whole.min + vec2(names.width(), 26.0 + RULER_HEIGHT),
            whole.max - vec2(SCROLLBAR_WIDTH, 0.0),
        );
        let has_room = area.width() > 20.0 && area.height() > 10.0;
        if has_room {
            self.ask_for_picture(ui, frame, area);
        }
        let last = self.pictures.last().filter(|_| has_room);
        let picture = last.as_ref().map(|last| &last.answer).filter(|picture| !picture.range.is_empty());
        ui.add_space(3.0);
        ui.horizontal(|ui| heading(ui, frame, picture));
        match picture {
            Some(picture) => {
                self.paint(ui, frame, picture, area, names);
                self.pointer(ui, frame, picture, area);
            }
            None if last.is_some() => placeholder(ui, "No message or collective lies in the visible range."),
            None => placeholder(ui, "Numbering the steps…"),
        }
    }

    fn ask_for_picture(&mut self, ui: &egui::Ui, frame: &FrameContext, area: Rect) {
        let size = Size { width: area.width().floor(), height: area.height().floor() };
        let request = StepsRequest::new(frame.view, size, frame.theme, canvas::image_scale(ui, area));
        // For the first answer, the source numbers the steps of the whole run.
        let priority = if self.pictures.last().is_none() { Priority::Idle } else { Priority::Normal };
        self.pictures.ask_at(priority, frame.connection, DrawSteps(request), Superseded::CancelUnlessStarved);
    }

    fn paint(&mut self, ui: &egui::Ui, frame: &FrameContext, picture: &StepsPicture, area: Rect, names: LaneNames) {
        let theme = &frame.theme;
        ui.painter().rect_filled(area, 0.0, rgba(theme.background));
        canvas::paint(&ui.painter_at(area), Placement::at(area.min), &picture.scene, &mut self.texture);
        let ruler = picture.ruler().scene(area.width(), theme);
        canvas::paint_shapes(ui.painter(), area.min - vec2(0.0, RULER_HEIGHT), &ruler);
        let beside = area.with_min_x(ui.max_rect().left()).with_max_x(area.left());
        let names = names.scene(frame.catalogue(), &picture.geometry, theme, Expanders::Hidden);
        canvas::paint_shapes(&ui.painter_at(beside), beside.min, &names);
    }

    fn pointer(&mut self, ui: &egui::Ui, frame: &mut FrameContext, picture: &StepsPicture, area: Rect) {
        let response = ui.interact(area, ui.scope_id().with("steps"), Sense::CLICK | Sense::DRAG);
        name_area(&response, || "Logical steps".into());
        if response.drag_started() {
            self.dragged_from = ui.input(|input| input.pointer.press_origin()).map(|origin| origin.x - area.left());
        }
        let pointer = response.interact_pointer_pos().or(response.hover_pos());
        let at = pointer.map(|pointer| area.clamp(pointer) - area.min);
        match at.filter(|_| self.dragged_from.is_none()).and_then(|at| picture.step_question(point(at.x, at.y))) {
            Some(question) => self.hover(frame, response.clone(), question),
            None => self.hovered = Latest::default(),
        }
        let Some(at) = at else { return };
        let Some(from) = self.dragged_from else { return };
        let xs = from.min(at.x)..from.max(at.x);
        let covered = area.with_min_x(area.left() + xs.start).with_max_x(area.left() + xs.end);
        ui.painter().rect_filled(covered, 0.0, rgba(frame.theme.accent.with_opacity(0.3)));
        if !response.dragged() {
            self.dragged_from = None;
            self.zooming = Some(frame.connection.ask(picture.span_question(xs), Priority::Normal));
        }
    }

    fn hover(&mut self, frame: &mut FrameContext, response: egui::Response, question: StepAt) {
        if response.clicked() {
            frame.request(Request::LookUp(Lookup {
                subject: frame.whole_run(),
                goal: Goal::Step(question.clone()),
                effect: if response.double_clicked() { Effect::Reveal } else { Effect::Select },
                if_missing: IfMissing::Ignore,
            }));
        }
        let last = self.hovered.ask(frame.connection, question, Superseded::Overtake);
        if let Some(event) = last.as_ref().and_then(|last| last.answer.as_ref()) {
            response.on_hover_text_at_pointer(describe(frame.catalogue(), event));
        }
    }
}

fn describe(catalogue: &Catalogue, event: &StepEvent) -> String {
    format!(
        "{}\n{}, step {}\n{} after the first of its step\n{LEAD_HINT}",
        event.title,
        text::shortened(&catalogue.lane_name(event.lane), 80),
        text::count(event.step.into()),
        catalogue.clock.duration(event.lateness),
    )
}

fn heading(ui: &mut egui::Ui, frame: &mut FrameContext, picture: Option<&StepsPicture>) {
    ui.add_space(6.0);
    frame.button(ui, "Close logical time", Action::ToggleSteps);
    let Some(picture) = picture else { return };
    ui.label("Lateness within each step: none");
    let (_, rect) = ui.allocate_space(vec2(SYMBOL_WIDTH, 16.0));
    canvas::paint_symbol(ui.painter(), rect, 0.0, Symbol::Ramp, &frame.theme);
    ui.label(frame.catalogue().clock.duration(picture.latest));
}
