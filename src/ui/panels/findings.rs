//! The findings, each leading to its worst instance.

use std::sync::Arc;

use eframe::egui::{self, Label, RichText, Sense, vec2};

use crate::findings::{Finding, Instance};
use crate::report::Table;
use crate::report::findings::{
    Trimmed, describe_doubts, describe_range, describe_share, findings_table, findings_text, why_no_findings,
};
use crate::trace::Severity;
use crate::ui::actions::Action;
use crate::ui::bench::{Bench, Request};
use crate::ui::style::rgba;
use crate::view::Command;

const COST_WIDTH: f32 = 118.0;

pub fn table(bench: &Bench, findings: &[Finding]) -> Arc<dyn Table> {
    findings_table(bench.view.scope(), bench.view.after_start_up(), findings.to_vec()).into()
}

pub fn ui(ui: &mut egui::Ui, bench: &mut Bench, findings: &[Finding]) {
    let (trace, span) = (bench.trace(), bench.view.after_start_up());
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for finding in findings {
            ui.separator();
            ui.horizontal_top(|ui| {
                ui.vertical(|ui| cost(ui, bench, finding));
                ui.vertical(|ui| words(ui, bench, finding));
            });
        }
        ui.separator();
        if findings.is_empty() {
            ui.label(why_no_findings(trace, span));
            if trace.diagnostics.iter().any(|(kind, ..)| kind.severity() != Severity::Note)
                && ui
                    .link("The trust report lists flaws that could hide something.")
                    .on_hover_text("Open the trust report")
                    .clicked()
            {
                bench.act(Action::ShowTrust);
            }
        }
        ui.horizontal_wrapped(|ui| {
            let range = Trimmed { span, asked: trace.clock.run };
            ui.weak(format!("{}, whatever the zoom and the filters.", describe_range(trace, range)));
            if ui.small_button("Copy findings").on_hover_text("Copy all of this as text").clicked() {
                ui.ctx().copy_text(findings_text(&bench.view.scope().filtered(Default::default()), range, findings));
            }
        });
        crate::ui::widgets::scroll_by_keys(ui);
    });
}

fn cost(ui: &mut egui::Ui, bench: &Bench, finding: &Finding) {
    let share = finding.ticks / bench.view.after_start_up().ticks() as f64;
    ui.set_width(COST_WIDTH);
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.label(RichText::new(bench.trace().clock.duration(finding.ticks as u64)).size(17.0))
        .on_hover_text("What it takes out of the time of an average rank that it concerns");
    let (bar, _) = ui.allocate_exact_size(vec2(COST_WIDTH - 10.0, 5.0), Sense::hover());
    ui.painter().rect_filled(bar, 2.0, rgba(bench.theme.rule));
    ui.painter().rect_filled(
        bar.with_max_x(bar.left() + bar.width() * share.min(1.0) as f32),
        2.0,
        rgba(bench.theme.warning),
    );
    ui.weak(describe_share(bench.trace(), bench.view.after_start_up(), finding))
        .on_hover_text("MPI_Init and MPI_Finalize do not count");
}

fn words(ui: &mut egui::Ui, bench: &mut Bench, finding: &Finding) {
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Wrap);
    if ui.link(RichText::new(&finding.title).size(15.0)).on_hover_text("Zoom to the worst instance").clicked() {
        let Instance { lane, span, item } = finding.worst;
        bench.apply(Command::Show(bench.view.zoom().framing(span)));
        bench.apply(Command::Select(None));
        bench.apply(Command::ShowLane(lane));
        bench.requests.push(match item {
            Some(item) => Request::Find { find: Box::new(move || Some(item)), go: false },
            None => Request::Point { lane, time: Some(span.tick_at(0.5)) },
        });
    }
    ui.add(Label::new(&finding.evidence));
    ui.add(Label::new(RichText::new(format!("Try: {}", finding.advice)).weak()));
    if let Some(doubts) = describe_doubts(&finding.doubts) {
        let label = Label::new(RichText::new(doubts).color(ui.visuals().warn_fg_color)).sense(Sense::click());
        if ui.add(label).on_hover_text("Open the trust report").clicked() {
            bench.act(Action::ShowTrust);
        }
    }
}
