//! What each entry of the command table does, and each request from a part of the window.

use std::collections::BTreeSet;

use model::query::{Match, Target, Towards};
use model::{CounterSets, Filter, Item, LaneCall, LaneId, Side, Span, Topology};
use scene::{Arrangement, ColourBy, Colouring, Command, Order};

use super::state::Session;
use crate::actions::Action;
use crate::dialogs::Prompt;
use crate::edit::{changed, toggle};
use crate::frame::Request;
use crate::lookup::{Effect, IfMissing, Lookup};
use crate::panels::Turn;
use crate::settings::Preferences;

const ZOOM_STEP: f64 = 1.4;
const PAN_STEP: f64 = 0.12;
const HEIGHT_STEP: f32 = 1.35;
/// In pages.
const SCROLL_STEP: f32 = 0.4;

impl Session {
    pub fn act(&mut self, action: Action, preferences: &mut Preferences) {
        if action.follows_selection() {
            self.queued.push_back(action);
            self.act_on_selection(preferences);
        } else {
            self.perform(action, preferences);
        }
    }

    /// Performs the queued actions, up to one whose outcome the next must wait for.
    pub(super) fn act_on_selection(&mut self, preferences: &mut Preferences) {
        while !self.run.is_selecting()
            && let Some(action) = self.queued.pop_front()
        {
            self.perform(action, preferences);
        }
    }

    pub(super) fn carry_out(&mut self, request: Request, preferences: &mut Preferences) {
        // A click that selects something else supersedes the keys that still wait.
        if matches!(request, Request::LookUp(_) | Request::View(Command::Select(_))) {
            self.queued.clear();
        }
        match request {
            Request::View(command) => self.run.apply(command),
            Request::Act(Action::RepairClocks) => self.for_the_window = Some(Action::RepairClocks),
            Request::Act(action) => self.act(action, preferences),
            Request::Glide(span) => self.glide(span),
            Request::LookUp(lookup) => self.run.look_up(lookup),
            Request::LookUpInSecondRun { function, effect } => {
                if let Some(comparison) = &mut self.comparison {
                    comparison.look_up(function, effect, &self.run.view);
                }
            }
            Request::Point { lane, time } => {
                self.run.apply(Command::ShowLane(lane));
                self.run.timeline.point_at(lane, time);
            }
            Request::ChooseCounters { group, set } => {
                choose_counters(&mut preferences.counter_sets, &group, set.clone());
                let sets = changed(self.run.view.counter_sets(), |sets| choose_counters(sets, &group, set));
                self.run.apply(Command::CounterSets(sets));
            }
            Request::ChangeClocks(change) => self.clock_change = Some(change),
            Request::SortLanesBy(function) => self.run.sort_lanes_by(function),
            Request::SaveTable { name, table } => self.save_table(name, table),
        }
    }

