//! The analysis by the ranks of a job: each finds its own processes' waits and delays, and orders some periods.

use std::io;
use std::mem;

use model::{Cancel, Cancelled, IndexVec, LaneId, MapItems, Topology};
use serde::{Deserialize, Serialize};
use store::{Column, Job, Spill, Trace};

use crate::analysis::Analysis;
use crate::build::{Basis, LaneTraffic, Ordered};
use crate::delays::{Delay, Delays, Linker, Order, Period, Synchronisations, least_for_a_part};
use crate::detect::{Found, InStep, LaneFound};
use crate::detected::Detected;
use crate::waits::LaneWaits;

/// What one rank hands in last.
#[derive(Serialize, Deserialize)]
struct Linked {
    delays: Vec<Column<Delay>>,
    traffic: Vec<LaneTraffic>,
}

/// What travels is held three times over, so it goes a part at a time.
const ROUNDS: usize = 16;

/// The leader gets all ranks' parts of the search among the processes, in order. The others get none.
fn gather_in_rounds(mut own: Vec<Found>, job: &Job) -> io::Result<Vec<Found>> {
    let mut by_rank = Vec::from_iter((0..job.rank_count()).map(|_| Vec::new()));
    for rounds_left in (1..=ROUNDS).rev() {
        let some = Vec::from_iter(own.drain(..own.len() / rounds_left));
        for (of_rank, more) in by_rank.iter_mut().zip(job.gather(some)?.into_iter().flatten()) {
            of_rank.extend(more);
        }
    }
    Ok(by_rank.into_iter().flatten().collect())
}

/// Brings what was found for each lane to the rank that has the lane. It stays in the order of the parts.
fn deliver(trace: &Trace, among: &mut [Found], job: &Job) -> IndexVec<LaneId, Vec<LaneFound>> {
    let is_here = |lane| job.share().contains(&trace.location(lane).process.0);
    let mut delivered = trace.lanes.map(|_| Vec::new());
    for round in 0..ROUNDS {
        let lanes = trace.lanes.indices().skip(round).step_by(ROUNDS);
        let (own, of_others): (Vec<_>, Vec<_>) = lanes.partition(|&lane| is_here(lane));
        let mut parcels = job.empty_parcels();
        for lane in of_others {
            let Some(owner) = job.owner_of(trace.location(lane).process) else { continue };
            for found in among.iter_mut().map(|part| mem::take(part.lane(lane))).filter(|found| !found.is_empty()) {
                parcels[owner].push(lane);
                found.pack(&mut parcels[owner]);
            }
        }
        for (rank, parcel) in job.exchange(parcels).into_iter().enumerate() {
            if rank == job.rank() {
                for &lane in &own {
                    delivered[lane].extend(among.iter_mut().map(|part| mem::take(part.lane(lane))));
                }
            }
            let mut unpacker = parcel.unpacker();
            while let Some(lane) = unpacker.value::<LaneId>() {
                delivered[lane].push(LaneFound::unpack(&mut unpacker));
            }
        }
    }
    delivered
}

/// One rank's part in finding the delays.
struct Share<'a> {
    trace: &'a Trace,
    job: &'a Job,
    /// For each of its lanes.
    in_step: Vec<Vec<InStep>>,
    spill: &'a Spill<'a>,
}

impl Share<'_> {
    fn owner_of(&self, lane: LaneId) -> usize {
        self.job.owner_of(self.trace.location(lane).process).unwrap_or(0)
    }

    fn delays(
        &self,
        waits: &IndexVec<LaneId, LaneWaits>,
        synchronisations: &Synchronisations,
    ) -> io::Result<Vec<Column<Delay>>> {
        let Share { trace, job, in_step, spill } = self;
        let first_lane = trace.lanes.indices().take_while(|&lane| self.owner_of(lane) < job.rank()).count();
        Linker { trace, waits, synchronisations, first_lane, in_step }
            .delays(spill, &Cancel::default())
            .map_err(io::Error::from)
    }

    /// The other ranks count all of it, while the leader lists the synchronisations.
    fn traffic(&self, basis: &Basis) -> Vec<LaneTraffic> {
        let processes = &self.trace.processes.raw;
        let others = self.job.rank_count() - 1;
        let edge = |nth: usize| processes.len() * nth / others;
        match self.job.rank() {
            0 if others == 0 => basis.traffic_of(processes),
            0 => Vec::new(),
            rank => basis.traffic_of(&processes[edge(rank - 1)..edge(rank)]),
        }
    }

    /// Returns those of all lanes.
    fn lead(
        self,
        basis: &Basis,
        waits: &IndexVec<LaneId, LaneWaits>,
        synchronisations: &Synchronisations,
    ) -> io::Result<Linked> {
        // SAFETY: both stay borrowed until the gathering, before which `assist` drops its copies.
        unsafe { self.job.lend(&(waits, synchronisations)) }?;
        let own = Linked { delays: self.delays(waits, synchronisations)?, traffic: self.traffic(basis) };
        let mut all = Linked { delays: Vec::new(), traffic: Vec::new() };
        for more in self.job.gather(own)?.into_iter().flatten() {
            all.delays.extend(more.delays);
            all.traffic.extend(more.traffic);
        }
        Ok(all)
    }

    fn assist(self, basis: &Basis) -> io::Result<()> {
        let traffic = self.traffic(basis);
        let delays = self.job.borrow().and_then(|(waits, synchronisations)| self.delays(&waits, &synchronisations))?;
        self.job.gather(Linked { delays, traffic }).map(drop)
    }
}

