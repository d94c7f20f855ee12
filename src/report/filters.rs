//! The active filters in words.

use crate::query::{Filter, Scope};
use crate::text;

/// Each active filter in words, with the filter that is left without it.
pub fn describe_filters(scope: &Scope) -> Vec<(String, Filter)> {
    let (trace, filter, mut all) = (&scope.trace, &scope.filter, Vec::new());
    let mut add = |words: Option<String>, clear: &dyn Fn(&mut Filter)| {
        all.extend(words.map(|words| {
            let mut without = filter.clone();
            clear(&mut without);
            (words, without)
        }));
    };
    let named = |prefix: &str, noun: &str, names: &mut dyn ExactSizeIterator<Item = String>| match names.len() {
        0 => None,
        1 | 2 => {
            Some(format!("{prefix} {}", names.map(|name| text::shortened(&name, 32)).collect::<Vec<_>>().join(", ")))
        }
        count => Some(format!("{prefix} {}", text::counted(count as u64, noun))),
    };
    add(named("Only", "communicator", &mut filter.comms.iter().map(|&id| trace.comm_name(id))), &|own| {
        own.comms.clear()
    });
    add(filter.ranks.as_ref().map(|ranks| format!("Ranks {}", text::shortened(&ranks.to_string(), 32))), &|own| {
        own.ranks = None
    });
    add(named("Without", "lane", &mut filter.hidden_lanes.iter().map(|&id| trace.lane_name(id))), &|own| {
        own.hidden_lanes.clear()
    });
    let mut groups = filter.hidden_groups.iter().map(|&id| scope.legend.groups[id].name.to_string());
    add(named("Without", "group", &mut groups), &|own| own.hidden_groups.clear());
    let mut functions = filter.hidden_functions.iter().map(|&id| trace.functions[id].label().to_owned());
    add(named("Without", "function", &mut functions), &|own| own.hidden_functions.clear());
    let mut kinds = filter.hidden_kinds.iter().map(|kind| kind.name().to_lowercase());
    add(named("Without", "communication kind", &mut kinds), &|own| own.hidden_kinds.clear());
    add(filter.tags.as_ref().map(|tags| format!("Tags {}", text::shortened(&tags.to_string(), 32))), &|own| {
        own.tags = None
    });
    add(filter.least_bytes.map(|bytes| format!("At least {}", text::bytes(bytes))), &|own| own.least_bytes = None);
    add(filter.most_bytes.map(|bytes| format!("At most {}", text::bytes(bytes))), &|own| own.most_bytes = None);
    all
}
