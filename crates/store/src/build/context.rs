//! What building any one lane needs.

use model::query::Part;
use model::{IndexVec, LaneId, Progress, Span};

use super::budget::Budget;
use super::definitions::Definitions;
use crate::ColumnFile;

pub struct BuildContext<'a> {
    pub definitions: &'a Definitions,
    /// Zero for the lanes that are left out.
    pub input_bytes: IndexVec<LaneId, u64>,
    pub total_input_bytes: u64,
    pub budget: Budget,
    pub progress: &'a Progress,
    pub part: &'a Part,
    /// The part's range of time, if it has one.
    pub range: Option<Span>,
    pub spill_to: Option<&'a ColumnFile>,
}
