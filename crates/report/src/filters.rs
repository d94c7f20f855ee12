//! The active filters in words.

use model::{Catalogue, Filter, NumberList, Topology, text};

pub struct ActiveFilter {
    pub words: String,
    /// What is left when this one is lifted.
    pub without: Filter,
}

/// One or two by name, and more by their number.
fn named(prefix: &str, noun: &str, names: impl ExactSizeIterator<Item = String>) -> Option<String> {
    match names.len() {
        0 => None,
        1 | 2 => {
            let shortened: Vec<_> = names.map(|name| text::shortened(&name, 32)).collect();
            Some(format!("{prefix} {}", shortened.join(", ")))
        }
        count => Some(format!("{prefix} {}", text::counted(count as u64, noun))),
    }
}

fn listed(prefix: &str, list: &Option<NumberList>) -> Option<String> {
    list.as_ref().map(|list| format!("{prefix} {}", text::shortened(&list.to_string(), 32)))
}

fn sized(prefix: &str, bytes: Option<u64>) -> Option<String> {
    bytes.map(|bytes| format!("{prefix} {}", text::bytes(bytes)))
}

pub fn describe_filters(catalogue: &Catalogue, filter: &Filter) -> Vec<ActiveFilter> {
    let mut active = Vec::new();
    let mut add = |words: Option<String>, lift: fn(&mut Filter)| {
        if let Some(words) = words {
            let mut without = filter.clone();
            lift(&mut without);
            active.push(ActiveFilter { words, without });
        }
    };
    let comms = filter.comms.iter().map(|&id| catalogue.comm_name(id));
    let lanes = filter.hidden_lanes.iter().map(|&id| catalogue.lane_name(id));
    let groups = filter.hidden_groups.iter().map(|&id| catalogue.legend.groups[id].name.clone());
    let functions = filter.hidden_functions.iter().map(|&id| catalogue.functions[id].label().to_owned());
    let kinds = filter.hidden_kinds.iter().map(|kind| kind.name().to_lowercase());
    add(named("Only", "communicator", comms), |filter| filter.comms.clear());
    add(listed("Ranks", &filter.ranks), |filter| filter.ranks = None);
    add(named("Without", "lane", lanes), |filter| filter.hidden_lanes.clear());
    add(named("Without", "group", groups), |filter| filter.hidden_groups.clear());
    add(named("Without", "function", functions), |filter| filter.hidden_functions.clear());
    add(named("Without", "communication kind", kinds), |filter| filter.hidden_kinds.clear());
    add(listed("Tags", &filter.tags), |filter| filter.tags = None);
    add(sized("At least", filter.least_bytes), |filter| filter.least_bytes = None);
    add(sized("At most", filter.most_bytes), |filter| filter.most_bytes = None);
    active
}
