//! Analyses a trace, step by step.

use std::mem;
use std::sync::OnceLock;

use model::{Cancel, Cancelled, FunctionId, IndexVec, LaneId, Process};
use rayon::prelude::*;
use store::{Column, Spill, Spillable, Trace};

use crate::analysis::{Analysis, LaneAnalysis};
use crate::call_paths::CallPaths;
use crate::delays::{Delays, causal_order};
use crate::dependencies::{self, Dependency};
use crate::detect::{Detector, Found, InStep, LaneFound};
use crate::path::critical_path;
use crate::roles::Role;
use crate::span_sums::SpanSums;
use crate::streams::{Holdup, Streams};
use crate::teams::{Team, employments, gaps};
use crate::traffic;
use crate::waits::LaneWaits;

/// All that was found on some lanes, in order.
#[derive(Default)]
struct Detected {
    teams: Vec<Team>,
    waits: Vec<LaneWaits>,
    dependencies: Vec<Column<Dependency>>,
    in_step: Vec<Vec<InStep>>,
    idle: Vec<SpanSums>,
    holdups: Vec<Column<Holdup>>,
    /// Only their synchronisations are left.
    found: Vec<Found>,
}

/// A process, and for each of its lanes what was found among the processes.
struct Pending<'a> {
    process: &'a Process,
    lanes: Vec<Vec<LaneFound>>,
}

impl Detected {
    fn new(detector: Detector, spill: &Spill) -> Result<Detected, Cancelled> {
        let mut among = detector.among_processes();
        let mut take = |lane| among.iter_mut().map(|part| mem::take(part.lane(lane))).collect();
        let pending_of = |process| Pending { process, lanes: Process::lane_ids(process).map(&mut take).collect() };
        let pending: Vec<_> = detector.trace.processes.iter().map(pending_of).collect();
        let batch_length = Spill::batch_length(pending.len());
        let batches = pending.into_par_iter().chunks(batch_length).map(|batch| {
            let mut detected = Detected::default();
            for pending in batch {
                detected.add_process(detector, pending);
                detector.cancel.check()?;
            }
            spill.columns(detected.columns())?;
            Ok(detected)
        });
        let mut all = Detected::default();
        for batch in batches.collect::<Result<Vec<_>, Cancelled>>()? {
            all.append(batch);
        }
        all.found.extend(among);
        Ok(all)
    }

    fn add_process(&mut self, detector: Detector, Pending { process, lanes }: Pending) {
        let Detector { trace, roles, .. } = detector;
        let team = Team::new(trace, process, roles);
        let streams = Streams::new(trace, process, &team, roles);
        let mut found = detector.within_process(process, &team, &streams);
        for ((lane, mut of_lane), among) in process.lane_ids().zip(mem::take(&mut found.lanes)).zip(lanes) {
            for more in among {
                of_lane.append(more);
            }
            of_lane.in_step.sort();
            let waits = LaneWaits::new(of_lane.waits);
            self.dependencies.push(dependencies::complete(of_lane.dependencies, &waits));
            self.waits.push(waits);
            self.in_step.push(of_lane.in_step);
            let stream = streams.of_lane(lane);
            self.idle.push(match stream {
                Some(stream) => gaps(stream.work.iter().map(|launched| launched.work.span()), trace.clock.run),
                None => idle_time(trace, lane, &team, roles),
            });
            self.holdups.push(stream.map(|stream| stream.holdups.clone()).unwrap_or_default().into());
        }
        self.teams.push(team);
        self.found.push(found);
    }

    fn append(&mut self, more: Detected) {
        self.teams.extend(more.teams);
        self.waits.extend(more.waits);
        self.dependencies.extend(more.dependencies);
        self.in_step.extend(more.in_step);
        self.idle.extend(more.idle);
        self.holdups.extend(more.holdups);
        self.found.extend(more.found);
    }

    fn columns(&mut self) -> impl Iterator<Item = &mut dyn Spillable> {
        let of_teams = self.teams.iter_mut().flat_map(|team| [&mut team.serial, &mut team.forks]);
        let sums = self.idle.iter_mut().chain(of_teams).flat_map(SpanSums::columns);
        let dependencies = self.dependencies.iter_mut().map(|column| column as &mut dyn Spillable);
        self.waits.iter_mut().flat_map(LaneWaits::columns).chain(dependencies).chain(sums)
    }
}

impl Analysis {
    /// Its large columns go to `spill` as soon as each is whole.
    pub fn new(trace: &Trace, spill: &Spill, cancel: &Cancel) -> Result<Self, Cancelled> {
        let roles: IndexVec<FunctionId, Role> = trace.functions.raw.par_iter().map(Role::of).collect::<Vec<_>>().into();
        let call_paths = CallPaths::new(trace, &roles);
        let detected = Detected::new(Detector { trace, roles: &roles, cancel }, spill)?;
        let mut waits = IndexVec::from(detected.waits);

        // Parts of linking and all of ordering take one core, and the rest fills the others.
        let link = || {
            let mut delays = Delays::new(trace, &mut waits, detected.found, &detected.in_step.into(), spill, cancel)?;
            let order = causal_order(&waits, &mut delays, cancel)?;
            Ok((delays, order))
        };
        let count_traffic = || {
            let of_process = |process| traffic::of_process(trace, &call_paths, process);
            trace.processes.raw.par_iter().with_max_len(1).flat_map_iter(of_process).collect::<Vec<_>>()
        };
        let (linked, traffic) = rayon::join(link, count_traffic);
        let (delays, order) = linked?;

        let mut lanes = IndexVec::with_capacity(waits.len());
        let of_waits = waits.into_iter().zip(delays.lanes).zip(detected.idle);
        let of_others = detected.dependencies.into_iter().zip(traffic).zip(detected.holdups);
        for (((waits, delays), idle), ((dependencies, traffic), holdups)) in of_waits.zip(of_others) {
            let waiting_by_path = OnceLock::new();
            lanes.push(LaneAnalysis { waits, idle, holdups, traffic, delays, dependencies, waiting_by_path });
        }
        let teams = IndexVec::from(detected.teams);
        let path = critical_path(trace, &lanes, &teams).into();
        cancel.check()?;
        let synchronisations = delays.synchronisations;
        Ok(Analysis { lanes, teams, roles, call_paths, path, synchronisations, order: order.into() })
    }
}

fn idle_time(trace: &Trace, lane: LaneId, team: &Team, roles: &IndexVec<FunctionId, Role>) -> SpanSums {
    let employments = employments(trace, lane, team, roles);
    if employments.is_empty() {
        return SpanSums::default();
    }
    gaps(employments.iter().map(|employment| employment.span), trace.clock.run)
}
