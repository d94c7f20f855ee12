//! Asking what to open: the desktop's dialog, or a typed path with completions.

use super::*;

pub struct OpenDialog {
    /// Whether the desktop's dialog is worth trying.
    pub is_native: bool,
    browsing: Option<Job<Browsed>>,
    prompt: Option<Prompt>,
    completions: Latest<String, Vec<PathBuf>>,
}

/// The folders and anchors that `typed` may be the start of.
fn completions(typed: String) -> Vec<PathBuf> {
    let (folder, start) = typed
        .trim()
        .rsplit_once(MAIN_SEPARATOR)
        .map_or((".".into(), typed.trim()), |(folder, start)| (format!("{folder}/"), start));
    let entries = std::fs::read_dir(typed_path(&folder)).into_iter().flatten().flatten();
    let fits = |name: &str| {
        name.to_lowercase().starts_with(&start.to_lowercase()) && (!name.starts_with('.') || start.starts_with('.'))
    };
    let paths = entries.filter(|entry| fits(&entry.file_name().to_string_lossy())).map(|entry| entry.path());
    let offered = |path: PathBuf| {
        if path.is_dir() {
            Some(path.join(""))
        } else {
            path.extension().is_some_and(|own| own == "otf2").then_some(path)
        }
    };
    let mut paths: Vec<_> = paths.filter_map(offered).collect();
    paths.sort();
    paths
}

impl OpenDialog {
    pub fn new(is_native: bool) -> Self {
        OpenDialog { is_native, browsing: None, prompt: None, completions: Latest::default() }
    }

    pub fn browse(&mut self, jobs: &Jobs) {
        if !self.is_native {
            return self.type_path();
        }
        let show = |dialog: rfd::FileDialog| {
            dialog.set_title("Open an OTF2 archive").add_filter("OTF2 archive", &["otf2"]).pick_file()
        };
        self.browsing.get_or_insert_with(|| browse(jobs, show));
    }

    pub fn type_path(&mut self) {
        self.prompt = Some(Prompt::new(String::new()));
    }

    pub fn ui(&mut self, context: &egui::Context, jobs: &Jobs) -> Option<PathBuf> {
        match Job::finish(&mut self.browsing) {
            Some(Browsed::Chosen(path)) => return Some(path),
            Some(Browsed::Unavailable) => {
                self.is_native = false;
                self.type_path();
            }
            Some(Browsed::Cancelled) | None => {}
        }
        let prompt = self.prompt.as_mut()?;
        let offered = self.completions.ask(jobs, prompt.text.clone(), completions).unwrap_or_default();
        let reply = prompt.ui(context, ["Open an archive", "Path of the .otf2 file or its folder", "Open"], |ui| {
            if !self.is_native {
                ui.weak(NO_FILE_DIALOG);
            }
            let list = egui::ScrollArea::vertical().auto_shrink(false).max_height(180.0).min_scrolled_height(180.0);
            let rows = list.show_rows(ui, ui.spacing().interact_size.y, offered.len(), |ui, rows| {
                offered[rows].iter().map(|path| path.to_string_lossy()).fold(None, |chosen, path| {
                    ui.selectable_label(false, text::shortened(&path, 75))
                        .on_hover_text("Put this path in the field")
                        .clicked()
                        .then(|| path.into_owned())
                        .or(chosen)
                })
            });
            rows.inner
        });
        let path = matches!(reply, Reply::Accepted).then(|| typed_path(&prompt.text));
        self.prompt.take_if(|_| !matches!(reply, Reply::Waiting));
        path
    }
}
