//! The fields that show and take the ends of the visible range.

use eframe::egui;
use model::parse::{self, RangeError};
use model::{Clock, Span};
use scene::Command;

use crate::frame::FrameContext;
use crate::typed::TypedError;
use crate::widgets::{Field, FieldLook};

const FROM: FieldLook = FieldLook { name: "From", example: "1.5 ms", width: 96.0 };
const TO: FieldLook = FieldLook { name: "to", example: "2 s", width: 96.0 };

#[derive(Default)]
pub struct RangeFields {
    from: Field,
    to: Field,
    /// The range that they last showed.
    shown: Span,
}

impl RangeFields {
    pub fn focus(&mut self) {
        self.from.wants_focus = true;
    }

    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let clock = &frame.catalogue().clock;
        let span = frame.view.span();
        if self.shown != span {
            self.shown = span;
            self.from.reset_if_refused();
            self.to.reset_if_refused();
        }
        let instant = |tick| clock.instant(tick, span.ticks() / 2000);
        let from = self.from.ui(ui, FROM, instant(span.start), |typed| with_start(clock, span, typed));
        let to = self.to.ui(ui, TO, instant(span.end), |typed| with_end(clock, span, typed));
        if let Some(span) = from.or(to) {
            frame.apply(Command::Show(span));
        }
        self.from.show_problem(ui);
        self.to.show_problem(ui);
    }
}

/// A start beyond the visible end keeps the length, so that a later range can be typed start first.
fn with_start(clock: &Clock, span: Span, typed: &str) -> Result<Span, TypedError> {
    let start = parse::window(clock, Some(parse::seconds(typed)?), None)?.start;
    let end = if start < span.end { span.end } else { start.plus(span.ticks()).min(clock.run.end) };
    Ok(Span { start, end })
}

fn with_end(clock: &Clock, span: Span, typed: &str) -> Result<Span, TypedError> {
    let end = parse::window(clock, None, Some(parse::seconds(typed)?))?.end;
    if end > span.start { Ok(Span { start: span.start, end }) } else { Err(RangeError::Backwards.into()) }
}
