//! What each entry of the command table does.

use super::*;
use crate::query::neighbours::{Direction, neighbour};

impl Workbench {
    pub fn act(&mut self, action: Action, jobs: &Jobs, preferences: &mut Preferences) {
        const ZOOM_STEP: f64 = 1.4;
        const PAN_STEP: f64 = 0.12;
        const HEIGHT_STEP: f32 = 1.35;
        let (zoom, trace, anchor) = (self.view.zoom(), self.view.trace().clone(), self.timeline.zoom_anchor());
        match action {
            Action::SavePicture => self.save_picture(jobs),
            Action::Export => self.export(),
            Action::ShowAll => self.apply(Command::Show(zoom.whole())),
            Action::SkipStartUp => {
                let of_both = self.comparison.as_ref().map(|comparison| comparison.after_start_up(&self.view));
                self.apply(Command::Show(of_both.unwrap_or(self.view.after_start_up())))
            }
            Action::ZoomIn => self.glide(zoom.scaled(1.0 / ZOOM_STEP, anchor), jobs),
            Action::ZoomOut => self.glide(zoom.scaled(ZOOM_STEP, anchor), jobs),
            Action::PanLeft => self.glide(zoom.panned(zoom.span(), -PAN_STEP), jobs),
            Action::PanRight => self.glide(zoom.panned(zoom.span(), PAN_STEP), jobs),
            Action::UndoZoom => self.apply(Command::UndoZoom),
            Action::RedoZoom => self.apply(Command::RedoZoom),
            Action::FrameSelection => self.apply(Command::FrameSelection),
            Action::ClearSelection if self.shows_trust => self.shows_trust = false,
            Action::ClearSelection => {
                self.timeline.clear_marks();
                self.apply(Command::Select(None));
                self.apply(Command::Measure(None));
                self.apply(Command::Colour(changed(self.view.colouring(), |own| {
                    (own.highlighted, own.search.text) = Default::default()
                })));
            }
            Action::ClearFilters => self.apply(Command::Filter(Filter::default())),
            Action::ToggleSidebar => preferences.shows_sidebar ^= true,
            Action::TogglePanels => preferences.shows_panels ^= true,
            Action::NextPanel | Action::PreviousPanel => {
                let forwards = action == Action::NextPanel;
                preferences.tab = self.panels.beside(preferences.tab, forwards, self.comparison.is_some());
                preferences.shows_panels = true;
            }
            Action::SelectEarlier => self.select_neighbour(Direction::Earlier, jobs),
            Action::SelectLater => self.select_neighbour(Direction::Later, jobs),
            Action::SelectAbove => self.select_neighbour(Direction::Up, jobs),
            Action::SelectBelow => self.select_neighbour(Direction::Down, jobs),
            Action::Measure => {
                let spans = self.view.selected().map(|item| item.span(&trace)).into_iter().chain(self.view.measured());
                self.apply(Command::Measure(spans.reduce(Span::union).filter(|span| span.ticks() > 0)));
            }
            Action::Search => self.toolbar.focus_search(),
            Action::TypeRange => self.toolbar.focus_range(),
            Action::NextMatch | Action::PreviousMatch | Action::LongestMatch => self.go_to_match(action, jobs),
            Action::ToSender => self.apply(Command::Follow(Side::Send)),
            Action::ToReceiver => self.apply(Command::Follow(Side::Receive)),
            Action::JumpBack => self.apply(Command::JumpBack),
            Action::AddBookmark => self.bookmark_prompt = Some(Prompt::new(String::new())),
            Action::FitLanes => self.arrange(|own| own.lane_height = None),
            Action::TallerLanes | Action::ShorterLanes => {
                let height = self.timeline.scale_lanes(if action == Action::TallerLanes {
                    HEIGHT_STEP
                } else {
                    1.0 / HEIGHT_STEP
                });
                self.arrange(|own| own.lane_height = height);
            }
            Action::ScrollUp => self.timeline.scroll_pages(-0.4),
            Action::ScrollDown => self.timeline.scroll_pages(0.4),
            Action::ToggleStack => {
                self.with_selected_lane(|own, lane| own.arrange(|own| toggle(&mut own.expanded, lane)))
            }
            Action::ToggleProcess => self.with_selected_lane(|own, lane| {
                own.arrange(|own| toggle(&mut own.collapsed_processes, trace.lanes[lane].location.process))
            }),
            Action::TogglePin => self.with_selected_lane(|own, lane| own.arrange(|own| toggle(&mut own.pinned, lane))),
            Action::HideLane => self.with_selected_lane(|own, lane| {
                own.apply(Command::Filter(changed(own.view.filter(), |filter| _ = filter.hidden_lanes.insert(lane))));
                own.apply(Command::Select(None));
            }),
            Action::MoveLaneUp => self.with_selected_lane(|own, lane| own.move_lane(lane, -1)),
            Action::MoveLaneDown => self.with_selected_lane(|own, lane| own.move_lane(lane, 1)),
            Action::CollapseProcesses => self.arrange(|own| {
                (own.collapsed_processes, own.collapsed_nodes) = (trace.processes.ids().collect(), [].into())
            }),
            Action::CollapseNodes => self.arrange(|own| {
                own.collapsed_nodes = trace.processes.iter().filter_map(|process| process.node).collect()
            }),
            Action::OrderByNode => self.arrange(|own| own.order = Order::Node),
            Action::OrderByRank => self.arrange(|own| own.order = Order::Rank),
            Action::ResetLanes => self.arrange(|own| *own = Arrangement::default()),
            Action::ShowTrust => self.shows_trust ^= true,
            Action::ToCause => {
                if let Some((id, analysis)) = self.view.selected_wait().zip(self.view.scope().analysis.clone()) {
                    self.errands.find(Box::new(move || waiting::cause_of(&trace, &analysis, id)), true, jobs);
                }
            }
            Action::ToggleWaiting => self.apply(Command::Colour(changed(self.view.colouring(), |own| {
                own.by = if own.by == ColourBy::Waiting { ColourBy::Function } else { ColourBy::Waiting }
            }))),
            Action::TogglePath => {
                self.apply(Command::Colour(changed(self.view.colouring(), |own| own.shows_critical_path ^= true)))
            }
            Action::ToggleSteps => self.shows_steps ^= true,
            Action::StopComparing => {
                let closed = self.comparison.take();
                jobs.start(move || drop(closed));
                self.apply(Command::Bound(trace.clock.run));
            }
            Action::Analyse => self.analyst.start(),
            Action::StopAnalysis => self.analyst.stop(),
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

    /// The lane stays on screen, wherever the change puts it.
    fn with_selected_lane(&mut self, change: impl FnOnce(&mut Self, LaneId)) {
        if let Some(lane) = self.view.selected_lane() {
            change(self, lane);
            self.timeline.scroll_to(Some(lane));
        }
    }

    fn move_lane(&mut self, lane: LaneId, places: isize) {
        let lanes = self.view.lanes_in_order();
        let place = lanes.iter().position(|&own| own == lane).and_then(|place| place.checked_add_signed(places));
        if let Some(&to) = place.and_then(|place| lanes.get(place)) {
            self.apply(Command::MoveLanes { lanes: vec![lane], to });
        }
    }

    fn select_neighbour(&mut self, direction: Direction, jobs: &Jobs) {
        let (scope, lanes, span) = (self.view.scope().clone(), self.view.lanes_in_order(), self.view.span());
        let from = if let Some(Item::Call(lane, call)) = self.view.selected() { Some((lane, call)) } else { None };
        let find = move || neighbour(&scope, &lanes, span, from, direction).map(|(lane, call)| Item::Call(lane, call));
        self.errands.find(Box::new(find), true, jobs);
    }

    fn go_to_match(&mut self, action: Action, jobs: &Jobs) {
        let (scope, paint) = (self.view.scope().clone(), self.view.paint().clone());
        let from = match self.view.selected() {
            Some(Item::Call(lane, call)) if call.span.touches(self.view.span()) => {
                Some((call.span.start, lane, call.enter))
            }
            _ => None,
        };
        let span = self.view.span();
        let find = move || {
            let matches = paint.found.as_ref()?.as_ref().ok()?;
            let wanted = |function| matches[function];
            let before_view = span.start.0.checked_sub(1).map(|tick| (crate::trace::Tick(tick), LaneId(u32::MAX), 0));
            let found = match action {
                Action::NextMatch => function::step(&scope, from.or(before_view), true, &wanted),
                Action::PreviousMatch => {
                    function::step(&scope, from.or(Some((span.end, LaneId(u32::MAX), 0))), false, &wanted)
                }
                _ => function::longest(&scope, scope.trace.clock.run, &wanted),
            };
            found.map(|(lane, call)| Item::Call(lane, call))
        };
        self.errands.find(Box::new(find), true, jobs);
    }
}
