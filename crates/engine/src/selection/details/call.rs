//! A call in words.

use model::query::Details;
use model::{CollectiveId, FunctionId, Idx, Item, LaneCall, RecordRef, Side, Topology, text};
use store::schema::FieldType;
use store::{IndexedRecord, Region, Site};

use super::sheet::{Sheet, describe_rank};
use crate::comm_calls::comms_of_call;
use crate::records;
use crate::scope::Scope;
use crate::waits::awaited_call;

/// How many of a call's records, of its sends and of its receives are looked at.
const MOST_CONTENTS: usize = 8;

pub fn describe_call(scope: &Scope, selected: LaneCall) -> Details {
    let LaneCall { lane, call } = selected;
    let trace = &*scope.trace;
    let clock = trace.clock;
    let calls = &trace.lanes[lane].calls;
    let path = calls.paths[call.path];
    let mut sheet = Sheet::new(trace);
    sheet.brief("Lane", trace.lane_name(lane));
    sheet.brief("Start", clock.instant(call.span.start, 1));
    sheet.brief("Inclusive", clock.duration(call.span.ticks()));
    sheet.brief("Exclusive", clock.duration(calls.exclusive_ticks(call)));
    if let Some((_, wait)) = scope.wait_in(lane, call) {
        sheet.brief("Waiting", format!("{}: {}", wait.kind().title(), clock.duration(wait.span.ticks())));
        sheet.brief_link("Waits for", trace.lane_name(wait.cause), awaited_call(trace, wait));
    }
    sheet.launches(Item::Call(selected));
    add_comms(&mut sheet, selected);
    if trace.functions[path.function].label() != text::or_unnamed(&trace.functions[path.function].name) {
        sheet.more("Symbol", trace.functions[path.function].name.to_string());
    }
    sheet.more("Group", scope.legend().group(path.function).name.clone());
    let description = &scope.legend().description_of[path.function];
    if !description.is_empty() {
        sheet.brief("Description", description.clone());
    }
    add_source(&mut sheet, &trace.regions[path.region]);
    add_callers(&mut sheet, selected);
    sheet.fields(records::call_attributes(trace, Site { time: call.span.start, lane, entries: call.enter }));
    sheet.fields(records::call_attributes(trace, Site { time: call.span.end, lane, entries: call.leave }));
    add_records(&mut sheet, selected);
    add_counters(&mut sheet, scope, selected, path.function);
    add_messages(&mut sheet, selected, Side::Send);
    add_messages(&mut sheet, selected, Side::Receive);
    sheet.titled(trace.functions[path.function].label())
}

fn add_comms(sheet: &mut Sheet, LaneCall { lane, call }: LaneCall) {
    let trace = sheet.trace;
    for comm in comms_of_call(trace, lane, call).into_iter().take(MOST_CONTENTS) {
        sheet.brief("Communicator", trace.comm_name(comm));
    }
    let store::Lane { calls, collective_members, .. } = &trace.lanes[lane];
    let index = collective_members.partition_point(|member| member.end_entries <= call.enter);
    let Some(member) = collective_members.get(index).filter(|member| member.end_entries <= call.leave) else { return };
    if calls.stack_after(member.end_entries as usize) != call.path {
        return;
    }
    let all = &trace.collectives;
    let has_member = |&id: &CollectiveId| {
        let operation = &all.operations[id];
        operation.comm == member.comm && all.member_ids(operation).contains(&RecordRef { lane, index: index as u32 })
    };
    if let Some(id) = all.extents.candidates(member.span()).flatten().map(CollectiveId::from_usize).find(has_member) {
        sheet.more_link("Takes part in", member.operation.to_string(), Some(Item::Collective(id)));
    }
}

fn add_source(sheet: &mut Sheet, Region { file, line, .. }: &Region) {
    if !file.is_empty() {
        sheet.more("Source", if *line > 0 { format!("{file}:{line}") } else { file.to_string() });
    }
}

fn add_callers(sheet: &mut Sheet, LaneCall { lane, call }: LaneCall) {
    const MOST_FRAMES: usize = 200;
    let trace = sheet.trace;
    let calls = &trace.lanes[lane].calls;
    let depth = calls.paths[call.path].depth;
    let Some(caller) = calls.call_open_after(call.enter as usize, depth - 1) else { return };
    let frames = calls.ancestors(call.path).take(MOST_FRAMES);
    let mut names: Vec<_> = frames.map(|frame| trace.functions[frame.function].label()).collect();
    sheet.more_link("Caller", names[1].into(), Some(Item::call(lane, caller)));
    if depth as usize > MOST_FRAMES {
        names.push("…");
    }
    names.reverse();
    sheet.more("Call path", names.join(" › "));
}

/// The first few parameters, transfers and other records that stand directly in the call.
fn add_records(sheet: &mut Sheet, LaneCall { lane, call }: LaneCall) {
    let trace = sheet.trace;
    let is_inside = |found: &IndexedRecord| (call.enter + 1..=call.leave).contains(&found.record.entries);
    let inside = trace.lanes[lane].records_in(call.span).filter(is_inside);
    for IndexedRecord { index, record } in inside.take(MOST_CONTENTS) {
        if trace.lanes[lane].calls.stack_after(record.entries as usize) != call.path {
            continue;
        }
        let id = RecordRef { lane, index };
        match &records::fields(trace, id)[..] {
            [parameter, argument] if record.kind().fields()[0].field_type == FieldType::Parameter => {
                sheet.brief(&parameter.value, argument.value.clone());
            }
            _ => sheet.more_link("Holds", record.kind().name().into(), Some(Item::Record(id))),
        }
    }
}

/// How much the counters that are read at Enters and Leaves grow during the call.
fn add_counters(sheet: &mut Sheet, scope: &Scope, LaneCall { lane, call }: LaneCall, function: FunctionId) {
    let trace = sheet.trace;
    for series in trace.lanes[lane].series.iter().filter(|series| series.is_synchronous) {
        let counter = &trace.counters[series.counter];
        if counter.mode.is_accumulated() && scope.legend().shows_counter(&scope.counter_sets, function, &counter.name) {
            let growth = series.levels_in(call.span).area / trace.clock.ticks_per_second as f64;
            sheet.more(&counter.name, text::measure(growth, counter.unit.trim_matches('#')));
        }
    }
}

/// The first few messages that the call itself, and not one of its callees, sends or receives.
fn add_messages(sheet: &mut Sheet, LaneCall { lane, call }: LaneCall, side: Side) {
    let trace = sheet.trace;
    let calls = &trace.lanes[lane].calls;
    let ends = trace.lanes[lane].ends(side);
    let first = ends.without_partners().partition_point(|end| end.entries <= call.enter);
    let inside = (first as u32..).zip(ends.range(first..ends.len())).take_while(|(_, end)| end.entries <= call.leave);
    for (index, end) in inside.take(MOST_CONTENTS) {
        if calls.stack_after(end.entries as usize) != call.path {
            continue;
        }
        let id = trace.message_with(RecordRef { lane, index }, side);
        let size = text::bytes(trace.message(id).first.bytes);
        let peer = describe_rank(trace, end.known_peer());
        let link = Some(Item::Message(id));
        match side {
            Side::Send => sheet.more_link("Sends", format!("{size} to {peer}"), link),
            Side::Receive => sheet.more_link("Receives", format!("{size} from {peer}"), link),
        }
    }
}
