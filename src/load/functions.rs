//! Regions and functions: regions of the same name are one function.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lane::LoadedLane;
use super::system::{first_of_each, string};
use crate::otf2::Definitions;
use crate::trace::*;

/// Region ids below this are looked up in an array. Real ones are dense and small, but need not be.
const DENSE_IDS: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct Callee {
    pub region: RegionId,
    pub function: FunctionId,
}

#[derive(Default)]
pub struct FunctionTable {
    functions: IdVec<FunctionId, Function>,
    regions: IdVec<RegionId, Region>,
    by_name: FxHashMap<Arc<str>, FunctionId>,
    dense: Vec<Option<Callee>>,
    sparse: FxHashMap<u32, Callee>,
    /// The numbers of regions and functions that have definitions. A lane numbers its undefined ones from there.
    defined: (usize, usize),
}

pub fn undefined_name(id: u32) -> Arc<str> {
    format!("<region {id}>").into()
}

impl FunctionTable {
    pub fn new(definitions: &Definitions, diagnostics: &mut Diagnostics) -> Self {
        let mut table = Self::default();
        for region in first_of_each(&definitions.regions, "region", |region| region.id, diagnostics) {
            let name = definitions.strings.get(&region.name).cloned().unwrap_or_else(|| {
                diagnostics.add(Diagnostic::UndefinedReference, || {
                    Place::elsewhere(format!("the name of region {}", region.id))
                });
                undefined_name(region.id)
            });
            let (description, paradigm, role) = (string(definitions, region.description), region.paradigm, region.role);
            let function = Function {
                name,
                description,
                paradigm,
                role,
                on_accelerator: false,
                file: string(definitions, region.file),
                category: "".into(),
            };
            table.define(region.id, function, region.line);
        }
        table.defined = (table.regions.len(), table.functions.len());
        table
    }

    fn define(&mut self, id: u32, function: Function, line: u32) -> Callee {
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
    pub fn get(&self, id: u32) -> Option<Callee> {
        self.dense.get(id as usize).copied().unwrap_or_else(|| self.sparse.get(&id).copied())
    }

    /// The stand-in for a lane's `nth` undefined region, until [`Self::adopt`] replaces it.
    pub fn provisional(&self, nth: usize) -> Callee {
        Callee { region: RegionId::at(self.defined.0 + nth), function: FunctionId::at(self.defined.1 + nth) }
    }

    /// The name of `function`, given the lane's undefined regions.
    pub fn name(&self, function: FunctionId, undefined: &[u32]) -> Arc<str> {
        match function.index().checked_sub(self.defined.1) {
            Some(nth) => undefined_name(undefined[nth]),
            None => self.functions[function].name.clone(),
        }
    }

    /// Takes in a lane's undefined regions, and notes what only the calls say of their functions.
    pub fn adopt(&mut self, loaded: &mut LoadedLane, names: &Names, diagnostics: &mut Diagnostics) {
        let mut adopt_region = |&id: &u32| {
            self.get(id).unwrap_or_else(|| {
                diagnostics.add(Diagnostic::UndefinedReference, || Place::elsewhere(format!("region {id}")));
                let function = Function {
                    name: undefined_name(id),
                    description: "".into(),
                    paradigm: 0,
                    role: 0,
                    on_accelerator: false,
                    file: "".into(),
                    category: "".into(),
                };
                self.define(id, function, 0)
            })
        };
        let adopted: Vec<_> = loaded.undefined_regions.iter().map(&mut adopt_region).collect();
        for path in loaded.lane.calls.paths.iter_mut().skip(1) {
            if let Some(nth) = path.region.index().checked_sub(self.defined.0) {
                (path.region, path.function) = (adopted[nth].region, adopted[nth].function);
            }
            self.functions[path.function].on_accelerator |= loaded.lane.location.device.is_some();
        }
        let (lane, is_category) =
            (&loaded.lane, |id| names.attributes.get(id).is_some_and(|name| &**name == "category"));
        for attribute in lane.attributes.iter().filter(|own| own.kind() == RecordKind::Enter && is_category(&own.id)) {
            let function =
                &mut self.functions[lane.calls.paths[lane.calls.stack_after(attribute.entries as usize + 1)].function];
            if let (true, AttributeValue::String(id)) = (function.category.is_empty(), attribute.value()) {
                function.category = names.strings.get(&id).cloned().unwrap_or_default();
            }
        }
    }

    pub fn into_parts(self) -> (IdVec<FunctionId, Function>, IdVec<RegionId, Region>) {
        (self.functions, self.regions)
    }
}
