//! Metric members, classes and instances as counters, and what each instance measures.

use std::sync::Arc;

use model::{CounterMode, Diagnostics, LaneId, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};
use store::build::{CounterTable, MetricDeclaration, MetricMember};
use store::{Counter, Coverage};

use super::repeats::first_of_each;
use super::system::System;
use crate::definitions::{GlobalDefinitions, GroupType, MetricScope};

pub fn counters(recorded: &GlobalDefinitions, system: &System, diagnostics: &mut Diagnostics) -> CounterTable {
    let mut table = CounterTable::default();
    let mut members = FxHashMap::default();
    for member in first_of_each(&recorded.metric_members, "metric member", |member| member.id, diagnostics) {
        let counter = table.declare_counter(Counter {
            name: recorded.name_or(member.name, || format!("<counter {}>", member.id)),
            description: recorded.string(member.description),
            unit: recorded.string(member.unit),
            mode: CounterMode(member.mode),
        });
        members.insert(member.id, MetricMember { counter, factor: member.factor });
    }
    for class in first_of_each(&recorded.metric_classes, "metric", |class| class.id, diagnostics) {
        let members = class.members.iter().map(|id| members.get(id).copied()).collect();
        let metric = MetricDeclaration { members, is_synchronous: class.is_synchronous, coverage: None };
        table.declare_metric(class.id, metric);
    }
    let coverages = coverages(recorded, system);
    for instance in &recorded.metric_instances {
        if let Some(class) = table.metric(instance.class).cloned() {
            let coverage = coverages.get(&instance.scope).cloned();
            table.declare_metric(instance.id, MetricDeclaration { coverage, ..class });
        }
    }
    table
}

fn coverages(recorded: &GlobalDefinitions, system: &System) -> FxHashMap<MetricScope, Arc<Coverage>> {
    let scopes: FxHashSet<_> = recorded.metric_instances.iter().map(|instance| instance.scope).collect();
    let lanes_under = lanes_under_nodes(&scopes, system);
    let of_locations = recorded.groups.iter().filter(|group| group.kind == GroupType::Locations);
    let groups: FxHashMap<_, _> = of_locations.map(|group| (group.id, group)).collect();
    let coverage = |scope| match scope {
        MetricScope::Location(id) => {
            let lane = *system.lane_of_location.get(&id)?;
            Some(Coverage { name: system.locations[lane].name.to_string(), lanes: vec![lane] })
        }
        MetricScope::LocationGroup(id) => {
            let process = &system.processes[*system.process_of_group.get(&id)?];
            Some(Coverage { name: process.name.to_string(), lanes: process.lane_ids().collect() })
        }
        MetricScope::Node(id) => {
            let node = *system.tree.node_of_id.get(&id)?;
            Some(Coverage { name: system.tree.nodes[node].name.to_string(), lanes: lanes_under[&node].clone() })
        }
        MetricScope::Group(id) => {
            let members = groups.get(&id)?.members.iter();
            let lanes = members.filter_map(|location| system.lane_of_location.get(location).copied());
            Some(Coverage { name: format!("group {id}"), lanes: lanes.collect() })
        }
    };
    scopes.into_iter().filter_map(|scope| Some((scope, Arc::new(coverage(scope)?)))).collect()
}

/// For each node that is a scope.
fn lanes_under_nodes(scopes: &FxHashSet<MetricScope>, system: &System) -> FxHashMap<NodeId, Vec<LaneId>> {
    let mut lanes_under: FxHashMap<NodeId, Vec<LaneId>> = FxHashMap::default();
    for scope in scopes {
        if let MetricScope::Node(id) = scope
            && let Some(&node) = system.tree.node_of_id.get(id)
        {
            lanes_under.insert(node, Vec::new());
        }
    }
    if lanes_under.is_empty() {
        return lanes_under;
    }
    for process in &system.processes {
        for node in std::iter::successors(process.parent, |&node| system.tree.nodes[node].parent) {
            if let Some(lanes) = lanes_under.get_mut(&node) {
                lanes.extend(process.lane_ids());
            }
        }
    }
    lanes_under
}
