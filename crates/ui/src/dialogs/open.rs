//! Asking what to open: the desktop's dialog, or a typed path with completions.

use std::path::{Path, PathBuf};

use eframe::egui;
use model::text;

use super::browsing::{Browsed, FileDialogs, NO_FILE_DIALOG, browse};
use super::prompt::{Prompt, PromptLabels, PromptOutcome};
use super::typed_path::{completions, typed_path};
use crate::work::{Job, Jobs};

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Archive,
    View,
    Remote,
}

impl Wanted {
    pub const VIEW_ENDING: &str = "view";

    fn labels(self) -> PromptLabels {
        match self {
            Wanted::Archive => {
                PromptLabels { title: "Open an archive", field: "Path of the .otf2 file or its folder", accept: "Open" }
            }
            Wanted::Remote => PromptLabels { title: "Open a remote archive", field: "host:path", accept: "Open" },
            Wanted::View => PromptLabels { title: "Open a view", field: "Path of the view file", accept: "Open" },
        }
    }

    fn endings(self) -> &'static [&'static str] {
        match self {
            Wanted::Archive | Wanted::Remote => &["otf2", "json", "gz", "sqlite", "tar", "tgz", "zip"],
            Wanted::View => &[Self::VIEW_ENDING],
        }
    }
}

#[derive(Default)]
struct Completions {
    /// What the newest listing is for.
    typed: Option<String>,
    listing: Option<Job<Vec<PathBuf>>>,
    paths: Vec<PathBuf>,
}

impl Completions {
    /// One listing runs at a time, since one that hangs on a disk cannot be cancelled.
    fn follow(&mut self, typed: &str, wanted: Wanted, jobs: &Jobs) {
        if let Some(paths) = Job::finish(&mut self.listing) {
            self.paths = paths;
        }
        if self.listing.is_none() && self.typed.as_deref() != Some(typed) {
            let typed = self.typed.insert(typed.into()).clone();
            self.listing = Some(jobs.start(move || completions(&typed, wanted.endings())));
        }
    }

    /// Returns the one that was clicked.
    fn ui(&self, ui: &mut egui::Ui) -> Option<String> {
        let mut chosen = None;
        let list = egui::ScrollArea::vertical().auto_shrink(false).max_height(180.0).min_scrolled_height(180.0);
        list.show_rows(ui, ui.spacing().interact_size.y, self.paths.len(), |ui, rows| {
            for path in self.paths[rows].iter().map(|path| path.to_string_lossy()) {
                let entry = ui.selectable_label(false, text::shortened(&path, 75));
                if entry.on_hover_text("Put this path in the field").clicked() {
                    chosen = Some(path.into_owned());
                }
            }
        });
        chosen
    }
}

pub struct OpenDialog {
    pub file_dialogs: FileDialogs,
    pub wanted: Wanted,
    browsing: Option<Job<Browsed>>,
    prompt: Option<Prompt>,
    completions: Completions,
}

impl OpenDialog {
    pub fn new(file_dialogs: FileDialogs) -> Self {
        OpenDialog {
            file_dialogs,
            wanted: Wanted::Archive,
            browsing: None,
            prompt: None,
            completions: Completions::default(),
        }
    }

    pub fn browse(&mut self, jobs: &Jobs) {
        if self.file_dialogs == FileDialogs::TypedOnly {
            return self.type_path();
        }
        let wanted = self.wanted;
        let show = move |dialog: rfd::FileDialog| {
            let kind = if wanted == Wanted::View { "View" } else { "Trace" };
            dialog.set_title(wanted.labels().title).add_filter(kind, wanted.endings()).pick_file()
        };
        self.browsing.get_or_insert_with(|| browse(jobs, show));
    }

    pub fn type_path(&mut self) {
        self.prompt = Some(Prompt::new(String::new()));
        self.completions = Completions::default();
    }

    /// Offers the hosts of the `recent` archives, and those archives.
    pub fn type_remote_path<'a>(&mut self, recent: impl Iterator<Item = &'a Path>) {
        let archives: Vec<_> = recent.filter(|anchor| anchor.is_relative()).collect();
        let mut paths = Vec::<PathBuf>::new();
        for host in archives.iter().filter_map(|anchor| Some(format!("{}:", anchor.to_str()?.split_once(":/")?.0))) {
            if !paths.contains(&host.clone().into()) {
                paths.push(host.into());
            }
        }
        paths.extend(archives.into_iter().map(PathBuf::from));
        self.wanted = Wanted::Remote;
        self.type_path();
        self.completions.paths = paths;
    }

    /// Returns the path, once one is chosen.
    pub fn ui(&mut self, jobs: &Jobs) -> Option<PathBuf> {
        match Job::finish(&mut self.browsing) {
            Some(Browsed::Chosen(path)) => return Some(path),
            Some(Browsed::Unavailable) => {
                self.file_dialogs = FileDialogs::TypedOnly;
                self.type_path();
            }
            Some(Browsed::Cancelled) | None => {}
        }
        let prompt = self.prompt.as_mut()?;
        if self.wanted != Wanted::Remote {
            self.completions.follow(&prompt.text, self.wanted, jobs);
        }
        let outcome = prompt.ui(&jobs.context, self.wanted.labels(), |ui| {
            if self.wanted == Wanted::Remote {
                ui.weak("As for scp: me@login:/scratch/run. The same version of tracelane must be installed there.");
            } else if self.file_dialogs == FileDialogs::TypedOnly {
                ui.weak(NO_FILE_DIALOG);
            }
            self.completions.ui(ui)
        });
        let closed = self.prompt.take_if(|_| outcome != PromptOutcome::Waiting)?;
        (outcome == PromptOutcome::Accepted).then(|| typed_path(&closed.text))
    }
}
