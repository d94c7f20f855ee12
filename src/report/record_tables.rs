//! The columns of the reports on transfers, devices, files, counters and events. Their keys are a promise too.

use std::sync::Arc;

use super::Value::{self, *};
use super::columns::{Column, rank, seconds, table};
use super::records::{describe_event, event_attributes, joined};
use super::{Table, Target};
use crate::query::counters::{self, Track, TrackSummary};
use crate::query::devices::{self, DeviceUse};
use crate::query::events::{self, Content, Event};
use crate::query::io::{self, FileRow};
use crate::query::transfers::{self, Amount, TransferKey};
use crate::query::{Item, Scope};
use crate::trace::{LaneId, RecordRef, Span};

fn amount_columns<K: 'static>() -> [Column<(K, Amount)>; 4] {
    [
        Column::<(K, Amount)>::shown("count", "Count", |_, (_, amount)| Count(amount.count)),
        Column::<(K, Amount)>::shown("bytes", "Size", |_, (_, amount)| Bytes(amount.bytes)),
        Column::<(K, Amount)>::shown("time_s", "Time", |scope, (_, amount)| seconds(scope, amount.ticks)),
        Column::<(K, Amount)>::shown("bytes_per_second", "Rate", |scope, (_, amount)| {
            match (amount.bytes, amount.ticks) {
                (0, _) | (_, 0) => Missing,
                (bytes, ticks) => BytesPerSecond(bytes as f64 / scope.trace.clock.seconds(ticks)),
            }
        }),
    ]
}

fn longest<K>((_, amount): &(K, Amount)) -> Target {
    amount.longest.map_or(Target::Nowhere, |(_, item)| Target::Item(item))
}

pub fn transfers(scope: &Arc<Scope>, span: Span, per_rank: bool) -> Box<dyn Table> {
    type C = Column<(TransferKey, Amount)>;
    let mut columns = vec![
        C::shown("rank", "Rank", |scope, (key, _)| rank(scope, key.process)),
        C::shown("operation", "Operation", |_, (key, _)| Value::text(key.operation.clone())),
        C::shown("region", "Called from", |scope, (key, _)| {
            Value::text(key.function.map_or("", |function| &scope.trace.functions[function].name))
        }),
        C::shown("side", "Side", |_, (key, _)| Value::text(if key.on_device { "device" } else { "host" })),
        C::shown("direction", "Direction", |_, (key, _)| {
            Value::text(key.direction.map_or("", |direction| direction.name()))
        }),
    ];
    columns.drain(..usize::from(!per_rank));
    columns.extend(amount_columns());
    table(scope, transfers::transfers(scope, span, per_rank), longest, columns)
}

pub fn devices(scope: &Arc<Scope>, span: Span) -> Box<dyn Table> {
    type C = Column<DeviceUse>;
    let columns = vec![
        C::shown("rank", "Rank", |scope, row| rank(scope, Some(scope.trace.lanes[row.streams[0]].location.process))),
        C::shown("device", "Device", |_, row| Value::text(row.name.to_string())),
        C::shown("streams", "Streams", |_, row| Count(row.streams.len() as u64)),
        C::shown("kernels_s", "Kernels", |scope, row| seconds(scope, row.kernels)),
        C::shown("copies_in_s", "Copies in", |scope, row| seconds(scope, row.copies[0].0)),
        C::shown("bytes_in", "Size in", |_, row| Bytes(row.copies[0].1)),
        C::shown("copies_out_s", "Copies out", |scope, row| seconds(scope, row.copies[1].0)),
        C::shown("bytes_out", "Size out", |_, row| Bytes(row.copies[1].1)),
        C::shown("copies_on_device_s", "On device", |scope, row| seconds(scope, row.copies[2].0)),
        C::shown("idle_s", "Idle", |scope, row| seconds(scope, row.idle)),
        C::shown("idle_share", "Idle share", move |_, row| Share(row.idle as f64 / span.ticks().max(1) as f64)),
        C::shown("host_synchronising_s", "Host synchronising", |scope, row| seconds(scope, row.host_synchronising)),
    ];
    table(scope, devices::devices(scope, span), |row| Target::Place(row.streams[0], None), columns)
}

