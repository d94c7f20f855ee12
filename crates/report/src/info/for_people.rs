//! `info` as text.

use std::io::{self, Write};

use model::query::Summary;
use model::{Catalogue, Occurrences, Span, Topology, text};

use super::words::{Fact, busiest_comms, describe_comm, describe_place, facts};
use crate::clocks::{OffsetRow, offset_rows};

pub fn write(catalogue: &Catalogue, span: Span, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    for Fact { label, value } in facts(catalogue, span, summary) {
        writeln!(out, "{label:<13}{}", text::shortened(&value, 500))?;
    }
    if !summary.records.is_empty() {
        writeln!(out, "\nRecords over the whole run")?;
    }
    for total in &summary.records {
        writeln!(out, "  {:>15}  {}", text::count(total.count), total.kind)?;
    }
    write_comms(catalogue, out)?;
    write_clock_offsets(catalogue, out)?;
    write_trust_report(catalogue, out)
}

fn write_clock_offsets(catalogue: &Catalogue, out: &mut dyn Write) -> io::Result<()> {
    const MOST_ROWS: usize = 32;
    let rows = offset_rows(catalogue);
    if rows.is_empty() {
        return Ok(());
    }
    writeln!(out, "\nClock offsets, added to the times of these ranks")?;
    let listed = &rows[..rows.len().min(MOST_ROWS)];
    let width = listed.iter().map(|row| row.ranks.chars().count()).fold("Ranks".len(), usize::max);
    writeln!(out, "  {:<width$}  {:>10}  {:>12}", "Ranks", "Offset", "Drift")?;
    for OffsetRow { ranks, offset, drift, source } in listed {
        writeln!(out, "  {ranks:<width$}  {offset:>10}  {drift:>12}  {source}")?;
    }
    if rows.len() > MOST_ROWS {
        writeln!(
            out,
            "  and {} smaller ones, which --format json lists",
            text::count((rows.len() - MOST_ROWS) as u64)
        )?;
    }
    Ok(())
}

fn write_comms(catalogue: &Catalogue, out: &mut dyn Write) -> io::Result<()> {
    const MOST_COMMS: usize = 12;
    if !catalogue.comms.is_empty() {
        writeln!(out, "\nCommunicators, by id, over the whole run")?;
    }
    let mut listed = busiest_comms(catalogue);
    listed.truncate(MOST_COMMS);
    let id_width = listed.iter().map(|comm| comm.id.to_string().len()).max().unwrap_or(0);
    for comm in listed {
        let name = text::shortened(&catalogue.comm_name(comm.id), 60);
        writeln!(out, "  {:>id_width$}  {name}: {}", comm.id, describe_comm(comm))?;
    }
    if catalogue.comms.len() > MOST_COMMS {
        writeln!(out, "  and {} more, which --format json lists", catalogue.comms.len() - MOST_COMMS)?;
    }
    Ok(())
}

fn write_trust_report(catalogue: &Catalogue, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\nTrust report")?;
    if catalogue.diagnostics.is_empty() {
        writeln!(out, "  Every file is whole, and every record fits.")?;
    }
    for Occurrences { kind, count, places } in catalogue.diagnostics.iter() {
        writeln!(out, "  {}: {} ({})\n    {}", kind.title(), text::count(*count), kind.key(), kind.effect())?;
        for place in places {
            writeln!(out, "    - {}", describe_place(catalogue, place))?;
        }
    }
    Ok(())
}
