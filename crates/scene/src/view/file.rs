//! A view as a file of its own, to send along with an archive. docs/sharing.md describes it.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use model::limits::VIEW_FILE_BYTES;
use model::{Asker, Catalogue, Failure, OffsetSyntaxError, RepairReason, TypedOffset, ViewOptions, text};
use serde::{Deserialize, Serialize};

use super::command::{Bookmark, Command};
use super::paint::{ColourBy, Colouring};
use super::saved::{Restoration, SavedBookmark, SavedView};
use super::state::View;

const VERSION: u64 = 1;

/// It holds no path, so it fits a copy of the archive anywhere.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViewFile {
    /// The format's version, under a key that tells it from other JSON.
    tracelane_view: u64,
    /// The name of the archive's folder, for people.
    archive: String,
    pub notes: String,
    bookmarks: Vec<SavedBookmark>,
    /// Times mean the same only with the same clocks.
    repair_clocks: bool,
    clock_offsets: Vec<String>,
    join_numbered: bool,
    view: SavedView,
}

#[derive(Deserialize)]
struct Header {
    tracelane_view: u64,
}

#[derive(Debug, thiserror::Error)]
enum Flaw {
    #[error("cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    #[error("is larger than {}", text::bytes(VIEW_FILE_BYTES))]
    TooLarge,
    #[error("is damaged, or is not one that File > Save the view wrote: {0}")]
    Damaged(#[from] serde_json::Error),
    #[error("is from a newer tracelane (format {0})")]
    Newer(u64),
    #[error("has a clock offset that cannot be read: {0}")]
    Offset(#[from] OffsetSyntaxError),
}

#[derive(Debug, thiserror::Error)]
#[error("The view file {} {flaw}.", path.display())]
pub struct ViewFileError {
    path: PathBuf,
    flaw: Flaw,
}

/// What an archive is opened with, as far as a view depends on it.
#[derive(PartialEq)]
struct Loading {
    repairs_clocks: bool,
    clock_offsets: Vec<String>,
    joins_numbered: bool,
}

impl Loading {
    fn of(catalogue: &Catalogue, options: &ViewOptions) -> Self {
        Loading {
            repairs_clocks: catalogue.repair.as_ref().is_some_and(|repair| repair.reason != RepairReason::Typed),
            clock_offsets: options.clock_offsets.iter().map(TypedOffset::to_string).collect(),
            joins_numbered: options.joins_numbered,
        }
    }
}

impl ViewFile {
    /// `options` are those that the archive was opened with.
    pub fn of(view: &View, options: &ViewOptions) -> Self {
        let catalogue = view.catalogue();
        let Loading { repairs_clocks, clock_offsets, joins_numbered } = Loading::of(catalogue, options);
        ViewFile {
            tracelane_view: VERSION,
            archive: catalogue.facts.title(),
            notes: view.notes().into(),
            bookmarks: view.bookmarks().iter().map(|bookmark| SavedBookmark::of(bookmark, &catalogue.clock)).collect(),
            repair_clocks: repairs_clocks,
            clock_offsets,
            join_numbered: joins_numbered,
            view: SavedView::of(view),
        }
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)
    }

    /// The one that `options` name, if they do. They get its way of opening the archive, where they have none of their own.
    pub fn named_by(options: &mut ViewOptions) -> Result<Option<Self>, ViewFileError> {
        let Some(path) = options.view_file.clone() else { return Ok(None) };
        let adopted = Self::read(&path).and_then(|file| file.complete(options).map(|()| file));
        adopted.map(Some).map_err(|flaw| ViewFileError { path, flaw })
    }

    fn read(path: &Path) -> Result<Self, Flaw> {
        let mut text = String::new();
        if File::open(path)?.take(VIEW_FILE_BYTES + 1).read_to_string(&mut text)? as u64 > VIEW_FILE_BYTES {
            return Err(Flaw::TooLarge);
        }
        let text = text.trim_start_matches('\u{feff}');
        match serde_json::from_str::<Header>(text)?.tracelane_view {
            0..=VERSION => Ok(serde_json::from_str(text)?),
            version => Err(Flaw::Newer(version)),
        }
    }

    fn complete(&self, options: &mut ViewOptions) -> Result<(), Flaw> {
        options.repair_clocks.get_or_insert(self.repair_clocks);
        options.joins_numbered |= self.join_numbered;
        if options.clock_offsets.is_empty() {
            options.clock_offsets =
                self.clock_offsets.iter().map(|typed| TypedOffset::parse(typed)).collect::<Result<_, _>>()?;
        }
        Ok(())
    }

    /// Whether an archive that is open with these options need not be opened again for it.
    pub fn suits(&self, catalogue: &Catalogue, options: &ViewOptions) -> bool {
        let wanted = Loading {
            repairs_clocks: self.repair_clocks,
            clock_offsets: self.clock_offsets.clone(),
            joins_numbered: self.join_numbered,
        };
        wanted == Loading::of(catalogue, options)
    }

    pub fn draws_analysis(&self) -> bool {
        self.view.critical_path || self.view.colour_by == Some(ColourBy::Waiting)
    }

    /// It asks for the derived tracks.
    pub fn restoration(
        &self,
        asker: &Asker,
        catalogue: &Catalogue,
        colouring: &Colouring,
    ) -> Result<Restoration, Failure> {
        let mut restoration = self.view.restoration(asker, catalogue, colouring)?;
        if !self.view.is_of(catalogue) {
            let name = text::shortened(&self.archive, 80);
            let warning = format!(
                "The view is of another recording ({name}), or of other clocks, so it may show something else here."
            );
            restoration.problems.insert(0, warning);
        }
        Ok(restoration)
    }

    /// Adds its bookmarks and notes to the view's, and replaces none.
    pub fn add_annotations(&self, view: &mut View) {
        for saved in &self.bookmarks {
            let Bookmark { mut name, span } = saved.restore(&view.catalogue().clock);
            while view.bookmarks().iter().any(|kept| kept.name == name && kept.span != span) {
                name.push_str(" (shared)");
            }
            view.apply(Command::AddBookmark(Bookmark { name, span }));
        }
        if !view.notes().contains(self.notes.trim()) {
            view.apply(Command::Notes(format!("{}\n\n{}", view.notes(), self.notes).trim().into()));
        }
    }
}
