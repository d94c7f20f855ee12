//! The settings themselves, and how two windows' changes are merged.

use std::collections::BTreeMap;

use model::query::FolderMapping;
use model::{Colour, CounterSets};
use scene::{ColourBy, SavedBookmark, SavedView};
use serde::{Deserialize, Serialize};

const MOST_RECENT: usize = 10;
/// Beyond this many archives, the oldest that have neither bookmarks nor notes are forgotten.
pub const MOST_VIEWS: usize = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ThemeChoice {
    #[default]
    System,
    Light,
    Dark,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tab {
    #[default]
    Findings,
    Waiting,
    CriticalPath,
    Efficiency,
    Changes,
    Profile,
    CallTree,
    Source,
    Messages,
    Collectives,
    Matrix,
    Transfers,
    Gpus,
    Counters,
    Io,
    Events,
    Archive,
}

/// Sizes are in points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub theme: ThemeChoice,
    pub scale: f32,
    pub colour_by: ColourBy,
    pub window_size: [f32; 2],
    pub shows_sidebar: bool,
    pub sidebar_width: f32,
    pub shows_panels: bool,
    pub panel_height: f32,
    pub tab: Tab,
    /// The sets of counters that were chosen in the window. They override those of the legend files.
    pub counter_sets: CounterSets,
    /// The latest first.
    pub source_folders: Vec<FolderMapping>,
    /// A command with `{file}` and `{line}`. Without one, the desktop chooses.
    pub editor: String,
}

impl Default for Preferences {
    fn default() -> Self {
        Preferences {
            theme: ThemeChoice::System,
            scale: 1.0,
            colour_by: ColourBy::Function,
            window_size: [1500.0, 920.0],
            shows_sidebar: true,
            sidebar_width: 270.0,
            shows_panels: true,
            panel_height: 215.0,
            tab: Tab::Findings,
            counter_sets: CounterSets::new(),
            source_folders: Vec::new(),
            editor: String::new(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ArchiveMemory {
    pub anchor: String,
    pub view: Option<SavedView>,
    pub bookmarks: Vec<SavedBookmark>,
    pub notes: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub preferences: Preferences,
    /// By function name.
    pub colours: BTreeMap<String, Colour>,
    /// The latest opened first.
    pub archives: Vec<ArchiveMemory>,
}

impl Settings {
    pub fn recent(&self) -> impl Iterator<Item = &str> {
        self.archives.iter().take(MOST_RECENT).map(|archive| archive.anchor.as_str())
    }

    pub fn archive(&self, anchor: &str) -> Option<&ArchiveMemory> {
        self.archives.iter().find(|archive| archive.anchor == anchor)
    }

    /// Makes an archive the most recent, and returns what is remembered of it.
    pub fn touch(&mut self, anchor: &str) -> &mut ArchiveMemory {
        let memory = match self.archives.iter().position(|archive| archive.anchor == anchor) {
            Some(index) => self.archives.remove(index),
            None => ArchiveMemory { anchor: anchor.into(), ..ArchiveMemory::default() },
        };
        self.archives.insert(0, memory);
        let old = self.archives.split_off(MOST_VIEWS.min(self.archives.len()));
        self.archives
            .extend(old.into_iter().filter(|archive| !archive.bookmarks.is_empty() || !archive.notes.is_empty()));
        &mut self.archives[0]
    }

    pub(super) fn has_annotations_beyond(&self, other: &Settings) -> bool {
        let blank = ArchiveMemory::default();
        self.archives.iter().any(|archive| {
            let known = other.archive(&archive.anchor).unwrap_or(&blank);
            archive.notes != known.notes || archive.bookmarks.iter().any(|bookmark| !known.bookmarks.contains(bookmark))
        })
    }

    /// Repeats here what changed from `before` to `after`, and so keeps what another window has stored meanwhile.
    pub(super) fn take_changes(&mut self, before: &Settings, after: &Settings) {
        if after.preferences != before.preferences {
            self.preferences = after.preferences.clone();
        }
        self.colours.retain(|name, _| after.colours.contains_key(name) || !before.colours.contains_key(name));
        for (name, colour) in &after.colours {
            if before.colours.get(name) != Some(colour) {
                self.colours.insert(name.clone(), *colour);
            }
        }
        for (age, archive) in after.archives.iter().enumerate().rev() {
            let old = before.archive(&archive.anchor);
            let became_latest = age == 0 && before.archives.first() != old;
            if old != Some(archive) || became_latest {
                self.touch(&archive.anchor).take_changes(old.unwrap_or(&ArchiveMemory::default()), archive);
            }
        }
    }
}

impl ArchiveMemory {
    fn take_changes(&mut self, before: &ArchiveMemory, after: &ArchiveMemory) {
        let old_bookmarks = &before.bookmarks;
        if after.notes != before.notes {
            self.notes.clone_from(&after.notes);
        }
        self.view = after.view.clone();
        self.bookmarks.retain(|bookmark| after.bookmarks.contains(bookmark) || !old_bookmarks.contains(bookmark));
        for added in after.bookmarks.iter().filter(|bookmark| !old_bookmarks.contains(bookmark)) {
            self.bookmarks.retain(|bookmark| bookmark.name != added.name);
            self.bookmarks.push(added.clone());
        }
    }
}
