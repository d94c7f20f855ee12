//! How an archive was opened, and the view that it starts with.

use std::sync::Arc;

use model::query::{Access, Input};
use model::{Catalogue, Filter, ViewOptions};
use scene::{Colouring, Command, View};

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

/// What the options ask for, or else what is remembered.
pub fn first_view(catalogue: Arc<Catalogue>, origin: &Origin, settings: &Settings, notices: &mut Vec<String>) -> View {
    let options = &origin.options;
    let filter = options.filter(&catalogue).unwrap_or_else(|problem| {
        notices.push(problem.to_string().replace("\n ", ""));
        Filter::default()
    });
    let span = options.span(&catalogue).unwrap_or_else(|problem| {
        notices.push(problem.to_string());
        catalogue.clock.run
    });
    let mut view = View::new(catalogue.clone(), filter, span);
    let preferences = &settings.preferences;
    let counter_sets = changed(view.counter_sets(), |sets| sets.extend(preferences.counter_sets.clone()));
    view.apply(Command::CounterSets(counter_sets));
    let colouring = Colouring { by: preferences.colour_by, picked: settings.colours.clone(), ..Colouring::default() };
    view.apply(Command::Colour(colouring));
    if let Some(memory) = origin.settings_key(&catalogue).and_then(|key| settings.archive(&key)) {
        for saved in &memory.bookmarks {
            view.apply(Command::AddBookmark(saved.restore(&catalogue.clock)));
        }
        if let Some(saved) = memory.view.as_ref().filter(|_| !options.narrow_the_view()) {
            saved.restore(&mut view);
        }
    }
    view
}
