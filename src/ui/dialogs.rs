//! Dialogs: opening, saving, naming a bookmark, and the list of keys.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::time::{Duration, Instant};

use eframe::egui::{self, Key};

use super::actions::{Action, GESTURES, Menu};
use super::job::{Job, Jobs, Latest};
use crate::text;

/// A path as people paste it: perhaps quoted, from `~`, or as a file URL.
pub fn typed_path(typed: &str) -> PathBuf {
    let typed = typed.trim();
    let typed = ['"', '\''].iter().find_map(|&quote| typed.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(typed);
    if let Some(encoded) = typed.strip_prefix("file://") {
        return OsStr::from_bytes(&percent_encoding::percent_decode_str(encoded).collect::<Vec<_>>()).into();
    }
    Path::new(typed)
        .strip_prefix("~")
        .ok()
        .zip(dirs::home_dir())
        .map_or_else(|| typed.into(), |(rest, home)| home.join(rest))
}

/// A modal with one text field.
pub struct Prompt {
    pub text: String,
    wants_focus: bool,
}

pub enum Reply {
    Waiting,
    Accepted,
    Cancelled,
}

impl Prompt {
    pub fn new(text: String) -> Self {
        Prompt { text, wants_focus: true }
    }

    /// `extra` goes between the field and the buttons, and may replace the text.
    pub fn ui(
        &mut self,
        context: &egui::Context,
        [title, field, accept]: [&str; 3],
        extra: impl FnOnce(&mut egui::Ui) -> Option<String>,
    ) -> Reply {
        let modal = egui::Modal::new(egui::Id::unique(title)).show(context, |ui| {
            ui.set_width(540f32.min(context.content_rect().width() - 60.0));
            ui.spacing_mut().item_spacing.y = 8.0;
            ui.heading(title);
            let label = ui.label(field);
            let mut edit = egui::TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY).show(ui);
            let response = (*edit.response).clone().labelled_by(label.id);
            if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
                response.request_focus();
                edit.state.cursor.set_char_range(Some(egui::text::CCursorRange::one(egui::text::CCursor::new(
                    self.text.chars().count(),
                ))));
                edit.state.store(context, response.id);
            }
            let entered = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            self.wants_focus |= entered;
            if let Some(text) = extra(ui) {
                (self.text, self.wants_focus) = (text, true);
            }
            let is_filled = !self.text.trim().is_empty();
            let buttons = ui.horizontal(|ui| {
                (ui.add_enabled(is_filled, egui::Button::new(accept)).clicked(), ui.button("Cancel").clicked())
            });
            match buttons.inner {
                (clicked, _) if is_filled && (clicked || entered) => Reply::Accepted,
                (_, true) => Reply::Cancelled,
                _ => Reply::Waiting,
            }
        });
        if modal.should_close() { Reply::Cancelled } else { modal.inner }
    }
}

/// What came of the desktop's file dialog.
enum Browsed {
    Chosen(PathBuf),
    Cancelled,
    Unavailable,
}

const NO_FILE_DIALOG: &str = "This desktop has no file dialog (neither a portal nor zenity), so type the path.";

fn browse(jobs: &Jobs, show: impl FnOnce(rfd::FileDialog) -> Option<PathBuf> + Send + 'static) -> Job<Browsed> {
    jobs.start(|| {
        let started = Instant::now();
        // rfd gives the same answer for no dialog as for a cancelled one, but nobody cancels this fast.
        match show(rfd::FileDialog::new()) {
            Some(path) => Browsed::Chosen(path),
            None if started.elapsed() < Duration::from_millis(700) => Browsed::Unavailable,
            None => Browsed::Cancelled,
        }
    })
}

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

/// Returns whether it stays open.
pub fn keys(context: &egui::Context) -> bool {
    let section = |ui: &mut egui::Ui, title: &str, rows: Vec<(String, &str)>| {
        ui.heading(title);
        egui::Grid::new(title).min_col_width(120.0).spacing([10.0, 1.0]).show(ui, |ui| {
            for (keys, what) in rows {
                ui.colored_label(ui.visuals().hyperlink_color, keys);
                ui.label(what);
                ui.end_row();
            }
        });
        ui.add_space(8.0);
    };
    let keys_of = |menus: &[Menu]| {
        let actions =
            Action::ALL.iter().filter(|action| menus.contains(&action.menu()) && !action.shortcuts().is_empty());
        actions.map(|action| (action.keys(context).join("  or  "), action.label())).collect()
    };
    let modal = egui::Modal::new(egui::Id::unique("keys")).show(context, |ui| {
        let room = context.content_rect().size() - egui::vec2(60.0, 90.0);
        egui::ScrollArea::both().max_width(room.x).max_height(room.y).min_scrolled_height(room.y.min(460.0)).show(
            ui,
            |ui| {
                ui.horizontal_top(|ui| {
                    ui.spacing_mut().item_spacing.x = 28.0;
                    ui.vertical(|ui| {
                        section(ui, "Mouse", GESTURES.map(|(gesture, what)| (gesture.to_owned(), what)).into());
                        section(ui, "Files and help", keys_of(&[Menu::File, Menu::Help]));
                    });
                    ui.vertical(|ui| {
                        section(ui, "Time", keys_of(&[Menu::View]));
                        section(ui, "Rows", keys_of(&[Menu::Lanes]));
                    });
                    ui.vertical(|ui| section(ui, "Finding", keys_of(&[Menu::Go])));
                });
            },
        );
        ui.button("Close").clicked()
    });
    !modal.inner && !modal.should_close()
}
