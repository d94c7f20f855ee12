//! An archive's facts, communicators and flaws in words.

use std::cmp::Reverse;

use model::query::Summary;
use model::{Catalogue, Comm, CommKind, Diagnostic, Place, Span, Topology, text};

use crate::clocks::describe_repair;

pub(super) fn date(catalogue: &Catalogue) -> Option<String> {
    catalogue.facts.recorded.map(|date| humantime::format_rfc3339_seconds(date).to_string())
}

pub struct Fact {
    pub label: &'static str,
    pub value: String,
}

/// Those that are known. `summary` is of `span`.
pub fn facts(catalogue: &Catalogue, span: Span, summary: &Summary) -> Vec<Fact> {
    let Catalogue { facts, clock, .. } = catalogue;
    let has_unmatched = catalogue.diagnostics.count(Diagnostic::UnmatchedSend) > 0;
    let unmatched = if has_unmatched { ", not counting sends without a receive" } else { "" };
    let whole_run = if span == clock.run { "" } else { " in the whole run" };
    let fact = |label, value| Fact { label, value };
    let mut known = vec![
        fact("Archive", facts.anchor.to_string()),
        fact("Producer", facts.creator.clone()),
        fact("Program", summary.program.clone()),
        fact("Exit status", summary.exit_status.clone()),
        fact("Description", facts.description.clone()),
        fact("Machine", facts.machine.clone()),
        fact("Recorded", date(catalogue).unwrap_or_default()),
        fact("Format", if facts.version.is_empty() { String::new() } else { format!("OTF2 {}", facts.version) }),
        fact("Clock", format!("{} ticks per second", text::count(clock.ticks_per_second))),
        fact("Clock repair", describe_repair(catalogue).unwrap_or_default()),
        fact("Duration", clock.duration(span.ticks())),
        fact("Nodes", if summary.nodes > 0 { text::count(summary.nodes) } else { String::new() }),
        fact("Ranks", text::count(summary.ranks)),
        fact("Locations", text::count(summary.locations)),
        fact("Events", text::count(summary.events) + whole_run),
        fact("Calls", text::count(summary.calls)),
        fact("Messages", text::count(summary.messages) + unmatched),
        fact("Collectives", text::count(summary.collectives)),
        fact("One-sided", text::count(summary.one_sided)),
    ];
    known.retain(|fact| !fact.value.is_empty());
    known
}

/// A communicator's size and traffic, such as `8 ranks, 96 messages (6 MiB), 4 collectives`.
pub fn describe_comm(comm: &Comm) -> String {
    let traffic = comm.traffic;
    let mut parts = vec![text::counted(comm.members.len() as u64, "rank")];
    if traffic.sends > 0 {
        parts.push(format!("{} ({})", text::counted(traffic.sends, "message"), text::bytes(traffic.bytes)));
    }
    if traffic.collectives > 0 {
        parts.push(text::counted(traffic.collectives, "collective"));
    }
    if traffic.one_sided > 0 {
        parts.push(format!("{} one-sided", text::count(traffic.one_sided)));
    }
    if traffic.uses() == 0 {
        parts.push("no traffic".into());
    }
    parts.join(", ")
}

/// Those with the most messages and collectives first, but self communicators after all others in use.
pub fn busiest_comms(catalogue: &Catalogue) -> Vec<&Comm> {
    let mut comms: Vec<_> = catalogue.comms.iter().collect();
    comms.sort_by_key(|comm| {
        let uses = comm.traffic.uses();
        (uses == 0, comm.kind == CommKind::OwnProcess, Reverse(uses))
    });
    comms
}

pub fn describe_place(catalogue: &Catalogue, place: &Place) -> String {
    let clock = &catalogue.clock;
    let lane = place.lane.map(|lane| text::shortened(&catalogue.lane_name(lane), 60));
    let time = place.time.map(|time| format!("at {}", clock.instant(time, time.since(clock.run.start) / 1_000_000)));
    let position = lane.into_iter().chain(time).collect::<Vec<_>>().join(" ");
    let parts = [position, text::printable(&place.detail).into_owned()];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
}
