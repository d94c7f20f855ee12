//! What holds for the archive as a whole: its facts, clock, names and markers, and the checks on them.

use std::time::{Duration, SystemTime};

use rustc_hash::{FxHashMap, FxHashSet};

use super::system::{System, string};
use crate::otf2::{self, Archive, MarkerRecord};
use crate::text;
use crate::trace::*;

pub fn names(definitions: &otf2::Definitions) -> Names {
    let named = |pairs: &[(u32, u32)]| {
        pairs.iter().rev().map(|&(id, name)| (id, string(definitions, name))).collect::<FxHashMap<_, _>>()
    };
    let files = named(&definitions.io_files);
    let handles = definitions
        .io_handles
        .iter()
        .rev()
        .map(|own| (own.id, files.get(&own.file).cloned().unwrap_or_else(|| string(definitions, own.name))));
    let paradigms = named(&definitions.io_paradigms);
    let layers =
        definitions.io_handles.iter().rev().filter_map(|own| Some((own.id, paradigms.get(&own.paradigm)?.clone())));
    let (attributes, parameters) = (named(&definitions.attributes), named(&definitions.parameters));
    Names {
        strings: definitions.strings.clone(),
        attributes,
        parameters,
        handles: handles.collect(),
        handle_layers: layers.collect(),
        files,
    }
}

pub fn markers(archive: &Archive, system: &System, diagnostics: &mut Diagnostics) -> Vec<Marker> {
    let (records, problem) = archive.markers();
    if let Some(problem) = problem {
        diagnostics.add(Diagnostic::MarkersLost, || {
            Place::elsewhere(format!("{} {problem}", archive.paths.markers().display()))
        });
    }
    let marker = |MarkerRecord { time, ticks, title, text, location }| {
        let lane = location.and_then(|id| system.lane_of_location.get(&id).copied());
        Marker { span: Span { start: Tick(time), end: Tick(time).plus(ticks) }, title, text, lane }
    };
    let mut markers: Vec<_> = records.into_iter().map(marker).collect();
    markers.sort_by_key(|marker| marker.span.start);
    markers
}

pub fn check_strings(definitions: &otf2::Definitions, diagnostics: &mut Diagnostics) {
    for id in &definitions.repeated_strings {
        diagnostics.add(Diagnostic::RepeatedDefinition, || Place::elsewhere(format!("string {id}")));
    }
    let mut invalid: Vec<_> =
        definitions.strings.iter().filter(|(_, name)| name.contains(char::REPLACEMENT_CHARACTER)).collect();
    invalid.sort();
    for (_, name) in invalid {
        diagnostics.add(Diagnostic::InvalidName, || Place::elsewhere(text::shortened(name, 80)));
    }
}

pub fn report_stray_files(archive: &Archive, system: &System, diagnostics: &mut Diagnostics) {
    let defined: FxHashSet<_> = system.locations.iter().map(|location| location.id).collect();
    for stray in archive.paths.locations_with("evt").into_iter().filter(|id| !defined.contains(id)) {
        let detail = || format!("{} belongs to no defined location", archive.paths.events(stray).display());
        diagnostics.add(Diagnostic::StrayEventFile, || Place::elsewhere(detail()));
    }
}

pub fn tick_rate(definitions: &otf2::Definitions, diagnostics: &mut Diagnostics) -> u64 {
    let declared = definitions.clock.as_ref().map(|clock| clock.ticks_per_second);
    declared.filter(|&rate| rate > 0 && rate < u64::MAX).unwrap_or_else(|| {
        let cause = declared.map_or("there are no clock properties".into(), |rate| format!("the tick rate is {rate}"));
        diagnostics
            .add(Diagnostic::ClockAssumed, || Place::elsewhere(format!("{cause}, so ticks are taken as nanoseconds")));
        1_000_000_000
    })
}

/// A timestamp is wild if it lies an hour, and a hundred runs' lengths, outside the median lane's extent.
pub fn report_wild_timestamps(clock: &Clock, lanes: &IdVec<LaneId, Lane>, diagnostics: &mut Diagnostics) {
    const YEAR_SECONDS: f64 = 365.0 * 86_400.0;
    let (mut starts, mut ends): (Vec<_>, Vec<_>) =
        lanes.iter().filter_map(|lane| lane.extent).map(|own| (own.start, own.end)).unzip();
    starts.sort_unstable();
    ends.sort_unstable();
    let Some(&start) = starts.get(starts.len() / 2) else { return };
    let typical = Span::between(start, ends[(ends.len() - 1) / 2]);
    let slack = typical.ticks().saturating_mul(100).max(clock.ticks_per_second.saturating_mul(3600));
    for (id, extent) in lanes.pairs().filter_map(|(id, lane)| Some((id, lane.extent?))) {
        let is_early = typical.start.since(extent.start) > slack;
        if is_early || extent.end.since(typical.end) > slack || clock.seconds(extent.ticks()) > YEAR_SECONDS {
            let (time, which) = if is_early { (extent.start, "first") } else { (extent.end, "last") };
            diagnostics.add(Diagnostic::WildTimestamp, || {
                Place::at(id, time, format!("its {which} event is at tick {}", time.0))
            });
        }
    }
}

pub fn facts(archive: Archive, definitions: &otf2::Definitions) -> Facts {
    let otf2::Anchor { version: [major, minor, patch], creator, machine, description, .. } = archive.anchor;
    let date = definitions.clock.as_ref().and_then(|clock| clock.unix_nanoseconds);
    let recorded = date.map(|nanoseconds| SystemTime::UNIX_EPOCH + Duration::from_nanos(nanoseconds));
    Facts {
        anchor: archive.paths.anchor,
        version: format!("{major}.{minor}.{patch}"),
        creator,
        machine,
        description,
        recorded,
    }
}
