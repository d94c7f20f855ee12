//! Communication in logical time: each send, receive and collective at the earliest step that its causes allow.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Subject;
use crate::{Item, LaneId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Steps {
    pub subject: Subject,
    /// Each row's lanes.
    pub rows: Vec<Vec<LaneId>>,
    pub most_columns: usize,
    /// With more steps or more messages than these, the answer has no messages.
    pub most_steps_with_messages: usize,
    pub most_messages: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct StepsData {
    /// The steps of all that happens in the subject's range.
    pub steps: Range<u32>,
    /// For each row, a cell for each step, or for each of `most_columns` equal parts of them.
    pub rows: Vec<Vec<Option<StepCell>>>,
    /// Those between two of the rows that are received within `steps`.
    pub messages: Vec<StepMessage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepCell {
    /// The mean of the ticks by which its events follow the first of their steps.
    pub lateness: f64,
    /// Whether the last of them is a collective.
    pub is_collective: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepMessage {
    pub sender: LaneId,
    pub sent_at: u32,
    pub receiver: LaneId,
    pub received_at: u32,
}

/// The event that is latest for its step, among these lanes and steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepAt {
    pub subject: Subject,
    pub lanes: Vec<LaneId>,
    pub steps: Range<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepEvent {
    pub item: Item,
    /// As in its details.
    pub title: String,
    pub lane: LaneId,
    pub step: u32,
    /// In ticks.
    pub lateness: u64,
}

/// The time from the first of these steps to the one after them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepsSpan {
    pub steps: Range<u32>,
}
