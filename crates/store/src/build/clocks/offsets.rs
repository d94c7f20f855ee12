//! Each clock's offset and drift in whole numbers, so that no rounding swaps two events.

use model::{ClockOffset, IndexVec, LaneId, MapItems, OffsetError, ProcessId, Tick, TypedOffset};

use super::fit::lifetime;
use super::line::Line;
use super::retiming::Retiming;
use crate::Trace;

/// A drift is a fraction with this many binary digits, which is a tick in a day of nanoseconds.
const DRIFT_BITS: u32 = 46;

#[derive(Clone, Copy)]
struct Offset {
    first_event: Tick,
    ticks: i128,
    drift: i128,
    is_typed: bool,
}

impl Offset {
    fn is_zero(&self) -> bool {
        self.ticks == 0 && self.drift == 0
    }
}

#[derive(Clone)]
pub struct Offsets {
    by_process: IndexVec<ProcessId, Offset>,
    process_of: IndexVec<LaneId, ProcessId>,
    /// Added to all times, so that none falls below tick 0.
    lift: i128,
}

impl Offsets {
    pub fn typed(trace: &Trace, typed: &[TypedOffset]) -> Result<Self, OffsetError> {
        let none =
            |process| Offset { first_event: lifetime(trace, process).start, ticks: 0, drift: 0, is_typed: false };
        let mut by_process: IndexVec<_, _> = trace.processes.indices().map(none).collect();
        for typed in typed {
            let ticks = typed.ticks_in(trace, &trace.clock)?;
            for (process, offset) in trace.processes.iter().zip(&mut by_process) {
                if typed.ranks.contains(process.rank) {
                    *offset = Offset { ticks, is_typed: true, ..*offset };
                }
            }
        }
        Ok(Offsets { by_process, process_of: trace.lanes.map(|lane| lane.location.process), lift: 0 }.lifted())
    }

    /// Those that were typed stay.
    pub fn with_fitted(&self, lines: &IndexVec<ProcessId, Line>, time_zero: Tick) -> Self {
        let mut offsets = self.clone();
        for (offset, line) in offsets.by_process.iter_mut().zip(lines).filter(|(offset, _)| !offset.is_typed) {
            // The two clocks of a pair may each drift, but no chain of pairs may turn time round.
            let drift = line.drift.clamp(-2.0 * Line::MOST_DRIFT, 2.0 * Line::MOST_DRIFT);
            offset.ticks = line.shift_at(offset.first_event.offset_from(time_zero)).round() as i128;
            offset.drift = (drift * f64::from(DRIFT_BITS).exp2()).round() as i128;
        }
        offsets.lifted()
    }

    fn lifted(self) -> Self {
        let earliest = self.by_process.iter().map(|offset| i128::from(offset.first_event.0) + offset.ticks).min();
        Offsets { lift: -earliest.unwrap_or(0).min(0), ..self }
    }

    pub fn typed_processes(&self) -> IndexVec<ProcessId, bool> {
        self.by_process.map(|offset| offset.is_typed)
    }

    pub fn are_all_zero(&self) -> bool {
        self.by_process.iter().all(Offset::is_zero)
    }

    pub fn at_first_event(&self, process: ProcessId) -> i128 {
        self.by_process[process].ticks
    }

    pub fn corrected(&self, process: ProcessId, time: Tick) -> Tick {
        let Offset { first_event, ticks, drift, .. } = self.by_process[process];
        let drifted = (i128::from(time.since(first_event)) * drift + (1 << (DRIFT_BITS - 1))) >> DRIFT_BITS;
        Tick((i128::from(time.0) + ticks + drifted + self.lift).clamp(0, u64::MAX.into()) as u64)
    }

    /// Those that are typed or not zero.
    pub fn listed(&self, ticks_per_second: u64) -> Vec<ClockOffset> {
        let changed = self.by_process.iter_enumerated().filter(|(_, offset)| offset.is_typed || !offset.is_zero());
        let listed = changed.map(|(process, offset)| ClockOffset {
            process,
            seconds: offset.ticks as f64 / ticks_per_second as f64,
            drift: offset.drift as f64 / f64::from(DRIFT_BITS).exp2(),
            is_typed: offset.is_typed,
        });
        listed.collect()
    }
}

impl Retiming for Offsets {
    fn moves(&self, lane: LaneId) -> bool {
        self.lift != 0 || !self.by_process[self.process_of[lane]].is_zero()
    }

    fn record(&self, lane: LaneId, time: Tick, _entries: u32) -> Tick {
        self.corrected(self.process_of[lane], time)
    }

    fn off_the_lanes(&self, time: Tick) -> Tick {
        time.plus(self.lift as u64)
    }
}
