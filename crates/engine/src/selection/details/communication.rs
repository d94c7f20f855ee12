//! Messages and collectives in words.

use model::query::Details;
use model::{Side, Topology, text};
use store::{Collective, LaneEnd, Message, Trace};

use super::sheet::{Sheet, describe_rank};
use crate::calls::call_at;
use crate::sums::participation;

pub fn describe_message(trace: &Trace, message: Message) -> Details {
    let describe_end = |side| match message.end(side) {
        Some(end) => trace.lane_name(end.lane),
        None => format!("{} (not recorded)", describe_rank(trace, message.process(side))),
    };
    let mut sheet = Sheet::new(trace);
    sheet.brief("From", describe_end(Side::Send));
    sheet.brief("To", describe_end(Side::Receive));
    sheet.brief("Communicator", trace.comm_name(message.first.comm));
    sheet.brief("Tag", message.first.tag.to_string());
    sheet.brief("Size", text::bytes(message.first.bytes));
    if let Some(seconds) = message.seconds() {
        sheet.brief("Duration", text::duration(seconds) + if seconds < 0.0 { " (the clocks disagree)" } else { "" });
    }
    if let Some(rate) = message.bytes_per_second() {
        sheet.rate(rate);
    }
    if let Some(LaneEnd { lane, end: send }) = message.end(Side::Send) {
        sheet.site("Sent", Some(send.site(lane)));
        if !send.is_blocking() {
            sheet.site("Send completed", send.request_site(lane));
        }
    }
    if let Some(LaneEnd { lane, end: receive }) = message.end(Side::Receive) {
        if !receive.is_blocking() {
            sheet.site("Receive posted", receive.request_site(lane));
        }
        sheet.site("Received", Some(receive.site(lane)));
    }
    sheet.titled(format!("Message, {}", message.kind_name()))
}

pub fn describe_collective(trace: &Trace, collective: &Collective) -> Details {
    let clock = trace.clock;
    let members = participation(trace, collective);
    let mut sheet = Sheet::new(trace);
    sheet.brief("Communicator", trace.comm_name(collective.comm));
    if let Some(window) = trace.windows.get(&collective.window) {
        sheet.brief("Window", window.name.to_string());
    }
    sheet.brief("Members", text::count(collective.members.into()));
    if let Some(root) = collective.known_root() {
        sheet.brief("Root", describe_rank(trace, Some(root)));
    }
    sheet.brief("Start", clock.instant(collective.span.start, 1));
    sheet.brief("Duration", clock.duration(collective.span.ticks()));
    sheet.more("Sent", text::bytes(members.sent));
    sheet.more("Received", text::bytes(members.received));
    let last = members.last;
    let delay = clock.duration(last.time.since(collective.span.start));
    let came_last = format!("{}, {delay} after the first", trace.lane_name(last.lane));
    sheet.brief_link("Came last", came_last, call_at(trace, last));
    let blocking = if collective.is_blocking() { "" } else { ", non-blocking" };
    sheet.titled(format!("Collective: {}{blocking}", collective.operation))
}
