//! Rebuilds a location's call stacks from its Enters and Leaves.

use rustc_hash::FxHashMap;

use super::contexts::Frame;
use super::functions::{Callee, FunctionTable};
use crate::text;
use crate::trace::*;

/// What a path costs in its table, the map that finds it, and the first checkpoint.
const BYTES_PER_PATH: u64 = 80;
/// With its share of the checkpoints.
pub const BYTES_PER_ENTRY: u64 = 13;

pub struct CallBuilder<'a> {
    lane: LaneId,
    functions: &'a FunctionTable,
    /// For each function, its open calls. All are zero between lanes, so one vector serves a whole batch.
    open_calls: &'a mut Vec<u32>,
    ticks: Vec<Tick>,
    stacks: Stacks<Vec<u16>>,
    paths: IdVec<PathId, CallPath>,
    children: FxHashMap<(PathId, RegionId), PathId>,
    out_of_order: Vec<OutOfOrderLeave>,
    open: PathId,
    /// For each path, the one that was entered next last time. Loops make that the right guess, which saves a lookup.
    successors: IdVec<PathId, PathId>,
    last_entered: PathId,
    /// Before the range that is to be loaded, the stack is followed but no entry is made.
    is_recording: bool,
    foreseen_entries: usize,
    /// OTF2's ids, in the order they appeared.
    undefined: Vec<u32>,
    provisional: FxHashMap<u32, Callee>,
}

