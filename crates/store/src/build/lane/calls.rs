//! Rebuilds a lane's call stacks from its Enters and Leaves.

use model::query::MOST_LEVELS;
use model::{Diagnostic, Diagnostics, FunctionId, Idx, LaneId, PathId, Place, Tick, text};
use rustc_hash::FxHashMap;

use super::overlap::Overlap;
use super::paths::PathTree;
use crate::build::event::CallRun;
use crate::build::tables::{Callee, Frame, FunctionTable};
use crate::packed::PackedBuilder;
use crate::{Calls, OutOfOrderLeave, StacksBuilder, Ticks, Unlisted};

/// What a path costs in its table, the map that finds it, and the first checkpoint.
const BYTES_PER_PATH: usize = 100;
/// During an [`Overlap`], a path lists so many outer calls, which are those that the timeline can show, and the latest.
const LISTED: usize = MOST_LEVELS as usize;

pub struct BuiltCalls {
    pub calls: Calls,
    /// For [`FunctionTable::adopt`].
    pub undefined_regions: Vec<u32>,
}

pub struct Followed {
    pub calls: usize,
    pub enters: u32,
    pub now: Tick,
}

pub struct CallBuilder<'a> {
    lane: LaneId,
    functions: &'a FunctionTable,
    tree: PathTree<'a>,
    ticks: PackedBuilder,
    stacks: StacksBuilder,
    out_of_order: Vec<OutOfOrderLeave>,
    overlap: Option<Box<Overlap>>,
    unlisted: Vec<Unlisted>,
    /// Before the range that is to be loaded, the stack is followed but no entry is made.
    is_recording: bool,
    /// The reader's ids, in the order they appeared.
    undefined: Vec<u32>,
    provisional: FxHashMap<u32, Callee>,
}

impl<'a> CallBuilder<'a> {
    pub fn new(lane: LaneId, calls: usize, functions: &'a FunctionTable, open_calls: &'a mut Vec<u32>) -> Self {
        open_calls.resize(open_calls.len().max(functions.provisional(0).function.index()), 0);
        CallBuilder {
            lane,
            functions,
            tree: PathTree::new(open_calls),
            ticks: PackedBuilder::with_capacity(2 * calls),
            stacks: StacksBuilder::with_capacity(2 * calls),
            out_of_order: Vec::new(),
            overlap: None,
            unlisted: Vec::new(),
            is_recording: true,
            undefined: Vec::new(),
            provisional: FxHashMap::default(),
        }
    }

    #[inline]
    pub fn entries(&self) -> u32 {
        self.ticks.len() as u32
    }

    #[inline]
    pub fn depth(&self) -> u32 {
        self.tree.innermost().depth
    }

    /// With a byte for each entry's share of the checkpoints.
    pub fn used_bytes(&self) -> usize {
        self.tree.paths.len() * BYTES_PER_PATH + self.ticks.used_bytes() + self.stacks.used_bytes() + self.ticks.len()
    }

    #[inline(always)]
    fn callee(&mut self, region: u32) -> Callee {
        self.functions.get(region).unwrap_or_else(|| self.undefined_callee(region))
    }

    #[cold]
    fn undefined_callee(&mut self, region: u32) -> Callee {
        *self.provisional.entry(region).or_insert_with(|| {
            let callee = self.functions.provisional(self.undefined.len());
            self.undefined.push(region);
            self.tree.make_room_for(callee.function);
            callee
        })
    }

    fn name(&self, function: FunctionId) -> String {
        text::shortened(&self.functions.name(function, &self.undefined), 80)
    }

    #[inline(always)]
    fn record(&mut self, time: Tick) {
        if self.is_recording {
            self.ticks.push(time.0);
            self.stacks.push(self.tree.open);
        }
    }

    #[inline]
    pub fn is_recording(&self) -> bool {
        self.is_recording
    }

    pub fn pause_recording(&mut self) {
        self.is_recording = false;
    }

    /// The calls that are open are taken to start now.
    pub fn start_recording(&mut self, time: Tick) {
        if self.is_recording {
            return;
        }
        let overlapping = self.overlap.take().map(|overlap| overlap.open.iter().map(|call| call.callee).collect());
        let listed = self.pop_down_to(0);
        self.is_recording = true;
        for callee in overlapping.unwrap_or(listed) {
            self.tree.push(callee);
            self.record(time);
        }
    }

