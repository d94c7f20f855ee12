//! What is remembered between runs. docs/settings.md describes the file.
//!
//! Files of every released version must keep opening whole: give a new field a default, and never rename one.

mod saved_view;
mod store;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use saved_view::{SavedBookmark, SavedView};
pub use store::Store;

use crate::legend::{Colour, CounterSets};
use crate::view::ColourBy;

const VERSION: u64 = 1;
const MOST_RECENT: usize = 10;
/// Beyond this many archives, the oldest that have no bookmarks are forgotten.
const MOST_VIEWS: usize = 100;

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
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ArchiveMemory {
    pub anchor: String,
    pub view: Option<SavedView>,
    pub bookmarks: Vec<SavedBookmark>,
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
        let known =
            self.archives.iter().position(|archive| archive.anchor == anchor).map(|index| self.archives.remove(index));
        self.archives
            .insert(0, known.unwrap_or_else(|| ArchiveMemory { anchor: anchor.into(), ..ArchiveMemory::default() }));
        let mut ages = 0..;
        self.archives.retain(|archive| ages.next() < Some(MOST_VIEWS) || !archive.bookmarks.is_empty());
        &mut self.archives[0]
    }

    /// Repeats here what changed from `before` to `after`, and so keeps what another window has stored meanwhile.
    fn take_changes(&mut self, before: &Settings, after: &Settings) {
        if after.preferences != before.preferences {
            self.preferences = after.preferences.clone();
        }
        self.colours.retain(|name, _| after.colours.contains_key(name) || !before.colours.contains_key(name));
        let new_colours = after.colours.iter().filter(|&(name, colour)| before.colours.get(name) != Some(colour));
        self.colours.extend(new_colours.map(|(name, &colour)| (name.clone(), colour)));
        for (age, archive) in after.archives.iter().enumerate().rev() {
            let old = before.archive(&archive.anchor);
            if old == Some(archive) && (age > 0 || before.archives.first() == old) {
                continue;
            }
            let (own, old_bookmarks) = (self.touch(&archive.anchor), old.map_or(&[][..], |old| &old.bookmarks));
            own.view = archive.view.clone();
            own.bookmarks.retain(|bookmark| archive.bookmarks.contains(bookmark) || !old_bookmarks.contains(bookmark));
            for added in archive.bookmarks.iter().filter(|bookmark| !old_bookmarks.contains(bookmark)) {
                own.bookmarks.retain(|bookmark| bookmark.name != added.name);
                own.bookmarks.push(added.clone());
            }
        }
    }
}

#[cfg(test)]
mod tests;
