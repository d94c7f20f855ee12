//! The pointer on the lane names: collapsing, expanding, moving, pinning and hiding.

use std::collections::BTreeSet;

use eframe::egui::{self, Pos2, Rect, Sense, pos2};
use model::{Catalogue, LaneId, Process, Topology, text};
use scene::{Branch, Command, Geometry, LaneNames, Row};

use super::viewport::Viewport;
use crate::edit::toggle;
use crate::frame::FrameContext;
use crate::style::rgba;
use crate::widgets::name_area;

/// Thinner rows have no name of their own, so a click on one enlarges them instead.
const THINNEST_NAMED: f32 = 9.0;
const COMFORTABLE_HEIGHT: f32 = 18.0;

/// Where the names are on screen.
pub struct NamesArea<'a> {
    pub rect: Rect,
    pub names: LaneNames,
    pub geometry: &'a Geometry,
}

/// The part of the tree that is under the pointer.
struct Hovered<'a> {
    row: &'a Row,
    rect: Rect,
    branch: Branch,
    is_thin: bool,
}

impl<'a> NamesArea<'a> {
    fn under(&self, catalogue: &Catalogue, pointer: Pos2) -> Option<Hovered<'a>> {
        let Geometry { layout, scroll, .. } = self.geometry;
        let top = self.rect.top();
        let index = layout.row_at(pointer.y - top, *scroll)?;
        let row = &layout.rows[index].row;
        let ys = layout.visible_extent(index, *scroll);
        Some(Hovered {
            row,
            rect: Rect::from_x_y_ranges(self.rect.x_range(), top + ys.start..=top + ys.end),
            branch: self.names.branch_at(catalogue, row, pointer.x - self.rect.left())?,
            is_thin: layout.lane_height < THINNEST_NAMED && row.level().is_none() && !row.is_pinned,
        })
    }
}

impl Hovered<'_> {
    fn lanes(&self, catalogue: &Catalogue) -> Vec<LaneId> {
        match self.branch {
            Branch::Node(node) => {
                let hosted = catalogue.processes.iter().filter(|process| process.node == Some(node));
                hosted.flat_map(Process::lane_ids).collect()
            }
            Branch::Process(process) => catalogue.processes[process].lane_ids().collect(),
            Branch::Lane(lane) => vec![lane],
        }
    }

    fn name(&self, catalogue: &Catalogue) -> String {
        match (self.branch, &self.row.lanes[..]) {
            (Branch::Node(node), _) => catalogue.nodes[node].name.to_string(),
            (_, &[only]) if self.is_thin => catalogue.lane_name(only),
            (_, &[first, .., last]) if self.is_thin => {
                format!("{} to {}", catalogue.lane_name(first), catalogue.lane_name(last))
            }
            (Branch::Process(id), _) => {
                let process = &catalogue.processes[id];
                format!("{} (rank {})", process.name, process.rank)
            }
            (Branch::Lane(lane), _) => {
                let Process { name, rank, .. } = catalogue.process_of(lane);
                let location = catalogue.location(lane);
                let events = text::counted(catalogue.lanes[lane].events, "event");
                format!("{name}, {} (rank {rank}, location {}, {events})", location.name, location.id)
            }
        }
    }

    fn tooltip(&self, catalogue: &Catalogue) -> String {
        let click = match self.branch {
            Branch::Node(_) => "collapse or open the node",
            _ if self.is_thin => "enlarge the lanes here",
            Branch::Process(_) => "collapse or open the process",
            Branch::Lane(_) => "show or fold its call stack",
        };
        format!("{}\nClick to {click}, drag to move, right-click for more", text::shortened(&self.name(catalogue), 300))
    }

    fn toggle(&self, frame: &mut FrameContext) {
        let process = frame.catalogue().location(self.row.lanes[0]).process;
        frame.arrange(|arrangement| match self.branch {
            Branch::Node(node) => toggle(&mut arrangement.collapsed_nodes, node),
            Branch::Lane(lane) if !arrangement.collapsed_processes.contains(&process) => {
                toggle(&mut arrangement.expanded, lane)
            }
            Branch::Lane(_) | Branch::Process(_) => toggle(&mut arrangement.collapsed_processes, process),
        });
    }
}

