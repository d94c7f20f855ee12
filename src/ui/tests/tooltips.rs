use super::*;
use egui::Role;
use egui_kittest::kittest::NodeT;

/// Those that only open a list of entries, and the painted areas, whose tooltips depend on what is under the pointer.
const SELF_EXPLAINING: [&str; 15] = [
    "File",
    "View",
    "Go",
    "Lanes",
    "Analysis",
    "Help",
    "Scale",
    "Open recent",
    "Timeline",
    "Lane names",
    "Scroll bar",
    "Flame graph",
    "Heat map",
    "Messages by size",
    "Its calls by length",
];

/// Hovers over each control that is not in `seen`, and returns those that show no tooltip.
fn unexplained(window: &mut Window, seen: &mut std::collections::BTreeSet<String>) -> Vec<String> {
    let roles = [Role::Button, Role::CheckBox, Role::RadioButton, Role::Link, Role::TextInput, Role::SpinButton];
    let controls = window.harness.query_all_by(|node| roles.contains(&node.role()));
    let controls: Vec<_> = controls
        .map(|node| (node.accesskit_node().label().unwrap_or_default(), node.accesskit_node().locate().0, node.rect()))
        .collect();
    let mut lacking = Vec::new();
    for (name, id, rect) in controls {
        let is_excused = SELF_EXPLAINING.iter().any(|own| name.split([',', '⏵']).next().unwrap().trim() == *own);
        if is_excused || name.starts_with("Exclusive time per rank") || seen.contains(&name) {
            continue;
        }
        window.harness.remove_cursor();
        window.harness.run_steps(2);
        window.harness.hover_at(rect.left_center() + egui::vec2(4.0, 0.0));
        window.harness.run_steps(12);
        // Tables and lists run on beyond their frames.
        if !window
            .harness
            .ctx
            .interaction_snapshot(|own| own.contains_pointer.iter().any(|own| own.accesskit_id() == id))
        {
            continue;
        }
        seen.insert(name.clone());
        let layers = window.harness.ctx.memory(|memory| memory.areas().visible_layer_ids());
        lacking.extend((!layers.iter().any(|layer| layer.order == egui::Order::Tooltip)).then_some(name));
    }
    lacking
}

#[test]
fn every_control_has_a_tooltip() {
    let mut seen = Default::default();
    let mut lacking = unexplained(&mut Window::empty(), &mut seen);
    let mut window = Window::showing(&synthetic::medley());
    window.press_with(Modifiers::SHIFT, Key::ArrowRight);
    for _ in 0..15 {
        lacking.extend(unexplained(&mut window, &mut seen));
        window.press_with(Modifiers::COMMAND, Key::PageDown);
    }
    for opener in [
        "File",
        "View",
        "Go",
        "Lanes",
        "Analysis",
        "Help",
        "Communicator: all ▾",
        "Filter ▾",
        "Colour: function ▾",
        "Bookmarks ▾",
        "More ▾",
    ] {
        window.click(opener);
        lacking.extend(unexplained(&mut window, &mut seen));
        window.click(opener);
    }
    assert!(seen.len() > 150, "only {} controls were found", seen.len());
    assert_eq!(lacking, [""; 0]);
}
