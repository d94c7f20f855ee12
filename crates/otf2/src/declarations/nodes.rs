//! The system tree, and which of its nodes are hosts.

use model::{Diagnostics, Idx, IndexVec, Node, NodeId};
use rustc_hash::FxHashMap;

use super::repeats::first_of_each;
use super::tree::{Forest, Link};
use crate::definitions::GlobalDefinitions;

pub struct SystemTree {
    pub nodes: IndexVec<NodeId, Node>,
    /// For each node: itself, or the machine that it is a socket or core of.
    pub hosts: IndexVec<NodeId, NodeId>,
    /// By OTF2's ids.
    pub node_of_id: FxHashMap<u32, NodeId>,
}

impl SystemTree {
    pub fn new(recorded: &GlobalDefinitions, diagnostics: &mut Diagnostics) -> Self {
        const WHAT: &str = "system tree node";
        let defined = first_of_each(&recorded.nodes, WHAT, |node| node.id, diagnostics);
        let links: Vec<_> = defined.iter().map(|node| Link { id: node.id, parent: node.parent }).collect();
        let forest = Forest::new(&links, WHAT, diagnostics);
        let mut nodes = IndexVec::<NodeId, Node>::with_capacity(defined.len());
        let mut node_of_id = FxHashMap::default();
        for (node, parent) in defined.into_iter().zip(forest.parents) {
            let name = recorded.name_or(node.name, || format!("<node {}>", node.id));
            let class = recorded.string(node.class);
            node_of_id.insert(node.id, nodes.push(Node { name, class, parent: parent.map(NodeId::from_usize) }));
        }
        let mut hosts: IndexVec<NodeId, NodeId> = nodes.indices().collect();
        for id in forest.parents_first.into_iter().map(NodeId::from_usize) {
            if let Some(parent) = nodes[id].parent
                && is_part_of(&nodes[id], &nodes[hosts[parent]])
            {
                hosts[id] = hosts[parent];
            }
        }
        SystemTree { nodes, hosts, node_of_id }
    }
}

/// Whether `node` is a part of the host above it, and no host itself.
fn is_part_of(node: &Node, host: &Node) -> bool {
    let is_class = |node: &Node, class: &str| node.class.eq_ignore_ascii_case(class);
    (is_class(host, "node") && !is_class(node, "node"))
        || ["package", "socket", "numa", "core", "cpu", "pu"].into_iter().any(|class| is_class(node, class))
}
