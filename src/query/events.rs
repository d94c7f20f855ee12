//! A lane's records in order, gathered again from the columns that hold them.

use super::Scope;
use crate::trace::RecordKind::*;
use crate::trace::*;

#[derive(Clone, Copy)]
pub enum Content {
    /// The call entry that follows `site.entries` others.
    Entry,
    Message(MessageId),
    Collective(RecordRef),
    Record(u32),
    /// One value of a metric record: its series and sample.
    Sample(u32, u32),
}

#[derive(Clone, Copy)]
pub struct Event {
    pub site: Site,
    pub kind: RecordKind,
    pub content: Content,
}

fn is_kept(scope: &Scope, &Event { site, content, .. }: &Event) -> bool {
    let lane = &scope.trace.lanes[site.lane];
    match content {
        Content::Entry if scope.filter.hidden_groups.is_empty() && scope.filter.hidden_functions.is_empty() => true,
        Content::Entry => {
            scope.shows_function[lane.calls.paths[lane.calls.call_of_entry(site.entries as usize).path].function]
        }
        Content::Message(id) => scope.admits(&scope.trace.message(id)),
        Content::Collective(id) => {
            let member = &scope.trace.lanes[id.lane].collective_members[id.index as usize];
            scope.keeps_comm(member.comm) && scope.shows_group_of(id.lane, member)
        }
        Content::Record(index) => scope.keeps_record(RecordRef { lane: site.lane, index }),
        Content::Sample(..) => true,
    }
}

/// The events in `span` of the `wanted` lanes, by lane and then in order.
pub fn events(scope: &Scope, span: Span, wanted: impl Fn(LaneId) -> bool) -> Vec<Event> {
    let (trace, mut events) = (&*scope.trace, Vec::new());
    let mut add = |site: Site, kind, content| {
        events.extend((wanted(site.lane) && span.contains(site.time)).then_some(Event { site, kind, content }))
    };
    // A request's other record may be on another thread, so all of a process's lanes are looked through.
    for id in trace.processes.iter().filter(|process| process.lane_ids().any(&wanted)).flat_map(Process::lane_ids) {
        let (lane, site) = (&trace.lanes[id], |time, entries: usize| Site { time, lane: id, entries: entries as u32 });
        for (nth, series) in (0..).zip(&lane.series) {
            for sample in series.samples_in(span) {
                add(
                    site(series.ticks[sample], lane.calls.entries_in(Span::at(series.ticks[sample])).start),
                    Metric,
                    Content::Sample(nth, sample as u32),
                );
            }
        }
        for (side, ends, [blocking, non_blocking, other]) in [
            (Side::Send, &lane.sends, [MpiSend, MpiIsend, MpiIsendComplete]),
            (Side::Receive, &lane.receives, [MpiRecv, MpiIrecv, MpiIrecvRequest]),
        ] {
            for (index, end) in (0..).zip(ends.iter()) {
                let content = Content::Message(trace.message_with(RecordRef { lane: id, index }, side));
                add(end.site(id), if end.is_blocking() { blocking } else { non_blocking }, content);
                end.request_site(id)
                    .filter(|_| !end.is_blocking())
                    .into_iter()
                    .for_each(|site| add(site, other, content));
            }
        }
        for (index, member) in (0..).zip(lane.collective_members.iter()) {
            let [begin, end] = match member.non_blocking {
                _ if member.is_on_window() => [RmaCollectiveBegin, RmaCollectiveEnd],
                0 => [MpiCollectiveBegin, MpiCollectiveEnd],
                _ => [NonBlockingCollectiveRequest, NonBlockingCollectiveComplete],
            };
            add(member.begin, begin, Content::Collective(RecordRef { lane: id, index }));
            add(site(member.end, member.end_entries as usize), end, Content::Collective(RecordRef { lane: id, index }));
        }
        lane.records_in(span).for_each(|(index, record)| add(record.site(id), record.kind(), Content::Record(index)));
        let [enter, leave] = if lane.count_of(CallingContextEnter) > 0 {
            [CallingContextEnter, CallingContextLeave]
        } else {
            [Enter, Leave]
        };
        for entry in lane.calls.entries_in(span) {
            add(
                site(lane.calls.ticks()[entry], entry),
                if lane.calls.is_enter(entry) { enter } else { leave },
                Content::Entry,
            );
        }
    }
    events.retain(|event| is_kept(scope, event));
    events.sort_by_key(|event| {
        (event.site.lane, event.site.time, event.site.entries, matches!(event.content, Content::Entry))
    });
    events
}
