//! What each entry of the command table does, and each request from a part of the window.

use std::collections::BTreeSet;

use model::query::{Match, Target, Towards};
use model::{CounterSets, Filter, Item, LaneCall, LaneId, Side, Span, Topology};
use scene::{Arrangement, ColourBy, Colouring, Command, Order, Run};

use super::state::Session;
use crate::actions::Action;
use crate::dialogs::Prompt;
use crate::edit::{changed, toggle};
use crate::frame::Request;
use crate::lookup::{Effect, IfMissing, Lookup};
use crate::panels::Turn;
use crate::run_pane::RunPane;
use crate::settings::{Preferences, Tab};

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
        while !self.pane().is_selecting()
            && let Some(action) = self.queued.pop_front()
        {
            self.perform(action, preferences);
        }
    }

    pub(super) fn carry_out(&mut self, run: Run, request: Request, preferences: &mut Preferences) {
        // A click that selects something else supersedes the keys that still wait.
        if matches!(request, Request::LookUp(_) | Request::View(Command::Select(_))) {
            self.queued.clear();
            self.active = run;
        }
        match request {
            Request::View(command) => self.pane_of(run).apply(command),
            Request::Act(action @ (Action::RepairClocks | Action::JoinNumbered | Action::BuildIndex)) => {
                self.for_the_window = Some(action)
            }
            Request::Act(action) => self.act(action, preferences),
            Request::Glide(span) => {
                let of_second = self.comparison.as_ref().filter(|_| run == Run::Second);
                self.glide(of_second.map_or(span, |comparison| comparison.in_first(span, &self.run.view)))
            }
            Request::LookUp(lookup) => self.pane_of(run).look_up(lookup),
            Request::LookUpInSecondRun { function, effect } => {
                if let Some(comparison) = &mut self.comparison {
                    let lookup = Lookup::new(comparison.subject(&self.run.view), Target::Function(function), effect);
                    comparison.second.look_up(lookup);
                    self.active = Run::Second;
                }
            }
            Request::Point { lane, time } => {
                self.pane_of(run).apply(Command::ShowLane(lane));
                self.pane_of(run).timeline.point_at(lane, time);
            }
            Request::ChooseCounters { group, set } => {
                choose_counters(&mut preferences.counter_sets, &group, set.clone());
                for pane in self.panes() {
                    let sets = changed(pane.view.counter_sets(), |sets| choose_counters(sets, &group, set.clone()));
                    pane.apply(Command::CounterSets(sets));
                }
            }
            Request::ChangeClocks(change) => self.clock_change = Some(change),
            Request::SortLanesBy(function) => self.pane_of(run).sort_lanes_by(function),
            Request::SaveTable { name, table } => self.save_table(run, name, table),
        }
    }

    fn perform(&mut self, action: Action, preferences: &mut Preferences) {
        let anchor = self.panes().find_map(|pane| pane.timeline.pointer_share()).unwrap_or(0.5);
        let zoom = self.run.view.zoom();
        match action {
            Action::SavePicture => self.save_picture(),
            Action::SaveReport => self.save_report(),
            Action::SaveView => self.save_view(),
            Action::CopyCommand => self.copy_command(),
            Action::Export => self.export(),

            Action::ShowAll => self.run.apply(Command::Show(zoom.whole())),
            Action::SkipStartUp => self.skip_start_up(),
            Action::PreviousStep => self.show_step(|steps, span| steps.iter().rfind(|step| step.start < span.start)),
            Action::NextStep => self.show_step(|steps, span| {
                steps.iter().find(|step| step.start > span.start || (step.start == span.start && step.end < span.end))
            }),
            Action::ZoomIn => self.glide(zoom.scaled(1.0 / ZOOM_STEP, anchor)),
            Action::ZoomOut => self.glide(zoom.scaled(ZOOM_STEP, anchor)),
            Action::PanLeft => self.glide(zoom.panned(zoom.span(), -PAN_STEP)),
            Action::PanRight => self.glide(zoom.panned(zoom.span(), PAN_STEP)),
            Action::UndoZoom => self.run.apply(Command::UndoZoom),
            Action::RedoZoom => self.run.apply(Command::RedoZoom),
            Action::FrameSelection => self.apply(Command::FrameSelection),
            Action::ClearSelection => self.close_topmost(),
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
            Action::JumpBack => self.apply(Command::JumpBack),
            Action::ShowSource => {
                preferences.tab = Tab::Source;
                preferences.shows_panels = true;
            }
            Action::AddBookmark => self.bookmark_prompt = Some(Prompt::new(String::new())),

            Action::FitLanes => self.arrange(|arrangement| arrangement.lane_height = None),
            Action::TallerLanes => self.scale_lanes(HEIGHT_STEP),
            Action::ShorterLanes => self.scale_lanes(1.0 / HEIGHT_STEP),
            Action::ScrollUp => self.pane_mut().timeline.viewport.scroll_pages(-SCROLL_STEP),
            Action::ScrollDown => self.pane_mut().timeline.viewport.scroll_pages(SCROLL_STEP),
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
            Action::ResetLanes => self.apply(Command::Arrange(Arrangement::default())),

            Action::ToCause => self.go_to_cause(),
            Action::ToggleWaiting => self.colour(toggle_waiting),
            Action::TogglePath => self.colour(|colouring| colouring.shows_critical_path ^= true),
            Action::ToggleSteps => self.shows_steps ^= true,
            Action::SwitchRun => self.switch_run(preferences),
            Action::StopComparing => self.stop_comparing(),
            Action::Analyse => self.pane_mut().analyst.start(),
            Action::StopAnalysis => self.pane_mut().analyst.stop(),
            Action::ShowTrust => self.shows_trust ^= true,

            // The window itself does these.
            Action::Compare
            | Action::RepairClocks
            | Action::BuildIndex
            | Action::JoinNumbered
            | Action::OpenView
            | Action::ToggleTimes
            | Action::Open
            | Action::OpenPath
            | Action::OpenRemote
            | Action::Reload
            | Action::OpenExample
            | Action::Close
            | Action::Quit
            | Action::ShowKeys => {}
        }
    }

    fn arrange(&mut self, change: impl FnOnce(&mut Arrangement)) {
        self.apply(Command::Arrange(changed(self.pane().view.arrangement(), change)));
    }

    fn colour(&mut self, change: impl FnOnce(&mut Colouring)) {
        self.apply(Command::Colour(changed(self.pane().view.colouring(), change)));
    }

    fn apply(&mut self, command: Command) {
        self.pane_mut().apply(command);
    }

    fn look_up(&mut self, lookup: Lookup) {
        self.pane_mut().look_up(lookup);
    }

    fn show_step(&mut self, choose: impl FnOnce(&[Span], Span) -> Option<&Span>) {
        let view = &self.run.view;
        match choose(&view.catalogue().steps, view.span()).copied() {
            Some(step) => self.run.apply(Command::Show(step)),
            None => self.run.status = "There is no step beyond this one".into(),
        }
    }

    fn skip_start_up(&mut self) {
        let view = &self.run.view;
        let of_both = self.comparison.as_ref().map(|comparison| comparison.after_start_up(view));
        self.run.apply(Command::Show(of_both.unwrap_or(view.catalogue().after_start_up)));
    }

    fn switch_run(&mut self, preferences: &mut Preferences) {
        self.active = if self.active == Run::First && self.comparison.is_some() { Run::Second } else { Run::First };
        if preferences.tab == Tab::Changes {
            preferences.tab = Tab::Findings;
        }
    }

    /// One thing for each press: a drag, the trust report, the selection, the measured range, the greying out.
    fn close_topmost(&mut self) {
        self.queued.clear();
        let was_dragging = self.panes().any(|pane| pane.timeline.is_dragging());
        for pane in self.panes() {
            pane.timeline.cancel_gestures();
        }
        let has_selection =
            |pane: &mut RunPane| pane.view.selection().is_some() || pane.is_selecting() || pane.timeline.has_mark();
        if was_dragging || std::mem::take(&mut self.shows_trust) {
            return;
        }
        if self.panes().any(has_selection) {
            for pane in self.panes() {
                pane.timeline.clear_mark();
                pane.apply(Command::Select(None));
            }
        } else if self.run.view.measured().is_some() {
            self.run.apply(Command::Measure(None));
        } else {
            self.colour(|colouring| {
                colouring.highlighted.clear();
                colouring.search.text.clear();
            });
        }
    }

    fn turn_panel(&self, turn: Turn, preferences: &mut Preferences) {
        preferences.tab = self.pane().panels.tabs.beside(preferences.tab, turn);
        preferences.shows_panels = true;
    }

    fn selected_call(&self) -> Option<LaneCall> {
        if let Item::Call(call) = self.pane().view.selected()? { Some(call) } else { None }
    }

    fn visible_selected_call(&self) -> Option<LaneCall> {
        self.selected_call().filter(|selected| selected.call.span.touches(self.pane().view.span()))
    }

    /// A lookup that starts from the visible range.
    fn lookup(&self, target: Target) -> Lookup {
        Lookup::new(self.pane().view.subject(self.pane().view.span()), target, Effect::Reveal)
    }

    fn go_to_match(&mut self, which: Match) {
        let found = self.pane().view.paint().found.clone();
        let functions = found.and_then(Result::ok).unwrap_or_default();
        self.look_up(self.lookup(Target::Match { functions, which }));
    }

    fn select_neighbour(&mut self, towards: Towards) {
        let target =
            Target::Neighbour { from: self.selected_call(), towards, lanes: self.pane().view.lanes_in_order() };
        self.look_up(self.lookup(target));
    }

    fn follow_message(&mut self, to: Side) {
        if let Some(question) = self.pane().view.follow_question(to) {
            let lookup = Lookup::new(question.subject, question.target, Effect::Reveal);
            self.look_up(Lookup { if_missing: IfMissing::Ignore, ..lookup });
        }
    }

    fn go_to_cause(&mut self) {
        if let Some(wait) = self.pane().view.selected_wait() {
            self.look_up(self.lookup(Target::Upstream(wait)));
        }
    }

    fn measure_to_selection(&mut self) {
        let view = &self.pane().view;
        let spans = [view.selection().map(|selection| selection.span), view.measured()];
        let both = spans.into_iter().flatten().reduce(Span::union);
        self.apply(Command::Measure(both.filter(|span| span.ticks() > 0)));
    }

    fn scale_lanes(&mut self, factor: f32) {
        let height = self.pane_mut().timeline.viewport.scale_lanes(factor);
        self.arrange(|arrangement| arrangement.lane_height = height);
    }

    /// The lane stays on screen, wherever the change puts it.
    fn with_selected_lane(&mut self, change: impl FnOnce(&mut Self, LaneId)) {
        if let Some(lane) = self.pane().view.selected_lane() {
            change(self, lane);
            self.pane_mut().timeline.viewport.scroll_to(Some(lane));
        }
    }

    fn toggle_stack(&mut self, lane: LaneId) {
        self.arrange(|arrangement| toggle(&mut arrangement.expanded, lane));
    }

    fn toggle_process(&mut self, lane: LaneId) {
        let process = self.pane().view.catalogue().location(lane).process;
        self.arrange(|arrangement| toggle(&mut arrangement.collapsed_processes, process));
    }

    fn toggle_pin(&mut self, lane: LaneId) {
        self.arrange(|arrangement| toggle(&mut arrangement.pinned, lane));
    }

    fn hide_lane(&mut self, lane: LaneId) {
        let mut filter = self.pane().view.filter().clone();
        filter.hidden_lanes.insert(lane);
        self.apply(Command::Filter(filter));
        self.apply(Command::Select(None));
    }

    fn move_lane(&mut self, lane: LaneId, places: isize) {
        let lanes = self.pane().view.lanes_in_order();
        let place = lanes.iter().position(|&other| other == lane).and_then(|place| place.checked_add_signed(places));
        if let Some(&to) = place.and_then(|place| lanes.get(place)) {
            self.apply(Command::MoveLanes { lanes: vec![lane], to });
        }
    }

    fn collapse_processes(&mut self) {
        let processes = self.pane().view.catalogue().processes.indices().collect();
        self.arrange(|arrangement| {
            arrangement.collapsed_processes = processes;
            arrangement.collapsed_nodes.clear();
        });
    }

    fn collapse_nodes(&mut self) {
        let nodes = self.pane().view.catalogue().processes.iter().filter_map(|process| process.node).collect();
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
