//! Rebuilds a lane's call stacks from its Enters and Leaves.

use model::{Diagnostic, Diagnostics, FunctionId, Idx, IndexVec, LaneId, PathId, Place, RegionId, Tick, text};
use rustc_hash::FxHashMap;

use crate::build::tables::{Callee, Frame, FunctionTable};
use crate::{CallPath, Calls, OutOfOrderLeave, StacksBuilder};

/// What a path costs in its table, the map that finds it, and the first checkpoint.
const BYTES_PER_PATH: u64 = 80;
/// With its share of the checkpoints.
pub const BYTES_PER_ENTRY: u64 = 13;

pub struct BuiltCalls {
    pub calls: Calls,
    /// For [`FunctionTable::adopt`].
    pub undefined_regions: Vec<u32>,
}

pub struct CallBuilder<'a> {
    lane: LaneId,
    functions: &'a FunctionTable,
    /// For each function, its open calls.
    open_calls: &'a mut Vec<u32>,
    ticks: Vec<Tick>,
    stacks: StacksBuilder,
    paths: IndexVec<PathId, CallPath>,
    children: FxHashMap<(PathId, RegionId), PathId>,
    out_of_order: Vec<OutOfOrderLeave>,
    open: PathId,
    /// For each path, the one that was entered next last time. Loops make that the right guess, which saves a lookup.
    successors: IndexVec<PathId, PathId>,
    last_entered: PathId,
    /// Before the range that is to be loaded, the stack is followed but no entry is made.
    is_recording: bool,
    foreseen_entries: usize,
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
            open_calls,
            ticks: Vec::with_capacity(2 * calls),
            stacks: StacksBuilder::with_capacity(2 * calls),
            paths: vec![CallPath::default()].into(),
            children: FxHashMap::default(),
            out_of_order: Vec::new(),
            open: PathId::ROOT,
            successors: vec![PathId::ROOT].into(),
            last_entered: PathId::ROOT,
            is_recording: true,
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
        let is_right = guess != PathId::ROOT && path.parent == self.open && path.region == callee.region;
        self.open = if is_right { guess } else { self.child(callee) };
        self.last_entered = self.open;
        self.open_calls[callee.function.index()] += 1;
    }

    #[inline(never)]
    fn child(&mut self, Callee { region, function }: Callee) -> PathId {
        let parent = self.open;
        let recursion = self.open_calls[function.index()];
        let child = *self.children.entry((parent, region)).or_insert_with(|| {
            self.successors.push(PathId::ROOT);
            let depth = self.paths[parent].depth + 1;
            self.paths.push(CallPath { parent, function, region, depth, recursion })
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

    pub fn pause_recording(&mut self) {
        self.is_recording = false;
    }

    /// The calls that are open are taken to start now.
    pub fn start_recording(&mut self, time: Tick) {
        if self.is_recording {
            return;
        }
        self.is_recording = true;
        let outwards = std::iter::successors(Some(self.open), |&path| Some(self.paths[path].parent));
        let open: Vec<_> = outwards.take_while(|&path| path != PathId::ROOT).collect();
        for &path in open.iter().rev() {
            self.stacks.push(path);
        }
        self.ticks.resize(open.len(), time);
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
        if self.open == PathId::ROOT {
            let detail = || format!("Leave of {}", self.name(function));
            diagnostics.add(Diagnostic::LeaveWithoutEnter, || Place::at(self.lane, time, detail()));
            return;
        }
        let innermost = self.paths[self.open].function;
        if self.open_calls[function.index()] == 0 {
            let detail = || format!("Leave of {} ends {}", self.name(function), self.name(innermost));
            diagnostics.add(Diagnostic::MismatchedLeave, || Place::at(self.lane, time, detail()));
            self.pop();
        } else {
            let detail = || format!("{} ends while {} is open", self.name(function), self.name(innermost));
            diagnostics.add(Diagnostic::OutOfOrderLeave, || Place::at(self.lane, time, detail()));
            self.remove_from_stack(function);
        }
        self.record(time);
    }

    /// Ends the latest call of `function`, and leaves the calls that began after it open.
    fn remove_from_stack(&mut self, function: FunctionId) {
        let mut later = Vec::new();
        while self.paths[self.open].function != function {
            later.push(self.pop());
        }
        self.pop();
        if self.is_recording {
            self.out_of_order.push(OutOfOrderLeave { entry: self.entries(), depth: self.depth() + 1 });
        }
        for callee in later.into_iter().rev() {
            self.push(callee);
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
                if self.depth() == frame.depth && self.callee(frame.region).function == self.paths[self.open].function {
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
            self.pop();
            self.record(time);
        }
    }

    /// Ends the calls that are still open.
    pub fn finish(mut self, last_event: Tick, diagnostics: &mut Diagnostics) -> BuiltCalls {
        while self.open != PathId::ROOT {
            let function = self.pop().function;
            diagnostics.add(Diagnostic::UnclosedCall, || Place::at(self.lane, last_event, self.name(function)));
            self.record(last_event);
        }
        let calls = Calls::new(self.ticks, self.stacks.finish(), self.paths, self.out_of_order);
        BuiltCalls { calls, undefined_regions: self.undefined }
    }
}
