//! Asking where to save.

use super::*;

pub type Saver = std::sync::Arc<dyn Fn(&Path) -> Result<(), String> + Send + Sync>;

/// Asks for a file's name, and stays until the file is written.
pub struct SaveDialog {
    title: &'static str,
    field: &'static str,
    prompt: Prompt,
    save: Saver,
    browsing: Option<Job<Browsed>>,
    saving: Option<Job<Result<PathBuf, String>>>,
    problem: Option<String>,
    /// The existing file that the user has been warned of.
    to_replace: Option<PathBuf>,
}

impl SaveDialog {
    pub fn new(title: &'static str, field: &'static str, file_name: &str, save: Saver) -> Self {
        // Not the archive's folder, which may be read-only or someone else's.
        let path = dirs::home_dir().unwrap_or_default().join(text::printable(file_name).as_ref());
        let prompt = Prompt::new(path.to_string_lossy().into_owned());
        SaveDialog { title, field, prompt, save, browsing: None, saving: None, problem: None, to_replace: None }
    }

    /// Once it is over: the path that was written, if one was.
    pub fn ui(&mut self, context: &egui::Context, jobs: &Jobs, offers_browsing: bool) -> Option<Option<PathBuf>> {
        match Job::finish(&mut self.saving) {
            Some(Ok(path)) => return Some(Some(path)),
            Some(Err(problem)) => self.problem = Some(problem),
            None => {}
        }
        match Job::finish(&mut self.browsing) {
            Some(Browsed::Chosen(path)) => {
                self.prompt.text = path.to_string_lossy().into_owned();
                self.start_saving(path, jobs);
            }
            Some(Browsed::Unavailable) => self.problem = Some(NO_FILE_DIALOG.into()),
            Some(Browsed::Cancelled) | None => {}
        }
        let path = typed_path(&self.prompt.text);
        let replaces = self.to_replace.as_ref() == Some(&path);
        let reply =
            self.prompt.ui(context, [self.title, self.field, if replaces { "Replace" } else { "Save" }], |ui| {
                if offers_browsing
                    && ui.button("Browse…").on_hover_text("Choose the place in the desktop's file dialog").clicked()
                {
                    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                    self.browsing = Some(browse(jobs, |dialog| dialog.set_file_name(name).save_file()));
                }
                if self.saving.is_some() {
                    ui.weak("Saving…");
                } else if let Some(problem) = &self.problem {
                    ui.colored_label(ui.visuals().warn_fg_color, text::printable_lines(problem));
                }
                None
            });
        match (reply, typed_path(&self.prompt.text)) {
            (Reply::Cancelled, _) => return Some(None),
            (Reply::Accepted, path) if path.exists() && self.to_replace.as_ref() != Some(&path) => {
                (self.problem, self.to_replace) = (Some("That file exists.".into()), Some(path));
            }
            (Reply::Accepted, path) => self.start_saving(path, jobs),
            (Reply::Waiting, _) => {}
        }
        None
    }

    fn start_saving(&mut self, path: PathBuf, jobs: &Jobs) {
        let save = self.save.clone();
        self.saving.get_or_insert_with(|| jobs.start(move || save(&path).map(|()| path)));
    }
}
