//! How an archive was opened, and the view that it starts with.

use std::sync::Arc;

use model::query::{Access, Input};
use model::{Asker, Catalogue, Failure, Filter, ViewOptions};
use scene::{Colouring, Command, SavedView, View, ViewFile};

use super::sharing::show_file;
use crate::edit::changed;
use crate::run_pane::RunPane;
use crate::settings::Settings;

/// How an archive is opened, so that it can be again.
#[derive(Clone)]
pub struct Origin {
    pub input: Input,
    pub access: Access,
    pub options: ViewOptions,
}

impl Origin {
    pub fn new(input: Input, options: ViewOptions) -> Self {
        Origin { input, access: Access::PreferIndex, options }
    }

    /// What the settings know the archive by. The example has no lasting path, and a part has other times.
    pub fn settings_key(&self, catalogue: &Catalogue) -> Option<String> {
        let is_lasting = self.input != Input::Example && !catalogue.is_partial();
        is_lasting.then(|| catalogue.facts.anchor.to_string_lossy().into_owned())
    }
}

pub struct Opened {
    pub run: RunPane,
    pub origin: Origin,
    /// Options that don't fit the archive become notices, since the archive itself can still be shown.
    pub notices: Vec<String>,
}

/// What the view that an archive starts with is made from.
pub struct FirstView<'a> {
    pub asker: &'a Asker,
    pub origin: &'a Origin,
    pub settings: &'a Settings,
    pub file: Option<ViewFile>,
    pub notices: &'a mut Vec<String>,
}

impl FirstView<'_> {
    fn remembered(&self, catalogue: &Catalogue) -> Option<&SavedView> {
        let memory = self.settings.archive(&self.origin.settings_key(catalogue)?)?;
        memory.view.as_ref().filter(|saved| saved.is_of(catalogue) && !self.origin.options.narrow_the_view())
    }

    /// Whether nothing but the options shapes it.
    pub fn is_new(&self, catalogue: &Catalogue) -> bool {
        self.file.is_none() && self.remembered(catalogue).is_none()
    }

    /// What the options and the view file ask for, or else what is remembered.
    pub fn make(mut self, catalogue: Arc<Catalogue>) -> Result<View, Failure> {
        let mut view = self.with_settings(&catalogue);
        if let Some(file) = &self.file {
            let restoration = file.restoration(self.asker, &catalogue, view.colouring())?;
            self.notices.extend(show_file(file, restoration, &mut view));
        } else if let Some(saved) = self.remembered(&catalogue) {
            let restoration = saved.restoration(self.asker, &catalogue, view.colouring())?;
            for command in restoration.commands {
                view.apply(command);
            }
            self.notices.extend(restoration.problems);
        } else if catalogue.is_mostly_start_up() && !self.origin.options.gives_range() {
            view.apply(Command::Show(catalogue.after_start_up));
        }
        self.apply_options(&mut view);
        Ok(view)
    }

    fn with_settings(&self, catalogue: &Arc<Catalogue>) -> View {
        let FirstView { origin, settings, .. } = self;
        let mut view = View::new(catalogue.clone(), Filter::default(), catalogue.clock.run);
        let preferences = &settings.preferences;
        let counter_sets = changed(view.counter_sets(), |sets| sets.extend(preferences.counter_sets.clone()));
        view.apply(Command::CounterSets(counter_sets));
        let colouring =
            Colouring { by: preferences.colour_by, picked: settings.colours.clone(), ..Colouring::default() };
        view.apply(Command::Colour(colouring));
        if let Some(memory) = origin.settings_key(catalogue).and_then(|key| settings.archive(&key)) {
            for saved in &memory.bookmarks {
                view.apply(Command::AddBookmark(saved.restore(&catalogue.clock)));
            }
            view.apply(Command::Notes(memory.notes.clone()));
        }
        view
    }

    fn apply_options(&mut self, view: &mut View) {
        let options = &self.origin.options;
        match options.filter(view.catalogue(), view.filter()) {
            Ok(filter) if filter == *view.filter() => {}
            Ok(filter) => view.apply(Command::Filter(filter)),
            Err(problem) => self.notices.push(problem.to_string().replace("\n ", "")),
        }
        match options.span(view.catalogue(), view.span()) {
            Ok(span) => view.apply(Command::Show(span)),
            Err(problem) => self.notices.push(problem.to_string()),
        }
    }
}
