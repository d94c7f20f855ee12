//! What holds for the archive as a whole: its facts, its clock and its markers.

use std::time::{Duration, SystemTime};

use model::{Diagnostic, Diagnostics, Facts, Marker, Place, Span, Tick};

use super::system::System;
use crate::anchor::Version;
use crate::archive::Archive;
use crate::definitions::GlobalDefinitions;
use crate::markers::MarkerRecord;
use crate::merging::Part;

pub fn facts(archive: &Archive, recorded: &GlobalDefinitions) -> Facts {
    let anchor = &archive.anchor;
    let Version { major, minor, patch } = anchor.version;
    let date = recorded.clock.as_ref().and_then(|clock| clock.unix_nanoseconds);
    Facts {
        is_merged: false,
        anchor: archive.paths.anchor.clone().into(),
        version: format!("{major}.{minor}.{patch}"),
        creator: anchor.creator.clone(),
        machine: anchor.machine.clone(),
        description: anchor.description.clone(),
        recorded: date.map(|nanoseconds| SystemTime::UNIX_EPOCH + Duration::from_nanos(nanoseconds)),
    }
}

pub fn tick_rate(recorded: &GlobalDefinitions, diagnostics: &mut Diagnostics) -> u64 {
    let cause = match recorded.clock.as_ref().map(|clock| clock.ticks_per_second) {
        Some(rate) if rate > 0 && rate < u64::MAX => return rate,
        Some(rate) => format!("the tick rate is {rate}"),
        None => "there are no clock properties".into(),
    };
    diagnostics
        .add(Diagnostic::ClockAssumed, || Place::elsewhere(format!("{cause}, so ticks are taken as nanoseconds")));
    1_000_000_000
}

/// In order of time.
pub fn markers(parts: &[Part], system: &System, diagnostics: &mut Diagnostics) -> Vec<Marker> {
    let mut markers = Vec::new();
    for Part { archive, shift } in parts {
        let file = archive.markers();
        if let Some(problem) = file.problem {
            diagnostics.add(Diagnostic::MarkersLost, || Place::elsewhere(problem.describe(&archive.paths.markers())));
        }
        for MarkerRecord { time, ticks, title, text, location } in file.markers {
            let lane = location.and_then(|id| system.lane_of_location.get(&shift.location(id)).copied());
            let span = Span { start: shift.time(Tick(time)), end: shift.time(Tick(time).plus(ticks)) };
            markers.push(Marker { span, title, text, lane });
        }
    }
    markers.sort_by_key(|marker| marker.span.start);
    markers
}
