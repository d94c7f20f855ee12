//! Regions, and the calling contexts that are made of them.

use model::{Diagnostic, Diagnostics, Function, Place};
use store::build::{ContextTable, FunctionTable, undefined_region_name};

use super::repeats::first_of_each;
use super::tree::{Forest, Link};
use crate::definitions::GlobalDefinitions;

pub fn functions(recorded: &GlobalDefinitions, diagnostics: &mut Diagnostics) -> FunctionTable {
    let mut table = FunctionTable::default();
    for region in first_of_each(&recorded.regions, "region", |region| region.id, diagnostics) {
        let name = recorded.strings.get(&region.name).cloned();
        if name.is_none() {
            let place = || Place::elsewhere(format!("the name of region {}", region.id));
            diagnostics.add(Diagnostic::UndefinedReference, place);
        }
        let function = Function {
            name: name.unwrap_or_else(|| undefined_region_name(region.id)),
            description: recorded.string(region.description),
            paradigm: region.paradigm,
            role: region.role,
            file: recorded.string(region.file),
            ..Function::default()
        };
        table.declare(region.id, function, region.line);
    }
    table
}

pub fn contexts(recorded: &GlobalDefinitions, diagnostics: &mut Diagnostics) -> ContextTable {
    const WHAT: &str = "calling context";
    let defined = first_of_each(&recorded.contexts, WHAT, |context| context.id, diagnostics);
    let links: Vec<_> = defined.iter().map(|context| Link { id: context.id, parent: context.parent }).collect();
    let forest = Forest::new(&links, WHAT, diagnostics);
    let mut table = ContextTable::default();
    for index in forest.parents_first {
        let parent = forest.parents[index].map(|parent| defined[parent].id);
        table.declare(defined[index].id, defined[index].region, parent);
    }
    table
}
