//! The trace as Chrome trace JSON, which Perfetto opens. It is sent as it is read, one lane after another.

use std::fmt::{self, Write};

use model::{Call, Cancel, Cancelled, Function, FunctionId, IndexVec, LaneId, Process, RecordRef, Side, Span, Tick};
use store::{Calls, Message, MessageEnd, MessageEnds, Series, Trace};

use crate::cancellable::Cancellable;
use crate::scope::Scope;

/// A piece is sent once it has this many.
const PIECE_BYTES: usize = 64 << 10;

pub fn stream(scope: &Scope, span: Span, send: &mut dyn FnMut(Vec<u8>)) -> Result<(), Cancelled> {
    let trace = &*scope.trace;
    let name_and_group = |(id, function): (FunctionId, &Function)| {
        format!(r#""name":{},"cat":{}"#, quoted(&function.name), quoted(&scope.legend().group(id).name))
    };
    let mut export = Export {
        scope,
        span,
        events: EventStream::new(send, &scope.cancel),
        functions: trace.functions.iter_enumerated().map(name_and_group).collect(),
        first_flows: first_flows(trace),
        last_id: trace.processes.iter().map(pid_of).max().unwrap_or(0),
    };
    for &id in &scope.shown.processes {
        let process = &trace.processes[id];
        let pid = pid_of(process);
        export.write_name("process", Thread { pid, tid: pid }, &process.name)?;
        for lane in scope.lanes_of(id) {
            export.write_lane(pid, lane)?;
        }
    }
    export.events.finish()
}

fn pid_of(process: &Process) -> u64 {
    u64::from(process.rank) + 1
}

fn first_flows(trace: &Trace) -> IndexVec<LaneId, usize> {
    let mut first_flows = IndexVec::with_capacity(trace.lanes.len());
    let mut next = 1;
    for lane in &trace.lanes {
        first_flows.push(next);
        next += lane.sends.len();
    }
    first_flows
}

fn quoted(text: &str) -> String {
    let mut bytes = Vec::new();
    model::json::write(&text, &mut bytes).expect("memory takes any text");
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The list of events, cut into pieces.
struct EventStream<'a> {
    piece: String,
    separator: &'static str,
    send: &'a mut dyn FnMut(Vec<u8>),
    cancel: &'a Cancel,
}

impl<'a> EventStream<'a> {
    fn new(send: &'a mut dyn FnMut(Vec<u8>), cancel: &'a Cancel) -> Self {
        EventStream { piece: r#"{"displayTimeUnit":"ns","traceEvents":["#.into(), separator: "\n", send, cancel }
    }

    fn write(&mut self, fields: fmt::Arguments) -> Result<(), Cancelled> {
        self.piece.push_str(self.separator);
        self.separator = ",\n";
        self.piece.push('{');
        self.piece.write_fmt(fields).expect("memory takes any text");
        self.piece.push('}');
        if self.piece.len() >= PIECE_BYTES {
            const ROOM_FOR_THE_LAST_EVENT: usize = 1024;
            self.cancel.check()?;
            let full = std::mem::replace(&mut self.piece, String::with_capacity(PIECE_BYTES + ROOM_FOR_THE_LAST_EVENT));
            (self.send)(full.into_bytes());
        }
        Ok(())
    }

    fn finish(mut self) -> Result<(), Cancelled> {
        self.cancel.check()?;
        self.piece.push_str("\n]}\n");
        (self.send)(self.piece.into_bytes());
        Ok(())
    }
}

/// Perfetto counts whole nanoseconds, and reads them as microseconds.
#[derive(Clone, Copy)]
struct Nanoseconds(u128);

impl fmt::Display for Nanoseconds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}

#[derive(Clone, Copy)]
struct Thread {
    pid: u64,
    tid: u64,
}

/// The calls of one of Perfetto's threads must nest, so a lane gets further ones for calls that overlap.
struct CallTrack {
    thread: Thread,
    /// Where its open calls end.
    open: Vec<Tick>,
}

impl CallTrack {
    /// Forgets the calls that are over, and says whether `span` nests in those that are left.
    fn makes_room_for(&mut self, span: Span) -> bool {
        while self.open.pop_if(|end| *end <= span.start && *end < span.end).is_some() {}
        self.open.last().is_none_or(|&end| end >= span.end)
    }
}

/// One side of a lane's messages, as far as it is written.
struct FlowCursor<'a> {
    lane: LaneId,
    side: Side,
    ends: &'a MessageEnds,
    written: usize,
}

