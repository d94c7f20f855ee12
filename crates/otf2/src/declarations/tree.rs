//! Definitions that name a parent.

use model::{Diagnostic, Diagnostics, Place};
use rustc_hash::FxHashMap;

pub struct Link {
    pub id: u32,
    pub parent: u32,
}

/// Its items are indices into the links that it was made from.
pub struct Forest {
    pub parents: Vec<Option<usize>>,
    pub parents_first: Vec<usize>,
}

impl Forest {
    /// Cuts one link of each cycle.
    pub fn new(links: &[Link], what: &str, diagnostics: &mut Diagnostics) -> Self {
        let index_of: FxHashMap<_, _> = links.iter().enumerate().map(|(index, link)| (link.id, index)).collect();
        let mut parents: Vec<_> = links.iter().map(|link| index_of.get(&link.parent).copied()).collect();
        let mut visited_from = vec![None; links.len()];
        let mut parents_first = Vec::with_capacity(links.len());
        for start in 0..links.len() {
            let chain_start = parents_first.len();
            let mut next = Some(start);
            while let Some(item) = next.filter(|&item| visited_from[item].is_none()) {
                visited_from[item] = Some(start);
                parents_first.push(item);
                if parents[item].is_some_and(|parent| visited_from[parent] == Some(start)) {
                    parents[item] = None;
                    let place = || Place::elsewhere(format!("{what} {}", links[item].id));
                    diagnostics.add(Diagnostic::DefinitionCycle, place);
                }
                next = parents[item];
            }
            parents_first[chain_start..].reverse();
        }
        Forest { parents, parents_first }
    }
}
