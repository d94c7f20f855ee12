//! What the colours stand for, and what a row of several lanes shows.

use eframe::egui;
use scene::{Blend, ColourBy};

use crate::frame::FrameContext;
use crate::widgets::{Dropdown, Explained};

pub fn menu(ui: &mut egui::Ui, frame: &mut FrameContext) {
    let label = match frame.view.colouring().by {
        ColourBy::Function => "Colour: function",
        ColourBy::Group => "Colour: group",
        ColourBy::Waiting => "Colour: waiting",
    };
    Dropdown::new(label, "What the colours stand for").show(ui, |ui| entries(ui, frame));
}

fn entries(ui: &mut egui::Ui, frame: &mut FrameContext) {
    let colouring = frame.view.colouring();
    let mut choice = |by: ColourBy, label: &str, hint: &str| {
        if ui.radio(colouring.by == by, label).on_hover_text(hint).clicked() {
            frame.colour(|colouring| colouring.by = by);
            ui.close();
        }
    };
    choice(ColourBy::Function, "By function", "Each function has a shade of its group's colour");
    choice(ColourBy::Group, "By group", "One colour each for MPI, OpenMP, user code and so on");
    choice(ColourBy::Waiting, "By kind of waiting", "Waiting in colour, over greyed calls");
    ui.separator();
    ui.weak("To pick a function's colour, click its square in the legend.");
    let forget = ui.add_enabled(!colouring.picked.is_empty(), egui::Button::new("Forget the picked colours"));
    if forget.explained("Give every function its default colour").clicked() {
        frame.colour(|colouring| colouring.picked.clear());
    }
}

pub fn blend(ui: &mut egui::Ui, frame: &mut FrameContext) {
    ui.separator();
    ui.label("Shared rows show");
    let mut choice = |blend: Blend, label: &str, hint: &str| {
        if ui.selectable_label(frame.view.colouring().blend == blend, label).on_hover_text(hint).clicked() {
            frame.colour(|colouring| colouring.blend = blend);
        }
    };
    choice(Blend::Sum, "the sum", "Each row sums its lanes");
    choice(
        Blend::LeastMpi,
        "least MPI",
        "Each row shows its lane with the least time in MPI, so a rank that the others wait for stands out",
    );
    choice(Blend::MostMpi, "most MPI", "Each row shows its lane with the most time in MPI");
}
