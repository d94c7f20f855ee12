//! What was done to the clocks, in words.

use std::collections::BTreeMap;

use model::{Catalogue, ClockOffset, Repair, RepairReason, Topology, text};

/// Such as `rank 0 shifted by +88.0 ms`. Nothing if the clocks are as recorded, and no repair was asked for.
pub fn describe_repair(catalogue: &Catalogue) -> Option<String> {
    let repair = catalogue.repair.as_ref()?;
    let parts: Vec<_> =
        describe_offsets(catalogue, repair).into_iter().chain(describe_moved(catalogue, repair)).collect();
    Some(if parts.is_empty() { "no event moved".into() } else { parts.join("; ") })
}

/// The same, with only its main part.
pub fn outline_repair(catalogue: &Catalogue) -> Option<String> {
    describe_offsets(catalogue, catalogue.repair.as_ref()?).or_else(|| describe_repair(catalogue))
}

fn describe_offsets(catalogue: &Catalogue, repair: &Repair) -> Option<String> {
    let largest = repair.largest_offset()?;
    let rank = catalogue.processes[largest.process].rank;
    let shift = text::signed_duration(largest.seconds);
    Some(match repair.offsets.len() {
        1 => format!("rank {rank} shifted by {shift}"),
        count => format!("{} shifted, most of all rank {rank} by {shift}", text::counted(count as u64, "rank")),
    })
}

fn describe_moved(catalogue: &Catalogue, repair: &Repair) -> Option<String> {
    let moved = Some(repair.moved_later).filter(|moved| moved.count > 0)?;
    let largest = catalogue.clock.duration(moved.largest);
    Some(format!("{} moved later by up to {largest}", text::counted(moved.count, "event")))
}

/// For the head of a report, if its times are not the recorded ones.
pub fn repair_notice(catalogue: &Catalogue) -> Option<&'static str> {
    let repair = catalogue.repair.as_ref().filter(|repair| !repair.changed_nothing())?;
    Some(match repair.reason {
        RepairReason::Asked => "The clocks are repaired.",
        RepairReason::Typed => "The clocks have the typed offsets.",
        RepairReason::Automatic => {
            "The clocks disagree, so they are repaired. Other reports give the same times with --repair-clocks."
        }
    })
}

/// The ranks that got one correction.
pub struct OffsetRow {
    pub ranks: String,
    pub offset: String,
    pub drift: String,
    /// `fitted` or `typed`.
    pub source: &'static str,
}

/// The largest offset first.
pub fn offset_rows(catalogue: &Catalogue) -> Vec<OffsetRow> {
    let mut alike = BTreeMap::<_, Vec<&ClockOffset>>::default();
    for offset in catalogue.repair.iter().flat_map(|repair| &repair.offsets) {
        // Ranks of one drifting clock start at different times, so their offsets differ in digits that are not shown.
        let key = (text::signed_duration(offset.seconds), offset.drift.to_bits(), offset.is_typed);
        alike.entry(key).or_default().push(offset);
    }
    let mut groups: Vec<_> = alike.into_values().collect();
    groups.sort_by(|a, b| b[0].seconds.abs().total_cmp(&a[0].seconds.abs()).then(a[0].process.cmp(&b[0].process)));
    let row = |group: Vec<&ClockOffset>| OffsetRow {
        ranks: text::shortened(&catalogue.rank_list(group.iter().map(|offset| offset.process)), 40),
        offset: text::signed_duration(group[0].seconds),
        drift: if group[0].drift == 0.0 { "none".into() } else { format!("{:+.2} ppm", group[0].drift * 1e6) },
        source: if group[0].is_typed { "typed" } else { "fitted" },
    };
    groups.into_iter().map(row).collect()
}
