//! All that is known of one call, message or collective, in words.

use super::Value;
use super::records::{self, Fields};
use crate::query::{Item, Scope, io, traffic, waiting};
use crate::text;
use crate::trace::*;

/// Longer names and call paths are shortened on screen, but copied whole.
const LONGEST_SHOWN: usize = 600;

pub struct Line {
    pub label: String,
    pub value: String,
    /// What the value names, if it can be gone to.
    pub link: Option<Item>,
    /// Important enough for a tooltip.
    pub is_brief: bool,
}

pub struct Details {
    pub title: String,
    pub lines: Vec<Line>,
}

impl Details {
    pub fn of(scope: &Scope, item: Item) -> Self {
        let trace = &*scope.trace;
        let mut details = Details { title: String::new(), lines: Vec::new() };
        match item {
            Item::Call(lane, call) => details.call(scope, lane, call),
            Item::Record(id) => details.record(trace, id),
            Item::Marker(index) => {
                let marker = &trace.markers[index];
                details.title = format!("Marker: {}", marker.title);
                details.brief("Text", marker.text.clone());
                details.timing(trace, marker.span, None);
            }
            Item::Message(id) => details.message(trace, trace.message(id)),
            Item::Collective(id) => details.collective(trace, &trace.collectives.operations[id]),
        }
        details
    }

    pub fn shown(value: &str) -> String {
        text::shortened(value, LONGEST_SHOWN)
    }

    pub fn as_text(&self) -> String {
        let lines = self
            .lines
            .iter()
            .map(|line| format!("{}: {}\n", text::printable(&line.label), text::printable(&line.value)));
        format!("{}\n{}", text::printable(&self.title), lines.collect::<String>())
    }

    fn brief(&mut self, label: &str, value: String) {
        self.lines.push(Line { label: label.into(), value, link: None, is_brief: true });
    }

    fn more(&mut self, label: &str, value: String, link: Option<Item>) {
        self.lines.push(Line { label: label.into(), value, link, is_brief: false });
    }

    fn call(&mut self, scope: &Scope, lane: LaneId, call: Call) {
        let trace = &*scope.trace;
        let (own, clock) = (&trace.lanes[lane], &trace.clock);
        let path = own.calls.paths[call.path];
        let (function, region) = (&trace.functions[path.function], &trace.regions[path.region]);
        self.title = function.label().into();
        self.brief("Lane", trace.lane_name(lane));
        self.brief("Start", clock.instant(call.span.start, 1));
        self.brief("Inclusive", clock.duration(call.span.ticks()));
        self.brief("Exclusive", clock.duration(own.calls.exclusive_ticks(call)));
        if let Some((_, wait)) = scope.wait_in(lane, call) {
            self.brief("Waiting", format!("{}: {}", wait.kind.title(), clock.duration(wait.span.ticks())));
            self.lines.push(Line {
                label: "Waits for".into(),
                value: trace.lane_name(wait.cause),
                link: waiting::awaited_call(trace, wait),
                is_brief: true,
            });
        }
        self.more("Group", scope.legend.groups[scope.legend.group_of[path.function]].name.clone(), None);
        if !scope.legend.description_of[path.function].is_empty() {
            self.brief("Description", scope.legend.description_of[path.function].clone());
        }
        if !region.file.is_empty() {
            self.more(
                "Source",
                if region.line > 0 { format!("{}:{}", region.file, region.line) } else { region.file.to_string() },
                None,
            );
        }
        if let Some(caller) = own.calls.call_open_after(call.enter as usize, path.depth - 1) {
            const MOST_FRAMES: usize = 200;
            let mut names: Vec<_> = own
                .calls
                .ancestors(call.path)
                .take(MOST_FRAMES)
                .map(|frame| trace.functions[frame.function].label())
                .collect();
            names.extend((path.depth as usize > MOST_FRAMES).then_some("…"));
            names.reverse();
            self.more("Caller", names[names.len() - 2].into(), Some(Item::Call(lane, caller)));
            self.more("Call path", names.join(" › "), None);
        }
        for (time, entries) in [(call.span.start, call.enter), (call.span.end, call.leave)] {
            self.fields(records::attributes(trace, Site { time, lane, entries }, records::is_call_record));
        }
        self.records_of_call(trace, lane, call);
        for series in own
            .series
            .iter()
            .filter(|series| series.is_synchronous && trace.counters[series.counter].mode.is_accumulated())
        {
            let counter = &trace.counters[series.counter];
            if scope.legend.shows_counter(scope.legend.group_of[path.function], &counter.name) {
                let growth = series.levels_in(call.span).area / clock.ticks_per_second as f64;
                self.more(&counter.name, text::measure(growth, counter.unit.trim_matches('#')), None);
            }
        }
        self.messages_of_call(trace, lane, call);
    }

