//! The view itself, and what each command does to it.

use std::sync::Arc;

use model::query::{Analysed, Find, Found, Selection, StackDepths, Subject, Target};
use model::{Catalogue, CounterSets, Filter, FunctionId, Item, LaneId, Shown, Side, Span, Topology, Track, WaitRef};
use rustc_hash::FxHashSet;

use super::command::{Bookmark, Command};
use super::depths::Depths;
use super::derived::{DerivedTrack, tracks_with};
use super::paint::{Colouring, Paint};
use super::rows::{self, Arrangement, Order, Row};
use super::zoom::Zoom;

/// What was selected and visible before a jump.
struct Departure {
    selection: Arc<Selection>,
    span: Span,
}

/// It never asks a source. It offers the questions that it wants answered, and takes the answers as commands.
pub struct View {
    catalogue: Arc<Catalogue>,
    filter: Arc<Filter>,
    shown: Shown,
    counter_sets: Arc<CounterSets>,
    analysed: Option<Analysed>,
    zoom: Zoom,
    arrangement: Arrangement,
    depths: Depths,
    rows: Arc<[Row]>,
    colouring: Colouring,
    paint: Arc<Paint>,
    selection: Option<Arc<Selection>>,
    measured: Option<Span>,
    bookmarks: Vec<Bookmark>,
    notes: String,
    /// In the order in which they were made, since a formula may use those before it.
    derived: Vec<DerivedTrack>,
    /// Where jumps to a message's other end started, for the way back.
    trail: Vec<Departure>,
}

impl View {
    pub fn new(catalogue: Arc<Catalogue>, filter: Filter, span: Span) -> Self {
        let shown = Shown::new(&catalogue, &filter);
        let arrangement = Arrangement::default();
        let colouring = Colouring::default();
        View {
            counter_sets: Arc::new(catalogue.legend.counter_sets.clone()),
            analysed: None,
            zoom: Zoom::new(catalogue.clock.run, span),
            depths: Depths::default(),
            rows: rows::arrange(&catalogue, &shown, &arrangement, |lane| catalogue.lanes[lane].depth),
            paint: Arc::new(Paint::new(&catalogue, &filter, &shown, None, &colouring)),
            filter: Arc::new(filter),
            derived: Vec::new(),
            notes: String::new(),
            selection: None,
            measured: None,
            bookmarks: Vec::new(),
            trail: Vec::new(),
            catalogue,
            shown,
            arrangement,
            colouring,
        }
    }

    pub fn catalogue(&self) -> &Arc<Catalogue> {
        &self.catalogue
    }

    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    pub fn shown(&self) -> &Shown {
        &self.shown
    }

    pub fn counter_sets(&self) -> &CounterSets {
        &self.counter_sets
    }

    /// Once the analysis is done.
    pub fn analysed(&self) -> Option<Analysed> {
        self.analysed
    }

    /// A range as this view sees it. It shares the view's filter and counter sets, so it is cheap.
    pub fn subject(&self, span: Span) -> Subject {
        Subject {
            span,
            filter: self.filter.clone(),
            with_analysis: self.analysed.is_some(),
            counter_sets: self.counter_sets.clone(),
        }
    }

    pub fn zoom(&self) -> &Zoom {
        &self.zoom
    }

    /// The visible range.
    pub fn span(&self) -> Span {
        self.zoom.span()
    }

    /// The range that the panels report on: the measured one, or else the visible one.
    pub fn focus(&self) -> Span {
        self.measured.unwrap_or(self.span())
    }

    pub fn arrangement(&self) -> &Arrangement {
        &self.arrangement
    }

    pub fn rows(&self) -> &Arc<[Row]> {
        &self.rows
    }

    /// The shown lanes, from the top.
    pub fn lanes_in_order(&self) -> Vec<LaneId> {
        let mut lanes: Vec<_> = self.rows.iter().flat_map(|row| &row.lanes).copied().collect();
        lanes.dedup();
        lanes
    }

    pub fn colouring(&self) -> &Colouring {
        &self.colouring
    }

    pub fn paint(&self) -> &Arc<Paint> {
        &self.paint
    }

    pub fn selection(&self) -> Option<&Arc<Selection>> {
        self.selection.as_ref()
    }

    pub fn selected(&self) -> Option<Item> {
        Some(self.selection()?.item)
    }

    pub fn selected_lane(&self) -> Option<LaneId> {
        self.selection()?.lane
    }

    /// The function of the selected call.
    pub fn selected_function(&self) -> Option<FunctionId> {
        self.selection()?.function
    }

    /// The wait in the selected call.
    pub fn selected_wait(&self) -> Option<WaitRef> {
        self.selection()?.wait
    }

    pub fn measured(&self) -> Option<Span> {
        self.measured
    }

    pub fn bookmarks(&self) -> &[Bookmark] {
        &self.bookmarks
    }

    pub fn notes(&self) -> &str {
        &self.notes
    }

    pub fn derived(&self) -> &[DerivedTrack] {
        &self.derived
    }

    /// The derived tracks and then the recorded ones. A later one hides another of its name.
    pub fn tracks(&self) -> Vec<Arc<Track>> {
        tracks_with(&self.derived, &self.catalogue)
    }

    pub fn can_jump_back(&self) -> bool {
        !self.trail.is_empty()
    }

    /// For [`Command::RefreshSelection`]. It changes with the selected item, the filter and the analysis.
    pub fn selection_question(&self) -> Option<Find> {
        Some(Find { subject: self.whole_run(), target: Target::Item(self.selected()?) })
    }

