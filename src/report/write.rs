//! Writes a table for people, as CSV or as JSON. Names from a trace stay text in each.

use std::io::{self, Write};

use serde::Serialize;
use serde::ser::SerializeMap;
use unicode_width::UnicodeWidthStr;

use super::{Heading, Table, Value};
use crate::text;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// Aligned and rounded, for people
    #[default]
    Table,
    Csv,
    Json,
}

pub fn write(table: &dyn Table, format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Table => write_aligned(table, out),
        Format::Csv => write_csv(table, out),
        Format::Json => write_json_rows(table, out),
    }
}

fn write_aligned(table: &dyn Table, out: &mut dyn Write) -> io::Result<()> {
    let titled = table
        .headings()
        .into_iter()
        .enumerate()
        .filter_map(|(column, heading)| Some((column, text::shortened(&heading.title?, 40))));
    let layout_of = |(column, title): (usize, String)| {
        let cells = (0..table.rows()).map(|row| table.cell(row, column));
        let widen = |(width, is_text): (usize, bool), cell: Value| {
            (width.max(cell.for_people().width()), is_text || cell.is_text())
        };
        (column, cells.fold((title.width(), false), widen), title)
    };
    let columns: Vec<_> = titled.map(layout_of).collect();
    for row in [None].into_iter().chain((0..table.rows()).map(Some)) {
        let padded = columns.iter().map(|&(column, (width, is_text), ref title)| {
            let cell = row.map_or(title.clone(), |row| table.cell(row, column).for_people());
            let padding = " ".repeat(width - cell.width());
            if is_text { cell + &padding } else { padding + &cell }
        });
        writeln!(out, "{}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

/// `name`, such that no spreadsheet takes it for a formula and no terminal for a command.
pub(super) fn csv_text(name: &str) -> String {
    let guard = if name.starts_with('\t') || name.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    let lines = name.split('\t').map(text::printable_lines);
    guard.to_owned() + &lines.collect::<Vec<_>>().join("\t")
}

/// The csv crate hides the kind of an I/O error, and a closed pipe must stay recognisable.
pub(super) fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

fn write_csv(table: &dyn Table, out: &mut dyn Write) -> io::Result<()> {
    let (headings, mut writer) = (table.headings(), csv::WriterBuilder::new().has_headers(false).from_writer(out));
    writer.write_record(headings.iter().map(|heading| csv_text(&heading.key))).map_err(io_error)?;
    for row in 0..table.rows() {
        let cells = (0..headings.len()).map(|column| match table.cell(row, column) {
            Value::Text(name) | Value::Name(name) => Value::text(csv_text(&name)),
            ids @ Value::Ids(_) => Value::text(ids.for_people()),
            other => other,
        });
        writer.serialize(cells.collect::<Vec<_>>()).map_err(io_error)?;
    }
    writer.flush()
}

/// Also escapes the control characters that JSON allows but a terminal obeys.
struct TerminalSafe;

impl serde_json::ser::Formatter for TerminalSafe {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        for piece in fragment.split_inclusive(text::is_unprintable) {
            match piece.char_indices().next_back().filter(|&(_, last)| text::is_unprintable(last)) {
                Some((at, last)) => write!(out, "{}\\u{:04x}", &piece[..at], u32::from(last))?,
                None => out.write_all(piece.as_bytes())?,
            }
        }
        Ok(())
    }
}

pub fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, TerminalSafe))?)
}

struct JsonRow<'a>(&'a dyn Table, &'a [Heading], usize);

impl Serialize for JsonRow<'_> {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let (&JsonRow(table, headings, row), mut object) = (self, to.serialize_map(None)?);
        for (column, heading) in headings.iter().enumerate() {
            object.serialize_entry(&heading.key, &table.cell(row, column))?;
        }
        object.end()
    }
}

fn write_json_rows(table: &dyn Table, out: &mut dyn Write) -> io::Result<()> {
    let headings = table.headings();
    out.write_all(b"[")?;
    for row in 0..table.rows() {
        out.write_all(if row == 0 { b"\n" } else { b",\n" })?;
        write_json(&JsonRow(table, &headings, row), out)?;
    }
    out.write_all(b"\n]\n")
}
