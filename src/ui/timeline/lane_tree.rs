//! The pointer on the lane names: collapsing, expanding, moving, pinning and hiding.

use eframe::egui::{self, Rect, Sense};

use super::Timeline;
use crate::render::Geometry;
use crate::render::names::{Branch, Columns};
use crate::text;
use crate::trace::{LaneId, Trace};
use crate::ui::bench::{Bench, toggle};
use crate::ui::style::rgba;
use crate::ui::widgets::name_area;
use crate::view::{Command, Row};

/// Thinner rows have no name of their own, so a click on one enlarges them instead.
const THINNEST_NAMED: f32 = 9.0;
const COMFORTABLE_HEIGHT: f32 = 18.0;

#[derive(Default)]
pub struct LaneTree {
    dragged: Option<Vec<LaneId>>,
    menu_for: Vec<LaneId>,
}

fn lanes_of(trace: &Trace, branch: Branch) -> Vec<LaneId> {
    match branch {
        Branch::Node(node) => {
            trace.processes.iter().filter(|own| own.node == Some(node)).flat_map(|own| own.lane_ids()).collect()
        }
        Branch::Process(process) => trace.processes[process].lane_ids().collect(),
        Branch::Lane(lane) => vec![lane],
    }
}

fn describe(trace: &Trace, row: &Row, branch: Branch, is_thin: bool) -> String {
    let (first, last) = (row.lanes[0], row.lanes[row.lanes.len() - 1]);
    let (what, click) = match branch {
        Branch::Node(node) => (trace.nodes[node].name.to_string(), "collapse or open the node"),
        _ if is_thin && first != last => {
            (format!("{} to {}", trace.lane_name(first), trace.lane_name(last)), "enlarge the lanes here")
        }
        _ if is_thin => (trace.lane_name(first), "enlarge the lanes here"),
        Branch::Process(id) => (
            format!("{} (rank {})", trace.processes[id].name, trace.processes[id].rank),
            "collapse or open the process",
        ),
        Branch::Lane(lane) => {
            let (own, process) = (&trace.lanes[lane], trace.process_of(lane));
            let facts =
                format!("rank {}, location {}, {}", process.rank, own.location.id, text::counted(own.events, "event"));
            (format!("{}, {} ({facts})", process.name, own.location.name), "show or fold its call stack")
        }
    };
    format!("{}\nClick to {click}, drag to move, right-click for more", text::shortened(&what, 300))
}

pub fn lane_menu(ui: &mut egui::Ui, bench: &mut Bench, lanes: &[LaneId]) {
    let Some(first) = lanes.first() else { return };
    let (arrangement, noun) = (bench.view.arrangement(), if lanes.len() > 1 { "lanes" } else { "lane" });
    let set = |all: &mut std::collections::BTreeSet<LaneId>| match all.contains(first) {
        true => lanes.iter().for_each(|lane| _ = all.remove(lane)),
        false => all.extend(lanes),
    };
    if ui
        .button(if arrangement.expanded.contains(first) { "Fold call stack" } else { "Show call stack" })
        .on_hover_text("A row for each level of calls")
        .clicked()
    {
        bench.arrange(|own| set(&mut own.expanded));
    }
    if ui
        .button(format!("{} {noun}", if arrangement.pinned.contains(first) { "Unpin" } else { "Pin" }))
        .on_hover_text("Pinned lanes stay at the top")
        .clicked()
    {
        bench.arrange(|own| set(&mut own.pinned));
    }
    if ui.button(format!("Hide {noun}")).on_hover_text("A chip above the timeline undoes it").clicked() {
        bench.filter(|filter| filter.hidden_lanes.extend(lanes));
    }
}

impl Timeline {
    pub(super) fn names_ui(
        &mut self,
        ui: &mut egui::Ui,
        bench: &mut Bench,
        (rect, columns): (Rect, Columns),
        geometry: &Geometry,
    ) {
        let (trace, layout) = (bench.trace(), &geometry.layout);
        let response = ui.interact(rect, ui.scope_id().with("names"), Sense::CLICK | Sense::DRAG);
        name_area(&response, || "Lane names".into());
        response.context_menu(|ui| lane_menu(ui, bench, &self.lane_tree.menu_for));
        let under = |pointer: egui::Pos2| {
            let index = layout.row_at(pointer.y - rect.top(), geometry.scroll)?;
            Some((index, columns.branch_at(trace, &layout.rows[index].row, pointer.x - rect.left())?))
        };
        if response.drag_started() {
            self.lane_tree.dragged = ui
                .input(|input| input.pointer.press_origin())
                .and_then(under)
                .map(|(_, branch)| lanes_of(trace, branch));
        }
        let dropped = self.lane_tree.dragged.take_if(|_| !response.dragged());
        let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
        let y = pointer.y - rect.top();
        let (zoom, wheel) = ui.input(|input| (input.zoom_delta(), input.smooth_scroll_delta().y));
        self.scroll -= f64::from(wheel);
        if zoom != 1.0 {
            let height = self.scale_lanes_at(zoom, y);
            bench.arrange(|own| own.lane_height = height);
        }
        let Some((index, branch)) = under(egui::pos2(rect.x_range().clamp(pointer.x), pointer.y)) else { return };
        let (row, ys) = (&layout.rows[index].row, layout.visible_extent(index, geometry.scroll));
        let lit = Rect::from_x_y_ranges(rect.x_range(), rect.top() + ys.start..=rect.top() + ys.end);
        ui.painter().rect_filled(
            lit,
            0.0,
            rgba(bench.theme.accent.with_opacity(if response.dragged() { 0.4 } else { 0.14 })),
        );
        if let Some(lanes) = dropped {
            bench.apply(Command::MoveLanes { lanes, to: row.lanes[0] });
        }
        if response.secondary_clicked() {
            self.lane_tree.menu_for = lanes_of(trace, branch);
        }
        let is_thin = layout.lane_height < THINNEST_NAMED && row.level().is_none() && !row.is_pinned;
        if response.clicked() {
            match branch {
                Branch::Node(node) => bench.arrange(|own| toggle(&mut own.collapsed_nodes, node)),
                _ if is_thin => {
                    let height = self.scale_lanes_at(COMFORTABLE_HEIGHT / layout.lane_height, y);
                    bench.arrange(|own| own.lane_height = height);
                }
                Branch::Lane(lane)
                    if !bench.view.arrangement().collapsed_processes.contains(&trace.lanes[lane].location.process) =>
                {
                    bench.arrange(|own| toggle(&mut own.expanded, lane));
                }
                _ => bench
                    .arrange(|own| toggle(&mut own.collapsed_processes, trace.lanes[row.lanes[0]].location.process)),
            }
        }
        response.on_hover_text_at_pointer(describe(trace, row, branch, is_thin));
    }
}
