//! The `info` report: what an archive holds, and how far to trust it.

use std::io::{self, Write};

use serde_json::{Map, json};

use super::write::{csv_text, io_error};
use super::{Format, write_json};
use crate::query::Scope;
use crate::query::summary::{Summary, record_counts, summary};
use crate::text;
use crate::trace::{Comm, CommKind, Diagnostic, Place, Repair, Span, Trace};

fn date(trace: &Trace) -> Option<String> {
    trace.facts.recorded.map(|date| humantime::format_rfc3339_seconds(date).to_string())
}

pub fn describe_repair(trace: &Trace) -> Option<String> {
    let Repair { receives, median, largest } = trace.repair?;
    let [median, largest] = [median, largest].map(|ticks| trace.clock.duration(ticks));
    Some(if receives == 0 {
        "no event moved".into()
    } else {
        format!("{} moved, typically by {median} and at most by {largest}", text::counted(receives, "receive"))
    })
}

/// Pairs of label and value, for people.
pub fn facts(scope: &Scope, span: Span) -> Vec<(&'static str, String)> {
    let (trace, clock) = (&*scope.trace, &scope.trace.clock);
    let Summary { locations, events, one_sided, calls, messages, collectives } = summary(scope, span);
    let (program, exit_status) = super::records::program(trace);
    let has_unmatched = trace.diagnostics.count(Diagnostic::UnmatchedSend) > 0;
    let unmatched = if has_unmatched { ", not counting sends without a receive" } else { "" };
    let whole_run = if span == clock.run { "" } else { " in the whole run" };
    let mut facts = vec![
        ("Archive", trace.facts.anchor.display().to_string()),
        ("Producer", trace.facts.creator.clone()),
        ("Program", program),
        ("Exit status", exit_status),
        ("Description", trace.facts.description.clone()),
        ("Machine", trace.facts.machine.clone()),
        ("Recorded", date(trace).unwrap_or_default()),
        ("Format", format!("OTF2 {}", trace.facts.version)),
        ("Clock", format!("{} ticks per second", text::count(clock.ticks_per_second))),
        ("Clock repair", describe_repair(trace).unwrap_or_default()),
        ("Duration", clock.duration(span.ticks())),
        ("Ranks", text::count(scope.processes.len() as u64)),
        ("Locations", text::count(locations)),
        ("Events", text::count(events) + whole_run),
        ("Calls", text::count(calls)),
        ("Messages", text::count(messages) + unmatched),
        ("Collectives", text::count(collectives)),
        ("One-sided", text::count(one_sided)),
    ];
    facts.retain(|(_, value)| !value.is_empty());
    facts
}

/// A communicator's size and traffic, such as `8 ranks, 96 messages (6 MiB), 4 collectives`.
pub fn describe_comm(comm: &Comm) -> String {
    let mut parts = vec![text::counted(comm.members.len() as u64, "rank")];
    let traffic = comm.traffic;
    parts.extend(
        (traffic.sends > 0)
            .then(|| format!("{} ({})", text::counted(traffic.sends, "message"), text::bytes(traffic.bytes))),
    );
    parts.extend((traffic.collectives > 0).then(|| text::counted(traffic.collectives, "collective")));
    parts.extend((traffic.one_sided > 0).then(|| format!("{} one-sided", text::count(traffic.one_sided))));
    parts.extend((parts.len() == 1).then(|| "no traffic".into()));
    parts.join(", ")
}

/// Those with the most messages and collectives first, but self communicators after all others in use.
pub fn busiest_comms(trace: &Trace) -> Vec<&Comm> {
    let mut comms: Vec<_> = trace.comms.iter().collect();
    let uses = |comm: &Comm| comm.traffic.uses();
    comms.sort_by_key(|comm| (uses(comm) == 0, comm.kind == CommKind::OwnProcess, std::cmp::Reverse(uses(comm))));
    comms
}

pub fn describe_place(trace: &Trace, place: &Place) -> String {
    let lane = place.lane.map(|lane| text::shortened(&trace.lane_name(lane), 60));
    let time = place
        .time
        .map(|time| format!("at {}", trace.clock.instant(time, time.since(trace.clock.run.start) / 1_000_000)));
    let position = lane.into_iter().chain(time).collect::<Vec<_>>().join(" ");
    let parts = [position, text::printable(&place.detail).into_owned()];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
}

pub fn write(scope: &Scope, span: Span, format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Table => write_for_people(scope, span, out),
        Format::Csv => write_csv(scope, span, out),
        Format::Json => {
            let mut object = scalars(scope, span);
            object.insert(
                "records".into(),
                record_counts(scope).into_iter().map(|(kind, count)| (kind.name(), count)).collect(),
            );
            object.extend(details(&scope.trace));
            write_json(&object, out)?;
            writeln!(out)
        }
    }
}

