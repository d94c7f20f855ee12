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

#[derive(Clone, Copy, PartialEq)]
pub enum Figure {
    Parallel,
    LoadBalance,
    Communication,
    Serialisation,
    Transfer,
    Hybrid,
    Thread,
}

impl Figure {
    /// Each is followed by its factors.
    pub const ALL: [Figure; 7] = [
        Figure::Hybrid,
        Figure::Thread,
        Figure::Parallel,
        Figure::LoadBalance,
        Figure::Communication,
        Figure::Serialisation,
        Figure::Transfer,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Figure::Parallel => "Parallel efficiency",
            Figure::LoadBalance => "Load balance",
            Figure::Communication => "Communication efficiency",
            Figure::Serialisation => "Serialisation efficiency",
            Figure::Transfer => "Transfer efficiency",
            Figure::Hybrid => "Hybrid efficiency",
            Figure::Thread => "Thread efficiency",
        }
    }

    /// None where it is not known, and for those of threads where each rank has one.
    pub fn share(self, efficiency: &Efficiency) -> Option<f64> {
        let has_threads = efficiency.threads.is_some_and(|threads| threads.threads > efficiency.ranks);
        match self {
            Figure::Parallel => Some(efficiency.parallel()),
            Figure::LoadBalance => Some(efficiency.load_balance()),
            Figure::Communication => Some(efficiency.communication()),
            Figure::Serialisation => efficiency.serialisation(),
            Figure::Transfer => efficiency.transfer(),
            Figure::Hybrid => efficiency.hybrid().filter(|_| has_threads),
            Figure::Thread => efficiency.thread().filter(|_| has_threads),
        }
    }

    /// What it is made of.
    fn meaning(self, catalogue: &Catalogue, efficiency: &Efficiency) -> String {
        let clock = &catalogue.clock;
        let length = clock.duration(efficiency.span.ticks());
        let ideal = clock.duration(efficiency.ideal.unwrap_or_default() as u64);
        match self {
            Figure::Parallel if efficiency.ranks == 1 => "The share of the time that the rank runs outside MPI".into(),
            Figure::Parallel => "The share of the time that the ranks run outside MPI".into(),
            Figure::LoadBalance => format!(
                "Useful time: {} on average, and {} on rank {}",
                clock.duration(efficiency.mean_useful as u64),
                clock.duration(efficiency.most_useful),
                catalogue.process_of(efficiency.busiest).rank
            ),
            Figure::Communication => format!("That rank's useful time, out of {length}"),
            Figure::Serialisation => format!("The same, out of the {ideal} that free transfers would leave"),
            Figure::Transfer => format!("Those {ideal}, out of {length}"),
            Figure::Hybrid => {
                let threads = efficiency.threads.map_or(0, |threads| threads.threads);
                format!("The share of the time that the {} do useful work", text::counted(threads as u64, "thread"))
            }
            Figure::Thread => "The part of that which is due to threading".into(),
        }
    }
}

pub struct EfficiencyLine {
    pub figure: Figure,
    pub share: f64,
    pub meaning: String,
}

pub fn efficiency_lines(catalogue: &Catalogue, efficiency: &Efficiency) -> impl Iterator<Item = EfficiencyLine> {
    Figure::ALL.into_iter().filter_map(|figure| {
        Some(EfficiencyLine {
            figure,
            share: figure.share(efficiency)?,
            meaning: figure.meaning(catalogue, efficiency),
        })
    })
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
        for EfficiencyLine { figure, share, meaning } in efficiency_lines(self.catalogue, whole) {
            writeln!(out, "{:<26}{:>6}  {meaning}", figure.name(), text::percent(share))?;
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
