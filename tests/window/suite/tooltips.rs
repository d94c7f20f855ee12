use std::collections::BTreeSet;

use eframe::egui::accesskit::NodeId;
use eframe::egui::{self, Key, Modifiers, Rect, Role};
use egui_kittest::kittest::{NodeT, Queryable};

use super::driver::Window;

const MENUS: [&str; 6] = ["File", "View", "Go", "Lanes", "Analysis", "Help"];
const DROPDOWNS: [&str; 5] = ["Communicator: all ▾", "Filter ▾", "Colour: function ▾", "Bookmarks ▾", "More ▾"];
const SUBMENUS: [&str; 2] = ["Scale", "Open recent"];
/// Their tooltips depend on what is under the pointer.
const PAINTED_AREAS: [&str; 7] =
    ["Timeline", "Lane names", "Scroll bar", "Flame graph", "Heat map", "Messages by size", "Its calls by length"];

struct Control {
    name: String,
    id: NodeId,
    rect: Rect,
}

impl Control {
    fn all_in(window: &Window) -> Vec<Control> {
        let roles = [Role::Button, Role::CheckBox, Role::RadioButton, Role::Link, Role::TextInput, Role::SpinButton];
        let control = |node: egui_kittest::Node| {
            let (id, _) = node.accesskit_node().locate();
            Control { name: node.accesskit_node().label().unwrap_or_default(), id, rect: node.rect() }
        };
        window.harness.query_all_by(|node| roles.contains(&node.role())).map(control).collect()
    }

    fn needs_no_tooltip(&self) -> bool {
        let start = self.name.split([',', '⏵']).next().unwrap().trim();
        MENUS.contains(&start)
            || SUBMENUS.contains(&start)
            || PAINTED_AREAS.contains(&start)
            || start.starts_with("Exclusive time per rank")
    }
}

#[derive(Default)]
struct Survey {
    seen: BTreeSet<String>,
    without_tooltip: Vec<String>,
}

impl Survey {
    /// Hovers over each control that it has not seen yet.
    fn visit(&mut self, window: &mut Window) {
        for control in Control::all_in(window) {
            if control.needs_no_tooltip() || self.seen.contains(&control.name) {
                continue;
            }
            window.harness.remove_cursor();
            window.harness.run_steps(2);
            window.harness.hover_at(control.rect.left_center() + egui::vec2(4.0, 0.0));
            window.harness.run_steps(12);
            let context = &window.harness.ctx;
            let under_pointer = context.interaction_snapshot(|snapshot| snapshot.contains_pointer.clone());
            // Tables and lists run on beyond their frames.
            if !under_pointer.iter().any(|id| id.accesskit_id() == control.id) {
                continue;
            }
            self.seen.insert(control.name.clone());
            let layers = context.memory(|memory| memory.areas().visible_layer_ids());
            if !layers.iter().any(|layer| layer.order == egui::Order::Tooltip) {
                self.without_tooltip.push(control.name);
            }
        }
    }
}

#[test]
fn every_control_has_a_tooltip() {
    let mut survey = Survey::default();
    survey.visit(&mut Window::empty());
    let mut window = Window::showing(&synthetic::medley());
    window.press_with(Modifiers::SHIFT, Key::ArrowRight);
    for _ in 0..16 {
        survey.visit(&mut window);
        window.press_with(Modifiers::COMMAND, Key::PageDown);
    }
    for opener in MENUS.into_iter().chain(DROPDOWNS) {
        window.click(opener);
        survey.visit(&mut window);
        window.click(opener);
    }
    assert!(survey.seen.len() > 150, "only {} controls were found", survey.seen.len());
    assert_eq!(survey.without_tooltip, [""; 0]);
}