    /// Returns the calls that it takes off the open path, outermost first.
    fn pop_down_to(&mut self, depth: u32) -> Vec<Callee> {
        let mut popped = Vec::new();
        while self.depth() > depth {
            popped.push(self.tree.pop());
        }
        popped.reverse();
        popped
    }

    /// Takes up to `most` calls that need nothing but following: in order of time from `now`, on paths that are known.
    #[inline(always)]
    pub fn follow(&mut self, run: &mut impl CallRun, mut now: Tick, most: usize) -> Followed {
        if self.overlap.is_some() || !self.is_recording {
            return Followed { calls: 0, enters: 0, now };
        }
        let depth_before = self.depth();
        let ticks = self.ticks.room();
        let stacks = self.stacks.room();
        let mut calls = 0;
        let mut follower = self.tree.follower();
        let most = most.min(ticks.len()).min(stacks.len());
        while calls < most
            && let Some(call) = run.peek()
            && call.time >= now
            && follower.follow(call)
        {
            run.advance();
            now = call.time;
            ticks[calls] = now.0;
            stacks[calls] = follower.reached.open;
            calls += 1;
        }
        let reached = follower.reached;
        self.tree.resume_at(reached);
        self.ticks.commit(calls);
        self.stacks.commit(calls);
        // Each call has changed the depth by one.
        let enters = (calls as u32 + self.depth() - depth_before) / 2;
        Followed { calls, enters, now }
    }

    #[inline(always)]
    pub fn enter(&mut self, time: Tick, region: u32) {
        let callee = self.callee(region);
        if self.overlap.is_some() {
            self.enter_overlap(time, callee);
        } else {
            self.tree.enter(callee, region);
        }
        self.record(time);
    }

    /// Returns whether it ended the innermost call by its name, as nearly every Leave does.
    #[inline(always)]
    pub fn leave(&mut self, time: Tick, region: u32, diagnostics: &mut Diagnostics) -> bool {
        let function = self.callee(region).function;
        let is_regular = self.tree.open != PathId::ROOT && self.tree.innermost().function == function;
        if is_regular {
            self.leave_innermost(time);
        } else {
            self.irregular_leave(time, function, diagnostics);
        }
        is_regular
    }

    #[inline(always)]
    fn leave_innermost(&mut self, time: Tick) {
        if self.overlap.is_some() {
            self.leave_overlap(time, self.tree.innermost().function);
        } else {
            self.tree.pop();
        }
        self.record(time);
    }

    #[cold]
    fn irregular_leave(&mut self, time: Tick, function: FunctionId, diagnostics: &mut Diagnostics) {
        if self.tree.open == PathId::ROOT {
            let detail = || format!("Leave of {}", self.name(function));
            diagnostics.add(Diagnostic::LeaveWithoutEnter, || Place::at(self.lane, time, detail()));
            return;
        }
        let innermost = self.tree.innermost().function;
        let Some(depth) = self.leave_out_of_order(time, function) else {
            let detail = || format!("Leave of {} ends {}", self.name(function), self.name(innermost));
            diagnostics.add(Diagnostic::MismatchedLeave, || Place::at(self.lane, time, detail()));
            return self.leave_innermost(time);
        };
        let detail = || format!("{} ends while {} is open", self.name(function), self.name(innermost));
        diagnostics.add(Diagnostic::OutOfOrderLeave, || Place::at(self.lane, time, detail()));
        if self.is_recording {
            self.out_of_order.push(OutOfOrderLeave { entry: self.entries(), depth });
        }
        self.record(time);
    }

    /// Ends the latest call of `function`, if it has one, and returns its depth. Those that began after it stay open.
    fn leave_out_of_order(&mut self, time: Tick, function: FunctionId) -> Option<u32> {
        if self.overlap.is_none() {
            if self.tree.listed_calls(function) == 0 {
                return None;
            }
            let mut nearest = self.tree.outwards().take(LISTED + 1).map(|path| self.tree.paths[path]);
            let depth = nearest.find(|path| path.function == function).map(|path| path.depth);
            drop(nearest);
            if let Some(depth) = depth {
                for callee in self.pop_down_to(depth - 1).into_iter().skip(1) {
                    self.tree.push(callee);
                }
                return Some(depth);
            }
            self.begin_overlap(time);
        }
        self.leave_overlap(time, function)
    }

