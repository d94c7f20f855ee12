//! Asks for the selected call's source, and for what it takes to find and edit that.

use std::convert::Infallible;
use std::path::Path;

use eframe::egui::{self, Align, Label, Layout};
use model::query::{NoSource, ReadSource, SourcePlace, SourceText};
use model::{Catalogue, FunctionId, text};

use super::editor::{self, EditorError};
use super::{folders, listing};
use crate::dialogs::typed_path;
use crate::frame::FrameContext;
use crate::settings::Preferences;
use crate::widgets::{Dropdown, Field, FieldLook, Prose, placeholder};
use crate::work::{Job, Latest};

#[derive(Default)]
pub struct SourcePanel {
    source: Latest<ReadSource>,
    /// What has been scrolled to.
    shown: Option<ReadSource>,
    folder: Field,
    editor: Field,
    starting: Option<Job<Result<(), EditorError>>>,
    problem: Option<EditorError>,
}

impl SourcePanel {
    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext, preferences: &mut Preferences) {
        let Some(selection) = frame.view.selection() else {
            return placeholder(ui, "Select a call to see its source.");
        };
        let Some(place) = &selection.source else {
            return placeholder(ui, "No source file is recorded for this, nor for a call around it.");
        };
        let question = ReadSource { place: place.clone(), mappings: preferences.source_folders.clone() };
        let Some(last) = frame.ask(&mut self.source, question) else { return };
        let place = &last.question.place;
        let source = match &last.answer {
            Ok(source) => source,
            Err(problem) => return self.ask_for_folder(ui, place, problem, preferences),
        };
        let line = source.call_lines.first().copied().unwrap_or(place.line);
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                self.editor_buttons(ui, frame, source, line, preferences);
                let heading = Label::new(describe(frame.catalogue(), place, source)).truncate();
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(heading));
            });
        });
        if let Some(outcome) = Job::finish(&mut self.starting) {
            self.problem = outcome.err();
        }
        if let Some(problem) = &self.problem {
            ui.warning(&problem.to_string());
        }
        let is_new = self.shown.replace(last.question.clone()).as_ref() != Some(&last.question);
        listing::ui(ui, source, place.line, is_new.then_some(line), &frame.theme);
    }

    fn ask_for_folder(
        &mut self,
        ui: &mut egui::Ui,
        place: &SourcePlace,
        problem: &NoSource,
        preferences: &mut Preferences,
    ) {
        ui.label(format!("The source was recorded as {}. {problem}", text::shortened(&place.file, 300)));
        ui.horizontal(|ui| self.folder_field(ui, place, preferences));
        ui.weak("That is remembered, and holds for the other files of its project too.");
    }

    fn folder_field(&mut self, ui: &mut egui::Ui, place: &SourcePlace, preferences: &mut Preferences) {
        let look = FieldLook { name: "Its folder is now", example: "~/solver/src", width: 420.0 };
        let path = |typed: &str| Ok::<_, Infallible>(std::path::absolute(typed_path(typed)).ok());
        if let Some(actual) = self.folder.ui(ui, look, String::new(), path).flatten() {
            let mapping = folders::mapping(Path::new(&*place.file), &actual);
            preferences.source_folders.retain(|other| *other != mapping);
            preferences.source_folders.insert(0, mapping);
            ui.ctx().request_repaint();
        }
    }

    fn editor_buttons(
        &mut self,
        ui: &mut egui::Ui,
        frame: &FrameContext,
        source: &SourceText,
        line: u32,
        preferences: &mut Preferences,
    ) {
        Dropdown::new("Set up", "Your editor, and where the sources are").show(ui, |ui| {
            let look = FieldLook { name: "Editor", example: "code -g {file}:{line}", width: 420.0 };
            let as_typed = |typed: &str| Ok::<_, Infallible>(typed.trim().to_owned());
            if let Some(command) = self.editor.ui(ui, look, preferences.editor.clone(), as_typed) {
                preferences.editor = command;
            }
            if let Some(shown) = self.shown.clone() {
                self.folder_field(ui, &shown.place, preferences);
            }
        });
        if ui.button("Open in editor").on_hover_text("Open this file at the marked line").clicked() {
            let template = preferences.editor.clone();
            let file = source.path.clone();
            self.starting = Some(frame.connection.jobs().start(move || editor::open(&template, &file, line)));
        }
    }
}

fn describe(catalogue: &Catalogue, place: &SourcePlace, source: &SourceText) -> String {
    let name = |function: FunctionId| text::shortened(catalogue.functions[function].label(), 40);
    let what = match place.callee {
        Some(callee) if source.call_lines.is_empty() => {
            format!("{}, which calls {}", name(place.function), name(callee))
        }
        Some(callee) => format!("{}, where it names {}", name(place.function), name(callee)),
        None => name(place.function),
    };
    let guess = if source.is_guess { " (found by its name)" } else { "" };
    format!("{what}: {}{guess}", text::shortened(&source.path.to_string(), 70))
}
