//! A palette, and a field for any other colour.

use eframe::egui::{self, vec2};

use crate::legend::Colour;
use crate::ui::style::rgba;
use crate::ui::widgets::Field;

pub fn pick_colour(ui: &mut egui::Ui, hex_field: &mut Field, current: Colour) -> Option<Colour> {
    const HUES: [u32; 10] =
        [0xd62828, 0xf07f13, 0xf0d02b, 0x45a83f, 0x14a596, 0x2b7fd6, 0x6a4fd0, 0xd944b5, 0x8a5a33, 0x777d87];
    let mut picked = None;
    for (towards, share) in [(Colour::WHITE, 0.45), (Colour::WHITE, 0.0), (Colour::BLACK, 0.35)] {
        ui.horizontal(|ui| {
            for colour in HUES.map(|hue| Colour::rgb(hue).mixed(towards, share)) {
                let button = ui
                    .add(egui::Button::new("").fill(rgba(colour)).min_size(vec2(18.0, 18.0)))
                    .accessible_name(colour.hex());
                picked = button.on_hover_text(colour.hex()).clicked().then_some(colour).or(picked);
            }
        });
    }
    let parse = |typed: &str| Colour::from_hex(typed).ok_or("Type six hex digits.".into());
    let typed = ui.horizontal(|ui| hex_field.ui(ui, ["Or type", "#3f88c5"], 80.0, current.hex(), parse)).inner;
    hex_field.show_problem(ui);
    picked.or(typed)
}
