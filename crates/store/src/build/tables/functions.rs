//! Regions and functions: regions of the same name are one function.

use std::sync::Arc;

use model::{Diagnostic, Diagnostics, Function, FunctionId, Idx, IndexVec, Place, RegionId};
use rustc_hash::FxHashMap;

use crate::schema::RecordKind;
use crate::{AttributeValue, Lane, Names, Region};

/// Region ids below this are looked up in an array. Real ones are dense and small, but need not be.
const DENSE_IDS: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct Callee {
    pub region: RegionId,
    pub function: FunctionId,
}

#[derive(Default)]
pub struct FunctionTable {
    pub(in crate::build) functions: IndexVec<FunctionId, Function>,
    pub(in crate::build) regions: IndexVec<RegionId, Region>,
    by_name: FxHashMap<Arc<str>, FunctionId>,
    dense: Vec<Option<Callee>>,
    sparse: FxHashMap<u32, Callee>,
    /// A lane numbers its undefined regions and functions from these two on.
    declared_regions: usize,
    declared_functions: usize,
}

pub fn undefined_region_name(id: u32) -> Arc<str> {
    format!("<region {id}>").into()
}

impl FunctionTable {
    /// Declares the region that Enters and Leaves call `id`. The first region of a name describes its function.
    pub fn declare(&mut self, id: u32, function: Function, line: u32) {
        self.add(id, function, line);
        self.declared_regions = self.regions.len();
        self.declared_functions = self.functions.len();
    }

    fn add(&mut self, id: u32, function: Function, line: u32) -> Callee {
        let file = function.file.clone();
        let function = *self.by_name.entry(function.name.clone()).or_insert_with(|| self.functions.push(function));
        let callee = Callee { region: self.regions.push(Region { file, line }), function };
        if (id as usize) < DENSE_IDS {
            self.dense.resize(self.dense.len().max(id as usize + 1), None);
            self.dense[id as usize] = Some(callee);
        } else {
            self.sparse.insert(id, callee);
        }
        callee
    }

    #[inline]
    pub(in crate::build) fn get(&self, id: u32) -> Option<Callee> {
        self.dense.get(id as usize).copied().unwrap_or_else(|| self.sparse.get(&id).copied())
    }

    /// The stand-in for a lane's `nth` undefined region, until [`Self::adopt`] replaces it.
    pub(in crate::build) fn provisional(&self, nth: usize) -> Callee {
        Callee {
            region: RegionId::from_usize(self.declared_regions + nth),
            function: FunctionId::from_usize(self.declared_functions + nth),
        }
    }

    /// The name of `function`, given the lane's undefined regions.
    pub(in crate::build) fn name(&self, function: FunctionId, undefined: &[u32]) -> Arc<str> {
        match function.index().checked_sub(self.declared_functions) {
            Some(nth) => undefined_region_name(undefined[nth]),
            None => self.functions[function].name.clone(),
        }
    }

    /// Takes in a lane's undefined regions, and notes which functions run on an accelerator.
    pub(in crate::build) fn adopt(&mut self, lane: &mut Lane, undefined: &[u32], diagnostics: &mut Diagnostics) {
        let adopted: Vec<_> = undefined.iter().map(|&id| self.adopt_region(id, diagnostics)).collect();
        for path in lane.calls.paths.iter_mut().skip(1) {
            if let Some(nth) = path.region.index().checked_sub(self.declared_regions) {
                path.region = adopted[nth].region;
                path.function = adopted[nth].function;
            }
            self.functions[path.function].on_accelerator |= lane.location.device.is_some();
        }
    }

    fn adopt_region(&mut self, id: u32, diagnostics: &mut Diagnostics) -> Callee {
        if let Some(callee) = self.get(id) {
            return callee;
        }
        diagnostics.add(Diagnostic::UndefinedReference, || Place::elsewhere(format!("region {id}")));
        self.add(id, Function::named(undefined_region_name(id)), 0)
    }

    /// Gives each function the `category` attribute of its first call that has one.
    pub(in crate::build) fn note_categories(&mut self, lane: &Lane, names: &Names) {
        let is_category = |id| names.attributes.get(&id).is_some_and(|name| &**name == "category");
        let mut attributes = lane.attributes.iter().peekable();
        if attributes.peek().is_none() || !names.attributes.keys().copied().any(is_category) {
            return;
        }
        for attribute in attributes {
            if attribute.kind == RecordKind::Enter
                && let AttributeValue::String(id) = attribute.value
                && is_category(attribute.id)
            {
                let path = lane.calls.stack_after(attribute.site.entries as usize + 1);
                let function = &mut self.functions[lane.calls.paths[path].function];
                if function.category.is_empty() {
                    function.category = names.strings.get(&id).cloned().unwrap_or_default();
                }
            }
        }
    }
}
