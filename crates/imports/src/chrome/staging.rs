//! Puts each event on its lane. Whether the file is PyTorch's is known only at its end.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use model::{Diagnostic, Diagnostics, Place};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::event::{RawEvent, Scalar};
use super::flows::Flows;
use super::kineto::{Arguments, Category, DistributedInfo, Side};
use crate::nccl::{Action, Announcement, Facts, Kernel};
use crate::staged::{Detail, Edge, Functions, Lane, Note, Sample, Times};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Address {
    pub pid: String,
    /// For a counter, its name.
    pub tid: String,
    /// Nothing for a counter.
    pub side: Option<Side>,
}

pub struct AddressedLane {
    pub address: Address,
    pub lane: Lane,
}

#[derive(Default)]
pub struct Header {
    pub is_kineto: bool,
    pub origin: i64,
    pub distributed: DistributedInfo,
    pub host: Option<String>,
}

pub struct Stager<'a> {
    pub path: &'a Path,
    pub header: Header,
    pub functions: Functions,
    pub lanes: Vec<AddressedLane>,
    places: FxHashMap<Address, usize>,
    /// That of the last event. The next mostly has the same.
    last_place: usize,
    pub process_names: FxHashMap<String, String>,
    /// By pid and tid.
    pub thread_names: FxHashMap<[String; 2], String>,
    pub awaited_streams: FxHashMap<u64, Arc<str>>,
    pub flows: Flows,
    pub notes: Vec<Note>,
    pub gloo_collectives: u64,
    pub diagnostics: Diagnostics,
}

pub fn stream_key(pid: &str, tid: &str) -> String {
    format!("stream {pid} {}", tid.trim_start_matches("stream "))
}

#[derive(Default, Deserialize)]
struct Naming {
    name: String,
}