    fn begin_overlap(&mut self, time: Tick) {
        let mut overlap = Box::<Overlap>::default();
        let paths: Vec<_> = self.tree.outwards().collect();
        for &id in paths.iter().rev() {
            let path = self.tree.paths[id];
            overlap.enter(Callee { region: path.region, function: path.function });
            overlap.note_path(path.function, id);
        }
        let functions: Vec<_> = overlap.open.iter().map(|call| call.callee.function).collect();
        self.overlap = Some(overlap);
        self.relist(LISTED, &functions, time);
    }

    #[cold]
    fn enter_overlap(&mut self, time: Tick, callee: Callee) {
        if let Some(overlap) = &mut self.overlap {
            overlap.enter(callee);
        }
        self.relist(LISTED, &[], time);
    }

    #[cold]
    fn leave_overlap(&mut self, time: Tick, function: FunctionId) -> Option<u32> {
        let place = self.overlap.as_mut()?.leave(function)?;
        self.relist(place.min(LISTED), &[function], time);
        // With so few calls, the path lists them all again.
        if self.depth() as usize <= LISTED + 1 {
            self.overlap = None;
        }
        Some(place as u32 + 1)
    }

    /// Makes the open path that of the overlap. Its first `kept` calls are right, and the `changed` functions' may not be.
    fn relist(&mut self, kept: usize, changed: &[FunctionId], time: Tick) {
        let was_latest = self.tree.innermost().function;
        while self.depth() as usize > kept {
            self.tree.pop();
        }
        let Some(overlap) = &mut self.overlap else { return };
        let latest = overlap.open[overlap.open.len() - 1].callee;
        for call in overlap.open.range(kept..LISTED) {
            self.tree.push(call.callee);
        }
        self.tree.push_at(latest, overlap.open.len() as u32);
        overlap.note_path(latest.function, self.tree.open);
        let last_outer = overlap.open[LISTED - 1].callee.function;
        for &function in changed.iter().chain(&[was_latest, latest.function, last_outer]) {
            let ended = overlap.set_listed(function, self.tree.listed_calls(function) > 0, time);
            self.unlisted.extend(ended.filter(|ended| self.is_recording && ended.span.ticks() > 0));
        }
    }

    /// Makes the open calls those of a calling context, given innermost first, of which `new` were just entered.
    pub fn unwind(&mut self, time: Tick, frames: impl Iterator<Item = Frame>, new: u32) {
        let mut entered = Vec::new();
        let mut kept_depth = 0;
        for frame in frames {
            // A frame that is said to have survived, but is not open, has to be entered too.
            if entered.len() as u32 >= new {
                self.close_down_to(time, frame.depth);
                if self.depth() == frame.depth && self.callee(frame.region).function == self.tree.innermost().function {
                    kept_depth = frame.depth;
                    break;
                }
            }
            entered.push(frame.region);
        }
        self.close_down_to(time, kept_depth);
        for region in entered.into_iter().rev() {
            self.enter(time, region);
        }
    }

    pub fn close_down_to(&mut self, time: Tick, depth: u32) {
        while self.depth() > depth {
            self.leave_innermost(time);
        }
    }

    /// Ends the calls that are still open.
    pub fn finish(mut self, last_event: Tick, diagnostics: &mut Diagnostics) -> BuiltCalls {
        while self.tree.open != PathId::ROOT {
            let function = self.tree.innermost().function;
            diagnostics.add(Diagnostic::UnclosedCall, || Place::at(self.lane, last_event, self.name(function)));
            self.leave_innermost(last_event);
        }
        let ticks = Ticks(self.ticks.finish());
        let calls = Calls::new(ticks, self.stacks.finish(), self.tree.finish(), self.out_of_order, self.unlisted);
        BuiltCalls { calls, undefined_regions: self.undefined }
    }
}
