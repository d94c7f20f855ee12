//! The tracks that the user makes from counters, and how to make them again.

use std::sync::Arc;

use model::query::DeriveTrack;
use model::{Asker, Catalogue, Failure, Track};
use serde::{Deserialize, Serialize};

/// Settings and view files store it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recipe {
    Formula(String),
    /// The values of the accumulated counter of this name, in place of their rate.
    AsRecorded(String),
}

#[derive(Clone)]
pub struct DerivedTrack {
    pub recipe: Recipe,
    pub track: Arc<Track>,
}

impl Recipe {
    /// Its names are looked up `among` these tracks.
    pub fn derive(self, asker: &Asker, among: &[Arc<Track>]) -> Result<DerivedTrack, Failure> {
        let question = match &self {
            Recipe::Formula(typed) => {
                DeriveTrack::Formula { typed: typed.clone(), among: among.iter().map(|track| track.id).collect() }
            }
            Recipe::AsRecorded(name) => {
                let unknown = || Failure::Formula { message: format!("There is no accumulated counter `{name}`.") };
                let is_it = |track: &&Arc<Track>| *track.name == **name && track.mode.is_accumulated();
                DeriveTrack::AsRecorded(among.iter().find(is_it).ok_or_else(unknown)?.id)
            }
        };
        Ok(DerivedTrack { track: asker.ask(question)?, recipe: self })
    }
}

pub(super) fn tracks_with(derived: &[DerivedTrack], catalogue: &Catalogue) -> Vec<Arc<Track>> {
    let mut tracks = catalogue.tracks.raw.clone();
    for DerivedTrack { track, .. } in derived {
        tracks.retain(|other| other.name != track.name);
        tracks.insert(0, track.clone());
    }
    tracks
}
