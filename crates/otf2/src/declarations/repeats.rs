//! Ids that are defined twice.

use std::fmt::Display;
use std::hash::Hash;

use model::{Diagnostic, Diagnostics, Place};
use rustc_hash::FxHashSet;

/// The first definition of each id, in the archive's order.
pub fn first_of_each<'a, T, K: Copy + Eq + Hash + Display>(
    all: &'a [T],
    what: &str,
    id_of: impl Fn(&T) -> K,
    diagnostics: &mut Diagnostics,
) -> Vec<&'a T> {
    let mut seen = FxHashSet::default();
    let mut firsts = Vec::new();
    for definition in all {
        let id = id_of(definition);
        if seen.insert(id) {
            firsts.push(definition);
        } else {
            diagnostics.add(Diagnostic::RepeatedDefinition, || Place::elsewhere(format!("{what} {id}")));
        }
    }
    firsts
}
