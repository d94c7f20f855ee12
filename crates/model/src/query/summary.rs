//! How much a subject holds, and all of it as an export.

use serde::{Deserialize, Serialize};

use super::Subject;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summarise {
    pub subject: Subject,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub nodes: u64,
    pub ranks: u64,
    pub locations: u64,
    /// Of the shown lanes over the whole run, as are `records`: not every record's time is kept.
    pub events: u64,
    pub records: Vec<RecordTotal>,
    pub one_sided: u64,
    pub calls: u64,
    pub messages: u64,
    pub collectives: u64,
    /// The command line and the exit statuses. Each is empty if it was not recorded.
    pub program: String,
    pub exit_status: String,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordTotal {
    /// The record type's name.
    pub kind: String,
    pub count: u64,
}

/// Chrome trace JSON, in pieces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Export {
    pub subject: Subject,
}
