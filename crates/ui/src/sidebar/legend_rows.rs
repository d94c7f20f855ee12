//! The legend's rows, with the switches that hide, colour and highlight.

use std::collections::BTreeSet;

use eframe::egui::{self, Align2, FontId, Rect, Sense, vec2};
use model::query::Share;
use model::{Colour, FunctionId, GroupId, WaitKind, text};
use scene::{ColourBy, SYMBOL_WIDTH, Symbol, Theme, font, wait_colour};

use super::colour_picker::pick_colour;
use crate::canvas;
use crate::edit::toggle;
use crate::frame::FrameContext;
use crate::style::{TEXT_SIZE, rgba};
use crate::widgets::{Explained, Field, mark_focus, name_area};

pub const ROW_HEIGHT: f32 = 18.0;

/// A name and its share, over a bar that shows the share.
struct ShareBar<'a> {
    name: &'a str,
    colour: Colour,
    share: f64,
}

impl ShareBar<'_> {
    fn ui(&self, ui: &mut egui::Ui, theme: &Theme, sense: Sense) -> egui::Response {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), sense);
        let painter = ui.painter();
        let bar = rect.shrink(1.0).with_max_x(rect.left() + 1.0 + rect.width() * self.share as f32);
        painter.rect_filled(bar, 2.0, rgba(self.colour.with_opacity(0.2)));
        let font = FontId::proportional(TEXT_SIZE);
        let label = font::fitted(self.name, TEXT_SIZE, rect.width() - 52.0).unwrap_or_default();
        painter.text(rect.left_center() + vec2(4.0, 0.0), Align2::LEFT_CENTER, label, font.clone(), rgba(theme.text));
        let share = text::percent(self.share);
        painter.text(rect.right_center() - vec2(3.0, 0.0), Align2::RIGHT_CENTER, share, font, rgba(theme.weak_text));
        response
    }
}

struct HighlightSwitch<'a> {
    bar: ShareBar<'a>,
    description: &'a str,
    is_on: bool,
}

impl HighlightSwitch<'_> {
    fn ui(&self, ui: &mut egui::Ui, theme: &Theme) -> egui::Response {
        let response = self.bar.ui(ui, theme, Sense::click());
        name_area(&response, || format!("Highlight {}", text::shortened(self.bar.name, 80)));
        mark_focus(ui, &response);
        if self.is_on || response.hovered() {
            let colour = rgba(if self.is_on { theme.accent } else { theme.rule });
            ui.painter().rect_stroke(response.rect, 2.0, (1.0, colour), egui::StrokeKind::Inside);
        }
        response.on_hover_ui(|ui| {
            let lines = [self.bar.name, self.description, "Click to grey out the others"];
            ui.label(lines.map(|line| text::shortened(line, 600)).join("\n").replace("\n\n", "\n"));
        })
    }
}

/// Returns whether it was switched.
fn tick_box(ui: &mut egui::Ui, name: &str, mut is_shown: bool) -> bool {
    ui.add(egui::Checkbox::without_text(&mut is_shown))
        .accessible_name(format!("Show {}", text::shortened(name, 80)))
        .explained("Untick to hide it, and show its callers in its place")
        .changed()
}

fn swatch(ui: &mut egui::Ui, colour: Colour, sense: Sense) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(vec2(14.0, ROW_HEIGHT), sense);
    ui.painter().rect_filled(Rect::from_center_size(rect.center(), vec2(12.0, 12.0)), 2.0, rgba(colour));
    response
}

pub fn rule_row(ui: &egui::Ui, theme: &Theme) {
    ui.painter().hline(ui.max_rect().x_range(), ui.max_rect().center().y, (1.0, rgba(theme.rule)));
}

pub fn symbol_row(ui: &mut egui::Ui, theme: &Theme, symbol: Symbol, name: &str) {
    let (_, rect) = ui.allocate_space(vec2(SYMBOL_WIDTH + 8.0, ROW_HEIGHT));
    canvas::paint_symbol(ui.painter(), rect, 2.0, symbol, theme);
    // Counters' long names differ at their ends.
    let label = font::fitted_with_end(name, TEXT_SIZE, ui.available_width() - 2.0).unwrap_or_default();
    let response = ui.label(&label);
    if label != name {
        response.on_hover_text(name);
    }
}

