//! The trace as Chrome trace JSON, which Perfetto opens. It is written as it is read, one lane after another.

use std::fmt;
use std::io::{self, Write};

use super::write_json;
use crate::query::Scope;
use crate::trace::*;

/// Perfetto counts whole nanoseconds, and reads them as microseconds.
#[derive(Clone, Copy)]
struct Nanoseconds(u128);

impl fmt::Display for Nanoseconds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}

fn quoted(text: &str) -> String {
    let mut bytes = Vec::new();
    _ = write_json(&text, &mut bytes);
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Calls of one track must nest, so a lane gets further tracks for those that overlap.
#[derive(Default)]
struct Track {
    id: u64,
    /// Where its open calls end.
    open: Vec<Tick>,
}

struct Export<'a> {
    scope: &'a Scope,
    span: Span,
    out: &'a mut dyn Write,
    separator: &'static str,
    /// The `name` and `cat` of each function.
    functions: IdVec<FunctionId, String>,
    /// Where each lane's sends start, if all are numbered in one row.
    first_flows: IdVec<LaneId, usize>,
    /// Threads and processes share one range of ids, in which 0 has a meaning of its own.
    last_id: u64,
}

impl Export<'_> {
    fn event(&mut self, fields: fmt::Arguments) -> io::Result<()> {
        write!(self.out, "{}{{{fields}}}", std::mem::replace(&mut self.separator, ",\n"))
    }

    fn time(&self, tick: Tick) -> Nanoseconds {
        let clock = &self.scope.trace.clock;
        Nanoseconds(u128::from(tick.since(clock.run.start)) * 1_000_000_000 / u128::from(clock.ticks_per_second))
    }

    /// `what` is `process` or `thread`.
    fn name(&mut self, what: &str, [pid, tid]: [u64; 2], name: &str) -> io::Result<()> {
        self.event(format_args!(
            r#""ph":"M","name":"{what}_name","pid":{pid},"tid":{tid},"args":{{"name":{}}}"#,
            quoted(name)
        ))?;
        self.event(format_args!(
            r#""ph":"M","name":"{what}_sort_index","pid":{pid},"tid":{tid},"args":{{"sort_index":{tid}}}"#
        ))
    }

    fn new_track(&mut self, pid: u64, name: &str) -> io::Result<Track> {
        self.last_id += 1;
        self.name("thread", [pid, self.last_id], name).map(|()| Track { id: self.last_id, open: Vec::new() })
    }

    fn lane(&mut self, pid: u64, id: LaneId) -> io::Result<()> {
        let (scope, lane) = (self.scope, &self.scope.trace.lanes[id]);
        let (mut tracks, inside) = (vec![self.new_track(pid, &lane.location.name)?], lane.calls.entries_in(self.span));
        let depth = lane.calls.paths[lane.calls.stack_after(inside.start)].depth;
        let already_open = (1..=depth).filter_map(|depth| lane.calls.call_open_after(inside.start, depth));
        let calls = already_open.chain(lane.calls.calls_among(inside.clone(), lane.calls.paths_of(|_| true)));
        let mut written = [0; 2];
        for call in calls.filter(|call| scope.shows_function[lane.calls.paths[call.path].function]) {
            self.flows([pid, tracks[0].id], id, &mut written, call.enter)?;
            let span = call.span.within(self.span);
            let fits = |track: &mut Track| {
                while track.open.pop_if(|end| *end <= span.start && *end < span.end).is_some() {}
                track.open.last().is_none_or(|&end| end >= span.end)
            };
            let nth = tracks.iter_mut().position(fits).unwrap_or(tracks.len());
            if nth == tracks.len() {
                tracks.push(self.new_track(pid, &format!("{} (overlapping {nth})", lane.location.name))?);
            }
            tracks[nth].open.push(span.end);
            let (start, tid, function) =
                (self.time(span.start), tracks[nth].id, &self.functions[lane.calls.paths[call.path].function]);
            let length = Nanoseconds(self.time(span.end).0 - start.0);
            write!(
                self.out,
                r#"{}{{"ph":"X",{function},"pid":{pid},"tid":{tid},"ts":{start},"dur":{length}}}"#,
                self.separator
            )?;
        }
        self.flows([pid, tracks[0].id], id, &mut written, u32::MAX)?;
        lane.series.iter().try_for_each(|series| self.counter(pid, id, series))
    }

    /// Writes the lane's further message ends up to a call entry. Within one instant the file's order says which call they are in.
    fn flows(&mut self, [pid, tid]: [u64; 2], id: LaneId, written: &mut [usize; 2], entries: u32) -> io::Result<()> {
        let (scope, lane) = (self.scope, &self.scope.trace.lanes[id]);
        for ((side, ends, phase), written) in
            [(Side::Send, &lane.sends, r#""s""#), (Side::Receive, &lane.receives, r#""f","bp":"e""#)]
                .into_iter()
                .zip(written)
        {
            while let Some(end) = ends.get(*written).filter(|end| end.entries <= entries) {
                let message =
                    scope.trace.message(scope.trace.message_with(RecordRef { lane: id, index: *written as u32 }, side));
                *written += 1;
                let is_inside = |side| {
                    message.end(side).is_some_and(|(lane, end)| scope.shows_lane[lane] && self.span.contains(end.time))
                };
                if is_inside(Side::Send) && is_inside(Side::Receive) && scope.admits(&message) {
                    let (flow, time) = (
                        1 + self.first_flows[message.id.record.lane] + message.id.record.index as usize,
                        self.time(end.time),
                    );
                    let MessageEnd { bytes, tag, comm, .. } = message.first;
                    self.event(format_args!(
                        r#""ph":{phase},"name":"message","cat":"MPI","id":{flow},"pid":{pid},"tid":{tid},"ts":{time},"args":{{"bytes":{bytes},"tag":{tag},"comm":{comm}}}"#
                    ))?;
                }
            }
        }
        Ok(())
    }

    /// Its levels, as the window plots them. Counters belong to a process there, so the name tells the lanes apart.
    fn counter(&mut self, pid: u64, lane: LaneId, series: &Series) -> io::Result<()> {
        let (trace, inside) = (&self.scope.trace, series.samples_in(self.span));
        let (counter, location) = (&trace.counters[series.counter], &trace.lanes[lane].location);
        let of = series
            .coverage
            .as_ref()
            .map_or_else(|| format!("{} {}", location.name, location.id), |coverage| coverage.name.clone());
        let (name, unit) =
            (quoted(&format!("{}, {of}", counter.name)), Some(counter.level_unit()).filter(|unit| !unit.is_empty()));
        let unit = quoted(unit.as_deref().unwrap_or("value"));
        for sample in (inside.start.saturating_sub(1)..inside.end).filter(|&sample| series.levels[sample].is_finite()) {
            let (time, level) =
                (self.time(series.ticks[sample].max(self.span.start)), serde_json::json!(series.levels[sample]));
            self.event(format_args!(r#""ph":"C","name":{name},"pid":{pid},"ts":{time},"args":{{{unit}:{level}}}"#))?;
        }
        Ok(())
    }
}

pub fn write(scope: &Scope, span: Span, out: &mut dyn Write) -> io::Result<()> {
    let (trace, legend, mut sends) = (&scope.trace, &scope.legend, 0);
    out.write_all(br#"{"displayTimeUnit":"ns","traceEvents":["#)?;
    let function = |(id, own): (FunctionId, &Function)| {
        format!(r#""name":{},"cat":{}"#, quoted(&own.name), quoted(&legend.groups[legend.group_of[id]].name))
    };
    let first_flows = trace.lanes.map(|lane| {
        sends += lane.sends.len();
        sends - lane.sends.len()
    });
    let pid_of = |process: &Process| u64::from(process.rank) + 1;
    let last_id = trace.processes.iter().map(pid_of).max().unwrap_or(0);
    let mut export = Export {
        scope,
        span,
        out,
        separator: "\n",
        functions: trace.functions.pairs().map(function).collect(),
        first_flows,
        last_id,
    };
    for &id in &scope.processes {
        let (process, pid) = (&trace.processes[id], pid_of(&trace.processes[id]));
        export.name("process", [pid, pid], &process.name)?;
        scope.lanes_of(id).try_for_each(|lane| export.lane(pid, lane))?;
    }
    export.out.write_all(b"\n]}\n")
}
