//! Sorts a file's lanes into processes: one for each pid, or for PyTorch one for the file.

use model::{Diagnostic, Place};
use rustc_hash::FxHashMap;
use store::build::{Envelope, Event};

use super::kineto::Side;
use super::staging::{Address, AddressedLane, Stager, stream_key};
use crate::staged::{Lane, Membership, Point, Process, StagedFile, Times};

impl Stager<'_> {
    pub fn finish(mut self) -> StagedFile {
        let is_kineto = self.header.is_kineto;
        for AddressedLane { lane, .. } in &mut self.lanes {
            lane.pair_edges(&mut self.diagnostics);
        }
        let mut processes = Vec::<Process>::new();
        let mut numbers = FxHashMap::default();
        let mut process_of = Vec::new();
        for AddressedLane { address, .. } in &self.lanes {
            let number = *numbers.entry(if is_kineto { "" } else { &address.pid }).or_insert(processes.len());
            if number == processes.len() {
                processes.push(self.process_with(&address.pid));
            }
            process_of.push(number);
        }
        self.add_flows(&mut processes, &process_of);
        for (AddressedLane { address, lane }, process) in std::mem::take(&mut self.lanes).into_iter().zip(process_of) {
            if lane.times.is_some() && !(is_kineto && address.side == Some(Side::NoWork)) {
                if address.side == Some(Side::Host) {
                    processes[process].pid.clone_from(&address.pid);
                }
                let lane = self.named(&address, lane);
                if is_kineto { processes[process].lanes.push(lane) } else { processes[process].absorb(lane) }
            }
        }
        processes.retain(|process| !process.lanes.is_empty());
        if let Some(process) = processes.first_mut().filter(|_| is_kineto) {
            process.awaited_streams = std::mem::take(&mut self.awaited_streams);
            self.report_gloo(process);
        }
        StagedFile {
            path: self.path.into(),
            producer: if is_kineto { "PyTorch's profiler" } else { "Chrome trace JSON" },
            origin: self.header.origin,
            functions: self.functions,
            processes,
            notes: self.notes,
            diagnostics: self.diagnostics,
        }
    }

    fn process_with(&self, pid: &str) -> Process {
        let whole = |number: Option<i64>| u32::try_from(number?).ok();
        let header = &self.header;
        let name = || self.process_names.get(pid).cloned().unwrap_or_else(|| format!("Process {pid}"));
        Process {
            pid: pid.into(),
            name: (!header.is_kineto).then(name),
            rank: whole(header.distributed.rank),
            world_size: whole(header.distributed.world_size),
            host: header.host.clone(),
            ..Process::default()
        }
    }

    fn named(&self, Address { pid, tid, side }: &Address, mut lane: Lane) -> Lane {
        match side {
            None => {
                lane.key = format!("counter {pid} {tid}").into();
                lane.name.clone_from(tid);
            }
            Some(Side::Device) if self.header.is_kineto => {
                lane.key = stream_key(pid, tid).into();
                lane.name = format!("GPU {pid} stream {}", tid.trim_start_matches("stream "));
                lane.device = Some(format!("GPU {pid}").into());
            }
            Some(_) => {
                lane.key = format!("thread {pid} {tid}").into();
                lane.is_main = pid == tid;
                if let Some(name) = self.thread_names.get(&[pid.clone(), tid.clone()]) {
                    // PyTorch's are like `thread 4711 (pt_autograd_0)`.
                    let own = name.strip_prefix(&format!("thread {tid} (")).and_then(|name| name.strip_suffix(')'));
                    lane.name = own.map_or_else(|| name.clone(), |own| format!("{own} ({tid})"));
                }
            }
        }
        lane
    }

    fn add_flows(&mut self, processes: &mut [Process], process_of: &[usize]) {
        let key = format!("flows of {}", self.path.display());
        for (tag, [from, to]) in (0..).zip(std::mem::take(&mut self.flows).into_hops()) {
            for (here, there, is_start) in [(from, to, true), (to, from, false)] {
                let rank = process_of[here.place];
                let membership =
                    Membership { key: key.clone(), name: "flows".into(), rank: rank as u32, is_of_flows: true };
                let envelope = Envelope {
                    peer: process_of[there.place] as u32,
                    comm: processes[rank].join(membership),
                    tag,
                    bytes: 0,
                };
                let event = if is_start {
                    Event::Send { envelope, request: None }
                } else {
                    Event::Receive { envelope, request: None }
                };
                let lane = &mut self.lanes[here.place].lane;
                lane.cover(Times::at(here.time));
                lane.points.push(Point { time: here.time, event });
            }
        }
    }

    fn report_gloo(&mut self, process: &Process) {
        for nth in (1..=self.gloo_collectives).filter(|_| process.world_size != Some(1)) {
            let detail =
                || format!("collective {nth} of gloo, which names no group, on rank {}", process.rank.unwrap_or(0));
            self.diagnostics.add(Diagnostic::CollectivesUnmatched, || Place::elsewhere(detail()));
        }
    }
}
