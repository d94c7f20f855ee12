//! The legend: groups and functions with their share of the visible time, and the switches that hide or colour them.

use eframe::egui::{self, Align2, FontId, Rect, Sense, vec2};

use super::colour_picker::pick_colour;
use crate::analysis::WaitKind;
use crate::legend::Colour;
use crate::query::profile::{FunctionProfile, with_hidden_functions};
use crate::query::waiting::kind_shares;
use crate::render::arrows::ArrowStyle;
use crate::render::font;
use crate::render::page::{SYMBOL_WIDTH, Symbol, group_shares};
use crate::render::scene::Scene;
use crate::render::waiting;
use crate::text;
use crate::trace::{Diagnostic, FunctionId, GroupId, RecordKind};
use crate::ui::bench::{Bench, Subject, toggle};
use crate::ui::canvas;
use crate::ui::job::{Latest, Same};
use crate::ui::style::{TEXT_SIZE, rgba};
use crate::ui::widgets::{Explained, Field, mark_focus, name_area};
use crate::view::{ColourBy, Paint};

const ROW_HEIGHT: f32 = 18.0;

#[derive(Clone, Copy)]
enum Entry {
    Group(GroupId, f64),
    Function(FunctionId, f64),
    Wait(WaitKind, f64),
    Gap,
    Symbol(Symbol, &'static str),
}

#[derive(Default)]
pub struct Legend {
    entries: Latest<(Subject, Same<Paint>), Vec<Entry>>,
    hex_field: Field,
}

fn entries(((scope, span), Same(paint)): (Subject, Same<Paint>)) -> Vec<Entry> {
    let (profile, diagnostics) = (with_hidden_functions(&scope, span), &scope.trace.diagnostics);
    let mut entries: Vec<_> =
        group_shares(&scope, &profile).into_iter().map(|(group, share)| Entry::Group(group, share)).collect();
    if paint.shows_waiting {
        entries.splice(
            ..0,
            kind_shares(&scope, span).into_iter().map(|(kind, share)| Entry::Wait(kind, share)).chain([Entry::Gap]),
        );
    }
    let trace = &*scope.trace;
    let occurs = |style: &ArrowStyle| match style {
        ArrowStyle::Blocking => trace.has_records(&[RecordKind::MpiSend]),
        ArrowStyle::NonBlocking => trace.has_records(&[RecordKind::MpiIsend, RecordKind::MpiIrecv]),
        ArrowStyle::Presumed => {
            diagnostics.count(Diagnostic::UnmatchedSend) > 0
                && trace.processes.iter().any(|own| own.has_unfinished_receives)
        }
        ArrowStyle::Unmatched => {
            diagnostics.count(Diagnostic::UnmatchedSend) + diagnostics.count(Diagnostic::UnmatchedReceive) > 0
        }
        ArrowStyle::Transfer => trace.has_records(&[RecordKind::RmaPut, RecordKind::RmaGet, RecordKind::RmaAtomic]),
        ArrowStyle::Thread => trace.has_records(&[RecordKind::ThreadTeamBegin, RecordKind::ThreadBegin]),
    };
    entries.push(Entry::Gap);
    entries.extend(
        ArrowStyle::ALL.into_iter().filter(occurs).map(|style| Entry::Symbol(Symbol::Arrow(style), style.name())),
    );
    entries.extend(trace.collectives.operations.first().map(|_| Entry::Symbol(Symbol::Band, "Collective")));
    entries.extend(
        Symbol::of_analysis(&scope, &paint)
            .chain(Symbol::on_lanes(trace))
            .map(|(symbol, name)| Entry::Symbol(symbol, name)),
    );
    entries.push(Entry::Gap);
    entries.dedup_by(|a, b| matches!((a, b), (Entry::Gap, Entry::Gap)));
    entries.extend(profile.iter().map(|&FunctionProfile { function, share, .. }| Entry::Function(function, share)));
    entries
}

impl Legend {
    pub fn ui(&mut self, ui: &mut egui::Ui, bench: &mut Bench) {
        ui.horizontal(|ui| {
            ui.label(egui::RichText::new("Legend").size(15.0));
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| ui.weak("share of the time"));
        });
        if let Some(shading) = bench.view.colouring().shading.as_ref().filter(|shading| shading.is_heat) {
            ui.horizontal(|ui| {
                symbol_row(
                    ui,
                    bench,
                    Symbol::Ramp,
                    &format!("{}, low to high", text::shortened(&shading.track.name, 20)),
                )
            });
        }
        let entries = bench
            .ask(&mut self.entries, (bench.subject(), Same(bench.view.paint().clone())), entries)
            .unwrap_or_default();
        if !entries.iter().any(|entry| matches!(entry, Entry::Function(..))) {
            ui.weak("No calls in this range.");
        }
        ui.spacing_mut().item_spacing = vec2(3.0, 0.0);
        ui.spacing_mut().interact_size.y = ROW_HEIGHT;
        egui::ScrollArea::vertical().id_salt("legend").auto_shrink(false).show_rows(
            ui,
            ROW_HEIGHT,
            entries.len(),
            |ui, rows| {
                for &entry in &entries[rows] {
                    ui.horizontal(|ui| match entry {
                        Entry::Group(group, share) => group_row(ui, bench, group, share),
                        Entry::Function(function, share) => {
                            _ = ui
                                .push_id(function, |ui| function_row(ui, bench, (function, share), &mut self.hex_field))
                        }
                        Entry::Wait(kind, share) => {
                            ui.add_space(ROW_HEIGHT + 3.0);
                            swatch(ui, waiting::colour_of(kind), Sense::hover());
                            share_bar(ui, bench, kind.title(), (waiting::colour_of(kind), share), Sense::hover());
                        }
                        Entry::Gap => {
                            _ = ui.painter().hline(
                                ui.max_rect().x_range(),
                                ui.max_rect().center().y,
                                (1.0, rgba(bench.theme.rule)),
                            )
                        }
                        Entry::Symbol(symbol, name) => symbol_row(ui, bench, symbol, name),
                    });
                }
            },
        );
    }
}