    /// For [`Command::Reveal`]: that end of the selected message, or of the selected call's first message.
    pub fn follow_question(&self, to: Side) -> Option<Find> {
        Some(Find { subject: self.whole_run(), target: Target::Follow { from: self.selected()?, to } })
    }

    /// For [`Command::StackDepths`]. There is none while the rows are up to date.
    pub fn depths_question(&self) -> Option<StackDepths> {
        self.depths.question(self.whole_run(), &self.arrangement.expanded)
    }

    fn whole_run(&self) -> Subject {
        self.subject(self.catalogue.clock.run)
    }

    pub fn apply(&mut self, command: Command) {
        match command {
            Command::Show(span) => self.zoom.show(span),
            Command::KeepShowing(span) => self.zoom.keep_showing(span),
            Command::UndoZoom => self.zoom.undo(),
            Command::RedoZoom => self.zoom.redo(),
            Command::Bound(whole) => self.zoom.bound(whole),
            Command::Analysed(analysed) => {
                self.analysed = Some(analysed);
                self.update_paint();
            }
            Command::Filter(filter) => self.set_filter(filter),
            Command::ShowLane(lane) => self.show_lane(lane),
            Command::CounterSets(counter_sets) => self.counter_sets = Arc::new(counter_sets),
            Command::Arrange(arrangement) => {
                self.arrangement = arrangement;
                self.update_rows();
            }
            Command::StackDepths { question, depths } => {
                if self.depths_question().as_ref() == Some(&question) {
                    self.depths = Depths::new(question, depths);
                    self.update_rows();
                }
            }
            Command::MoveLanes { lanes, to } => self.move_lanes(lanes, to),
            Command::Colour(colouring) => {
                self.colouring = colouring;
                self.update_paint();
            }
            Command::Select(selection) => {
                self.selection = selection;
                self.trail.clear();
            }
            Command::RefreshSelection(selection) => {
                if self.selected() == Some(selection.item) {
                    self.selection = Some(selection);
                }
            }
            Command::Reveal(found) => self.reveal(found),
            Command::JumpBack => self.jump_back(),
            Command::Measure(span) => self.measured = span,
            Command::FrameSelection => self.frame_selection(),
            Command::AddBookmark(bookmark) => {
                self.bookmarks.retain(|other| other.name != bookmark.name);
                self.bookmarks.push(bookmark);
            }
            Command::Notes(notes) => self.notes = notes,
            Command::Derived(derived) => self.derived.push(derived),
            Command::RemoveBookmark(name) => self.bookmarks.retain(|bookmark| bookmark.name != name),
        }
    }

    fn update_rows(&mut self) {
        let depth_of = |lane| self.depths.of(&self.catalogue, &self.filter, lane);
        self.rows = rows::arrange(&self.catalogue, &self.shown, &self.arrangement, depth_of);
    }

    fn update_paint(&mut self) {
        self.paint = Arc::new(Paint::new(&self.catalogue, &self.filter, &self.shown, self.analysed, &self.colouring));
    }

    fn set_filter(&mut self, filter: Filter) {
        self.shown = Shown::new(&self.catalogue, &filter);
        self.filter = Arc::new(filter);
        self.update_rows();
        self.update_paint();
    }

    /// Lanes that come from above land below `to`, and the other way round.
    fn move_lanes(&mut self, moved: Vec<LaneId>, to: LaneId) {
        let mut order = rows::ordered_lanes(&self.catalogue, &self.arrangement.order);
        let is_moved: FxHashSet<_> = moved.iter().copied().collect();
        let Some(target) = order.iter().position(|&lane| lane == to).filter(|_| !is_moved.contains(&to)) else {
            return;
        };
        let from_above = order[..target].iter().filter(|lane| is_moved.contains(lane)).count();
        order.retain(|lane| !is_moved.contains(lane));
        let place = target - from_above + usize::from(from_above > 0);
        order.splice(place..place, moved);
        self.arrangement.order = Order::Listed(order);
        self.update_rows();
    }

    fn show_lane(&mut self, lane: LaneId) {
        if self.shown.has_lane[lane] {
            return;
        }
        let catalogue = &self.catalogue;
        let process = catalogue.location(lane).process;
        let mut filter = self.filter().clone();
        filter.hidden_lanes.remove(&lane);
        filter.ranks.take_if(|ranks| !ranks.contains(catalogue.processes[process].rank));
        if !filter.comms.iter().filter_map(|&id| catalogue.comm(id)).any(|comm| comm.members.contains(&process)) {
            filter.comms.clear();
        }
        self.set_filter(filter);
    }

    fn reveal(&mut self, found: Found) {
        let item = found.selection.item;
        if let Item::Call(call) = item {
            self.show_lane(call.lane);
        }
        if let Some(left) = self.selection.replace(found.selection).filter(|left| left.item != item) {
            self.trail.push(Departure { selection: left, span: self.span() });
        }
        self.zoom.show(self.zoom.revealing(found.reveal));
    }

    fn jump_back(&mut self) {
        if let Some(Departure { selection, span }) = self.trail.pop() {
            self.selection = Some(selection);
            self.zoom.show(span);
        }
    }

    fn frame_selection(&mut self) {
        let framed = self.selection().map(|selection| self.zoom.framing(selection.span));
        if let Some(span) = self.measured.or(framed) {
            self.zoom.show(span);
        }
    }
}
