//! Names what a host does, where that is spread over many short calls.

use std::collections::BTreeMap;

use model::{CallPathId, FunctionId};

use crate::findings::case::Case;
use crate::findings::hotspots::whole_program_paths;

pub struct Activity {
    /// Such as `` `backward` (62%)``.
    pub words: String,
    /// A path that stands for it.
    pub path: CallPathId,
}

#[derive(Clone, Copy)]
struct Family {
    amount: f64,
    depth: usize,
    /// Its path with the most of that.
    path: CallPathId,
    amount_of_path: f64,
}

/// PyTorch names each node of a backward pass `autograd::engine::evaluate_function: Node`.
fn family_of<'a>(case: &Case<'a>, function: FunctionId) -> &'a str {
    let function = &case.trace.functions[function];
    let label = function.label();
    let is_node = label.starts_with("autograd::engine::");
    if is_node { label.split(": ").next().unwrap_or(label) } else { label }
}

/// The innermost function that holds at least half of the `amounts`, or else the one that holds the most.
/// Its share is given of `whole`.
pub fn leading_activity(case: &Case, amounts: &BTreeMap<CallPathId, f64>, whole: f64) -> Activity {
    let call_paths = &case.analysis.call_paths;
    let mut is_whole_program = whole_program_paths(case);
    for (is_whole, node) in is_whole_program.iter_mut().zip(&call_paths.nodes) {
        *is_whole &= node.activity == analysis::Activity::Work;
    }
    let total: f64 = amounts.values().sum();
    let mut families = BTreeMap::<&str, Family>::new();
    let mut outside = 0.0;
    for (&innermost, &amount) in amounts {
        let mut counted = Vec::new();
        let ancestors: Vec<_> = call_paths.ancestors(innermost).take(64).collect();
        for (depth, &path) in ancestors.iter().rev().enumerate().filter(|&(_, &path)| !is_whole_program[path]) {
            let function =
                call_paths.nodes[path].function.filter(|&function| !case.trace.functions[function].is_step());
            let Some(name) = function.map(|function| family_of(case, function)).filter(|name| !counted.contains(name))
            else {
                continue;
            };
            counted.push(name);
            let family = families.entry(name).or_insert(Family { amount: 0.0, depth, path, amount_of_path: 0.0 });
            family.amount += amount;
            if amount > family.amount_of_path {
                *family = Family { depth, path, amount_of_path: amount, ..*family };
            }
        }
        outside += if counted.is_empty() { amount } else { 0.0 };
    }
    let with_half =
        families.iter().filter(|(_, family)| family.amount >= total / 2.0).max_by_key(|(_, family)| family.depth);
    let largest = || families.iter().max_by(|(_, a), (_, b)| a.amount.total_cmp(&b.amount).then(a.depth.cmp(&b.depth)));
    let share = |amount: f64| format!("{:.0}%", 100.0 * amount / whole);
    match with_half.or_else(largest).filter(|(_, family)| family.amount >= outside) {
        Some((name, family)) if name.starts_with("autograd::engine::") => {
            Activity { words: format!("the backward pass ({})", share(family.amount)), path: family.path }
        }
        Some((_, family)) => Activity {
            words: format!("{} ({})", case.function_at(family.path), share(family.amount)),
            path: family.path,
        },
        None => {
            let path =
                amounts.iter().max_by(|(_, a), (_, b)| a.total_cmp(b)).map_or(CallPathId::ROOT, |(&path, _)| path);
            Activity { words: format!("code between the recorded calls ({})", share(outside)), path }
        }
    }
}
