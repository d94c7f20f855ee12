//! What a command or a panel says of a table with no rows.

pub const CALLS: &str = "No call of a shown function lies in this range.";
pub const MESSAGES: &str = "No message starts in this range and passes the filters.";
pub const WAITS: &str = "No shown call waits in this range.";
pub const PATH: &str = "The critical path is on no shown lane in this range.";
pub const CHANGES: &str = "Neither run has a call in this range.";
pub const COLLECTIVES: &str = "No collective starts in this range and passes the filters.";
pub const TRANSFERS: &str = "No one-sided operation starts in this range and passes the filters.";
pub const DEVICES: &str = "No GPU stream is among the shown lanes.";
pub const COUNTERS: &str = "No shown lane records a counter.";
pub const IO: &str = "No I/O operation starts in this range and passes the filters.";
pub const PAIRS: &str =
    "No paired message starts in this range and passes the filters. --unmatched lists ends without a partner.";
pub const EVENTS: &str = "No shown lane has a record in this range.";
