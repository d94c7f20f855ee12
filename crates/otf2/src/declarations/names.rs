//! The names that records refer to, and the checks on an archive's strings.

use std::sync::Arc;

use model::{Diagnostic, Diagnostics, Place, text};
use rustc_hash::FxHashMap;
use store::Names;

use crate::definitions::{GlobalDefinitions, NamedDefinition};

/// The definitions are taken last to first, so that the first of an id holds.
pub fn names(recorded: &GlobalDefinitions) -> Names {
    let by_id = |all: &[NamedDefinition]| -> FxHashMap<u32, Arc<str>> {
        all.iter().rev().map(|named| (named.id, recorded.string(named.name))).collect()
    };
    let files = by_id(&recorded.io_files);
    let paradigms = by_id(&recorded.io_paradigms);
    let mut handles = FxHashMap::default();
    let mut handle_layers = FxHashMap::default();
    for handle in recorded.io_handles.iter().rev() {
        handles.insert(handle.id, files.get(&handle.file).cloned().unwrap_or_else(|| recorded.string(handle.name)));
        if let Some(layer) = paradigms.get(&handle.paradigm) {
            handle_layers.insert(handle.id, layer.clone());
        }
    }
    let mut location_attributes = recorded.location_attributes.clone();
    location_attributes.sort_unstable();
    Names {
        location_attributes,
        strings: recorded.strings.clone(),
        attributes: by_id(&recorded.attributes),
        parameters: by_id(&recorded.parameters),
        files,
        handles,
        handle_layers,
    }
}

pub fn check_strings(recorded: &GlobalDefinitions, diagnostics: &mut Diagnostics) {
    for id in &recorded.repeated_strings {
        diagnostics.add(Diagnostic::RepeatedDefinition, || Place::elsewhere(format!("string {id}")));
    }
    let mut invalid: Vec<_> =
        recorded.strings.iter().filter(|(_, name)| name.contains(char::REPLACEMENT_CHARACTER)).collect();
    invalid.sort();
    for (_, name) in invalid {
        diagnostics.add(Diagnostic::InvalidName, || Place::elsewhere(text::shortened(name, 80)));
    }
}
