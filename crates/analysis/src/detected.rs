//! Runs the detectors on some processes, and puts what they find in order.

use std::mem;

use model::{Cancelled, FunctionId, IndexVec, LaneId, Process};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use store::{Column, Spill, Spillable, Trace};

use crate::dependencies::{self, Dependency};
use crate::detect::{Detector, Found, InStep, LaneFound};
use crate::roles::Role;
use crate::span_sums::SpanSums;
use crate::streams::{Holdup, Streams};
use crate::teams::{Team, employments, gaps};
use crate::waits::LaneWaits;

/// All that was found on some lanes, in order.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Detected {
    pub teams: Vec<Team>,
    pub waits: Vec<LaneWaits>,
    pub dependencies: Vec<Column<Dependency>>,
    /// It stays with the rank that found it.
    #[serde(skip)]
    pub in_step: Vec<Vec<InStep>>,
    pub idle: Vec<SpanSums>,
    pub holdups: Vec<Column<Holdup>>,
    /// Only their synchronisations are left.
    pub found: Vec<Found>,
}

/// A process, and for each of its lanes what was found among the processes.
struct Pending<'a> {
    process: &'a Process,
    lanes: Vec<Vec<LaneFound>>,
}

impl Detected {
    /// `take` gives what was found for a lane among the processes.
    pub fn new(
        detector: Detector,
        processes: &[Process],
        mut take: impl FnMut(LaneId) -> Vec<LaneFound>,
        spill: &Spill,
    ) -> Result<Detected, Cancelled> {
        let pending_of = |process| Pending { process, lanes: Process::lane_ids(process).map(&mut take).collect() };
        let pending: Vec<_> = processes.iter().map(pending_of).collect();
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
        Ok(all)
    }

    fn add_process(&mut self, detector: Detector, Pending { process, lanes }: Pending) {
        let Detector { trace, roles, .. } = detector;
        let team = Team::new(trace, process, roles);
        let streams = Streams::new(trace, process, &team, roles);
        let mut found = detector.within_process(process, &team, &streams);
        for ((lane, mut of_lane), among) in process.lane_ids().zip(mem::take(&mut found.lanes)).zip(lanes) {
            of_lane.extend(among);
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

    pub fn append(&mut self, more: Detected) {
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

fn idle_time(trace: &Trace, lane: LaneId, team: &Team, roles: &IndexVec<FunctionId, Role>) -> SpanSums {
    let employments = employments(trace, lane, team, roles);
    if employments.is_empty() {
        return SpanSums::default();
    }
    gaps(employments.iter().map(|employment| employment.span), trace.clock.run)
}
