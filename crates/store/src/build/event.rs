//! What a reader feeds a lane. Ids are those under which the reader declared things, and may lead nowhere.

use model::{CommId, Tick};

use crate::schema::{AnyFields, RecordKind};
use crate::{AttributeValue, Operation, Reading};

#[derive(Clone, Copy, Debug)]
pub struct Envelope {
    /// A rank in `comm`.
    pub peer: u32,
    pub comm: CommId,
    pub tag: u32,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum Root {
    /// In the collective's communicator.
    Rank(u32),
    ThisProcess,
    None,
}

/// One process's part in a collective.
#[derive(Clone, Copy, Debug)]
pub struct CollectivePart {
    pub operation: Operation,
    pub root: Root,
    pub sent: u64,
    pub received: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct EventAttribute {
    /// A key of the attributes' names.
    pub id: u32,
    pub value: AttributeValue,
}

/// An Enter or a Leave without attributes.
#[derive(Clone, Copy)]
pub struct CallEvent {
    pub time: Tick,
    pub region: u32,
    pub is_enter: bool,
}

/// The calls at the front of a reader's input. They are most of any trace, and are taken faster in a run.
pub trait CallRun {
    /// Nothing if the next event is not such a call.
    fn peek(&mut self) -> Option<CallEvent>;

    /// Moves past the one that was peeked at.
    fn advance(&mut self);
}

/// An operation with a `request` is non-blocking.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    Enter { region: u32 },
    Leave { region: u32 },
    Send { envelope: Envelope, request: Option<u64> },
    SendCompleted { request: u64 },
    ReceivePosted { request: u64 },
    Receive { envelope: Envelope, request: Option<u64> },
    MatchedReceive { message: u64, bytes: u64 },
    MatchedReceiveCompleted { request: u64, bytes: u64 },
    CollectiveBegin { request: Option<u64> },
    CollectiveEnd { comm: CommId, part: CollectivePart, request: Option<u64> },
    WindowCollectiveBegin,
    WindowCollectiveEnd { window: u32, part: CollectivePart, synchronises_processes: bool },
    Metric { metric: u32, values: &'a [Reading] },
    ContextEnter { context: u32, unwind_distance: u32 },
    ContextLeave { context: u32 },
    ProgramBegin { program: u32, arguments: &'a [u32] },
    Record(AnyFields),
}

impl Event<'_> {
    /// The same with every id but `u32::MAX`, which stands for none, raised by `offset`. A program's arguments stay.
    pub fn with_ids_raised(mut self, offset: u32) -> Self {
        let raise = |id: &mut u32| *id = id.saturating_add(offset);
        match &mut self {
            Event::Enter { region: id }
            | Event::Leave { region: id }
            | Event::Send { envelope: Envelope { comm: CommId(id), .. }, .. }
            | Event::Receive { envelope: Envelope { comm: CommId(id), .. }, .. }
            | Event::CollectiveEnd { comm: CommId(id), .. }
            | Event::WindowCollectiveEnd { window: id, .. }
            | Event::Metric { metric: id, .. }
            | Event::ContextEnter { context: id, .. }
            | Event::ContextLeave { context: id }
            | Event::ProgramBegin { program: id, .. } => raise(id),
            Event::Record(fields) => *fields = fields.with_ids_raised(offset),
            Event::SendCompleted { .. }
            | Event::ReceivePosted { .. }
            | Event::MatchedReceive { .. }
            | Event::MatchedReceiveCompleted { .. }
            | Event::CollectiveBegin { .. }
            | Event::WindowCollectiveBegin => {}
        }
        self
    }

    /// The same without a metric's values or a program's arguments, which are borrowed.
    #[inline(always)]
    pub fn without_lists(self) -> Event<'static> {
        use Event::*;
        match self {
            Metric { metric, .. } => Metric { metric, values: &[] },
            ProgramBegin { program, .. } => ProgramBegin { program, arguments: &[] },
            Enter { region } => Enter { region },
            Leave { region } => Leave { region },
            Send { envelope, request } => Send { envelope, request },
            SendCompleted { request } => SendCompleted { request },
            ReceivePosted { request } => ReceivePosted { request },
            Receive { envelope, request } => Receive { envelope, request },
            MatchedReceive { message, bytes } => MatchedReceive { message, bytes },
            MatchedReceiveCompleted { request, bytes } => MatchedReceiveCompleted { request, bytes },
            CollectiveBegin { request } => CollectiveBegin { request },
            CollectiveEnd { comm, part, request } => CollectiveEnd { comm, part, request },
            WindowCollectiveBegin => WindowCollectiveBegin,
            WindowCollectiveEnd { window, part, synchronises_processes } => {
                WindowCollectiveEnd { window, part, synchronises_processes }
            }
            ContextEnter { context, unwind_distance } => ContextEnter { context, unwind_distance },
            ContextLeave { context } => ContextLeave { context },
            Record(fields) => Record(fields),
        }
    }

    /// The kind that it is counted as.
    #[inline(always)]
    pub(super) fn kind(&self) -> RecordKind {
        match self {
            Event::Enter { .. } => RecordKind::Enter,
            Event::Leave { .. } => RecordKind::Leave,
            Event::Send { request: None, .. } => RecordKind::MpiSend,
            Event::Send { request: Some(_), .. } => RecordKind::MpiIsend,
            Event::SendCompleted { .. } => RecordKind::MpiIsendComplete,
            Event::ReceivePosted { .. } => RecordKind::MpiIrecvRequest,
            Event::Receive { request: None, .. } => RecordKind::MpiRecv,
            Event::Receive { request: Some(_), .. } => RecordKind::MpiIrecv,
            Event::MatchedReceive { .. } => RecordKind::MpiMrecv,
            Event::MatchedReceiveCompleted { .. } => RecordKind::MpiImrecv,
            Event::CollectiveBegin { request: None } => RecordKind::MpiCollectiveBegin,
            Event::CollectiveBegin { request: Some(_) } => RecordKind::NonBlockingCollectiveRequest,
            Event::CollectiveEnd { request: None, .. } => RecordKind::MpiCollectiveEnd,
            Event::CollectiveEnd { request: Some(_), .. } => RecordKind::NonBlockingCollectiveComplete,
            Event::WindowCollectiveBegin => RecordKind::RmaCollectiveBegin,
            Event::WindowCollectiveEnd { .. } => RecordKind::RmaCollectiveEnd,
            Event::Metric { .. } => RecordKind::Metric,
            Event::ContextEnter { .. } => RecordKind::CallingContextEnter,
            Event::ContextLeave { .. } => RecordKind::CallingContextLeave,
            Event::ProgramBegin { .. } => RecordKind::ProgramBegin,
            Event::Record(fields) => fields.kind(),
        }
    }
}
