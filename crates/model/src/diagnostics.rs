//! What did not fit while loading, as data: each kind with its count and its first few places.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{LaneId, Tick};

const PLACES_KEPT: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Data is missing, or its unit is a guess. Every command says so.
    Loss,
    /// Some numbers are affected.
    Warning,
    /// The numbers stand.
    Note,
}

macro_rules! diagnostics {
    ($($variant:ident $key:literal $severity:ident $title:literal $effect:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Diagnostic { $($variant),* }

        impl Diagnostic {
            pub const ALL: &[Diagnostic] = &[$(Self::$variant),*];

            /// Its name in JSON.
            pub fn key(self) -> &'static str { match self { $(Self::$variant => $key),* } }
            pub fn severity(self) -> Severity { match self { $(Self::$variant => Severity::$severity),* } }
            pub fn title(self) -> &'static str { match self { $(Self::$variant => $title),* } }
            /// What it does to the numbers.
            pub fn effect(self) -> &'static str { match self { $(Self::$variant => $effect),* } }
        }
    };
}

diagnostics! {
    PartialLoad "partial_load" Loss
        "Only a part of the archive is loaded"
        "Totals cover only that part, and communication that leaves it looks unmatched. Calls are cut at the range's ends, and time zero is the loaded ranks' first event."
    IncompleteLocation "incomplete_location" Loss
        "Event files that are cut short or missing"
        "Every whole event before the damage is shown. Later time, calls and messages of these locations are in no total, and their partners' messages look unmatched."
    EventsLost "events_lost" Loss
        "Events that cannot be read, or a file that is cut short"
        "All other events are shown. What is lost is in no total, and its time goes to the call around it."
    LocalDefinitionsLost "local_definitions_lost" Loss
        "Local definition files that are damaged or missing"
        "These locations lack their id mappings and clock offsets, so their function names, communicators and times may be wrong."
    EventCountDiffers "event_count_differs" Loss
        "Event files with another number of events than the definitions declare"
        "They are shown as they are. They may be from another run, and then every figure that involves these locations is wrong: copy the whole archive again."
    StrayEventFile "stray_event_file" Loss
        "Event files that no location definition lists"
        "They are not read, and are in no total. They may be left over from another run."
    ClockAssumed "clock_assumed" Loss
        "The archive gives no usable tick rate"
        "Ticks are taken as nanoseconds. Proportions are right, but every time may be off by one factor."
    UnknownRecord "unknown_record" Loss
        "Records of a type that is too new to be read"
        "They count as events, and nothing else. Where libotf2 reads the events, as it does SION files, these may be the matched probes of OTF2 3.2, whose messages then look unmatched: build tracelane against a newer libotf2."
    MarkersLost "markers_lost" Loss
        "A marker file that is damaged"
        "Markers after the damage are missing. No number changes."
    IndexIgnored "index_ignored" Loss
        "The archive's index could not be used"
        "The archive itself was read, so no number changes. Run `tracelane index` again, or delete the index."
    WildTimestamp "wild_timestamp" Warning
        "Locations with a timestamp far from all others"
        "A clock jumped, or these locations were stamped by another clock than the rest. The run's length and the calls open at that event are stretched, and times on different clocks cannot be compared. Zoom in on one part, or use --from and --to; --clock-offset shifts a whole rank."
    ReceivesNotRecorded "receives_not_recorded" Warning
        "The producer recorded no completion of non-blocking receives, as EZTrace 2.0 does"
        "Their sends have no partner, and are drawn dotted towards the receiver. Where a channel also has blocking receives, those pair with earlier sends, so its pairs may be shifted. Traffic figures count all sends, and stand."
    UnmatchedSend "unmatched_send" Warning
        "Sends without a receive"
        "They have no duration and are not counted as messages. Traffic figures include those whose receiver is known."
    UnmatchedReceive "unmatched_receive" Warning
        "Receives without a send"
        "They are drawn as stubs, and are in no message count or traffic figure."
    UnresolvedPeer "unresolved_peer" Warning
        "Records whose peer is not in their communicator"
        "The rank or the communicator is undefined, so they pair with nothing and are in no traffic figure."
    ReceiveBeforeSend "receive_before_send" Warning
        "Messages received before they were sent"
        "The clocks disagree. The pairs stand, but their arrows point backwards, and short times between ranks are unreliable. --repair-clocks fits an offset and a drift to each clock; pairs that are left after it contradict each other."
    ClocksRepaired "clocks_repaired" Warning "Receives and ends of collectives that clock repair moved later"
        "No offset or drift of a clock explains them. The events after each moved too, where they would have preceded it. Calls there are longer or shorter than recorded. The largest shifts are listed."
    TimeWentBackwards "time_went_backwards" Warning
        "Events stamped before their predecessor"
        "Each takes its predecessor's time, so calls near them are shortened."
    CollectiveMismatch "collective_mismatch" Warning
        "Collectives whose members disagree on the operation or its root"
        "The lowest rank's version is shown. If a member lost a record, later collectives on that communicator are shifted too."
    CollectiveIncomplete "collective_incomplete" Warning
        "Collectives that some members did not record"
        "They are counted with the members that did, so their start, end and bytes may be off."
    CollectivesUnmatched "collectives_unmatched" Warning
        "GPU or gloo collectives that cannot be matched across ranks with confidence"
        "They are shown as calls, but are in no count of collectives, and waiting in them cannot be told from transfer. Record the same steps on all ranks, with a PyTorch that names each kernel's process group."
    RanksMissing "ranks_missing" Warning
        "Only some of the run's ranks are here"
        "Time in a collective may be waiting for one that is not. Open a folder that holds all ranks' files."
    CollectiveLeftEarly "collective_left_early" Warning
        "Collectives that a member left before one that it needs had entered"
        "The clocks disagree, unless a member lost a record. Waiting in collectives, and its causes, may be off by the times listed. --repair-clocks fits an offset and a drift to each clock, and `info` then lists them."
    LeaveWithoutEnter "leave_without_enter" Warning
        "Leaves with no open call"
        "They are skipped. The time before them is in no function's total."
    MismatchedLeave "mismatched_leave" Warning
        "Leaves that name no open call"
        "Each ends the innermost open call. That is right where a task runtime renamed a task, and cuts a call short otherwise."
    UnclosedCall "unclosed_call" Warning
        "Calls that are never left"
        "Each ends at its location's last event, so its true length is unknown."
    BufferFlush "buffer_flush" Warning
        "The tracer stopped the program to write its buffer"
        "The pause counts as time of whichever call was open, and other ranks wait for it. Give the tracer more memory (SCOREP_TOTAL_MEMORY)."
    MeasurementOff "measurement_off" Warning
        "Spans in which measurement was switched off"
        "Calls and messages in them are missing, and their time goes to whichever call was open."
    UndefinedReference "undefined_reference" Warning
        "Ids that are used but not defined"
        "They get names such as <region 7>. Times stand."
    RepeatedDefinition "repeated_definition" Warning
        "Ids that are defined twice"
        "The first definition holds, so a name may be wrong."
    OutOfOrderLeave "out_of_order_leave" Note
        "Calls that end while a later one is still open"
        "Both keep their full inclusive time. While they overlap, the later one has the exclusive time."
    RequestNeverCompleted "request_never_completed" Note
        "Non-blocking operations whose completion was not recorded"
        "Such a send still pairs, and such a transfer or I/O operation has no length. Such a receive or collective names no communicator, so it is in no count."
    CompletionWithoutStart "completion_without_start" Note
        "Operations whose start was not recorded"
        "Each is taken to start where it completes, which may change its place in the order of pairing."
    NotShown "not_shown" Note
        "Files and kinds of event that are passed over"
        "They are in no total."
    CounterRelabelled "counter_relabelled" Note
        "Counters that claim to be running totals, but keep rising and falling"
        "Their values are shown as recorded, and not as rates."
    DefinitionCycle "definition_cycle" Note
        "Definitions that are their own ancestors"
        "The cycle is cut at one link. No number changes."
    InvalidName "invalid_name" Note
        "Names that are not UTF-8"
        "A replacement mark stands for each bad byte. Names that differ only there count as one function."
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub lane: Option<LaneId>,
    pub time: Option<Tick>,
    pub detail: String,
}

impl Place {
    pub fn at(lane: LaneId, time: Tick, detail: String) -> Self {
        Place { lane: Some(lane), time: Some(time), detail }
    }

    /// A place in the archive that is not on the timeline.
    pub fn elsewhere(detail: String) -> Self {
        Place { lane: None, time: None, detail }
    }
}

/// How often one kind was found, and its first few places.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Occurrences {
    pub kind: Diagnostic,
    pub count: u64,
    pub places: Vec<Place>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Diagnostics {
    by_kind: BTreeMap<Diagnostic, Occurrences>,
}

impl Diagnostics {
    fn entry(&mut self, kind: Diagnostic) -> &mut Occurrences {
        self.by_kind.entry(kind).or_insert(Occurrences { kind, count: 0, places: Vec::new() })
    }

    /// Counts one more. `place` is called only for the first few.
    #[cold]
    pub fn add(&mut self, kind: Diagnostic, place: impl FnOnce() -> Place) {
        let found = self.entry(kind);
        found.count += 1;
        if found.places.len() < PLACES_KEPT {
            found.places.push(place());
        }
    }

    /// Keeps the earliest places of both.
    fn add_all(&mut self, kind: Diagnostic, more: Occurrences) {
        let found = self.entry(kind);
        found.count += more.count;
        found.places.extend(more.places);
        found.places.sort_by_key(|place| (place.time, place.lane));
        found.places.truncate(PLACES_KEPT);
    }

    pub fn merge(&mut self, other: Diagnostics) {
        for more in other.by_kind.into_values() {
            self.add_all(more.kind, more);
        }
    }

    /// Adds `other` with all its counts and places under `kind`.
    pub fn merge_as(&mut self, kind: Diagnostic, other: Diagnostics) {
        for more in other.by_kind.into_values() {
            self.add_all(kind, more);
        }
    }

    pub fn forget(&mut self, kind: Diagnostic) {
        self.by_kind.remove(&kind);
    }

    pub fn places_mut(&mut self) -> impl Iterator<Item = &mut Place> {
        self.by_kind.values_mut().flat_map(|found| &mut found.places)
    }

    pub fn count(&self, kind: Diagnostic) -> u64 {
        self.by_kind.get(&kind).map_or(0, |found| found.count)
    }

    pub fn is_empty(&self) -> bool {
        self.by_kind.is_empty()
    }

    /// The gravest first.
    pub fn iter(&self) -> impl Iterator<Item = &Occurrences> {
        self.by_kind.values()
    }
}
