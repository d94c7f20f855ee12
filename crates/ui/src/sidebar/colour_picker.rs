//! A palette, and a field for any other colour.

use eframe::egui::{self, vec2};
use model::Colour;

use crate::style::rgba;
use crate::typed::TypedError;
use crate::widgets::{Field, FieldLook};

const HUES: [u32; 10] =
    [0xd62828, 0xf07f13, 0xf0d02b, 0x45a83f, 0x14a596, 0x2b7fd6, 0x6a4fd0, 0xd944b5, 0x8a5a33, 0x777d87];

pub fn pick_colour(ui: &mut egui::Ui, hex_field: &mut Field, current: Colour) -> Option<Colour> {
    let light = hues(ui, Colour::WHITE, 0.45);
    let plain = hues(ui, Colour::WHITE, 0.0);
    let dark = hues(ui, Colour::BLACK, 0.35);
    let look = FieldLook { name: "Or type", example: "#3f88c5", width: 80.0 };
    let parse = |typed: &str| Colour::from_hex(typed).ok_or(TypedError::Colour);
    let typed = ui.horizontal(|ui| hex_field.ui(ui, look, current.hex(), parse)).inner;
    hex_field.show_problem(ui);
    light.or(plain).or(dark).or(typed)
}

/// A row of buttons, each `share` of the way from a hue to `towards`.
fn hues(ui: &mut egui::Ui, towards: Colour, share: f32) -> Option<Colour> {
    let mut picked = None;
    ui.horizontal(|ui| {
        for colour in HUES.map(|hue| Colour::rgb(hue).mixed(towards, share)) {
            let button = ui.add(egui::Button::new("").fill(rgba(colour)).min_size(vec2(18.0, 18.0)));
            if button.accessible_name(colour.hex()).on_hover_text(colour.hex()).clicked() {
                picked = Some(colour);
            }
        }
    });
    picked
}