#[derive(Default)]
pub struct LaneTree {
    dragged: Option<Vec<LaneId>>,
    menu_for: Vec<LaneId>,
}

impl LaneTree {
    pub fn ui(&mut self, ui: &egui::Ui, frame: &mut FrameContext, area: &NamesArea, viewport: &mut Viewport) {
        let catalogue = frame.catalogue();
        let response = ui.interact(area.rect, ui.scope_id().with("names"), Sense::CLICK | Sense::DRAG);
        name_area(&response, || "Lane names".into());
        response.context_menu(|ui| lane_menu(ui, frame, &self.menu_for));
        if response.drag_started() {
            let held = ui.input(|input| input.pointer.press_origin()).and_then(|origin| area.under(catalogue, origin));
            self.dragged = held.map(|held| held.lanes(catalogue));
        }
        let dropped = self.dragged.take_if(|_| !response.dragged());
        let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
        let y = pointer.y - area.rect.top();
        viewport.scroll -= f64::from(ui.input(|input| input.smooth_scroll_delta().y));
        let zoom = ui.input(|input| input.zoom_delta());
        if zoom != 1.0 {
            frame.arrange(|arrangement| arrangement.lane_height = viewport.scale_lanes_at(zoom, y));
        }
        let Some(hovered) = area.under(catalogue, pos2(area.rect.x_range().clamp(pointer.x), pointer.y)) else {
            return;
        };
        let opacity = if response.dragged() { 0.4 } else { 0.14 };
        ui.painter().rect_filled(hovered.rect, 0.0, rgba(frame.theme.accent.with_opacity(opacity)));
        if let Some(lanes) = dropped {
            frame.apply(Command::MoveLanes { lanes, to: hovered.row.lanes[0] });
        }
        if response.secondary_clicked() {
            self.menu_for = hovered.lanes(catalogue);
        }
        if response.clicked() && hovered.is_thin && !matches!(hovered.branch, Branch::Node(_)) {
            let factor = COMFORTABLE_HEIGHT / area.geometry.layout.lane_height;
            frame.arrange(|arrangement| arrangement.lane_height = viewport.scale_lanes_at(factor, y));
        } else if response.clicked() {
            hovered.toggle(frame);
        }
        response.on_hover_text_at_pointer(hovered.tooltip(catalogue));
    }
}

pub fn lane_menu(ui: &mut egui::Ui, frame: &mut FrameContext, lanes: &[LaneId]) {
    let Some(first) = lanes.first() else { return };
    let arrangement = frame.view.arrangement();
    let noun = if lanes.len() > 1 { "lanes" } else { "lane" };
    let mut entry = |label: &str, hint: &str| ui.button(label).on_hover_text(hint).clicked();
    let expand = if arrangement.expanded.contains(first) { "Fold call stack" } else { "Show call stack" };
    if entry(expand, "A row for each level of calls") {
        frame.arrange(|arrangement| toggle_together(&mut arrangement.expanded, lanes));
    }
    let pin = if arrangement.pinned.contains(first) { "Unpin" } else { "Pin" };
    if entry(&format!("{pin} {noun}"), "Pinned lanes stay at the top") {
        frame.arrange(|arrangement| toggle_together(&mut arrangement.pinned, lanes));
    }
    if entry(&format!("Hide {noun}"), "A chip above the timeline undoes it") {
        frame.filter(|filter| filter.hidden_lanes.extend(lanes));
    }
}

/// The first lane decides for all.
fn toggle_together(set: &mut BTreeSet<LaneId>, lanes: &[LaneId]) {
    if lanes.first().is_some_and(|first| set.contains(first)) {
        for lane in lanes {
            set.remove(lane);
        }
    } else {
        set.extend(lanes);
    }
}
