//! The `efficiency` report.

use std::io::Write;

use model::query::{Efficiencies, Efficiency, Subject, Table, TableKind};
use model::{Asker, Catalogue, Topology, json, text};
use serde_json::{Map, Value};

use crate::findings::{Trimmed, describe_range};
use crate::table::{Unrounded, write_table};
use crate::{Format, ReportError};

pub const NO_EFFICIENCY: &str =
    "There is no efficiency: the range is empty, or no shown rank has a main thread with calls.";

pub struct EfficiencyLine {
    pub name: &'static str,
    pub share: f64,
    /// What it is made of.
    pub meaning: String,
}

/// Parallel efficiency, load balance and communication efficiency.
pub fn efficiency_lines(catalogue: &Catalogue, efficiency: &Efficiency) -> [EfficiencyLine; 3] {
    let clock = &catalogue.clock;
    let who_runs = if efficiency.ranks == 1 { "the rank runs" } else { "the ranks run" };
    let mean = clock.duration(efficiency.mean_useful as u64);
    let most = clock.duration(efficiency.most_useful);
    let busiest = catalogue.process_of(efficiency.busiest).rank;
    [
        EfficiencyLine {
            name: "Parallel efficiency",
            share: efficiency.parallel(),
            meaning: format!("The share of the time that {who_runs} outside MPI"),
        },
        EfficiencyLine {
            name: "Load balance",
            share: efficiency.load_balance(),
            meaning: format!("Useful time: {mean} on average, and {most} on rank {busiest}"),
        },
        EfficiencyLine {
            name: "Communication efficiency",
            share: efficiency.communication(),
            meaning: format!("That rank's useful time, out of {}", clock.duration(efficiency.span.ticks())),
        },
    ]
}

pub struct EfficiencyReport<'a> {
    pub catalogue: &'a Catalogue,
    /// Its span is the trimmed one.
    pub subject: Subject,
    pub range: Trimmed,
    /// They are also given for so many equal parts of the range.
    pub parts: usize,
}

impl EfficiencyReport<'_> {
    pub fn write(&self, asker: &Asker, format: Format, out: &mut dyn Write) -> Result<(), ReportError> {
        match format {
            Format::Table => self.write_for_people(asker, out),
            Format::Csv => write_table(asker, self.table(), format, out).map(drop),
            Format::Json => self.write_json(asker, out),
        }
    }

    /// The whole range is its first row.
    fn table(&self) -> Table {
        Table::whole(self.subject.clone(), TableKind::Efficiency { parts: self.parts })
    }

    fn write_for_people(&self, asker: &Asker, out: &mut dyn Write) -> Result<(), ReportError> {
        let efficiencies = asker.ask(Efficiencies { subject: self.subject.clone(), parts: 0 })?;
        let Some(whole) = efficiencies.first() else { return Ok(writeln!(out, "{NO_EFFICIENCY}")?) };
        writeln!(out, "{}.", describe_range(&self.catalogue.clock, self.range))?;
        for EfficiencyLine { name, share, meaning } in efficiency_lines(self.catalogue, whole) {
            writeln!(out, "{name:<26}{:>6}  {meaning}", text::percent(share))?;
        }
        if self.parts > 0 {
            writeln!(out)?;
            write_table(asker, Table { rows: 1..usize::MAX, ..self.table() }, Format::Table, out)?;
        }
        Ok(())
    }

    fn write_json(&self, asker: &Asker, out: &mut dyn Write) -> Result<(), ReportError> {
        let mut keys = Vec::new();
        let mut rows: Vec<Map<String, Value>> = Vec::new();
        asker.stream(self.table(), |page| {
            keys = page.headings.into_iter().map(|heading| heading.key).collect();
            for row in &page.rows {
                let cells = row.cells.iter().map(|cell| serde_json::json!(Unrounded(cell)));
                rows.push(keys.iter().cloned().zip(cells).collect());
            }
            Ok::<(), ReportError>(())
        })?;
        let mut rows = rows.into_iter();
        let mut whole = rows.next().unwrap_or_else(|| keys.into_iter().map(|key| (key, Value::Null)).collect());
        whole.insert("leaves_out_start_up".into(), self.range.leaves_out_start_up().into());
        whole.insert("leaves_out_shut_down".into(), self.range.leaves_out_shut_down().into());
        whole.insert("over_time".into(), rows.collect());
        json::write(&whole, out)?;
        Ok(writeln!(out)?)
    }
}
