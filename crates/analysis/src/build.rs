//! Analyses a trace, step by step.

use std::sync::OnceLock;

use model::{Cancel, Cancelled, FunctionId, Idx, IndexVec, LaneId, Topology};
use rayon::prelude::*;
use store::Trace;

use crate::analysis::{Analysis, LaneAnalysis};
use crate::call_paths::CallPaths;
use crate::delays::{Delays, causal_order};
use crate::dependencies::{self, Need};
use crate::detect::{Detector, Found, InStep, LaneFound};
use crate::path::critical_path;
use crate::roles::Role;
use crate::span_sums::SpanSums;
use crate::teams::{Team, employments, gaps};
use crate::traffic;
use crate::waits::LaneWaits;

/// All that was found on the lanes, in order.
struct Detected {
    waits: IndexVec<LaneId, LaneWaits>,
    needs: IndexVec<LaneId, Vec<Need>>,
    in_step: IndexVec<LaneId, Vec<InStep>>,
}

impl Detected {
    /// Takes the lanes out of what was found within each process, and among them.
    fn new(within: &mut [Found], among: &mut Found) -> Detected {
        let of_processes: Vec<_> = within.iter_mut().flat_map(|found| std::mem::take(&mut found.lanes)).collect();
        let merge = |(lane, (mut found, mut more)): (usize, (LaneFound, LaneFound))| {
            found.waits.append(&mut more.waits);
            found.needs.append(&mut more.needs);
            more.in_step.sort();
            let waits = LaneWaits::new(found.waits);
            dependencies::complete(LaneId::from_usize(lane), &mut found.needs, &waits);
            (waits, (found.needs, more.in_step))
        };
        let lanes = of_processes.into_par_iter().zip(std::mem::take(&mut among.lanes)).enumerate();
        let (waits, (needs, in_step)): (Vec<_>, (Vec<_>, Vec<_>)) = lanes.map(merge).unzip();
        Detected { waits: waits.into(), needs: needs.into(), in_step: in_step.into() }
    }
}

impl Analysis {
    pub fn new(trace: &Trace, cancel: &Cancel) -> Result<Self, Cancelled> {
        let roles: IndexVec<FunctionId, Role> = trace.functions.raw.par_iter().map(Role::of).collect::<Vec<_>>().into();
        let call_paths = CallPaths::new(trace, &roles);
        let processes = &trace.processes.raw;
        let teams: Vec<_> = processes.par_iter().map(|process| Team::new(trace, process, &roles)).collect();
        let detector = Detector { trace, roles: &roles, cancel };
        let within_processes =
            || processes.par_iter().zip(&teams).map(|(process, team)| detector.within_process(process, team));
        let (mut among, mut found) =
            rayon::join(|| detector.among_processes(), || within_processes().collect::<Vec<_>>());
        cancel.check()?;
        let Detected { mut waits, needs, in_step } = Detected::new(&mut found, &mut among);
        found.push(among);
        let dependencies = dependencies::resolve(&needs);
        drop(needs);
        let mut delays = Delays::new(trace, &mut waits, &found, &in_step, cancel)?;
        drop(found);
        let traffic_of = |process| traffic::of_process(trace, &call_paths, process);
        let (order, traffic) = rayon::join(
            || causal_order(&waits, &mut delays, cancel),
            || processes.par_iter().flat_map_iter(traffic_of).collect::<Vec<_>>(),
        );
        let teams = IndexVec::from(teams);
        let columns = waits.into_iter_enumerated().zip(delays.lanes).zip(dependencies).zip(traffic);
        let lanes = columns.map(|((((lane, waits), delays), dependencies), traffic)| {
            let idle = idle_time(trace, lane, &teams[trace.location(lane).process], &roles);
            LaneAnalysis { waits, idle, traffic, delays, dependencies, waiting_by_path: OnceLock::new() }
        });
        let lanes = lanes.collect();
        let path = critical_path(trace, &lanes, &teams);
        cancel.check()?;
        Ok(Analysis { lanes, teams, roles, call_paths, path, synchronisations: delays.synchronisations, order: order? })
    }
}

fn idle_time(trace: &Trace, lane: LaneId, team: &Team, roles: &IndexVec<FunctionId, Role>) -> SpanSums {
    let employments = employments(trace, lane, team, roles);
    if employments.is_empty() {
        return SpanSums::default();
    }
    gaps(employments.iter().map(|employment| employment.span), trace.clock.run)
}
