//! The lines of an item's details, as they are written.

use model::query::{DetailLine, Details, Value};
use model::{Item, LaneCall, ProcessId, Span, text};
use store::{Site, Trace};

use crate::calls::call_at;
use crate::launches::{launcher_of, launches_of};
use crate::records::Field;

pub struct Sheet<'a> {
    pub trace: &'a Trace,
    lines: Vec<DetailLine>,
}

pub fn describe_rank(trace: &Trace, process: Option<ProcessId>) -> String {
    process.map_or("an unknown rank".into(), |process| format!("rank {}", trace.processes[process].rank))
}

impl<'a> Sheet<'a> {
    pub fn new(trace: &'a Trace) -> Self {
        Sheet { trace, lines: Vec::new() }
    }

    pub fn titled(self, title: impl Into<String>) -> Details {
        Details { title: title.into(), lines: self.lines }
    }

    /// A line that a tooltip shows too.
    pub fn brief(&mut self, label: &str, value: String) {
        self.brief_link(label, value, None);
    }

    pub fn brief_link(&mut self, label: &str, value: String, link: Option<Item>) {
        self.lines.push(DetailLine { label: label.into(), value, link, is_brief: true });
    }

    pub fn more(&mut self, label: &str, value: String) {
        self.more_link(label, value, None);
    }

    pub fn more_link(&mut self, label: &str, value: String, link: Option<Item>) {
        self.lines.push(DetailLine { label: label.into(), value, link, is_brief: false });
    }

    pub fn fields(&mut self, fields: Vec<Field>) {
        for Field { name, value } in fields {
            self.more(&name, value);
        }
    }

    pub fn rate(&mut self, bytes_per_second: f64) {
        self.brief("Rate", Value::BytesPerSecond(bytes_per_second).for_people());
    }

    pub fn timing(&mut self, span: Span, bytes: Option<u64>) {
        let clock = self.trace.clock;
        if let Some(bytes) = bytes {
            self.brief("Size", text::bytes(bytes));
        }
        self.brief("Start", clock.instant(span.start, 1));
        if span.ticks() > 0 {
            self.brief("Duration", clock.duration(span.ticks()));
            if let Some(bytes) = bytes {
                self.rate(bytes as f64 / clock.seconds(span.ticks()));
            }
        }
    }

    /// The other end of its launch, and the delay between the two.
    pub fn launches(&mut self, item: Item) {
        let trace = self.trace;
        let mut all = launches_of(trace, item);
        let Some(launch) = all.next() else { return };
        let function_of = |LaneCall { lane, call }| trace.lanes[lane].calls.paths[call.path].function;
        let label = |call| text::shortened(trace.functions[function_of(call)].label(), 80);
        if launch.work == item {
            let caller = launcher_of(trace, launch.call)
                .map(|caller| format!(" in {}", text::shortened(trace.functions[caller].label(), 80)));
            self.brief_link(
                "Launched by",
                label(launch.call) + &caller.unwrap_or_default(),
                Some(Item::Call(launch.call)),
            );
        } else {
            let first = if let Item::Call(kernel) = launch.work { label(kernel) } else { "a copy".into() };
            let more = Some(all.count())
                .filter(|&more| more > 0)
                .map(|more| format!(" and {} more", text::count(more as u64)));
            self.brief_link("Launches", first + &more.unwrap_or_default(), Some(launch.work));
        }
        let delay = trace.clock.duration(launch.delay().ticks());
        let is_early = launch.start.time < launch.call.call.span.start;
        self.brief("Launch to start", if is_early { format!("-{delay}, as the clocks disagree") } else { delay });
    }

    /// When a record was made, and in which call.
    pub fn site(&mut self, label: &str, site: Option<Site>) {
        let Some(site) = site else { return self.more(label, "not recorded".into()) };
        let trace = self.trace;
        let time = trace.clock.instant(site.time, 1);
        let value = match trace.lanes[site.lane].calls.function_after(site.entries) {
            Some(function) => format!("{} at {time}", trace.functions[function].label()),
            None => time,
        };
        self.more_link(label, value, call_at(trace, site));
    }
}