fn symbol_row(ui: &mut egui::Ui, bench: &Bench, symbol: Symbol, name: &str) {
    let (rect, mut sample) = (ui.allocate_space(vec2(SYMBOL_WIDTH + 8.0, ROW_HEIGHT)).1, Scene::default());
    symbol.draw(&mut sample, 2.0, ROW_HEIGHT / 2.0, &bench.theme);
    canvas::paint_shapes(ui.painter(), rect.min, &sample);
    ui.label(name);
}

/// Returns whether it was switched.
fn tick_box(ui: &mut egui::Ui, name: &str, mut is_shown: bool) -> bool {
    let response = ui
        .add(egui::Checkbox::without_text(&mut is_shown))
        .accessible_name(format!("Show {}", text::shortened(name, 80)));
    response.explained("Untick to hide it, and show its callers in its place").changed()
}

fn swatch(ui: &mut egui::Ui, colour: Colour, sense: Sense) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(vec2(14.0, ROW_HEIGHT), sense);
    ui.painter().rect_filled(Rect::from_center_size(rect.center(), vec2(12.0, 12.0)), 2.0, rgba(colour));
    response
}

/// The name and the share, over a bar that shows the share.
fn share_bar(
    ui: &mut egui::Ui,
    bench: &Bench,
    name: &str,
    (colour, share): (Colour, f64),
    sense: Sense,
) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), sense);
    let (painter, theme, font) = (ui.painter(), &bench.theme, FontId::proportional(TEXT_SIZE));
    painter.rect_filled(
        rect.shrink(1.0).with_max_x(rect.left() + 1.0 + rect.width() * share as f32),
        2.0,
        rgba(colour.with_opacity(0.2)),
    );
    let label = font::fitted(name, TEXT_SIZE, rect.width() - 52.0).unwrap_or_default();
    painter.text(rect.left_center() + vec2(4.0, 0.0), Align2::LEFT_CENTER, label, font.clone(), rgba(theme.text));
    painter.text(
        rect.right_center() - vec2(3.0, 0.0),
        Align2::RIGHT_CENTER,
        text::percent(share),
        font,
        rgba(theme.weak_text),
    );
    response
}