/// It goes under a symbol's name.
pub fn remark_row(ui: &mut egui::Ui, words: &str) {
    ui.allocate_space(vec2(SYMBOL_WIDTH + 8.0, ROW_HEIGHT));
    ui.add(egui::Label::new(egui::RichText::new(words).weak()).truncate());
}

pub fn other_comms_row(ui: &mut egui::Ui, theme: &Theme, share: f64) {
    let colour = theme.dimmed(wait_colour(WaitKind::LateSender));
    ui.add_space(ROW_HEIGHT + 3.0);
    swatch(ui, colour, Sense::hover());
    ShareBar { name: "Other communicators", colour, share }.ui(ui, theme, Sense::hover());
}

pub fn wait_row(ui: &mut egui::Ui, theme: &Theme, Share { of: kind, share }: Share<WaitKind>) {
    let colour = wait_colour(kind);
    ui.add_space(ROW_HEIGHT + 3.0);
    swatch(ui, colour, Sense::hover());
    ShareBar { name: kind.title(), colour, share }.ui(ui, theme, Sense::hover());
}

pub fn group_row(ui: &mut egui::Ui, frame: &mut FrameContext, Share { of: id, share }: Share<GroupId>) {
    let legend = &frame.catalogue().legend;
    let group = &legend.groups[id];
    if tick_box(ui, &group.name, !frame.view.filter().hidden_groups.contains(&id)) {
        frame.filter(|filter| toggle(&mut filter.hidden_groups, id));
    }
    swatch(ui, group.colour, Sense::hover());
    let bar = ShareBar { name: &group.name, colour: group.colour, share };
    let switch = HighlightSwitch { bar, description: &group.description, is_on: false };
    if switch.ui(ui, &frame.theme).clicked() {
        let members = legend.group_of.indices().filter(|&function| legend.group_of[function] == id).collect();
        frame.colour(|colouring| {
            colouring.highlighted = if colouring.highlighted == members { BTreeSet::new() } else { members };
        });
    }
}

pub fn function_row(ui: &mut egui::Ui, frame: &mut FrameContext, share: Share<FunctionId>, hex_field: &mut Field) {
    let Share { of: function, share } = share;
    let view = frame.view;
    let legend = &view.catalogue().legend;
    let name = view.catalogue().functions[function].label();
    let colour = view.paint().colour_of[function];
    let group_is_shown = !view.filter().hidden_groups.contains(&legend.group_of[function]);
    if ui.add_enabled_ui(group_is_shown, |ui| tick_box(ui, name, view.shown().has_function[function])).inner {
        frame.filter(|filter| toggle(&mut filter.hidden_functions, function));
    }
    let square = swatch(ui, colour, Sense::click()).on_hover_text("Pick this function's colour");
    mark_focus(ui, &square);
    name_area(&square, || format!("Colour of {}", text::shortened(name, 80)));
    egui::Popup::from_toggle_button_response(&square)
        .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
        .show(|ui| colour_menu(ui, frame, function, hex_field));
    let switch = HighlightSwitch {
        bar: ShareBar { name, colour, share },
        description: &legend.description_of[function],
        is_on: view.colouring().highlighted.contains(&function),
    };
    let response = switch.ui(ui, &frame.theme);
    if response.clicked() {
        frame.colour(|colouring| toggle(&mut colouring.highlighted, function));
    }
    response.context_menu(|ui| frame.function_menu(ui, function));
}

fn colour_menu(ui: &mut egui::Ui, frame: &mut FrameContext, function: FunctionId, hex_field: &mut Field) {
    let name = &*frame.catalogue().functions[function].name;
    if let Some(picked) = pick_colour(ui, hex_field, frame.view.paint().colour_of[function]) {
        frame.colour(|colouring| {
            colouring.picked.insert(name.into(), picked);
            colouring.by = ColourBy::Function;
        });
    }
    if ui.button("Default colour").on_hover_text("Forget the picked colour").clicked() {
        frame.colour(|colouring| {
            colouring.picked.remove(name);
        });
    }
}
