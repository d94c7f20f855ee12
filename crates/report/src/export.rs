//! The `export` report, which the source writes.

use std::io::Write;

use model::Asker;
use model::query::{Export, Subject};

use crate::ReportError;

pub fn write_export(asker: &Asker, subject: Subject, out: &mut dyn Write) -> Result<(), ReportError> {
    asker.stream(Export { subject }, |piece| Ok(out.write_all(&piece)?))
}
