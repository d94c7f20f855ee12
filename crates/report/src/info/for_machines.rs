//! `info` as JSON and CSV. Its keys are a promise to scripts.

use std::io::{self, Write};

use model::query::Summary;
use model::{Catalogue, ClockOffset, Comm, Marker, Occurrences, Place, Repair, RepairReason, Span, Topology};
use serde_json::{Map, Value, json};

use super::words::date;
use crate::ReportError;
use crate::escape::csv_text;

fn scalars(catalogue: &Catalogue, span: Span, summary: &Summary) -> Map<String, Value> {
    let Catalogue { facts, clock, .. } = catalogue;
    let pairs = [
        ("archive", json!(facts.anchor.to_string_lossy())),
        ("producer", json!(facts.creator)),
        ("program", json!(summary.program)),
        ("exit_status", json!(summary.exit_status)),
        ("recorded", json!(date(catalogue))),
        ("otf2_version", json!(facts.version)),
        ("ticks_per_second", json!(clock.ticks_per_second)),
        ("duration_s", json!(clock.seconds(span.ticks()))),
        ("ranks", json!(summary.ranks)),
        ("locations", json!(summary.locations)),
        ("events", json!(summary.events)),
        ("calls", json!(summary.calls)),
        ("messages", json!(summary.messages)),
        ("collectives", json!(summary.collectives)),
        ("one_sided", json!(summary.one_sided)),
    ];
    pairs.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

fn diagnostic_counts(catalogue: &Catalogue) -> Map<String, Value> {
    catalogue.diagnostics.iter().map(|found| (found.kind.key().to_owned(), json!(found.count))).collect()
}

fn trust_entry(catalogue: &Catalogue, Occurrences { kind, count, places }: &Occurrences) -> Value {
    let place = |place: &Place| {
        let location = place.lane.map(|lane| catalogue.location(lane).id);
        let time = place.time.map(|time| catalogue.clock.seconds_at(time));
        json!({ "location": location, "time_s": time, "detail": place.detail })
    };
    let places: Vec<_> = places.iter().map(place).collect();
    json!({ "kind": kind.key(), "count": count, "title": kind.title(), "effect": kind.effect(), "places": places })
}

fn comm_entry(catalogue: &Catalogue, Comm { id, name, members, traffic, .. }: &Comm) -> Value {
    let ranks = catalogue.rank_list(members.iter().copied());
    let bytes = u64::try_from(traffic.bytes).unwrap_or(u64::MAX);
    json!({
        "comm": id, "name": name, "size": members.len(), "ranks": ranks,
        "sends": traffic.sends, "bytes": bytes, "collectives": traffic.collectives, "one_sided": traffic.one_sided,
    })
}

fn marker_entry(catalogue: &Catalogue, marker: &Marker) -> Value {
    let time = catalogue.clock.seconds_at(marker.span.start);
    let duration = catalogue.clock.seconds(marker.span.ticks());
    json!({ "time_s": time, "duration_s": duration, "title": marker.title, "text": marker.text })
}

fn repair_entry(catalogue: &Catalogue, repair: &Repair) -> Value {
    let clock = &catalogue.clock;
    let reason = match repair.reason {
        RepairReason::Asked => "asked",
        RepairReason::Automatic => "automatic",
        RepairReason::Typed => "typed",
    };
    let offset = |offset: &ClockOffset| {
        let rank = catalogue.processes[offset.process].rank;
        json!({ "rank": rank, "offset_s": offset.seconds, "drift_ppm": offset.drift * 1e6, "typed": offset.is_typed })
    };
    json!({
        "receives": repair.receives.count,
        "median_s": clock.seconds(repair.receives.median),
        "largest_s": clock.seconds(repair.receives.largest),
        "reason": reason,
        "offsets": repair.offsets.iter().map(offset).collect::<Vec<_>>(),
        "moved_later": repair.moved_later.count,
        "moved_later_largest_s": clock.seconds(repair.moved_later.largest),
    })
}

pub fn write_json(catalogue: &Catalogue, span: Span, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let mut object = scalars(catalogue, span, summary);
    let mut add = |key: &str, value: Value| object.insert(key.into(), value);
    add("nodes", summary.nodes.into());
    add("records", summary.records.iter().map(|total| (total.kind.as_str(), total.count)).collect());
    add("diagnostics", diagnostic_counts(catalogue).into());
    add("clock_repair", catalogue.repair.as_ref().map(|repair| repair_entry(catalogue, repair)).into());
    add("markers", catalogue.markers.iter().map(|marker| marker_entry(catalogue, marker)).collect());
    add("trust", catalogue.diagnostics.iter().map(|found| trust_entry(catalogue, found)).collect());
    add("communicators", catalogue.comms.iter().map(|comm| comm_entry(catalogue, comm)).collect());
    model::json::write(&object, out)?;
    writeln!(out)
}

/// One row, with a column for each diagnostic that occurs.
pub fn write_csv(catalogue: &Catalogue, span: Span, summary: &Summary, out: &mut dyn Write) -> Result<(), ReportError> {
    let mut row = scalars(catalogue, span, summary);
    row.extend(diagnostic_counts(catalogue));
    row.insert("nodes".into(), summary.nodes.into());
    let cell = |value: &Value| match value {
        Value::String(text) => csv_text(text),
        Value::Null => String::new(),
        number => number.to_string(),
    };
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(row.keys())?;
    writer.write_record(row.values().map(cell))?;
    Ok(writer.flush()?)
}