fn write_for_people(scope: &Scope, span: Span, out: &mut dyn Write) -> io::Result<()> {
    const MOST_COMMS: usize = 12;
    let trace = &*scope.trace;
    for (label, value) in facts(scope, span) {
        writeln!(out, "{label:<13}{}", text::shortened(&value, 500))?;
    }
    for (nth, (kind, count)) in record_counts(scope).into_iter().enumerate() {
        writeln!(
            out,
            "{}  {:>15}  {}",
            if nth == 0 { "\nRecords over the whole run\n" } else { "" },
            text::count(count),
            kind.name()
        )?;
    }
    if !trace.comms.is_empty() {
        writeln!(out, "\nCommunicators, by id, over the whole run")?;
    }
    let listed: Vec<_> = busiest_comms(trace).into_iter().take(MOST_COMMS).collect();
    let id_width = listed.iter().map(|comm| comm.id.to_string().len()).max().unwrap_or(0);
    for comm in listed {
        writeln!(
            out,
            "  {:>id_width$}  {}: {}",
            comm.id,
            text::shortened(&trace.comm_name(comm.id), 60),
            describe_comm(comm)
        )?;
    }
    if trace.comms.len() > MOST_COMMS {
        writeln!(out, "  and {} more, which --format json lists", trace.comms.len() - MOST_COMMS)?;
    }
    writeln!(out, "\nTrust report")?;
    if trace.diagnostics.iter().next().is_none() {
        writeln!(out, "  Every file is whole, and every record fits.")?;
    }
    for (kind, count, places) in trace.diagnostics.iter() {
        writeln!(out, "  {}: {} ({})\n    {}", kind.title(), text::count(count), kind.key(), kind.effect())?;
        for place in places {
            writeln!(out, "    - {}", describe_place(trace, place))?;
        }
    }
    Ok(())
}

type Object = Map<String, serde_json::Value>;

fn object<const N: usize>(pairs: [(&str, serde_json::Value); N]) -> Object {
    pairs.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

fn scalars(scope: &Scope, span: Span) -> Object {
    let trace = &*scope.trace;
    let Summary { locations, events, one_sided, calls, messages, collectives } = summary(scope, span);
    let (program, exit_status) = super::records::program(trace);
    object([
        ("archive", json!(trace.facts.anchor.to_string_lossy())),
        ("producer", json!(trace.facts.creator)),
        ("program", json!(program)),
        ("exit_status", json!(exit_status)),
        ("recorded", json!(date(trace))),
        ("otf2_version", json!(trace.facts.version)),
        ("ticks_per_second", json!(trace.clock.ticks_per_second)),
        ("duration_s", json!(trace.clock.seconds(span.ticks()))),
        ("ranks", json!(scope.processes.len())),
        ("locations", json!(locations)),
        ("events", json!(events)),
        ("calls", json!(calls)),
        ("messages", json!(messages)),
        ("collectives", json!(collectives)),
        ("one_sided", json!(one_sided)),
    ])
}

fn details(trace: &Trace) -> Object {
    let counts: Object =
        trace.diagnostics.iter().map(|(kind, count, _)| (kind.key().to_owned(), json!(count))).collect();
    let place = |place: &Place| {
        let (location, time) =
            (place.lane.map(|lane| trace.lanes[lane].location.id), place.time.map(|time| trace.clock.seconds_at(time)));
        json!({ "location": location, "time_s": time, "detail": place.detail })
    };
    let trust = trace.diagnostics.iter().map(|(kind, count, places)| {
        let places: Vec<_> = places.iter().map(place).collect();
        json!({ "kind": kind.key(), "count": count, "title": kind.title(), "effect": kind.effect(), "places": places })
    });
    let comms = trace.comms.iter().map(|Comm { id, name, members, traffic, .. }| {
        let (ranks, bytes) =
            (trace.rank_list(members.iter().copied()), u64::try_from(traffic.bytes).unwrap_or(u64::MAX));
        json!({
            "comm": id.0, "name": name, "size": members.len(), "ranks": ranks,
            "sends": traffic.sends, "bytes": bytes, "collectives": traffic.collectives, "one_sided": traffic.one_sided,
        })
    });
    let markers = trace.markers.iter().map(|marker| {
        let (time, duration) = (trace.clock.seconds_at(marker.span.start), trace.clock.seconds(marker.span.ticks()));
        json!({ "time_s": time, "duration_s": duration, "title": marker.title, "text": marker.text })
    });
    let repair = trace.repair.map(|Repair { receives, median, largest }| {
        let [median, largest] = [median, largest].map(|ticks| trace.clock.seconds(ticks));
        json!({ "receives": receives, "median_s": median, "largest_s": largest })
    });
    object([
        ("diagnostics", counts.into()),
        ("clock_repair", repair.into()),
        ("markers", markers.collect()),
        ("trust", trust.collect()),
        ("communicators", comms.collect()),
    ])
}

/// One row, with a column for each diagnostic that occurs.
fn write_csv(scope: &Scope, span: Span, out: &mut dyn Write) -> io::Result<()> {
    let mut row = scalars(scope, span);
    row.extend(scope.trace.diagnostics.iter().map(|(kind, count, _)| (kind.key().to_owned(), json!(count))));
    let cell = |value: &serde_json::Value| match value {
        serde_json::Value::String(text) => csv_text(text),
        serde_json::Value::Null => String::new(),
        number => number.to_string(),
    };
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(row.keys()).and_then(|()| writer.write_record(row.values().map(cell))).map_err(io_error)?;
    writer.flush()
}