    fn perform(&mut self, action: Action, preferences: &mut Preferences) {
        let zoom = self.run.view.zoom();
        let anchor = self.run.timeline.zoom_anchor();
        match action {
            Action::SavePicture => self.save_picture(),
            Action::Export => self.export(),

            Action::ShowAll => self.run.apply(Command::Show(zoom.whole())),
            Action::SkipStartUp => self.skip_start_up(),
            Action::ZoomIn => self.glide(zoom.scaled(1.0 / ZOOM_STEP, anchor)),
            Action::ZoomOut => self.glide(zoom.scaled(ZOOM_STEP, anchor)),
            Action::PanLeft => self.glide(zoom.panned(zoom.span(), -PAN_STEP)),
            Action::PanRight => self.glide(zoom.panned(zoom.span(), PAN_STEP)),
            Action::UndoZoom => self.run.apply(Command::UndoZoom),
            Action::RedoZoom => self.run.apply(Command::RedoZoom),
            Action::FrameSelection => self.run.apply(Command::FrameSelection),
            Action::ClearSelection if self.shows_trust => self.shows_trust = false,
            Action::ClearSelection => self.clear_selection(),
            Action::ClearFilters => self.run.apply(Command::Filter(Filter::default())),
            Action::ToggleSidebar => preferences.shows_sidebar ^= true,
            Action::TogglePanels => preferences.shows_panels ^= true,
            Action::NextPanel => self.turn_panel(Turn::Next, preferences),
            Action::PreviousPanel => self.turn_panel(Turn::Previous, preferences),

            Action::Search => self.toolbar.focus_search(),
            Action::NextMatch => self.go_to_match(Match::Next { after: self.visible_selected_call() }),
            Action::PreviousMatch => self.go_to_match(Match::Previous { before: self.visible_selected_call() }),
            Action::LongestMatch => self.go_to_match(Match::Longest),
            Action::TypeRange => self.toolbar.focus_range(),
            Action::SelectEarlier => self.select_neighbour(Towards::Earlier),
            Action::SelectLater => self.select_neighbour(Towards::Later),
            Action::SelectAbove => self.select_neighbour(Towards::Up),
            Action::SelectBelow => self.select_neighbour(Towards::Down),
            Action::Measure => self.measure_to_selection(),
            Action::ToSender => self.follow_message(Side::Send),
            Action::ToReceiver => self.follow_message(Side::Receive),
            Action::JumpBack => self.run.apply(Command::JumpBack),
            Action::AddBookmark => self.bookmark_prompt = Some(Prompt::new(String::new())),

            Action::FitLanes => self.arrange(|arrangement| arrangement.lane_height = None),
            Action::TallerLanes => self.scale_lanes(HEIGHT_STEP),
            Action::ShorterLanes => self.scale_lanes(1.0 / HEIGHT_STEP),
            Action::ScrollUp => self.run.timeline.viewport.scroll_pages(-SCROLL_STEP),
            Action::ScrollDown => self.run.timeline.viewport.scroll_pages(SCROLL_STEP),
            Action::ToggleStack => self.with_selected_lane(Self::toggle_stack),
            Action::ToggleProcess => self.with_selected_lane(Self::toggle_process),
            Action::TogglePin => self.with_selected_lane(Self::toggle_pin),
            Action::HideLane => self.with_selected_lane(Self::hide_lane),
            Action::MoveLaneUp => self.with_selected_lane(|session, lane| session.move_lane(lane, -1)),
            Action::MoveLaneDown => self.with_selected_lane(|session, lane| session.move_lane(lane, 1)),
            Action::CollapseProcesses => self.collapse_processes(),
            Action::CollapseNodes => self.collapse_nodes(),
            Action::OrderByNode => self.arrange(|arrangement| arrangement.order = Order::Node),
            Action::OrderByRank => self.arrange(|arrangement| arrangement.order = Order::Rank),
            Action::ResetLanes => self.run.apply(Command::Arrange(Arrangement::default())),

            Action::ToCause => self.go_to_cause(),
            Action::ToggleWaiting => self.colour(toggle_waiting),
            Action::TogglePath => self.colour(|colouring| colouring.shows_critical_path ^= true),
            Action::ToggleSteps => self.shows_steps ^= true,
            Action::StopComparing => self.stop_comparing(),
            Action::Analyse => self.analyst.start(),
            Action::StopAnalysis => self.analyst.stop(),
            Action::ShowTrust => self.shows_trust ^= true,

            // The window itself does these.
            Action::Compare
            | Action::RepairClocks
            | Action::BuildIndex
            | Action::ToggleTimes
            | Action::Open
            | Action::OpenPath
            | Action::OpenExample
            | Action::Close
            | Action::Quit
            | Action::ShowKeys => {}
        }
    }

    fn arrange(&mut self, change: impl FnOnce(&mut Arrangement)) {
        self.run.apply(Command::Arrange(changed(self.run.view.arrangement(), change)));
    }

    fn colour(&mut self, change: impl FnOnce(&mut Colouring)) {
        self.run.apply(Command::Colour(changed(self.run.view.colouring(), change)));
    }

    fn skip_start_up(&mut self) {
        let view = &self.run.view;
        let of_both = self.comparison.as_ref().map(|comparison| comparison.after_start_up(view));
        self.run.apply(Command::Show(of_both.unwrap_or(view.catalogue().after_start_up)));
    }

    fn clear_selection(&mut self) {
        self.queued.clear();
        self.run.timeline.clear_marks();
        self.run.apply(Command::Select(None));
        self.run.apply(Command::Measure(None));
        self.colour(|colouring| {
            colouring.highlighted.clear();
            colouring.search.text.clear();
        });
    }

    fn turn_panel(&self, turn: Turn, preferences: &mut Preferences) {
        preferences.tab = self.panels.tabs.beside(preferences.tab, turn);
        preferences.shows_panels = true;
    }