    fn fields(&mut self, fields: Fields) {
        fields.into_iter().for_each(|(name, value)| self.more(&name, value, None));
    }

    /// The first few parameters, transfers and other records that stand directly in the call.
    fn records_of_call(&mut self, trace: &Trace, lane: LaneId, call: Call) {
        const MOST: usize = 8;
        let own = &trace.lanes[lane];
        let inside = own
            .records_in(call.span)
            .filter(|(_, record)| (call.enter + 1..=call.leave).contains(&record.entries))
            .take(MOST);
        for (index, record) in inside.filter(|(_, record)| own.calls.stack_after(record.entries as usize) == call.path)
        {
            let id = RecordRef { lane, index };
            match &records::fields(trace, id)[..] {
                [(kind, name), (_, value)] if kind == "parameter" => self.brief(name, value.clone()),
                _ => self.more("Holds", record.kind().name().into(), Some(Item::Record(id))),
            }
        }
    }

    fn timing(&mut self, trace: &Trace, span: Span, bytes: Option<u64>) {
        bytes.into_iter().for_each(|bytes| self.brief("Size", text::bytes(bytes)));
        self.brief("Start", trace.clock.instant(span.start, 1));
        if span.ticks() > 0 {
            self.brief("Duration", trace.clock.duration(span.ticks()));
            bytes.into_iter().for_each(|bytes| {
                self.brief("Rate", Value::BytesPerSecond(bytes as f64 / trace.clock.seconds(span.ticks())).for_people())
            });
        }
    }

    fn record(&mut self, trace: &Trace, id: RecordRef) {
        let (record, mut bytes) = (trace.record(id), None);
        self.title = record.kind().name().into();
        if let Some(transfer) = trace.transfer(id) {
            let what = if transfer.direction == Direction::BetweenRanks {
                format!("One-sided {}", transfer.operation())
            } else {
                "GPU copy".into()
            };
            (self.title, bytes) = (format!("{what}, {}", transfer.direction.name()), Some(transfer.bytes));
            for (label, lane) in [("From", transfer.source), ("To", transfer.destination)] {
                self.brief(label, lane.map_or("unknown".into(), |lane| trace.lane_name(lane)));
            }
            transfer.comm.into_iter().for_each(|comm| self.more("Communicator", trace.comm_name(comm), None));
        } else if let Some((file, mode, moved)) = io::io_operation(trace, id) {
            (self.title, bytes) = (format!("I/O operation: {mode}"), Some(moved));
            self.brief("File", file.to_string());
        } else {
            self.brief("Lane", trace.lane_name(id.lane));
        }
        self.timing(trace, record.span, bytes);
        for (label, value) in records::fields(trace, id) {
            self.lines.push(Line { label, value, link: None, is_brief: bytes.is_none() });
        }
        self.fields(records::attributes_of(trace, id));
        if let Some(partner) = record.partner.some().filter(|_| !record.is_transfer()) {
            self.more(
                "Pairs with",
                format!("{} on {}", trace.record(partner).kind().name(), trace.lane_name(partner.lane)),
                Some(Item::Record(partner)),
            );
        }
        self.site(trace, "Recorded", Some(record.site(id.lane)));
    }