impl<'a> CallBuilder<'a> {
    pub fn new(
        lane: LaneId,
        calls: usize,
        functions: &'a FunctionTable,
        open_calls: &'a mut Vec<u32>,
        is_recording: bool,
    ) -> Self {
        open_calls.resize(open_calls.len().max(functions.provisional(0).function.index()), 0);
        CallBuilder {
            lane,
            functions,
            open_calls,
            ticks: Vec::with_capacity(2 * calls),
            stacks: Stacks::with_capacity(2 * calls),
            paths: vec![CallPath::default()].into(),
            children: FxHashMap::default(),
            out_of_order: Vec::new(),
            open: PathId::ROOT,
            successors: vec![PathId::ROOT].into(),
            last_entered: PathId::ROOT,
            is_recording,
            foreseen_entries: 2 * calls,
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
        self.paths[self.open].depth
    }

    /// The memory that could not be foreseen: paths, and the entries that unwinding adds.
    pub fn grown_bytes(&self) -> u64 {
        self.paths.len() as u64 * BYTES_PER_PATH
            + self.ticks.capacity().saturating_sub(self.foreseen_entries) as u64 * BYTES_PER_ENTRY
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
            self.open_calls.resize(self.open_calls.len().max(callee.function.index() + 1), 0);
            callee
        })
    }

    fn name(&self, function: FunctionId) -> String {
        text::shortened(&self.functions.name(function, &self.undefined), 80)
    }

    #[inline(always)]
    fn push(&mut self, callee: Callee) {
        let guess = self.successors[self.last_entered];
        let path = &self.paths[guess];
        self.open = if guess != PathId::ROOT && (path.parent, path.region) == (self.open, callee.region) {
            guess
        } else {
            self.child(callee)
        };
        self.last_entered = self.open;
        self.open_calls[callee.function.index()] += 1;
    }

    #[inline(never)]
    fn child(&mut self, Callee { region, function }: Callee) -> PathId {
        let (parent, recursion) = (self.open, self.open_calls[function.index()]);
        let child = *self.children.entry((parent, region)).or_insert_with(|| {
            self.successors.push(PathId::ROOT);
            self.paths.push(CallPath { parent, function, region, depth: self.paths[parent].depth + 1, recursion })
        });
        self.successors[self.last_entered] = child;
        child
    }

    #[inline(always)]
    fn pop(&mut self) -> Callee {
        let CallPath { parent, function, region, .. } = self.paths[self.open];
        self.open_calls[function.index()] -= 1;
        self.open = parent;
        Callee { region, function }
    }

    #[inline(always)]
    fn record(&mut self, time: Tick) {
        if self.is_recording {
            self.ticks.push(time);
            self.stacks.push(self.open);
        }
    }

    #[inline]
    pub fn is_recording(&self) -> bool {
        self.is_recording
    }

    /// The calls that are open are taken to start now.
    pub fn start_recording(&mut self, time: Tick) {
        if !std::mem::replace(&mut self.is_recording, true) {
            let outwards = std::iter::successors(Some(self.open), |&path| Some(self.paths[path].parent));
            let open: Vec<_> = outwards.take_while(|&path| path != PathId::ROOT).collect();
            open.iter().rev().for_each(|&path| self.stacks.push(path));
            self.ticks.resize(open.len(), time);
        }
    }

    #[inline(always)]
    pub fn enter(&mut self, time: Tick, region: u32) {
        let callee = self.callee(region);
        self.push(callee);
        self.record(time);
    }

    /// Returns whether it ended the innermost call by its name, as nearly every Leave does.
    #[inline(always)]
    pub fn leave(&mut self, time: Tick, region: u32, diagnostics: &mut Diagnostics) -> bool {
        let function = self.callee(region).function;
        let is_regular = self.open != PathId::ROOT && self.paths[self.open].function == function;
        if is_regular {
            self.pop();
            self.record(time);
        } else {
            self.irregular_leave(time, function, diagnostics);
        }
        is_regular
    }

    #[cold]
    fn irregular_leave(&mut self, time: Tick, function: FunctionId, diagnostics: &mut Diagnostics) {
        let (lane, innermost) = (self.lane, self.paths[self.open].function);
        if self.open == PathId::ROOT {
            return diagnostics.add(Diagnostic::LeaveWithoutEnter, || {
                Place::at(lane, time, format!("Leave of {}", self.name(function)))
            });
        }
        if self.open_calls[function.index()] == 0 {
            let detail = || format!("Leave of {} ends {}", self.name(function), self.name(innermost));
            diagnostics.add(Diagnostic::MismatchedLeave, || Place::at(lane, time, detail()));
            self.pop();
        } else {
            let detail = || format!("{} ends while {} is open", self.name(function), self.name(innermost));
            diagnostics.add(Diagnostic::OutOfOrderLeave, || Place::at(lane, time, detail()));
            let later: Vec<_> =
                std::iter::repeat_with(|| self.pop()).take_while(|callee| callee.function != function).collect();
            let leave = OutOfOrderLeave { entry: self.entries(), depth: self.depth() + 1 };
            self.out_of_order.extend(self.is_recording.then_some(leave));
            later.into_iter().rev().for_each(|callee| self.push(callee));
        }
        self.record(time);
    }

    /// Makes the open calls those of a calling context, given innermost first, of which `new` frames were just entered.
    pub fn unwind(&mut self, time: Tick, frames: impl Iterator<Item = Frame>, new: u32) {
        let (mut entered, mut kept_depth) = (Vec::new(), 0);
        for frame in frames {
            // A frame that is said to have survived, but is not open, has to be entered too.
            if entered.len() as u32 >= new {
                self.close_down_to(time, frame.depth);
                if self.depth() == frame.depth && self.callee(frame.region).function == self.paths[self.open].function {
                    kept_depth = frame.depth;
                    break;
                }
            }
            entered.push(frame.region);
        }
        self.close_down_to(time, kept_depth);
        entered.into_iter().rev().for_each(|region| self.enter(time, region));
    }

    pub fn close_down_to(&mut self, time: Tick, depth: u32) {
        while self.depth() > depth {
            self.pop();
            self.record(time);
        }
    }

    /// Ends the calls that are still open. Also returns the undefined regions, for [`FunctionTable::adopt`].
    pub fn finish(mut self, last_event: Tick, diagnostics: &mut Diagnostics) -> (Calls, Vec<u32>) {
        while self.open != PathId::ROOT {
            let function = self.pop().function;
            diagnostics.add(Diagnostic::UnclosedCall, || Place::at(self.lane, last_event, self.name(function)));
            self.record(last_event);
        }
        (Calls::new(self.ticks, self.stacks.finish(), self.paths, self.out_of_order), self.undefined)
    }
}
