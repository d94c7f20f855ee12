//! Calling contexts: the tree that samples and unwound calls refer to.

use rustc_hash::FxHashMap;

use super::system::{cut_cycles, first_of_each};
use crate::otf2::{Definitions, UNDEFINED};
use crate::trace::{Diagnostic, Diagnostics, Place};

#[derive(Clone, Copy)]
pub struct Frame {
    /// OTF2's id.
    pub region: u32,
    /// Counted from 1.
    pub depth: u32,
    parent: Option<usize>,
}

pub struct ContextTable {
    frames: Vec<Frame>,
    index_of: FxHashMap<u32, usize>,
}

impl ContextTable {
    pub fn new(definitions: &Definitions, diagnostics: &mut Diagnostics) -> Self {
        let defined = first_of_each(&definitions.contexts, "calling context", |context| context.id, diagnostics);
        let index_of: FxHashMap<_, _> =
            defined.iter().enumerate().map(|(index, context)| (context.id, index)).collect();
        let mut parents: Vec<_> = defined.iter().map(|context| index_of.get(&context.parent).copied()).collect();
        let parents_first = cut_cycles(&mut parents, |index| {
            diagnostics.add(Diagnostic::DefinitionCycle, || {
                Place::elsewhere(format!("calling context {}", defined[index].id))
            });
        });
        let mut frames: Vec<_> = defined
            .iter()
            .zip(parents)
            .map(|(context, parent)| Frame { region: context.region, depth: 1, parent })
            .collect();
        for index in parents_first {
            frames[index].depth += frames[index].parent.map_or(0, |parent| frames[parent].depth);
        }
        ContextTable { frames, index_of }
    }

    /// A context's frames, innermost first. One with no definition is a single call of an undefined region.
    pub fn frames(&self, context: u32) -> impl Iterator<Item = Frame> {
        let undefined = (context != UNDEFINED).then_some(Frame { region: UNDEFINED, depth: 1, parent: None });
        let innermost = self.index_of.get(&context).map(|&index| self.frames[index]).or(undefined);
        std::iter::successors(innermost, |frame| frame.parent.map(|parent| self.frames[parent]))
    }
}
