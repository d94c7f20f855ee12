//! Counts the rows of each kind of table.

use model::Cancelled;
use model::query::{Efficiencies, Subject, TableKind};

use super::rows::AnyTable;
use super::{call_tree, changes, communication, counters, devices, diagnosis, events, functions, transfers, waiting};
use crate::kept_sums::KeptSums;
use crate::responder::Responder;
use crate::scope::Scope;
use crate::sums::{OtherComms, Ranks, Unmatched};
use crate::tracks::Tracks;

/// What tables are made from.
pub struct TableInputs<'a> {
    pub scope: &'a Scope,
    pub tracks: &'a Tracks,
    pub sums: &'a KeptSums,
}

pub fn count(
    inputs: &TableInputs,
    subject: &Subject,
    kind: &TableKind,
    responder: &Responder,
) -> Result<Box<dyn AnyTable>, Cancelled> {
    let scope = inputs.scope;
    let span = subject.span;
    let ranks = |per_rank| if per_rank { Ranks::Apart } else { Ranks::Summed };
    match *kind {
        TableKind::Profile { splits_comms } => {
            let other_comms = if splits_comms { OtherComms::Apart } else { OtherComms::Included };
            run(responder, || functions::profile(scope, span, other_comms))
        }
        TableKind::CallTree { direction, ref unfolded } => {
            let tree = inputs.sums.call_tree(scope, subject, direction, responder)?;
            run(responder, || Ok(call_tree::table(scope, &tree, unfolded)))
        }
        TableKind::Messages { with_unmatched } => {
            let unmatched = if with_unmatched { Unmatched::Listed } else { Unmatched::LeftOut };
            run(responder, || communication::messages(scope, span, unmatched))
        }
        TableKind::Collectives => run(responder, || communication::collectives(scope, span)),
        TableKind::CollectiveSums => run(responder, || communication::collective_sums(scope, span)),
        TableKind::Matrix => run(responder, || communication::matrix(scope, span)),
        TableKind::Transfers { per_rank } => run(responder, || transfers::transfers(scope, span, ranks(per_rank))),
        TableKind::Devices => run(responder, || devices::devices(scope, span)),
        TableKind::DeviceIdling => run(responder, || devices::idling(scope, span)),
        TableKind::Kernels => run(responder, || devices::kernels(scope, span)),
        TableKind::Files => run(responder, || transfers::files(scope, span)),
        TableKind::Counters { ref tracks } => {
            let tracks: Vec<_> = tracks.iter().map(|&id| inputs.tracks.get(id)).collect();
            run(responder, || counters::table(scope, span, &tracks))
        }
        TableKind::Events { lane } => run(responder, || events::table(scope, span, lane)),
        TableKind::Waits { per_rank } => run(responder, || waiting::waits(scope, span, ranks(per_rank))),
        TableKind::Causes => run(responder, || waiting::causes(scope, span)),
        TableKind::CriticalPath => run(responder, || waiting::critical_path(scope, span)),
        TableKind::Findings => {
            let found = inputs.sums.diagnosis(scope, subject, responder)?;
            Ok(Box::new(diagnosis::findings(found.findings.clone(), span)))
        }
        TableKind::Efficiency { parts } => {
            run(responder, || diagnosis::efficiencies(scope, &Efficiencies { subject: subject.clone(), parts }))
        }
        TableKind::Changes { ref second_run } => run(responder, || changes::table(scope, subject, second_run)),
    }
}

fn run<T: AnyTable + 'static>(
    responder: &Responder,
    count: impl FnOnce() -> Result<T, Cancelled> + Send,
) -> Result<Box<dyn AnyTable>, Cancelled> {
    Ok(Box::new(responder.run(count)??))
}
