//! The view as a command line, and taking in a view that someone else saved.

use std::path::PathBuf;

use model::query::Input;
use model::{Filter, Priority, ViewOptions, text};
use scene::{Arrangement, Restoration, View, ViewFile};

use super::opening::Origin;
use super::state::Session;
use crate::clocks::is_repaired;
use crate::work::Job;

pub enum OpenedView {
    Suits { file: Box<ViewFile>, restoration: Restoration },
    NeedsReopening(PathBuf),
    Flawed(String),
}

fn range_options(view: &View, add: &mut impl FnMut(&str, String)) {
    let clock = &view.catalogue().clock;
    // The window skips a long start-up unless it is given a range.
    if view.span() != clock.run || view.catalogue().is_mostly_start_up() {
        add("--from", format!("{}s", clock.seconds_at(view.span().start)));
        add("--to", format!("{}s", clock.seconds_at(view.span().end)));
    }
}

fn filter_options(view: &View, add: &mut impl FnMut(&str, String)) {
    let Filter { comms, ranks, hidden_groups, .. } = view.filter();
    for comm in comms {
        add("--comm", format!("id:{comm}"));
    }
    if let Some(ranks) = ranks {
        add("--ranks", ranks.to_string());
    }
    let legend = &view.catalogue().legend;
    for (id, group) in legend.groups.iter_enumerated().filter(|_| !hidden_groups.is_empty()) {
        if !hidden_groups.contains(&id) && legend.group_of.contains(&id) {
            add("--group", group.name.clone());
        }
    }
}

fn command_line(view: &View, origin: &Origin, second: Option<&View>) -> String {
    let catalogue = view.catalogue();
    let archive = if origin.input == Input::Example { "--example".into() } else { catalogue.facts.anchor.to_string() };
    let mut words = vec!["tracelane".into(), archive];
    let mut add = |option: &str, value: String| words.extend([option.into(), value]);
    range_options(view, &mut add);
    filter_options(view, &mut add);
    if let Some(legend) = origin.options.legend.as_ref().and_then(|path| std::path::absolute(path).ok()) {
        add("--legend", legend.display().to_string());
    }
    for offset in &origin.options.clock_offsets {
        add("--clock-offset", offset.to_string());
    }
    if let Some(second) = second {
        add("--compare", second.catalogue().facts.anchor.to_string());
    }
    words.extend(is_repaired(catalogue).then(|| "--repair-clocks".into()));
    words.extend((origin.options.repair_clocks == Some(false)).then(|| "--no-repair-clocks".into()));
    words.extend(catalogue.facts.is_merged.then(|| "--merge".into()));
    words.extend(origin.options.joins_numbered.then(|| "--join-numbered".into()));
    let words: Vec<_> = words.iter().map(|word| text::printable(word)).collect();
    shlex::try_join(words.iter().map(AsRef::as_ref)).unwrap_or_default()
}

/// Whether options can say all that decides what is on the lanes.
fn fits_options(view: &View) -> bool {
    let Filter { comms, ranks, hidden_groups, .. } = view.filter().clone();
    *view.filter() == Filter { comms, ranks, hidden_groups, ..Filter::default() }
        && *view.arrangement() == Arrangement::default()
        && view.colouring().shading.is_none()
}

impl Session {
    pub(super) fn copy_command(&mut self) {
        let second = self.comparison.as_ref().map(|comparison| &comparison.second.view);
        self.context().copy_text(command_line(&self.run.view, &self.origin, second));
        self.pane_mut().status = match fits_options(&self.run.view) {
            true => "Copied the command",
            false => "Copied the command. For the lanes, plots and other filters, use File > Save the view",
        }
        .into();
    }

    pub fn open_view(&mut self, path: PathBuf) {
        let catalogue = self.run.view.catalogue().clone();
        let colouring = self.run.view.colouring().clone();
        let options = self.origin.options.clone();
        self.opening_view = Some(self.run.connection.start(Priority::Normal, move |asker| {
            Ok(match ViewFile::named_by(&mut ViewOptions { view_file: Some(path.clone()), ..ViewOptions::default() }) {
                Ok(Some(file)) if file.suits(&catalogue, &options) => OpenedView::Suits {
                    restoration: file.restoration(asker, &catalogue, &colouring)?,
                    file: Box::new(file),
                },
                Ok(_) => OpenedView::NeedsReopening(path),
                Err(error) => OpenedView::Flawed(error.to_string()),
            })
        }));
    }

    pub(super) fn finish_opening_view(&mut self) {
        let notices = match Job::finish(&mut self.opening_view) {
            None => return,
            Some(OpenedView::Suits { file, restoration }) => show_file(&file, restoration, &mut self.run.view),
            Some(OpenedView::Flawed(message)) => vec![message],
            Some(OpenedView::NeedsReopening(path)) => return self.reopen_with_view = Some(path),
        };
        self.run.is_untouched = false;
        self.run.connection.jobs().notify(notices);
    }
}

/// Returns what the user should read.
pub fn show_file(file: &ViewFile, Restoration { commands, mut problems }: Restoration, view: &mut View) -> Vec<String> {
    for command in commands {
        view.apply(command);
    }
    file.add_annotations(view);
    if !file.notes.trim().is_empty() {
        problems.push(format!(
            "Notes with this view, also under Bookmarks: {}",
            text::shortened(&file.notes.replace('\n', " "), 600)
        ));
    }
    problems
}
