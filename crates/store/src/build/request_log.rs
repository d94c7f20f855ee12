//! A lane's communication records in order, which are kept until its process is linked.

use model::Tick;

use crate::Site;

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Send,
    SendCompleted,
    ReceivePosted,
    Receive,
    Cancelled,
    /// With a message id, as is `MatchedReceive`.
    Probed,
    MatchedReceive,
    /// With the index of its record, which holds a message id and a request id.
    MatchedReceivePosted,
    MatchedReceiveCompleted,
    CollectiveBegin,
    CollectiveEnd,
}

/// A communication record, as far as ordering needs it.
#[derive(Clone, Copy)]
pub struct LogEntry {
    pub time: Tick,
    /// Apart from `has_request`, since an `Option` would make the entry a third larger.
    pub request: u64,
    pub entries: u32,
    pub action: Action,
    pub has_request: bool,
}

impl LogEntry {
    #[inline]
    pub fn new(site: Site, action: Action, request: Option<u64>) -> Self {
        let Site { time, entries, .. } = site;
        LogEntry { time, request: request.unwrap_or(0), entries, action, has_request: request.is_some() }
    }
}
