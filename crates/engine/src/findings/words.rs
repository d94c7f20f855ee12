//! Phrases that several findings share.

use std::collections::BTreeSet;

use analysis::Construct;
use model::{CallPathId, FunctionId, LaneId, Topology, text};

use super::case::Case;
use super::hotspots::Hotspot;

const BETWEEN_CALLS: &str = "code between the recorded calls";

/// One or several ranks or threads, as the subject of a sentence.
pub struct Subject {
    pub words: String,
    pub count: usize,
}

impl Subject {
    /// The subject with the form of a regular verb that goes with it.
    pub fn does(&self, verb: &str) -> String {
        format!("{} {}", self.words, self.verb(verb))
    }

    pub fn verb(&self, plain: &str) -> String {
        format!("{plain}{}", if self.count == 1 { "s" } else { "" })
    }

    pub fn them(&self) -> &'static str {
        if self.count == 1 { "it" } else { "them" }
    }
}

pub fn capitalised(words: &str) -> String {
    let mut characters = words.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

impl Case<'_> {
    pub fn duration(&self, ticks: f64) -> String {
        self.trace.clock.duration(ticks.round() as u64)
    }

    /// Of the range, in whole per cent.
    pub fn percent(&self, ticks: f64) -> String {
        format!("{:.0}%", 100.0 * self.share(ticks))
    }

    pub fn name(&self, function: FunctionId) -> String {
        text::shortened(self.trace.functions[function].label(), 60).replace('`', "'")
    }

    /// Such as `rank 3`, `ranks 0-3,7` or `40 ranks`.
    pub fn ranks(&self, lanes: &[LaneId]) -> Subject {
        const LONGEST_LIST: usize = 24;
        let processes: BTreeSet<_> = lanes.iter().map(|&lane| self.trace.location(lane).process).collect();
        let list = self.trace.rank_list(processes.iter().copied());
        let words = match processes.len() {
            1 => format!("rank {list}"),
            _ if list.len() <= LONGEST_LIST => format!("ranks {list}"),
            count => text::counted(count as u64, "rank"),
        };
        Subject { words, count: processes.len() }
    }

    pub fn rank(&self, lane: LaneId) -> String {
        self.ranks(&[lane]).words
    }

    /// Such as `OMP thread 1 of rank 2`. A run of one process has no ranks to speak of.
    pub fn threads(&self, lanes: &[LaneId]) -> Subject {
        let mut words = match lanes {
            &[lane] => self.thread_name(lane),
            _ => text::counted(lanes.len() as u64, "thread"),
        };
        if self.trace.processes.len() > 1 {
            words += &format!(" of {}", self.ranks(lanes).words);
        }
        Subject { words, count: lanes.len() }
    }

    /// With its location's id, where the name alone does not tell it from its process's other threads.
    fn thread_name(&self, lane: LaneId) -> String {
        let location = self.trace.location(lane);
        let name = text::shortened(&location.name, 40);
        let mut others = self.trace.process_of(lane).lane_ids().filter(|&other| other != lane);
        if others.any(|other| self.trace.location(other).name == location.name) {
            format!("{name} (location {})", location.id)
        } else {
            name
        }
    }

    /// Such as `` `solve` ``.
    pub fn function_at(&self, path: CallPathId) -> String {
        let function = self.analysis.call_paths.nodes[path].function;
        function.map_or("unrecorded code".into(), |function| format!("`{}`", self.name(function)))
    }

    /// The hotspot's function, with its caller where it has several, and with the rest of a hotspot of leftovers.
    pub fn describe(&self, hotspot: &Hotspot) -> String {
        let nodes = &self.analysis.call_paths.nodes;
        let node = nodes[hotspot.path];
        let lane = hotspot.rows.leader(self.analysis).lane;
        let is_outermost = node.parent == CallPathId::ROOT && self.trace.lanes[lane].is_thread_with_calls();
        let has_callees = nodes.iter().skip(2).any(|other| other.parent == hotspot.path);
        let construct = node.function.and_then(|function| self.analysis.roles[function].construct);
        if construct == Some(Construct::ImplicitTask) && hotspot.other_functions == 0 {
            return BETWEEN_CALLS.into();
        }
        let mut words = if is_outermost && !self.analysis.records_user_functions(self.trace, lane) {
            BETWEEN_CALLS.into()
        } else if is_outermost && has_callees && node.function.is_some() && hotspot.rows.by(|row| row.path).len() == 1 {
            format!("{} itself", self.function_at(hotspot.path))
        } else {
            self.function_at(hotspot.path)
        };
        let is_elsewhere = |other: &analysis::CallPathNode| {
            other.function == node.function
                && ![nodes[node.parent].function, node.function].contains(&nodes[other.parent].function)
        };
        if hotspot.other_functions > 0 {
            words += &format!(" and {}", text::counted(hotspot.other_functions as u64, "other function"));
        } else if node.parent != CallPathId::ROOT && nodes.iter().any(is_elsewhere) {
            words += &format!(" under {}", self.function_at(node.parent));
        }
        words
    }
}
