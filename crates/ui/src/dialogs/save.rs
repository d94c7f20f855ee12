//! Asking where to save.

use std::path::{Path, PathBuf};

use model::{Asker, Priority, SourcePath, text};

use super::browsing::{Browsed, FileDialogs, NO_FILE_DIALOG, browse};
use super::document::{Document, SaveFailure};
use super::prompt::{Prompt, PromptLabels, PromptOutcome};
use super::typed_path::typed_path;
use crate::widgets::Prose;
use crate::work::{Connection, Job};

pub enum SaveOutcome {
    Saved(PathBuf),
    Cancelled,
}

#[derive(Clone, Copy, PartialEq)]
enum IfExists {
    Warn,
    Replace,
}

enum Attempt {
    Written(PathBuf),
    Exists(PathBuf),
    Failed(SaveFailure),
}

/// Asks for a file's name, and stays until the file is written.
pub struct SaveDialog {
    title: &'static str,
    document: Document,
    /// Of the archive, which is never written to.
    anchor: SourcePath,
    prompt: Prompt,
    browsing: Option<Job<Browsed>>,
    saving: Option<Job<Attempt>>,
    problem: Option<String>,
    /// The existing file that the user has been warned of.
    to_replace: Option<PathBuf>,
}

impl SaveDialog {
    pub fn new(title: &'static str, file_name: &str, document: Document, anchor: SourcePath) -> Self {
        // Not the archive's folder, which may be read-only or someone else's.
        let path = dirs::home_dir().unwrap_or_default().join(text::printable(file_name).as_ref());
        let prompt = Prompt::new(path.to_string_lossy().into_owned());
        SaveDialog { title, document, anchor, prompt, browsing: None, saving: None, problem: None, to_replace: None }
    }

    /// Returns how it ended, once it has.
    pub fn ui(&mut self, connection: &Connection, file_dialogs: FileDialogs) -> Option<SaveOutcome> {
        match Job::finish(&mut self.saving) {
            Some(Attempt::Written(path)) => return Some(SaveOutcome::Saved(path)),
            Some(Attempt::Exists(path)) => {
                self.problem = Some("That file exists.".into());
                self.to_replace = Some(path);
            }
            Some(Attempt::Failed(failure)) => self.problem = Some(failure.to_string()),
            None => {}
        }
        match Job::finish(&mut self.browsing) {
            Some(Browsed::Chosen(path)) => {
                self.prompt.text = path.to_string_lossy().into_owned();
                // The desktop's dialog has asked already.
                self.start_saving(connection, path, IfExists::Replace);
            }
            Some(Browsed::Unavailable) => self.problem = Some(NO_FILE_DIALOG.into()),
            Some(Browsed::Cancelled) | None => {}
        }
        match self.show_prompt(connection, file_dialogs) {
            PromptOutcome::Cancelled => return Some(SaveOutcome::Cancelled),
            PromptOutcome::Accepted => self.start_saving(connection, typed_path(&self.prompt.text), self.if_exists()),
            PromptOutcome::Waiting => {}
        }
        None
    }

    fn if_exists(&self) -> IfExists {
        if self.to_replace == Some(typed_path(&self.prompt.text)) { IfExists::Replace } else { IfExists::Warn }
    }

    fn show_prompt(&mut self, connection: &Connection, file_dialogs: FileDialogs) -> PromptOutcome {
        let jobs = connection.jobs();
        let path = typed_path(&self.prompt.text);
        let accept = if self.if_exists() == IfExists::Replace { "Replace" } else { "Save" };
        let labels = PromptLabels { title: self.title, field: self.document.kind_of_file(), accept };
        self.prompt.ui(&jobs.context, labels, |ui| {
            let hint = "Choose the place in the desktop's file dialog";
            if file_dialogs == FileDialogs::Native && ui.button("Browse…").on_hover_text(hint).clicked() {
                let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                self.browsing = Some(browse(jobs, |dialog| dialog.set_file_name(name).save_file()));
            }
            if self.saving.is_some() {
                ui.weak("Saving…");
            } else if let Some(problem) = &self.problem {
                ui.warning(problem);
            }
            None
        })
    }

    fn start_saving(&mut self, connection: &Connection, path: PathBuf, if_exists: IfExists) {
        if self.saving.is_some() {
            return;
        }
        let document = self.document.clone();
        let anchor = self.anchor.clone();
        let save = move |asker: &Asker| Ok(attempt(asker, document, &anchor, path, if_exists));
        self.saving = Some(connection.start(Priority::Normal, save));
    }
}

fn attempt(asker: &Asker, document: Document, anchor: &Path, path: PathBuf, if_exists: IfExists) -> Attempt {
    if if_exists == IfExists::Warn && path.exists() {
        return Attempt::Exists(path);
    }
    match document.save(asker, anchor, &path) {
        Ok(()) => Attempt::Written(path),
        Err(failure) => Attempt::Failed(failure),
    }
}
