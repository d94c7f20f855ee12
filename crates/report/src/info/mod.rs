//! The `info` report: what an archive holds, and how far to trust it.

mod for_machines;
mod for_people;
mod words;

use std::io::Write;

use model::query::Summary;
use model::{Catalogue, Span};

pub use words::{Fact, busiest_comms, describe_comm, describe_place, facts};

use crate::{Format, ReportError};

/// `summary` is of `span`.
pub fn write(
    catalogue: &Catalogue,
    span: Span,
    summary: &Summary,
    format: Format,
    out: &mut dyn Write,
) -> Result<(), ReportError> {
    match format {
        Format::Table => Ok(for_people::write(catalogue, span, summary, out)?),
        Format::Csv => for_machines::write_csv(catalogue, span, summary, out),
        Format::Json => Ok(for_machines::write_json(catalogue, span, summary, out)?),
    }
}
