//! What can be saved, and writing it.

use std::path::Path;
use std::sync::Arc;

use model::query::{Subject, Table};
use model::{Asker, Catalogue, Filter};
use platform::output::{self, SaveError};
use report::Format;
use report::findings::Trimmed;
use scene::{Colouring, Command, Page, PictureFormat, Size, UnknownFormat, View, ViewFile};

/// Sharp enough for print.
const PIXELS_PER_POINT: f32 = 2.0;

#[derive(Debug, thiserror::Error)]
pub enum SaveFailure {
    #[error("Not saved: {0}.")]
    Format(#[from] UnknownFormat),
    #[error(transparent)]
    Output(#[from] SaveError),
}

#[derive(Clone)]
pub enum Document {
    Table(Table),
    Export(Subject),
    Picture {
        page: Arc<Page>,
        size: Size,
    },
    /// Of the whole run, unfiltered.
    Report {
        catalogue: Arc<Catalogue>,
        colouring: Colouring,
        notes: String,
    },
    View(Arc<ViewFile>),
}

impl Document {
    pub(super) fn kind_of_file(&self) -> &'static str {
        match self {
            Document::Table(_) => "CSV file",
            Document::Export(_) => "JSON file",
            Document::Picture { .. } => "File, ending in .png, .svg or .pdf",
            Document::Report { .. } => "HTML file",
            Document::View(_) => "View file",
        }
    }

    pub(super) fn save(self, asker: &Asker, anchor: &Path, path: &Path) -> Result<(), SaveFailure> {
        match self {
            Document::Table(table) => output::save(anchor, path, |out| {
                report::write_table(asker, table, Format::Csv, out)?;
                Ok(())
            })?,
            Document::Export(subject) => {
                output::save(anchor, path, |out| Ok(report::write_export(asker, subject, out)?))?
            }
            Document::View(file) => output::save(anchor, path, |out| file.write(out))?,
            Document::Report { catalogue, colouring, notes } => {
                let range = Trimmed::of_run(&catalogue);
                let mut view = View::new(catalogue, Filter::default(), range.span);
                view.apply(Command::Colour(colouring));
                view.apply(Command::Notes(notes));
                output::save(anchor, path, |out| scene::write_report(asker, view, range, out))?
            }
            Document::Picture { page, size } => {
                let format = PictureFormat::of(path)?;
                output::save(anchor, path, |out| {
                    out.write_all(&format.encode(&page, asker, size, PIXELS_PER_POINT)?)
                })?
            }
        }
        Ok(())
    }
}