    fn selected_call(&self) -> Option<LaneCall> {
        if let Item::Call(call) = self.run.view.selected()? { Some(call) } else { None }
    }

    fn visible_selected_call(&self) -> Option<LaneCall> {
        self.selected_call().filter(|selected| selected.call.span.touches(self.run.view.span()))
    }

    /// A lookup that starts from the visible range.
    fn lookup(&self, target: Target) -> Lookup {
        Lookup::new(self.run.view.subject(self.run.view.span()), target, Effect::Reveal)
    }

    fn go_to_match(&mut self, which: Match) {
        let found = self.run.view.paint().found.clone();
        let functions = found.and_then(Result::ok).unwrap_or_default();
        self.run.look_up(self.lookup(Target::Match { functions, which }));
    }

    fn select_neighbour(&mut self, towards: Towards) {
        let target = Target::Neighbour { from: self.selected_call(), towards, lanes: self.run.view.lanes_in_order() };
        self.run.look_up(self.lookup(target));
    }

    fn follow_message(&mut self, to: Side) {
        if let Some(question) = self.run.view.follow_question(to) {
            let lookup = Lookup::new(question.subject, question.target, Effect::Reveal);
            self.run.look_up(Lookup { if_missing: IfMissing::Ignore, ..lookup });
        }
    }

    fn go_to_cause(&mut self) {
        if let Some(wait) = self.run.view.selected_wait() {
            self.run.look_up(self.lookup(Target::Upstream(wait)));
        }
    }

    fn measure_to_selection(&mut self) {
        let view = &self.run.view;
        let spans = [view.selection().map(|selection| selection.span), view.measured()];
        let both = spans.into_iter().flatten().reduce(Span::union);
        self.run.apply(Command::Measure(both.filter(|span| span.ticks() > 0)));
    }

    fn scale_lanes(&mut self, factor: f32) {
        let height = self.run.timeline.viewport.scale_lanes(factor);
        self.arrange(|arrangement| arrangement.lane_height = height);
    }

    /// The lane stays on screen, wherever the change puts it.
    fn with_selected_lane(&mut self, change: impl FnOnce(&mut Self, LaneId)) {
        if let Some(lane) = self.run.view.selected_lane() {
            change(self, lane);
            self.run.timeline.viewport.scroll_to(Some(lane));
        }
    }

    fn toggle_stack(&mut self, lane: LaneId) {
        self.arrange(|arrangement| toggle(&mut arrangement.expanded, lane));
    }

    fn toggle_process(&mut self, lane: LaneId) {
        let process = self.run.view.catalogue().location(lane).process;
        self.arrange(|arrangement| toggle(&mut arrangement.collapsed_processes, process));
    }

    fn toggle_pin(&mut self, lane: LaneId) {
        self.arrange(|arrangement| toggle(&mut arrangement.pinned, lane));
    }

    fn hide_lane(&mut self, lane: LaneId) {
        let mut filter = self.run.view.filter().clone();
        filter.hidden_lanes.insert(lane);
        self.run.apply(Command::Filter(filter));
        self.run.apply(Command::Select(None));
    }

    fn move_lane(&mut self, lane: LaneId, places: isize) {
        let lanes = self.run.view.lanes_in_order();
        let place = lanes.iter().position(|&other| other == lane).and_then(|place| place.checked_add_signed(places));
        if let Some(&to) = place.and_then(|place| lanes.get(place)) {
            self.run.apply(Command::MoveLanes { lanes: vec![lane], to });
        }
    }

    fn collapse_processes(&mut self) {
        let processes = self.run.view.catalogue().processes.indices().collect();
        self.arrange(|arrangement| {
            arrangement.collapsed_processes = processes;
            arrangement.collapsed_nodes.clear();
        });
    }

    fn collapse_nodes(&mut self) {
        let nodes = self.run.view.catalogue().processes.iter().filter_map(|process| process.node).collect();
        self.arrange(|arrangement| arrangement.collapsed_nodes = nodes);
    }
}

fn toggle_waiting(colouring: &mut Colouring) {
    colouring.by = if colouring.by == ColourBy::Waiting { ColourBy::Function } else { ColourBy::Waiting };
}

fn choose_counters(sets: &mut CounterSets, group: &str, set: Option<BTreeSet<String>>) {
    match set {
        Some(set) => sets.insert(group.into(), set),
        None => sets.remove(group),
    };
}