/// The same, as the switch that highlights.
fn name_and_share(
    ui: &mut egui::Ui,
    bench: &Bench,
    [name, description]: [&str; 2],
    share: (Colour, f64),
    is_lit: bool,
) -> egui::Response {
    let (response, theme) = (share_bar(ui, bench, name, share, Sense::click()), &bench.theme);
    name_area(&response, || format!("Highlight {}", text::shortened(name, 80)));
    mark_focus(ui, &response);
    if is_lit || response.hovered() {
        ui.painter().rect_stroke(
            response.rect,
            2.0,
            (1.0, rgba(if is_lit { theme.accent } else { theme.rule })),
            egui::StrokeKind::Inside,
        );
    }
    response.on_hover_ui(|ui| {
        _ = ui.label(
            [name, description, "Click to grey out the others"]
                .map(|line| text::shortened(line, 600))
                .join("\n")
                .replace("\n\n", "\n"),
        )
    })
}

fn group_row(ui: &mut egui::Ui, bench: &mut Bench, id: GroupId, share: f64) {
    let legend = &bench.view.scope().legend;
    let group = &legend.groups[id];
    if tick_box(ui, &group.name, !bench.view.filter().hidden_groups.contains(&id)) {
        bench.filter(|filter| toggle(&mut filter.hidden_groups, id));
    }
    swatch(ui, group.colour(), Sense::hover());
    if name_and_share(ui, bench, [&group.name, &group.description], (group.colour(), share), false).clicked() {
        let members = legend.group_of.ids().filter(|&function| legend.group_of[function] == id).collect();
        bench.colour(|own| own.highlighted = if own.highlighted == members { [].into() } else { members });
    }
}

fn function_row(ui: &mut egui::Ui, bench: &mut Bench, (function, share): (FunctionId, f64), hex_field: &mut Field) {
    let (name, colour, scope) =
        (bench.trace().functions[function].label(), bench.view.paint().colour_of[function], bench.view.scope());
    let group_is_shown = !scope.filter.hidden_groups.contains(&scope.legend.group_of[function]);
    if ui.add_enabled_ui(group_is_shown, |ui| tick_box(ui, name, scope.shows_function[function])).inner {
        bench.filter(|filter| toggle(&mut filter.hidden_functions, function));
    }
    let square = swatch(ui, colour, Sense::click()).on_hover_text("Pick this function's colour");
    mark_focus(ui, &square);
    name_area(&square, || format!("Colour of {}", text::shortened(name, 80)));
    egui::Popup::from_toggle_button_response(&square)
        .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
        .show(|ui| {
            let recorded = &*scope.trace.functions[function].name;
            if let Some(picked) = pick_colour(ui, hex_field, colour) {
                bench.colour(|own| {
                    own.picked.insert(recorded.into(), picked);
                    own.by = ColourBy::Function;
                });
            }
            if ui.button("Default colour").on_hover_text("Forget the picked colour").clicked() {
                bench.colour(|own| _ = own.picked.remove(recorded));
            }
        });
    let response = name_and_share(
        ui,
        bench,
        [name, &scope.legend.description_of[function]],
        (colour, share),
        bench.view.colouring().highlighted.contains(&function),
    );
    if response.clicked() {
        bench.colour(|own| toggle(&mut own.highlighted, function));
    }
    response.context_menu(|ui| bench.function_menu(ui, function));
}