pub fn files(scope: &Arc<Scope>, span: Span) -> Box<dyn Table> {
    type C = Column<FileRow>;
    let mut columns = vec![
        C::shown("file", "File", |_, ((file, ..), _)| Value::text(file.to_string())),
        C::shown("layer", "Layer", |_, ((_, layer, _), _)| {
            Value::or_missing(layer.as_deref().map(String::from), Value::text)
        }),
        C::shown("operation", "Operation", |_, ((.., mode), _)| Value::text(*mode)),
    ];
    columns.extend(amount_columns());
    table(scope, io::files(scope, span), longest, columns)
}

pub fn counters(scope: &Arc<Scope>, span: Span, tracks: &[Arc<Track>]) -> Box<dyn Table> {
    type C = Column<TrackSummary>;
    let columns = vec![
        C::shown("name", "Counter", |_, row| Value::text(row.track.name.to_string())),
        C::for_machines("unit", |_, row| Value::text(row.track.recorded_unit.to_string())),
        C::shown("mode", "Mode", |_, row| Value::text(row.track.mode.name())),
        C::shown("scope", "Scope", |_, row| {
            match row
                .track
                .series
                .iter()
                .map(|(_, series)| series.coverage.as_ref().map(|own| &own.name))
                .collect::<Vec<_>>()[..]
            {
                [Some(only)] => Value::text(only.clone()),
                [Some(_), ..] => Value::text("several"),
                _ => Value::text("own lane"),
            }
        }),
        C::shown("locations", "Lanes", |_, row| Count(row.locations)),
        C::shown("samples", "Samples", |_, row| Count(row.samples)),
        C::for_machines("min", |_, row| Value::or_missing(row.values, |(least, _)| Number(least))),
        C::for_machines("max", |_, row| Value::or_missing(row.values, |(_, most)| Number(most))),
        C::shown("level_min", "Min", |_, row| Value::or_missing(row.levels, |levels| Number(levels.least))),
        C::shown("level_mean", "Mean", |_, row| Value::or_missing(row.levels, |levels| Number(levels.mean()))),
        C::shown("level_max", "Max", |_, row| Value::or_missing(row.levels, |levels| Number(levels.most))),
        C::shown("level_unit", "Unit", |_, row| Value::text(row.track.unit.to_string())),
        C::for_machines("description", |_, row| Value::text(row.track.description.clone())),
    ];
    table(
        scope,
        counters::summaries(scope, span, tracks),
        |row| row.peak.map_or(Target::Nowhere, |(lane, time)| Target::Place(lane, Some(time))),
        columns,
    )
}

/// Of one lane, or of all that are shown.
pub fn events(scope: &Arc<Scope>, span: Span, only: Option<LaneId>) -> Box<dyn Table> {
    type C = Column<Event>;
    let mut columns = vec![
        C::shown("location", "Location", |scope, event| Id(scope.trace.lanes[event.site.lane].location.id)),
        C::shown("time_s", "Time", |scope, event| Instant(scope.trace.clock.seconds_at(event.site.time))),
        C::shown("type", "Record", |_, event| Value::text(event.kind.name())),
        C::shown("details", "Details", |scope, event| Value::text(describe_event(&scope.trace, event))),
        C::shown("attributes", "Attributes", |scope, event| {
            Value::text(joined(&event_attributes(&scope.trace, event)))
        }),
    ];
    columns[0].heading.title.take_if(|_| only.is_some());
    let target = |&Event { site, content, .. }: &Event| match content {
        Content::Message(id) => Target::Item(Item::Message(id)),
        Content::Record(index) => Target::Item(Item::Record(RecordRef { lane: site.lane, index })),
        Content::Entry => Target::Entry(site.lane, site.entries),
        Content::Collective(_) | Content::Sample(..) => Target::Place(site.lane, Some(site.time)),
    };
    table(
        scope,
        events::events(scope, span, |lane| only.map_or(scope.shows_lane[lane], |only| only == lane)),
        target,
        columns,
    )
}
