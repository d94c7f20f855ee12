//! What the calls of each path are known to move. It tells a transfer from time that nothing explains.

use model::{CallPathId, IndexVec, LaneId, MapItems, PathId, Process};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use store::{MessageEnd, Site, Trace};

use crate::call_paths::CallPaths;

/// Over the whole run, on one lane.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct PathTraffic {
    /// Ends of paired messages that start or complete there.
    pub messages: u64,
    /// Collectives and one-sided operations whose partners are known.
    pub operations: u64,
    /// Ends of messages without a partner.
    pub unpaired: u64,
    pub bytes: f64,
    pub bytes_sent: f64,
}

impl PathTraffic {
    pub fn add(&mut self, more: &PathTraffic) {
        self.messages += more.messages;
        self.operations += more.operations;
        self.unpaired += more.unpaired;
        self.bytes += more.bytes;
        self.bytes_sent += more.bytes_sent;
    }

    /// Whether a late partner would mostly have shown as waiting.
    pub fn knows_partners(&self) -> bool {
        self.messages + self.operations > self.unpaired
    }

    pub fn mean_bytes(&self) -> f64 {
        self.bytes / (self.messages + self.operations).max(1) as f64
    }
}

/// For each of the process's lanes.
pub(crate) fn of_process(
    trace: &Trace,
    call_paths: &CallPaths,
    process: &Process,
) -> Vec<FxHashMap<CallPathId, PathTraffic>> {
    let lanes = process.lane_ids().map(|lane| trace.lanes[lane].calls.paths.map(|_| PathTraffic::default())).collect();
    let mut tally = Tally { trace, process, lanes };
    for lane in process.lane_ids() {
        tally.add_lane(lane);
    }
    let by_call_path = |(lane, paths): (LaneId, IndexVec<PathId, PathTraffic>)| {
        let mut sums = FxHashMap::<_, PathTraffic>::default();
        for (path, traffic) in paths.iter_enumerated() {
            if traffic.messages + traffic.operations + traffic.unpaired > 0 {
                sums.entry(call_paths.of_lane[lane][path]).or_default().add(traffic);
            }
        }
        sums
    };
    process.lane_ids().zip(tally.lanes).map(by_call_path).collect()
}

struct Tally<'a> {
    trace: &'a Trace,
    process: &'a Process,
    lanes: Vec<IndexVec<PathId, PathTraffic>>,
}

impl Tally<'_> {
    #[inline]
    fn add(&mut self, site: Site, more: &PathTraffic) {
        let path = self.trace.lanes[site.lane].calls.stack_after(site.entries as usize);
        self.lanes[(site.lane.0 - self.process.lanes.start) as usize][path].add(more);
    }

    fn add_lane(&mut self, lane: LaneId) {
        let trace = self.trace;
        let recorded = &trace.lanes[lane];
        let nothing = PathTraffic::default();
        let of_end = |end: MessageEnd, bytes_sent| match end.partner.some() {
            Some(_) => PathTraffic { messages: 1, bytes: end.bytes as f64, bytes_sent, ..nothing },
            None => PathTraffic { unpaired: 1, ..nothing },
        };
        for send in recorded.sends.iter() {
            let traffic = of_end(send, send.bytes as f64);
            self.add(send.site(lane), &traffic);
            if let Some(completion) = send.request_site(lane).filter(|_| !send.is_blocking()) {
                self.add(completion, &traffic);
            }
        }
        for receive in recorded.receives.iter() {
            self.add(receive.site(lane), &of_end(receive, 0.0));
        }
        for member in recorded.collective_members.iter() {
            let bytes_sent = member.sent as f64;
            let traffic =
                PathTraffic { operations: 1, bytes: bytes_sent + member.received as f64, bytes_sent, ..nothing };
            self.add(Site { time: member.end, lane, entries: member.end_entries }, &traffic);
        }
        for (index, record) in (0..).zip(&recorded.records) {
            if let Some(transfer) = trace.transfer(model::RecordRef { lane, index }) {
                let bytes = transfer.bytes as f64;
                self.add(record.site(lane), &PathTraffic { operations: 1, bytes, bytes_sent: bytes, ..nothing });
            } else if record.kind().window_in(recorded.fields_of(record)).is_some() {
                self.add(record.site(lane), &PathTraffic { operations: 1, ..nothing });
            }
        }
    }
}
