//! Finds processes and lanes by Nsight's global ids.

use std::collections::BTreeMap;

use model::Diagnostics;

use crate::staged::{Lane, Process};

/// A thread's id, under that of its process, under that of its machine. A process's has no thread.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GlobalId(pub i64);

impl GlobalId {
    const BITS: u32 = 24;
    const MASK: i64 = (1 << Self::BITS) - 1;

    pub fn process(self) -> GlobalId {
        GlobalId(self.0 & !Self::MASK)
    }

    pub fn pid(self) -> i64 {
        self.0 >> Self::BITS & Self::MASK
    }

    pub fn tid(self) -> i64 {
        self.0 & Self::MASK
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct StreamId {
    pub device: i64,
    pub stream: i64,
}

impl StreamId {
    pub fn key(self) -> String {
        format!("stream {} {}", self.device, self.stream)
    }
}

#[derive(Default)]
pub struct Recorded {
    pub process: Process,
    pub threads: BTreeMap<i64, Lane>,
    streams: BTreeMap<StreamId, Lane>,
}

#[derive(Default)]
pub struct Processes(pub BTreeMap<GlobalId, Recorded>);

impl Processes {
    pub fn of(&mut self, id: GlobalId) -> &mut Recorded {
        self.0.entry(id.process()).or_default()
    }

    pub fn thread(&mut self, id: GlobalId) -> &mut Lane {
        self.of(id).threads.entry(id.tid()).or_insert_with(|| {
            let name = format!("thread {}", id.tid());
            let mut lane = Lane::new(&name, name.clone());
            lane.is_main = id.tid() == id.pid();
            lane
        })
    }

    pub fn stream(&mut self, process: GlobalId, id: StreamId) -> &mut Lane {
        self.of(process).streams.entry(id).or_insert_with(|| {
            let mut lane = Lane::new(&id.key(), format!("GPU {} stream {}", id.device, id.stream));
            lane.device = Some(format!("GPU {}", id.device).into());
            lane
        })
    }

    /// Those that have events.
    pub fn finish(&mut self, diagnostics: &mut Diagnostics) -> Vec<Process> {
        let mut all = Vec::new();
        for (id, Recorded { mut process, threads, streams }) in std::mem::take(&mut self.0) {
            process.pid = id.pid().to_string();
            process.name = process.name.filter(|_| process.rank.is_none());
            process.lanes = threads.into_values().chain(streams.into_values()).collect();
            for lane in &mut process.lanes {
                lane.pair_edges(diagnostics);
            }
            process.lanes.retain(|lane| lane.times.is_some());
            all.extend((!process.lanes.is_empty()).then_some(process));
        }
        all
    }
}
