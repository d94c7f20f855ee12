//! Makes one function of those whose names differ only in a thread's number.

use model::{Function, FunctionId, IndexVec, MapItems, numbered_names};
use store::Trace;

/// Returns whether there were any.
pub fn join(trace: &mut Trace) -> bool {
    let mut joined_into = trace.functions.map(|_| None);
    let mut functions = IndexVec::<FunctionId, Function>::new();
    for names in numbered_names(&trace.functions) {
        let first = trace.functions[names.functions[0]].clone();
        let id = functions.push(Function {
            name: format!("{} (*)", names.stem).into(),
            demangled: Default::default(),
            ..first
        });
        for function in names.functions {
            joined_into[function] = Some(id);
        }
    }
    if functions.is_empty() {
        return false;
    }
    let new_id =
        |(id, function): (FunctionId, &Function)| joined_into[id].unwrap_or_else(|| functions.push(function.clone()));
    let new_ids: IndexVec<FunctionId, FunctionId> = trace.functions.iter_enumerated().map(new_id).collect();
    for calls in trace.lanes.iter_mut().map(|lane| &mut lane.calls) {
        for id in calls.paths.indices().skip(1) {
            let path = calls.paths[id];
            let function = new_ids[path.function];
            calls.paths[id].function = function;
            if joined_into[path.function].is_some() {
                let around = calls.ancestors(path.parent).find(|caller| caller.function == function);
                calls.paths[id].recursion = around.map_or(0, |caller| caller.recursion + 1);
            }
        }
    }
    trace.functions = functions;
    true
}
