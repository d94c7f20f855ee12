//! One run's times, in terms that another run can be compared with.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Subject;
use crate::FunctionId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimeRun {
    pub subject: Subject,
    pub by: Breakdown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Breakdown {
    Function,
    #[default]
    CallPath,
}

/// Times are seconds, since two clocks need not tick alike, and are summed over the ranks.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct RunTimes {
    pub by: Breakdown,
    pub ranks: usize,
    /// A caller comes before its callees.
    pub items: Vec<TimedItem>,
}

/// A function or a call path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TimedItem {
    /// An index into the items. Only call paths have one.
    pub caller: Option<usize>,
    /// Nothing for time that is no function's.
    pub function: Option<FunctionId>,
    pub name: Arc<str>,
    pub calls: u64,
    pub inclusive: f64,
    pub exclusive: f64,
    /// Only call paths have these four.
    pub waiting: f64,
    pub caused: f64,
    pub slowest_rank: u32,
    pub slowest_exclusive: f64,
}
