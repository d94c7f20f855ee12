//! The time in the calls on each communicator.

use std::collections::BTreeMap;

use model::query::{CommTime, CommTimes};
use model::{Cancelled, CommId, Idx, LaneId};
use rayon::prelude::*;

use crate::comm_calls::visit_comm_calls;
use crate::scope::Scope;

type TicksByComm = BTreeMap<CommId, u128>;

pub fn comm_times(scope: &Scope, question: &CommTimes) -> Result<Vec<CommTime>, Cancelled> {
    let span = question.subject.span;
    let with_lane = |mut sums: TicksByComm, lane| {
        scope.cancel.check()?;
        visit_comm_calls(scope, LaneId::from_usize(lane), span, |call, comms| {
            for &comm in comms {
                *sums.entry(comm).or_default() += u128::from(call.span.within(span).ticks());
            }
        });
        Ok(sums)
    };
    let merged = |mut sums: TicksByComm, more: TicksByComm| {
        for (comm, ticks) in more {
            *sums.entry(comm).or_default() += ticks;
        }
        Ok(sums)
    };
    let lanes = (0..scope.trace.lanes.len()).into_par_iter();
    let sums = lanes.try_fold(TicksByComm::new, with_lane).try_reduce(TicksByComm::new, merged)?;
    Ok(sums.into_iter().map(|(comm, ticks)| CommTime { comm, ticks }).collect())
}
