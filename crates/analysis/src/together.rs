//! The analysis by the ranks of a job: each finds its own processes' waits, and the leader links them.

use std::io;
use std::mem;

use model::{Cancel, IndexVec, LaneId, MapItems, Topology};
use serde::{Deserialize, Serialize};
use store::{Job, Spill, Trace};

use crate::analysis::Analysis;
use crate::build::{Basis, LaneTraffic};
use crate::detect::{Found, LaneFound};
use crate::detected::Detected;

/// What one rank has found.
#[derive(Default, Serialize, Deserialize)]
struct Contribution {
    detected: Detected,
    /// Its parts of the search among the processes.
    among: Vec<Found>,
    traffic: Vec<LaneTraffic>,
}

/// Brings what was found for each lane to the rank that has the lane. It stays in the order of the parts.
fn deliver(trace: &Trace, among: &mut [Found], job: &Job) -> IndexVec<LaneId, Vec<LaneFound>> {
    let is_here = |lane| job.share().contains(&trace.location(lane).process.0);
    let mut parcels = job.empty_parcels();
    for lane in trace.lanes.indices().filter(|&lane| !is_here(lane)) {
        let Some(owner) = job.owner_of(trace.location(lane).process) else { continue };
        for found in among.iter_mut().map(|part| mem::take(part.lane(lane))).filter(|found| !found.is_empty()) {
            parcels[owner].push(lane);
            found.pack(&mut parcels[owner]);
        }
    }
    let mut delivered = trace.lanes.map(|_| Vec::new());
    for (rank, parcel) in job.exchange(parcels).into_iter().enumerate() {
        for lane in trace.lanes.indices().filter(|&lane| rank == job.rank() && is_here(lane)) {
            delivered[lane].extend(among.iter_mut().map(|part| mem::take(part.lane(lane))));
        }
        let mut unpacker = parcel.unpacker();
        while let Some(lane) = unpacker.value::<LaneId>() {
            delivered[lane].push(LaneFound::unpack(&mut unpacker));
        }
    }
    delivered
}

impl Analysis {
    /// Only the leader gets it. It is the same as [`Self::new`] gives, and a failure of `spill` is told by that.
    pub fn together(trace: &Trace, spill: &Spill, job: &Job) -> io::Result<Option<Self>> {
        let cancel = Cancel::default();
        let stopped = |_| io::Error::from(io::ErrorKind::Interrupted);
        let basis = Basis::new(trace, &cancel);
        let processes = &trace.processes.raw[job.share().start as usize..job.share().end as usize];
        let mut among = basis.detector().among_processes(job.rank(), job.rank_count());
        let mut delivered = deliver(trace, &mut among, job);
        let detected = Detected::new(basis.detector(), processes, |lane| mem::take(&mut delivered[lane]), spill)
            .map_err(stopped)?;
        let Some(contributions) = job.gather(Contribution { detected, among, traffic: basis.traffic_of(processes) })?
        else {
            return Ok(None);
        };
        let mut all = Contribution::default();
        for more in contributions {
            all.detected.append(more.detected);
            all.among.extend(more.among);
            all.traffic.extend(more.traffic);
        }
        all.detected.found.extend(all.among);
        basis.link(all.detected, |_| all.traffic, spill).map(Some).map_err(stopped)
    }
}
