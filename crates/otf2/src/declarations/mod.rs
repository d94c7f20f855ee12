//! Interprets an archive's definitions, and declares them to the builder.

mod comms;
mod counters;
mod facts;
mod names;
mod nodes;
mod regions;
mod repeats;
mod system;
mod tree;

use model::Diagnostics;
use store::build::Definitions;

use crate::definitions::GlobalDefinitions;
use crate::merging::Part;
use comms::Comms;
use system::System;

/// `parts` is not empty. The first gives the facts.
pub fn declare(parts: &[Part], recorded: &GlobalDefinitions) -> Definitions {
    let mut diagnostics = Diagnostics::default();
    let system = System::new(recorded, &mut diagnostics);
    let functions = regions::functions(recorded, &mut diagnostics);
    let Comms { comms, windows, memberships } = Comms::new(recorded, &system, &mut diagnostics);
    let contexts = regions::contexts(recorded, &mut diagnostics);
    let ticks_per_second = facts::tick_rate(recorded, &mut diagnostics);
    let counters = counters::counters(recorded, &system, &mut diagnostics);
    let markers = facts::markers(parts, &system, &mut diagnostics);
    names::check_strings(recorded, &mut diagnostics);
    Definitions {
        facts: facts::facts(&parts[0].archive, recorded),
        ticks_per_second,
        nodes: system.tree.nodes,
        processes: system.processes,
        locations: system.locations,
        functions,
        contexts,
        comms,
        windows,
        counters,
        names: names::names(recorded),
        memberships,
        markers,
        diagnostics,
    }
}