    /// The first few messages that the call itself, and not one of its callees, sends or receives.
    fn messages_of_call(&mut self, trace: &Trace, lane: LaneId, call: Call) {
        const MOST: usize = 8;
        let own = &trace.lanes[lane];
        for (side, ends, label, direction) in
            [(Side::Send, &own.sends, "Sends", "to"), (Side::Receive, &own.receives, "Receives", "from")]
        {
            let first = ends.partition_point(|end| end.entries <= call.enter);
            let inside = (first..).zip(&ends[first..]).take_while(|(_, end)| end.entries <= call.leave).take(MOST);
            for (index, end) in inside.filter(|(_, end)| own.calls.stack_after(end.entries as usize) == call.path) {
                let id = trace.message_with(RecordRef { lane, index: index as u32 }, side);
                let value = format!(
                    "{} {direction} {}",
                    text::bytes(trace.message(id).first.bytes),
                    rank(trace, end.known_peer())
                );
                self.more(label, value, Some(Item::Message(id)));
            }
        }
    }

    fn message(&mut self, trace: &Trace, message: Message) {
        self.title = format!("Message, {}", message.kind_name());
        for (side, label) in [(Side::Send, "From"), (Side::Receive, "To")] {
            let unrecorded = || format!("{} (not recorded)", rank(trace, message.process(side)));
            self.brief(label, message.end(side).map_or_else(unrecorded, |(lane, _)| trace.lane_name(lane)));
        }
        self.brief("Communicator", trace.comm_name(message.first.comm));
        self.brief("Tag", message.first.tag.to_string());
        self.brief("Size", text::bytes(message.first.bytes));
        if let Some(seconds) = message.seconds() {
            self.brief("Duration", text::duration(seconds) + if seconds < 0.0 { " (the clocks disagree)" } else { "" });
        }
        if let Some(rate) = message.bytes_per_second() {
            self.brief("Rate", Value::BytesPerSecond(rate).for_people());
        }
        if let Some((lane, send)) = message.end(Side::Send) {
            self.site(trace, "Sent", Some(send.site(lane)));
            if !send.is_blocking() {
                self.site(trace, "Send completed", send.request_site(lane));
            }
        }
        if let Some((lane, receive)) = message.end(Side::Receive) {
            if !receive.is_blocking() {
                self.site(trace, "Receive posted", receive.request_site(lane));
            }
            self.site(trace, "Received", Some(receive.site(lane)));
        }
    }

    fn site(&mut self, trace: &Trace, label: &str, site: Option<Site>) {
        let Some(site) = site else { return self.more(label, "not recorded".into(), None) };
        let (time, call) = (trace.clock.instant(site.time, 1), Item::call_at(trace, site));
        let calls = &trace.lanes[site.lane].calls;
        let name = call.map(|_| &trace.functions[calls.paths[calls.stack_after(site.entries as usize)].function].name);
        self.more(label, name.map_or(time.clone(), |name| format!("{name} at {time}")), call);
    }

    fn collective(&mut self, trace: &Trace, collective: &Collective) {
        let (all, clock) = (traffic::participation(trace, collective), &trace.clock);
        self.title = format!(
            "Collective: {}{}",
            collective.operation,
            if collective.is_blocking() { "" } else { ", non-blocking" }
        );
        self.brief("Communicator", trace.comm_name(collective.comm));
        if let Some(window) = trace.windows.get(&collective.window) {
            self.brief("Window", window.name.to_string());
        }
        self.brief("Members", text::count(collective.members.into()));
        if let Some(root) = collective.known_root() {
            self.brief("Root", rank(trace, Some(root)));
        }
        self.brief("Start", clock.instant(collective.span.start, 1));
        self.brief("Duration", clock.duration(collective.span.ticks()));
        self.more("Sent", text::bytes(all.sent), None);
        self.more("Received", text::bytes(all.received), None);
        let value = format!(
            "{}, {} after the first",
            trace.lane_name(all.last.lane),
            clock.duration(all.last.time.since(collective.span.start))
        );
        self.lines.push(Line {
            label: "Came last".into(),
            value,
            link: Item::call_at(trace, all.last),
            is_brief: true,
        });
    }
}

fn rank(trace: &Trace, process: Option<ProcessId>) -> String {
    process.map_or("an unknown rank".into(), |process| format!("rank {}", trace.processes[process].rank))
}