impl<'a> Stager<'a> {
    /// With their quotes.
    pub const HEADER_KEYS: [&'static [u8]; 3] =
        [br#""distributedInfo""#, br#""baseTimeNanoseconds""#, br#""host_name""#];

    pub fn new(path: &'a Path) -> Self {
        Stager {
            path,
            header: Header::default(),
            functions: Functions::default(),
            lanes: Vec::new(),
            places: FxHashMap::default(),
            last_place: 0,
            process_names: FxHashMap::default(),
            thread_names: FxHashMap::default(),
            awaited_streams: FxHashMap::default(),
            flows: Flows::default(),
            notes: Vec::new(),
            gloo_collectives: 0,
            diagnostics: Diagnostics::default(),
        }
    }

    /// `what` follows the file's name.
    pub fn report_loss(&mut self, what: String) {
        self.diagnostics.add(Diagnostic::EventsLost, || Place::elsewhere(format!("{} {what}", self.path.display())));
    }

    /// The `value` is empty unless the key is one of [`Self::HEADER_KEYS`].
    pub fn add_header(&mut self, key: &[u8], value: &[u8]) {
        let header = &mut self.header;
        header.is_kineto |= matches!(key, br#""distributedInfo""# | br#""deviceProperties""# | br#""schemaVersion""#);
        match key {
            br#""distributedInfo""# => header.distributed = serde_json::from_slice(value).unwrap_or_default(),
            br#""baseTimeNanoseconds""# => {
                header.origin = serde_json::from_slice(value).ok().and_then(Scalar::number).unwrap_or(0);
            }
            br#""host_name""# => header.host = serde_json::from_slice(value).ok(),
            _ => {}
        }
    }

    fn place_of(&mut self, pid: &str, tid: &str, side: Option<Side>) -> usize {
        let is_it = |AddressedLane { address, .. }: &AddressedLane| {
            address.side == side && address.tid == tid && address.pid == pid
        };
        if !self.lanes.get(self.last_place).is_some_and(is_it) {
            let address = Address { pid: pid.into(), tid: tid.into(), side };
            self.last_place = *self.places.entry(address).or_insert_with_key(|address| {
                self.lanes
                    .push(AddressedLane { address: address.clone(), lane: Lane::new("", format!("thread {tid}")) });
                self.lanes.len() - 1
            });
        }
        self.last_place
    }

    fn place_of_event(&mut self, event: &RawEvent, side: Side) -> usize {
        self.place_of(event.pid.text().unwrap_or("0"), event.tid.text().unwrap_or("0"), Some(side))
    }

    pub fn add(&mut self, event: &RawEvent) {
        let Some(phase) = event.phase() else { return };
        if phase == b'M' {
            return self.add_name(event);
        }
        let Some(time) = event.ts.nanoseconds() else {
            return self.report_loss(format!(
                "has an event without a usable time: {}",
                event.name().escape_ascii().take(60).map(char::from).collect::<String>()
            ));
        };
        match phase {
            b'X' => self
                .add_call(event, Times { start: time, end: time.saturating_add(event.dur.nanoseconds().unwrap_or(0)) }),
            b'B' | b'E' => {
                let function =
                    (phase == b'B').then(|| self.functions.number(event.name(), |name| Category::Other.region(name)));
                let place = self.place_of_event(event, Side::Host);
                self.lanes[place].lane.edges.push(Edge { time, function });
            }
            b'C' => self.add_samples(event, time),
            b's' | b't' | b'f' if Flows::repeats_other_events(event.category()) => {}
            b's' | b't' | b'f' => {
                let place = self.place_of_event(event, Side::Host);
                self.flows.add(event, phase, place, time);
            }
            b'i' | b'I' | b'R' => self.add_note(event, time),
            _ => {
                let detail = || format!("an event of phase {} in {}", phase.escape_ascii(), self.path.display());
                self.diagnostics.add(Diagnostic::NotShown, || Place::elsewhere(detail()));
            }
        }
    }

    fn add_name(&mut self, event: &RawEvent) {
        let [pid, tid] = [event.pid, event.tid].map(|id| id.text().unwrap_or("0").to_owned());
        let name = event.arguments::<Naming>().name.trim().to_owned();
        match event.name() {
            _ if name.is_empty() => {}
            b"process_name" => _ = self.process_names.insert(pid, name),
            b"thread_name" => _ = self.thread_names.insert([pid, tid], name),
            _ => {}
        }
    }

    fn add_call(&mut self, event: &RawEvent, times: Times) {
        let category = Category::of(event.category());
        self.header.is_kineto = self.header.is_kineto || Category::is_distinctive(event.category());
        if self.header.is_kineto && category.side() == Side::NoWork {
            return self.note_awaited_stream(event);
        }
        let name = event.name();
        let function = self.functions.number(name, |name| category.region(name));
        let place = self.place_of_event(event, category.side());
        let lane = &mut self.lanes[place].lane;
        if matches!(category, Category::Runtime | Category::Kernel | Category::Copy) {
            let arguments: Arguments = event.arguments();
            let correlation = arguments.correlation.number();
            let call = lane
                .add_detailed(times, Detail { function, correlation, bytes: arguments.bytes.number(), duration: 0 });
            if category == Category::Kernel && self.functions.all[function as usize].function.is_gpu_communication() {
                lane.nccl_kernels.push(Kernel { call, times, correlation, facts: arguments.nccl_facts() });
            }
            return;
        }
        lane.add_call(function, times);
        if name == b"record_param_comms" {
            let arguments: Arguments = event.arguments();
            lane.announcements
                .extend((!arguments.is_wait()).then(|| Announcement { times, facts: arguments.nccl_facts() }));
        } else if name.starts_with(b"nccl:") {
            let facts = Facts { action: Action::named(&String::from_utf8_lossy(name)), ..Facts::default() };
            lane.announcements.push(Announcement { times, facts });
        } else if name.starts_with(b"gloo:") {
            self.gloo_collectives +=
                u64::from(matches!(Action::named(&String::from_utf8_lossy(name)), Some(Action::Collective(_))));
        }
    }

    fn note_awaited_stream(&mut self, event: &RawEvent) {
        let arguments: Arguments = event.arguments();
        if arguments.cuda_sync_kind.text() == Some("Stream Sync")
            && let Some(correlation) = arguments.correlation.number()
        {
            let key = stream_key(event.pid.text().unwrap_or("0"), event.tid.text().unwrap_or("0"));
            self.awaited_streams.insert(correlation, key.into());
        }
    }

    fn add_samples(&mut self, event: &RawEvent, time: i64) {
        let name = String::from_utf8_lossy(event.name());
        let name = event.id.text().map_or(name.to_string(), |id| format!("{name} {id}"));
        for (series, value) in event.arguments::<BTreeMap<String, Scalar>>() {
            let Some(value) = value.number::<f64>().filter(|value| value.is_finite()) else { continue };
            let name = if series == name || series == "value" { name.clone() } else { format!("{name} {series}") };
            let place = self.place_of(event.pid.text().unwrap_or("0"), name.trim(), None);
            self.lanes[place].lane.cover(Times::at(time));
            self.lanes[place].lane.samples.push(Sample { time, value });
        }
    }

    fn add_note(&mut self, event: &RawEvent, time: i64) {
        /// Each is a flag above the timeline.
        const MOST: usize = 1000;
        let text = String::from_utf8_lossy(event.name());
        let is_the_profilers = ["[memory]", "Iteration Start: PyTorch Profiler", "Record Window End"].contains(&&*text);
        if is_the_profilers {
            return;
        }
        if self.notes.len() < MOST {
            self.notes.push(Note { time, text: text.into_owned() });
        } else {
            let detail = || format!("an instant event after the first {MOST} of {}", self.path.display());
            self.diagnostics.add(Diagnostic::NotShown, || Place::elsewhere(detail()));
        }
    }
}
