//! The call tree as a flame graph.

use model::query::{Flame, FlameGraph};

use super::tree::CallTree;

/// A node's callees, and where the first of them goes.
struct Callees<'a> {
    nodes: &'a [usize],
    level: usize,
    offset: f64,
}

pub fn flame_graph(tree: &CallTree, question: &FlameGraph) -> Vec<Flame> {
    let mut flames = Vec::new();
    let mut pending = vec![Callees { nodes: &tree.nodes[CallTree::ROOT].children, level: 0, offset: 0.0 }];
    while let Some(Callees { nodes, level, mut offset }) = pending.pop() {
        if level >= question.most_levels {
            continue;
        }
        for node in nodes.iter().map(|&node| &tree.nodes[node]) {
            let share = tree.share_of(node);
            let Some(function) = node.callee.function().filter(|_| share >= question.least_share) else { break };
            flames.push(Flame {
                function,
                level,
                offset,
                share,
                inclusive_ticks: node.totals.inclusive,
                calls: node.totals.calls,
                target: node.target(),
            });
            pending.push(Callees { nodes: &node.children, level: level + 1, offset });
            offset += share;
        }
    }
    flames
}
