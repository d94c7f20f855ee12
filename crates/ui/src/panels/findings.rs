//! The findings, each leading to its worst instance.

use eframe::egui::{self, Label, RichText, Sense, vec2};
use model::query::{Diagnosis, Finding, Instance, Target, describe_doubts};
use model::{Diagnostic, Filter};
use report::findings::{
    Trimmed, describe_call_path, describe_gain, describe_lost, describe_range, describe_share, findings_text,
    why_no_findings,
};
use scene::Command;

use crate::actions::Action;
use crate::frame::{FrameContext, Request};
use crate::lookup::{Effect, Lookup};
use crate::style::rgba;
use crate::widgets::{Prose, scroll_by_keys, sized_prose};

const COST_WIDTH: f32 = 118.0;

pub fn ui(ui: &mut egui::Ui, frame: &mut FrameContext, diagnosis: &Diagnosis) {
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for finding in &diagnosis.findings {
            ui.separator();
            ui.horizontal_top(|ui| {
                ui.vertical(|ui| cost(ui, frame, finding));
                ui.vertical(|ui| words(ui, frame, finding));
            });
        }
        ui.separator();
        if diagnosis.findings.is_empty() {
            ui.label(why_no_findings(frame.catalogue(), frame.catalogue().after_start_up));
            caveat(ui, frame, &diagnosis.doubts);
        }
        ui.horizontal_wrapped(|ui| footer(ui, frame, diagnosis));
        scroll_by_keys(ui);
    });
}

/// A line that leads to the trust report, unless there are no doubts.
pub fn caveat(ui: &mut egui::Ui, frame: &mut FrameContext, doubts: &[Diagnostic]) {
    let Some(doubts) = describe_doubts(doubts) else { return };
    let label = Label::new(RichText::new(doubts).color(ui.visuals().warn_fg_color)).sense(Sense::click());
    if ui.add(label).on_hover_text("Open the trust report").clicked() {
        frame.act(Action::ShowTrust);
    }
}

fn footer(ui: &mut egui::Ui, frame: &FrameContext, diagnosis: &Diagnosis) {
    let catalogue = frame.catalogue();
    let range = Trimmed::of_run(catalogue);
    ui.weak(format!("{}, whatever the zoom and the filters.", describe_range(&catalogue.clock, range)));
    ui.weak(describe_lost(&catalogue.clock, range.span, diagnosis));
    if ui.small_button("Copy findings").on_hover_text("Copy all of this as text").clicked() {
        ui.ctx().copy_text(findings_text(catalogue, &Filter::default(), range, diagnosis));
    }
}

fn cost(ui: &mut egui::Ui, frame: &FrameContext, finding: &Finding) {
    let clock = &frame.catalogue().clock;
    let span = frame.catalogue().after_start_up;
    let share = finding.ticks / span.ticks() as f64;
    ui.set_width(COST_WIDTH);
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.label(RichText::new(clock.duration(finding.ticks as u64)).size(17.0))
        .on_hover_text("What it takes out of the time of an average thread");
    let (bar, _) = ui.allocate_exact_size(vec2(COST_WIDTH - 10.0, 5.0), Sense::hover());
    let filled = bar.with_max_x(bar.left() + bar.width() * share.min(1.0) as f32);
    ui.painter().rect_filled(bar, 2.0, rgba(frame.theme.rule));
    ui.painter().rect_filled(filled, 2.0, rgba(frame.theme.warning));
    ui.weak(describe_share(clock, span, finding)).on_hover_text("MPI_Init and MPI_Finalize do not count");
}

fn words(ui: &mut egui::Ui, frame: &mut FrameContext, finding: &Finding) {
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Wrap);
    if ui
        .link(sized_prose(&finding.title, ui.visuals().hyperlink_color, 15.0))
        .on_hover_text("Zoom to the worst instance")
        .clicked()
    {
        go_to(frame, finding.worst);
    }
    let catalogue = frame.catalogue();
    let gain = describe_gain(&catalogue.clock, catalogue.after_start_up, finding);
    ui.add(Label::new(format!("Gain: {gain}. When: {}.", finding.pattern.describe())));
    ui.prose(&finding.evidence);
    if !finding.call_path.is_empty() {
        ui.horizontal_wrapped(|ui| place(ui, frame, finding));
    }
    ui.weak_prose(&format!("Try: {}", finding.advice));
    caveat(ui, frame, &finding.doubts);
}

fn place(ui: &mut egui::Ui, frame: &mut FrameContext, finding: &Finding) {
    let catalogue = frame.catalogue();
    ui.weak(format!("Where: {}", describe_call_path(catalogue, finding)));
    if catalogue.contents.has_sources
        && ui.link("Show the source").on_hover_text("Select its longest call, and show its source").clicked()
    {
        let lane = finding.lanes.first().copied().unwrap_or(finding.worst.lane);
        let target = Target::Callers { lane, functions: finding.call_path.clone() };
        frame.request(Request::LookUp(Lookup::new(frame.whole_run(), target, Effect::Mark)));
        frame.act(Action::ShowSource);
    }
}

fn go_to(frame: &mut FrameContext, Instance { lane, span, item }: Instance) {
    frame.zoom_to(span);
    frame.apply(Command::Select(None));
    frame.apply(Command::ShowLane(lane));
    match item {
        Some(item) => frame.look_up(Target::Item(item), Effect::Mark),
        None => frame.request(Request::Point { lane, time: Some(span.tick_at(0.5)) }),
    }
}
