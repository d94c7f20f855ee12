//! A lane's records in order, gathered again from the columns that hold them.

use model::{Cancelled, FunctionId, LaneId, MessageId, RecordRef, Side, Span};
use store::schema::RecordKind;
use store::{CollectiveMember, IndexedRecord, Site, Trace};

use crate::cancellable::Cancellable;
use crate::scope::Scope;

#[derive(Clone, Copy)]
pub enum Content {
    /// The call entry that follows `site.entries` others.
    Entry,
    Message(MessageId),
    /// A member of one.
    Collective(RecordRef),
    Record(RecordRef),
    /// One value of a metric record, by its indices in the lane.
    Sample {
        series: u32,
        sample: u32,
    },
}

#[derive(Clone, Copy)]
pub struct Event {
    pub site: Site,
    pub kind: RecordKind,
    pub content: Content,
}

impl Event {
    /// For an [`Content::Entry`]: the function that it enters or leaves.
    pub fn function_of_entry(&self, trace: &Trace) -> FunctionId {
        let calls = &trace.lanes[self.site.lane].calls;
        calls.paths[calls.call_of_entry(self.site.entries as usize).path].function
    }
}

/// The events in `span` of `only` one lane or else of all that are shown, by lane and then in order.
pub fn events(scope: &Scope, span: Span, only: Option<LaneId>) -> Result<Vec<Event>, Cancelled> {
    let mut list = EventList { scope, span, only, events: Vec::new() };
    for process in &scope.trace.processes {
        if !process.lane_ids().any(|lane| list.lists(lane)) {
            continue;
        }
        let first = list.events.len();
        // A request's other record may be on another thread, so all of a process's lanes are looked through.
        for lane in process.lane_ids() {
            list.add_samples(lane);
            list.add_message_ends(lane, Side::Send);
            list.add_message_ends(lane, Side::Receive);
            list.add_collective_members(lane);
            list.add_records(lane);
            list.add_entries(lane);
            scope.cancel.check()?;
        }
        list.events[first..].sort_by_key(|Event { site, content, .. }| {
            (site.lane, site.time, site.entries, matches!(content, Content::Entry))
        });
    }
    Ok(list.events)
}

struct EventList<'a> {
    scope: &'a Scope,
    span: Span,
    only: Option<LaneId>,
    events: Vec<Event>,
}

/// The two kinds of record that start and end something.
struct Bracket {
    begin: RecordKind,
    end: RecordKind,
}

/// The kinds of record at one side of a message.
struct EndKinds {
    blocking: RecordKind,
    non_blocking: RecordKind,
    /// Where a send completes, or a receive is posted.
    request: RecordKind,
}

impl EventList<'_> {
    fn lists(&self, lane: LaneId) -> bool {
        self.only.map_or(self.scope.shown.has_lane[lane], |only| only == lane)
    }

    fn add(&mut self, site: Site, kind: RecordKind, content: Content) {
        let event = Event { site, kind, content };
        if self.lists(site.lane) && self.span.contains(site.time) && is_kept(self.scope, &event) {
            self.events.push(event);
        }
    }

    fn add_samples(&mut self, lane: LaneId) {
        let scope = self.scope;
        let calls = &scope.trace.lanes[lane].calls;
        for (index, series) in (0..).zip(&scope.trace.lanes[lane].series) {
            for sample in series.samples_in(self.span).until_cancelled(&scope.cancel) {
                let time = series.ticks.at(sample);
                let site = Site { time, lane, entries: calls.entries_in(Span::at(time)).start as u32 };
                self.add(site, RecordKind::Metric, Content::Sample { series: index, sample: sample as u32 });
            }
        }
    }

    fn add_message_ends(&mut self, lane: LaneId, side: Side) {
        let scope = self.scope;
        let ends = scope.trace.lanes[lane].ends(side);
        let kinds = end_kinds(side);
        for (index, end) in (0..).zip(ends.iter()).until_cancelled(&scope.cancel) {
            let content = Content::Message(scope.trace.message_with(RecordRef { lane, index }, side));
            if end.is_blocking() {
                self.add(end.site(lane), kinds.blocking, content);
                continue;
            }
            self.add(end.site(lane), kinds.non_blocking, content);
            if let Some(site) = end.request_site(lane) {
                self.add(site, kinds.request, content);
            }
        }
    }

    fn add_collective_members(&mut self, lane: LaneId) {
        let scope = self.scope;
        let members = scope.trace.lanes[lane].collective_members.iter();
        for (index, member) in (0..).zip(members).until_cancelled(&scope.cancel) {
            let kinds = collective_kinds(&member);
            let content = Content::Collective(RecordRef { lane, index });
            self.add(member.begin, kinds.begin, content);
            self.add(Site { time: member.end, lane, entries: member.end_entries }, kinds.end, content);
        }
    }

    fn add_records(&mut self, lane: LaneId) {
        let scope = self.scope;
        let records = scope.trace.lanes[lane].records_in(self.span);
        for IndexedRecord { index, record } in records.until_cancelled(&scope.cancel) {
            self.add(record.site(lane), record.kind(), Content::Record(RecordRef { lane, index }));
        }
    }

    fn add_entries(&mut self, lane: LaneId) {
        let scope = self.scope;
        let calls = &scope.trace.lanes[lane].calls;
        let kinds = if scope.trace.lanes[lane].count_of(RecordKind::CallingContextEnter) > 0 {
            Bracket { begin: RecordKind::CallingContextEnter, end: RecordKind::CallingContextLeave }
        } else {
            Bracket { begin: RecordKind::Enter, end: RecordKind::Leave }
        };
        for entry in calls.entries_in(self.span).until_cancelled(&scope.cancel) {
            let site = Site { time: calls.ticks().at(entry), lane, entries: entry as u32 };
            self.add(site, if calls.is_enter(entry) { kinds.begin } else { kinds.end }, Content::Entry);
        }
    }
}

fn end_kinds(side: Side) -> EndKinds {
    use RecordKind::{MpiIrecv, MpiIrecvRequest, MpiIsend, MpiIsendComplete, MpiRecv, MpiSend};
    match side {
        Side::Send => EndKinds { blocking: MpiSend, non_blocking: MpiIsend, request: MpiIsendComplete },
        Side::Receive => EndKinds { blocking: MpiRecv, non_blocking: MpiIrecv, request: MpiIrecvRequest },
    }
}

fn collective_kinds(member: &CollectiveMember) -> Bracket {
    if member.is_on_window() {
        Bracket { begin: RecordKind::RmaCollectiveBegin, end: RecordKind::RmaCollectiveEnd }
    } else if member.is_blocking {
        Bracket { begin: RecordKind::MpiCollectiveBegin, end: RecordKind::MpiCollectiveEnd }
    } else {
        Bracket { begin: RecordKind::NonBlockingCollectiveRequest, end: RecordKind::NonBlockingCollectiveComplete }
    }
}

fn is_kept(scope: &Scope, event: &Event) -> bool {
    match event.content {
        Content::Entry if scope.filter.hidden_groups.is_empty() && scope.filter.hidden_functions.is_empty() => true,
        Content::Entry => scope.shown.has_function[event.function_of_entry(&scope.trace)],
        Content::Message(id) => scope.admits(&scope.trace.message(id)),
        Content::Collective(id) => {
            let member = &scope.trace.member(id);
            scope.keeps_comm(member.comm) && scope.shows_group_of(id.lane, member)
        }
        Content::Record(id) => scope.keeps_record(id),
        Content::Sample { .. } => true,
    }
}
