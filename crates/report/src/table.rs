//! Streams a table for people, as CSV or as JSON. Names from a trace stay text in each.

use std::io::{self, Write};

use model::query::{Heading, Table, TablePage, TableRow, Value};
use model::{Asker, json, text};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use unicode_width::UnicodeWidthStr;

use crate::ReportError;
use crate::escape::csv_text;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// Aligned and rounded, for people
    #[default]
    Table,
    Csv,
    Json,
}

/// Returns the number of rows.
pub fn write_table(asker: &Asker, table: Table, format: Format, out: &mut dyn Write) -> Result<usize, ReportError> {
    match format {
        Format::Table => write_aligned(asker, table, out),
        Format::Csv => write_csv(asker, table, out),
        Format::Json => write_json(asker, table, out),
    }
}

struct AlignedColumn {
    index: usize,
    title: String,
    width: usize,
    is_text: bool,
    is_first: bool,
}

impl AlignedColumn {
    /// The first column of a tree is indented.
    fn cell_of(&self, row: &TableRow) -> String {
        const MOST_INDENTED: usize = 30;
        let depth = row.tree.filter(|_| self.is_first).map_or(0, |place| place.depth - 1);
        "  ".repeat(depth.min(MOST_INDENTED)) + &row.cells[self.index].for_people()
    }
}

fn titled_columns(headings: &[Heading]) -> Vec<AlignedColumn> {
    let first = headings.iter().position(|heading| heading.title.is_some());
    let column = |(index, heading): (usize, &Heading)| {
        let title = text::shortened(heading.title.as_ref()?, 40);
        Some(AlignedColumn { index, width: title.width(), title, is_text: false, is_first: Some(index) == first })
    };
    headings.iter().enumerate().filter_map(column).collect()
}

fn write_line(
    columns: &[AlignedColumn],
    cell_of: impl Fn(&AlignedColumn) -> String,
    out: &mut dyn Write,
) -> io::Result<()> {
    let padded = columns.iter().map(|column| {
        let cell = cell_of(column);
        let padding = " ".repeat(column.width.saturating_sub(cell.width()));
        if column.is_text { cell + &padding } else { padding + &cell }
    });
    writeln!(out, "{}", padded.collect::<Vec<_>>().join("  ").trim_end())
}

/// A table of several pages is asked for twice, since the widths must be known before the first line.
fn write_aligned(asker: &Asker, table: Table, out: &mut dyn Write) -> Result<usize, ReportError> {
    let mut columns = None;
    let mut row_count = 0;
    let mut last_page = None;
    asker.stream(table.clone(), |page| {
        for column in columns.get_or_insert_with(|| titled_columns(&page.headings)) {
            for row in &page.rows {
                column.width = column.width.max(column.cell_of(row).width());
                column.is_text |= row.cells[column.index].is_text();
            }
        }
        row_count += page.rows.len();
        last_page = Some(page);
        Ok::<(), ReportError>(())
    })?;
    let columns = columns.unwrap_or_default();
    write_line(&columns, |column| column.title.clone(), out)?;
    let mut write_page = |page: TablePage| {
        for row in &page.rows {
            write_line(&columns, |column| column.cell_of(row), out)?;
        }
        Ok::<(), ReportError>(())
    };
    match last_page {
        Some(only) if only.rows.len() == row_count => write_page(only)?,
        _ => asker.stream(table, write_page)?,
    }
    Ok(row_count)
}

/// A value as machines read it: unrounded, and without its unit.
pub(crate) struct Unrounded<'a>(pub &'a Value);

impl Serialize for Unrounded<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Unrounded(value) = self;
        match **value {
            Value::Missing => to.serialize_none(),
            Value::Text(ref text) | Value::Name(ref text) => to.serialize_str(text),
            Value::Id(number) | Value::Count(number) => to.serialize_u64(number),
            Value::Whole(number) => to.serialize_i128(number),
            Value::Ids(ref ids) => to.collect_seq(ids),
            Value::Names(ref names) => to.collect_seq(names),
            Value::Bytes(bytes) => to.serialize_u128(bytes),
            Value::Number(number)
            | Value::Seconds(number)
            | Value::Change(number)
            | Value::Instant(number)
            | Value::BytesPerSecond(number)
            | Value::Ratio(number)
            | Value::Share(number) => to.serialize_f64(number),
        }
    }
}

struct CsvCell<'a>(&'a Value);

impl Serialize for CsvCell<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let CsvCell(value) = self;
        match value {
            Value::Text(name) | Value::Name(name) => to.serialize_str(&csv_text(name)),
            Value::Names(names) => to.serialize_str(&csv_text(&names.join(" › "))),
            Value::Ids(_) => to.serialize_str(&value.for_people()),
            _ => Unrounded(value).serialize(to),
        }
    }
}

fn write_csv(asker: &Asker, table: Table, out: &mut dyn Write) -> Result<usize, ReportError> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    let mut row_count = 0;
    asker.stream(table, |page| {
        if row_count == 0 {
            writer.write_record(page.headings.iter().map(|heading| csv_text(&heading.key)))?;
        }
        for row in &page.rows {
            writer.serialize(row.cells.iter().map(CsvCell).collect::<Vec<_>>())?;
        }
        row_count += page.rows.len();
        Ok::<(), ReportError>(())
    })?;
    writer.flush()?;
    Ok(row_count)
}

struct JsonRow<'a> {
    headings: &'a [Heading],
    row: &'a TableRow,
}

impl Serialize for JsonRow<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut object = to.serialize_map(None)?;
        for (heading, cell) in self.headings.iter().zip(&self.row.cells) {
            object.serialize_entry(&heading.key, &Unrounded(cell))?;
        }
        object.end()
    }
}

fn write_json(asker: &Asker, table: Table, out: &mut dyn Write) -> Result<usize, ReportError> {
    let mut row_count = 0;
    asker.stream(table, |page| {
        for row in &page.rows {
            out.write_all(if row_count == 0 { b"[\n" } else { b",\n" })?;
            json::write(&JsonRow { headings: &page.headings, row }, out)?;
            row_count += 1;
        }
        Ok::<(), ReportError>(())
    })?;
    out.write_all(if row_count == 0 { b"[\n]\n" } else { b"\n]\n" })?;
    Ok(row_count)
}
