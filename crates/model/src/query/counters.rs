//! Deriving tracks, and reading their levels.

use serde::{Deserialize, Serialize};

use crate::{LaneId, SeriesId, Span, TrackId};

/// Makes a track, which the source keeps under a new id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum DeriveTrack {
    /// The same counter with its recorded values as levels, in place of their rate.
    AsRecorded(TrackId),
    /// From `name = formula`, or a formula alone, whose names are looked up `among` these tracks.
    Formula { typed: String, among: Vec<TrackId> },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LevelRange {
    pub least: f64,
    pub most: f64,
}

impl LevelRange {
    pub fn union(self, other: LevelRange) -> LevelRange {
        LevelRange { least: self.least.min(other.least), most: self.most.max(other.most) }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CounterLevel {
    pub series: SeriesChoice,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum SeriesChoice {
    Plot(SeriesId),
    /// The series that the lane recorded, or else one that covers it.
    Covering {
        track: TrackId,
        lane: LaneId,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LevelReading {
    pub range: LevelRange,
    /// What the series measures, where that is not the lane that recorded it.
    pub coverage: Option<String>,
}
