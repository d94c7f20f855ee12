//! The steps of a clock repair, and whether to take them.

use model::{ClockOptions, OffsetError, Repair, RepairReason, RepairWhen, Shifts, Tick};

use super::offsets::Offsets;
use super::retiming::{Retiming, retime};
use super::soundness::Soundness;
use super::{effect, fit, forward};
use crate::{Spill, Trace};

/// Applies the typed offsets, repairs if the options say so, and notes in the trace what was done.
/// `run_ticks` gives the length that findings are measured against.
pub fn correct_clocks(
    trace: &mut Trace,
    options: &ClockOptions,
    run_ticks: impl FnOnce(&Trace) -> u64,
    spill: &Spill,
) -> Result<(), OffsetError> {
    let typed = Offsets::typed(trace, &options.offsets)?;
    let fitted = match options.repair {
        RepairWhen::Always if trace.contradictions.count > 0 => Some(fitted(trace, &Soundness::new(trace), &typed)),
        RepairWhen::ItMatters if trace.contradictions.count > 0 => {
            fitted_if_it_matters(trace, &typed, run_ticks(trace))
        }
        _ => None,
    };
    let reason = match options.repair {
        RepairWhen::Always => RepairReason::Asked,
        _ if fitted.is_some() => RepairReason::Automatic,
        _ if !options.offsets.is_empty() => RepairReason::Typed,
        _ => return Ok(()),
    };
    trace.repair = Some(apply(trace, &fitted.unwrap_or(typed), reason, spill));
    Ok(())
}

fn fitted(trace: &Trace, soundness: &Soundness, typed: &Offsets) -> Offsets {
    typed.with_fitted(&fit::fit(trace, soundness, &typed.typed_processes()), trace.clock.run.start)
}

fn fitted_if_it_matters(trace: &Trace, typed: &Offsets, run_ticks: u64) -> Option<Offsets> {
    if !effect::may_matter(trace, run_ticks) {
        return None;
    }
    let soundness = Soundness::new(trace);
    Some(fitted(trace, &soundness, typed)).filter(|fitted| effect::matters(trace, &soundness, typed, fitted, run_ticks))
}

fn receive_times(trace: &Trace) -> impl Iterator<Item = Tick> {
    trace.lanes.iter().flat_map(|lane| lane.receives.iter()).map(|receive| receive.time)
}

fn apply(trace: &mut Trace, offsets: &Offsets, reason: RepairReason, spill: &Spill) -> Repair {
    let listed = offsets.listed(trace.clock.ticks_per_second);
    let mut repair = Repair { reason, offsets: listed, moved_later: Shifts::default(), receives: Shifts::default() };
    if offsets.are_all_zero() && trace.contradictions.count == 0 {
        return repair;
    }
    let recorded: Vec<_> = receive_times(trace).map(|time| offsets.off_the_lanes(time)).collect();
    if !offsets.are_all_zero() {
        retime(trace, offsets, spill);
    }
    if reason != RepairReason::Typed && trace.contradictions.count > 0 {
        let soundness = Soundness::new(trace);
        repair.moved_later = forward::move_what_contradicts(trace, &soundness, spill);
    }
    let shifts = receive_times(trace).zip(recorded).map(|(time, recorded)| time.0.abs_diff(recorded.0));
    repair.receives = Shifts::of(shifts.filter(|&ticks| ticks > 0).collect());
    repair
}