struct Export<'a> {
    scope: &'a Scope,
    span: Span,
    events: EventStream<'a>,
    /// The `name` and `cat` of each function.
    functions: IndexVec<FunctionId, String>,
    /// The id of each lane's first send, with all sends numbered in one row.
    first_flows: IndexVec<LaneId, usize>,
    /// Threads and processes share one range of ids, in which 0 has a meaning of its own.
    last_id: u64,
}

impl Export<'_> {
    fn time(&self, tick: Tick) -> Nanoseconds {
        let clock = &self.scope.trace.clock;
        Nanoseconds(u128::from(tick.since(clock.run.start)) * 1_000_000_000 / u128::from(clock.ticks_per_second))
    }

    /// `what` is `process` or `thread`.
    fn write_name(&mut self, what: &str, Thread { pid, tid }: Thread, name: &str) -> Result<(), Cancelled> {
        let name = quoted(name);
        self.events
            .write(format_args!(r#""ph":"M","name":"{what}_name","pid":{pid},"tid":{tid},"args":{{"name":{name}}}"#))?;
        self.events.write(format_args!(
            r#""ph":"M","name":"{what}_sort_index","pid":{pid},"tid":{tid},"args":{{"sort_index":{tid}}}"#
        ))
    }

    fn new_track(&mut self, pid: u64, name: &str) -> Result<CallTrack, Cancelled> {
        self.last_id += 1;
        let thread = Thread { pid, tid: self.last_id };
        self.write_name("thread", thread, name)?;
        Ok(CallTrack { thread, open: Vec::new() })
    }

    fn write_lane(&mut self, pid: u64, id: LaneId) -> Result<(), Cancelled> {
        let scope = self.scope;
        let lane = &scope.trace.lanes[id];
        let mut tracks = vec![self.new_track(pid, &lane.location.name)?];
        let main_thread = tracks[0].thread;
        let mut sends = FlowCursor { lane: id, side: Side::Send, ends: &lane.sends, written: 0 };
        let mut receives = FlowCursor { lane: id, side: Side::Receive, ends: &lane.receives, written: 0 };
        for call in calls_touching(&lane.calls, self.span).until_cancelled(&scope.cancel) {
            let function = lane.calls.paths[call.path].function;
            if !scope.shown.has_function[function] {
                continue;
            }
            self.write_flows(main_thread, &mut sends, call.enter)?;
            self.write_flows(main_thread, &mut receives, call.enter)?;
            let span = call.span.within(self.span);
            let index = tracks.iter_mut().position(|track| track.makes_room_for(span)).unwrap_or(tracks.len());
            if index == tracks.len() {
                tracks.push(self.new_track(pid, &format!("{} (overlapping {index})", lane.location.name))?);
            }
            tracks[index].open.push(span.end);
            self.write_call(tracks[index].thread, function, span)?;
        }
        self.write_flows(main_thread, &mut sends, u32::MAX)?;
        self.write_flows(main_thread, &mut receives, u32::MAX)?;
        for series in &lane.series {
            self.write_counter(pid, id, series)?;
        }
        scope.cancel.check()
    }

    fn write_call(&mut self, Thread { pid, tid }: Thread, function: FunctionId, span: Span) -> Result<(), Cancelled> {
        let start = self.time(span.start);
        let length = Nanoseconds(self.time(span.end).0 - start.0);
        let function = &self.functions[function];
        self.events.write(format_args!(r#""ph":"X",{function},"pid":{pid},"tid":{tid},"ts":{start},"dur":{length}"#))
    }

    /// Writes further message ends up to a call entry. Within one instant the file's order says which call they are in.
    fn write_flows(&mut self, thread: Thread, cursor: &mut FlowCursor, entries: u32) -> Result<(), Cancelled> {
        const BLOCK: usize = 4096;
        let scope = self.scope;
        while let Some(end) = cursor.ends.get(cursor.written).filter(|end| end.entries <= entries) {
            if cursor.written.is_multiple_of(BLOCK) {
                scope.cancel.check()?;
            }
            let record = RecordRef { lane: cursor.lane, index: cursor.written as u32 };
            cursor.written += 1;
            let message = scope.trace.message(scope.trace.message_with(record, cursor.side));
            if self.has_end(&message, Side::Send) && self.has_end(&message, Side::Receive) && scope.admits(&message) {
                self.write_flow(thread, &message, cursor.side, end.time)?;
            }
        }
        Ok(())
    }

    fn has_end(&self, message: &Message, side: Side) -> bool {
        message.end(side).is_some_and(|at| self.scope.shown.has_lane[at.lane] && self.span.contains(at.end.time))
    }

    fn write_flow(&mut self, thread: Thread, message: &Message, side: Side, time: Tick) -> Result<(), Cancelled> {
        let Thread { pid, tid } = thread;
        let phase = if side == Side::Send { r#""s""# } else { r#""f","bp":"e""# };
        let flow = self.first_flows[message.id.record.lane] + message.id.record.index as usize;
        let time = self.time(time);
        let MessageEnd { bytes, tag, comm, .. } = message.first;
        // Perfetto draws a flow from the slice that starts earlier, which for a late sender is the receiving call.
        let end = if side == Side::Send { "send" } else { "receive" };
        self.events.write(format_args!(
            r#""ph":"X","name":"{end}","cat":"message","pid":{pid},"tid":{tid},"ts":{time},"dur":0"#
        ))?;
        self.events.write(format_args!(
            r#""ph":{phase},"name":"message","cat":"MPI","id":{flow},"pid":{pid},"tid":{tid},"ts":{time},"args":{{"bytes":{bytes},"tag":{tag},"comm":{comm}}}"#
        ))
    }

    /// Its levels, as the window plots them. Counters belong to a process there, so the name tells the lanes apart.
    fn write_counter(&mut self, pid: u64, lane: LaneId, series: &Series) -> Result<(), Cancelled> {
        let scope = self.scope;
        let counter = &scope.trace.counters[series.counter];
        let location = &scope.trace.lanes[lane].location;
        let name = quoted(&match &series.coverage {
            Some(coverage) => format!("{}, {}", counter.name, coverage.name),
            None => format!("{}, {} {}", counter.name, location.name, location.id),
        });
        let unit = counter.level_unit();
        let unit = quoted(if unit.is_empty() { "value" } else { &unit });
        let inside = series.samples_in(self.span);
        let touching = (inside.start.saturating_sub(1)..inside.end).until_cancelled(&scope.cancel);
        for sample in touching.filter(|&sample| series.level(sample).is_finite()) {
            let time = self.time(series.ticks.at(sample).max(self.span.start));
            let level = serde_json::json!(series.level(sample));
            self.events
                .write(format_args!(r#""ph":"C","name":{name},"pid":{pid},"ts":{time},"args":{{{unit}:{level}}}"#))?;
        }
        Ok(())
    }
}

/// Those that are open at the start of `span`, from the outermost, and then those that are entered in it.
fn calls_touching(calls: &Calls, span: Span) -> impl Iterator<Item = Call> {
    let inside = calls.entries_in(span);
    let first = inside.start;
    let depth = calls.paths[calls.stack_after(first)].depth;
    let already_open = (1..=depth).filter_map(move |depth| calls.call_open_after(first, depth));
    already_open.chain(calls.calls_among(inside, calls.paths_of(|_| true)))
}