fn order_own(
    waits: &IndexVec<LaneId, LaneWaits>,
    delays: &Delays,
    periods: &[Period],
    spill: &Spill,
    job: &Job,
) -> io::Result<Vec<Order>> {
    delays.order(waits, &periods[job.part_of(periods.len())], spill, &Cancel::default()).map_err(io::Error::from)
}

fn lead_ordering(
    trace: &Trace,
    waits: &IndexVec<LaneId, LaneWaits>,
    delays: Delays,
    spill: &Spill,
    job: &Job,
) -> io::Result<Ordered> {
    let periods = delays.periods(trace, waits, least_for_a_part(trace.lanes.len()));
    // SAFETY: they stay borrowed until the gathering, before which `assist_ordering` drops its copies.
    unsafe { job.lend(&(waits, &delays, &periods)) }?;
    let orders =
        job.gather(order_own(waits, &delays, &periods, spill, job)?)?.into_iter().flatten().flatten().collect();
    Ok(Ordered { delays, orders })
}

fn assist_ordering(spill: &Spill, job: &Job) -> io::Result<()> {
    let (waits, delays, periods): (_, _, Vec<Period>) = job.borrow()?;
    let own = order_own(&waits, &delays, &periods, spill, job)?;
    drop((waits, delays));
    job.gather(own).map(drop)
}

impl Analysis {
    /// Only the leader gets it. It is the same as [`Self::new`] gives, and a failure of `spill` is told by that.
    pub fn together(trace: &Trace, spill: &Spill, job: &Job) -> io::Result<Option<Self>> {
        let cancel = Cancel::default();
        let basis = Basis::new(trace, &cancel);
        let processes = &trace.processes.raw[job.share().start as usize..job.share().end as usize];
        let mut among = basis.detector().among_processes(Some(job));
        let mut delivered = deliver(trace, &mut among, job);
        let mut detected = Detected::new(basis.detector(), processes, |lane| mem::take(&mut delivered[lane]), spill)?;
        // Not earlier, when the leader still holds what was delivered.
        let among = gather_in_rounds(among, job)?;
        let in_step = mem::take(&mut detected.in_step);
        let share = Share { trace, job, in_step, spill };
        let Some(of_ranks) = job.gather(detected)? else {
            share.assist(&basis)?;
            return assist_ordering(spill, job).map(|()| None);
        };
        let mut all = Detected::default();
        for more in of_ranks {
            all.append(more);
        }
        all.found.extend(among);

        let mut waits = IndexVec::from(mem::take(&mut all.waits));
        let mut traffic = Vec::new();
        let mut failure = None;
        let find_delays = |waits: &_, synchronisations: &_| match share.lead(&basis, waits, synchronisations) {
            Ok(linked) => {
                traffic = linked.traffic;
                Ok(linked.delays)
            }
            Err(error) => {
                failure = Some(error);
                Err(Cancelled)
            }
        };
        let delays = Delays::new(&mut waits, mem::take(&mut all.found), find_delays, spill, &cancel);
        let delays = delays.map_err(|cancelled| failure.unwrap_or_else(|| cancelled.into()))?;
        let ordered = lead_ordering(trace, &waits, delays, spill, job)?;
        basis.finish(all, waits, ordered, traffic, spill).map(Some).map_err(io::Error::from)
    }
}
