//! All that is known of one call, message, collective, record or marker, in words.

mod call;
mod communication;
mod record;
mod sheet;

use model::Item;
use model::query::Details;

use crate::scope::Scope;

pub fn details(scope: &Scope, item: Item) -> Details {
    let trace = &*scope.trace;
    match item {
        Item::Call(call) => call::describe_call(scope, call),
        Item::Message(id) => communication::describe_message(trace, trace.message(id)),
        Item::Collective(id) => communication::describe_collective(trace, &trace.collectives.operations[id]),
        Item::Record(id) => record::describe_record(trace, id),
        Item::Marker(index) => record::describe_marker(trace, &trace.markers[index]),
    }
}
