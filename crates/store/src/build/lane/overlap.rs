//! The open calls of a lane on which very many overlap, and end in any order.
//!
//! Each Leave among them would make a new path for every later call, which grows with the square of their number.

use std::collections::VecDeque;

use model::{FunctionId, PathId, Span, Tick};
use rustc_hash::FxHashMap;

use crate::Unlisted;
use crate::build::tables::Callee;

#[derive(Clone, Copy)]
pub struct OpenCall {
    /// It rises from call to call.
    number: u64,
    pub callee: Callee,
}

#[derive(Default)]
struct OfFunction {
    /// The numbers of its open calls.
    open: Vec<u64>,
    /// Any path that ends in it.
    path: PathId,
    unlisted_since: Option<Tick>,
}

#[derive(Default)]
pub struct Overlap {
    /// The outermost first.
    pub open: VecDeque<OpenCall>,
    functions: FxHashMap<FunctionId, OfFunction>,
    entered: u64,
}

impl Overlap {
    pub fn enter(&mut self, callee: Callee) {
        self.entered += 1;
        self.open.push_back(OpenCall { number: self.entered, callee });
        self.functions.entry(callee.function).or_default().open.push(self.entered);
    }

    pub fn note_path(&mut self, function: FunctionId, path: PathId) {
        self.functions.entry(function).or_default().path = path;
    }

    /// Ends the latest call of `function`, and returns how many were open around it.
    pub fn leave(&mut self, function: FunctionId) -> Option<usize> {
        let number = self.functions.get_mut(&function)?.open.pop()?;
        let place = self.open.partition_point(|call| call.number < number);
        self.open.remove(place);
        Some(place)
    }

    /// Notes whether `function` is on the open path from `time` on. Returns the stretch that this ends, if any.
    pub fn set_listed(&mut self, function: FunctionId, is_listed: bool, time: Tick) -> Option<Unlisted> {
        let known = self.functions.get_mut(&function)?;
        if !is_listed && !known.open.is_empty() {
            known.unlisted_since.get_or_insert(time);
            return None;
        }
        Some(Unlisted { span: Span { start: known.unlisted_since.take()?, end: time }, path: known.path, padding: 0 })
    }
}
