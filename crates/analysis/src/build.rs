//! Analyses a trace, step by step.

use std::mem;
use std::sync::OnceLock;

use model::{CallPathId, Cancel, Cancelled, FunctionId, IndexVec, LaneId, Process};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use store::{Column, Spill, Spillable, Trace};

use crate::analysis::{Analysis, LaneAnalysis};
use crate::call_paths::CallPaths;
use crate::delays::{Delays, Linker, Order, least_for_a_part};
use crate::detect::Detector;
use crate::detected::Detected;
use crate::path::critical_path;
use crate::roles::Role;
use crate::traffic::{self, PathTraffic};
use crate::waits::LaneWaits;

pub(crate) type LaneTraffic = FxHashMap<CallPathId, PathTraffic>;

/// What every step starts from.
pub(crate) struct Basis<'a> {
    trace: &'a Trace,
    roles: IndexVec<FunctionId, Role>,
    call_paths: CallPaths,
    cancel: &'a Cancel,
}

/// All lanes' delays, and the order of the waits in each period.
pub(crate) struct Ordered {
    pub delays: Delays,
    pub orders: Vec<Order>,
}

impl<'a> Basis<'a> {
    pub fn new(trace: &'a Trace, cancel: &'a Cancel) -> Self {
        let roles: IndexVec<FunctionId, Role> = trace.functions.raw.par_iter().map(Role::of).collect::<Vec<_>>().into();
        Basis { trace, call_paths: CallPaths::new(trace, &roles), roles, cancel }
    }

    pub fn detector(&self) -> Detector<'_> {
        Detector { trace: self.trace, roles: &self.roles, cancel: self.cancel }
    }

    pub fn traffic_of(&self, processes: &[Process]) -> Vec<LaneTraffic> {
        let of_process = |process| traffic::of_process(self.trace, &self.call_paths, process);
        processes.par_iter().with_max_len(1).flat_map_iter(of_process).collect()
    }

    /// `detected` is of all lanes, and its waits have moved to `waits`.
    pub fn finish(
        self,
        detected: Detected,
        waits: IndexVec<LaneId, LaneWaits>,
        Ordered { mut delays, orders }: Ordered,
        traffic: Vec<LaneTraffic>,
        spill: &Spill,
    ) -> Result<Analysis, Cancelled> {
        let Basis { trace, cancel, .. } = self;
        let periods = delays.settle(orders);
        let mut lanes = IndexVec::with_capacity(waits.len());
        let of_waits = waits.into_iter().zip(delays.lanes).zip(detected.idle);
        let of_others = detected.dependencies.into_iter().zip(traffic).zip(detected.holdups);
        for (((waits, delays), idle), ((dependencies, traffic), holdups)) in of_waits.zip(of_others) {
            let waiting_by_path = OnceLock::new();
            lanes.push(LaneAnalysis { waits, idle, holdups, traffic, delays, dependencies, waiting_by_path });
        }
        let teams = IndexVec::from(detected.teams);
        let mut path = Column::from(critical_path(trace, &lanes, &teams));
        spill.columns([&mut path as &mut dyn Spillable].into_iter())?;
        cancel.check()?;
        let synchronisations = delays.synchronisations;
        let Basis { roles, call_paths, .. } = self;
        Ok(Analysis { lanes, teams, roles, call_paths, path, synchronisations, periods })
    }
}

impl Analysis {
    /// Its large columns go to `spill` as soon as each is whole.
    pub fn new(trace: &Trace, spill: &Spill, cancel: &Cancel) -> Result<Self, Cancelled> {
        Self::in_periods(trace, least_for_a_part(trace.lanes.len()), spill, cancel)
    }

    pub(crate) fn in_periods(
        trace: &Trace,
        waits_in_a_period: usize,
        spill: &Spill,
        cancel: &Cancel,
    ) -> Result<Self, Cancelled> {
        let basis = Basis::new(trace, cancel);
        let mut among = basis.detector().among_processes(None);
        let take = |lane| among.iter_mut().map(|part| mem::take(part.lane(lane))).collect();
        let mut detected = Detected::new(basis.detector(), &trace.processes.raw, take, spill)?;
        let mut found = mem::take(&mut detected.found);
        found.extend(among);
        let mut waits = IndexVec::from(mem::take(&mut detected.waits));
        let in_step = mem::take(&mut detected.in_step);
        let find_delays = move |waits: &_, synchronisations: &_| {
            Linker { trace, waits, synchronisations, first_lane: 0, in_step: &in_step }.delays(spill, cancel)
        };
        let order = || {
            let delays = Delays::new(&mut waits, found, find_delays, spill, cancel)?;
            let periods = delays.periods(trace, &waits, waits_in_a_period);
            Ok(Ordered { orders: delays.order(&waits, &periods, spill, cancel)?, delays })
        };
        // Parts of linking take one core, and the traffic fills the others.
        let (ordered, traffic) = rayon::join(order, || basis.traffic_of(&trace.processes.raw));
        basis.finish(detected, waits, ordered?, traffic, spill)
    }
}
