//! Every way in which the view can change.

use std::sync::Arc;

use super::{Arrangement, Bookmark, Colouring, Order, Paint, View, rows};
use crate::analysis::Analysis;
use crate::legend::{CounterSets, Legend};
use crate::query::{Filter, Item};
use crate::trace::{LaneId, MessageId, RecordRef, Side, Span};

pub enum Command {
    Show(Span),
    /// A step of a gesture that is under way. One undo takes back the whole gesture.
    KeepShowing(Span),
    UndoZoom,
    RedoZoom,
    /// Sets the range that can be shown, which is the run unless another is shown beside it.
    Bound(Span),
    Analysed(Arc<Analysis>),
    Filter(Filter),
    /// Lifts those filters that keep a lane out of sight.
    ShowLane(LaneId),
    CounterSets(CounterSets),
    Arrange(Arrangement),
    /// Moves lanes to where another one is.
    MoveLanes {
        lanes: Vec<LaneId>,
        to: LaneId,
    },
    Colour(Colouring),
    Select(Option<Item>),
    /// Selects an item, and moves the view so that it can be seen.
    Reveal(Item),
    /// Goes to that end of the selected message, or of the selected call's first message.
    Follow(Side),
    JumpBack,
    Measure(Option<Span>),
    /// Zooms to the measured range, or else to the selected item.
    FrameSelection,
    /// Replaces any bookmark of the same name.
    AddBookmark(Bookmark),
    RemoveBookmark(String),
}

impl View {
    pub fn apply(&mut self, command: Command) {
        match command {
            Command::Show(span) => self.zoom.show(span, false),
            Command::KeepShowing(span) => self.zoom.show(span, true),
            Command::UndoZoom => self.zoom.undo(),
            Command::RedoZoom => self.zoom.redo(),
            Command::Bound(whole) => self.zoom.bound(whole),
            Command::Analysed(analysis) => {
                self.scope = self.scope.changed(|scope| scope.analysis = Some(analysis));
                self.paint = Arc::new(Paint::new(&self.scope, &self.colouring));
            }
            Command::Filter(filter) => {
                self.scope = self.scope.filtered(filter);
                self.rows = rows::arrange(&self.scope, &self.arrangement);
                self.paint = Arc::new(Paint::new(&self.scope, &self.colouring));
            }
            Command::ShowLane(lane) => self.show_lane(lane),
            Command::CounterSets(counter_sets) => {
                let legend = Arc::new(Legend { counter_sets, ..(*self.scope.legend).clone() });
                self.scope = self.scope.changed(|scope| scope.legend = legend);
            }
            Command::Arrange(arrangement) => {
                self.rows = rows::arrange(&self.scope, &arrangement);
                self.arrangement = arrangement;
            }
            Command::MoveLanes { lanes, to } => self.move_lanes(lanes, to),
            Command::Colour(colouring) => {
                self.paint = Arc::new(Paint::new(&self.scope, &colouring));
                self.colouring = colouring;
            }
            Command::Select(item) => {
                self.selected = item;
                self.trail.clear();
            }
            Command::Reveal(item) => self.jump_to(item, item.span(self.trace())),
            Command::Follow(side) => self.follow(side),
            Command::JumpBack => {
                if let Some((item, span)) = self.trail.pop() {
                    self.selected = Some(item);
                    self.zoom.show(span, false);
                }
            }
            Command::Measure(span) => self.measured = span,
            Command::FrameSelection => {
                if let Some(span) =
                    self.measured.or(self.selected.map(|item| self.zoom.framing(item.span(self.trace()))))
                {
                    self.zoom.show(span, false);
                }
            }
            Command::AddBookmark(bookmark) => {
                self.bookmarks.retain(|own| own.name != bookmark.name);
                self.bookmarks.push(bookmark);
            }
            Command::RemoveBookmark(name) => self.bookmarks.retain(|own| own.name != name),
        }
    }

    /// Lanes that come from above land below `to`, and the other way round.
    fn move_lanes(&mut self, moved: Vec<LaneId>, to: LaneId) {
        let mut order = rows::ordered_lanes(&self.scope, &self.arrangement.order);
        let is_moved: rustc_hash::FxHashSet<_> = moved.iter().copied().collect();
        let Some(target) = order.iter().position(|&lane| lane == to).filter(|_| !is_moved.contains(&to)) else {
            return;
        };
        let from_above = order[..target].iter().filter(|lane| is_moved.contains(lane)).count();
        order.retain(|lane| !is_moved.contains(lane));
        let place = target - from_above + usize::from(from_above > 0);
        order.splice(place..place, moved);
        self.apply(Command::Arrange(Arrangement { order: Order::Listed(order), ..self.arrangement.clone() }));
    }

    fn show_lane(&mut self, lane: LaneId) {
        if self.scope.shows_lane[lane] {
            return;
        }
        let (trace, mut filter) = (self.trace(), self.filter().clone());
        let process = trace.lanes[lane].location.process;
        filter.hidden_lanes.remove(&lane);
        filter.ranks.take_if(|ranks| !ranks.contains(trace.processes[process].rank));
        if !filter.comms.iter().filter_map(|&id| trace.comm(id)).any(|comm| comm.members.contains(&process)) {
            filter.comms.clear();
        }
        self.apply(Command::Filter(filter));
    }

    fn jump_to(&mut self, item: Item, span: Span) {
        if let Item::Call(lane, _) = item {
            self.show_lane(lane);
        }
        let left = self.selected.replace(item).filter(|&left| left != item);
        self.trail.extend(left.map(|left| (left, self.zoom.span())));
        self.zoom.show(self.zoom.revealing(span), false);
    }

    fn follow(&mut self, side: Side) {
        let trace = self.trace().clone();
        let Some(message) = self.message_to_follow(side).map(|id| trace.message(id)) else { return };
        if let Some((lane, end)) = message.end(side) {
            let item = Item::call_at(&trace, end.site(lane)).unwrap_or(Item::Message(message.id));
            self.jump_to(item, message.span().union(Span::at(end.time)));
        }
    }

    /// Going to the sender from a call means a message that the call received, and the other way round.
    fn message_to_follow(&self, side: Side) -> Option<MessageId> {
        let (lane, call) = match self.selected? {
            Item::Message(id) => return Some(id),
            Item::Call(lane, call) => (lane, call),
            Item::Collective(_) | Item::Record(_) | Item::Marker(_) => return None,
        };
        let own = &self.trace().lanes[lane];
        let ends = if side == Side::Send { &own.receives } else { &own.sends };
        let index = ends.partition_point(|end| end.entries <= call.enter);
        let end = ends.get(index).filter(|end| end.entries <= call.leave)?;
        let send = if side == Side::Send { end.partner.some()? } else { RecordRef { lane, index: index as u32 } };
        Some(MessageId { record: send, side: Side::Send })
    }
}
