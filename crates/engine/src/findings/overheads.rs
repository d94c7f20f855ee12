//! Time that is lost without anybody waiting: to small messages, on idle GPUs, and to the measurement.

use rayon::prelude::*;

use super::words::{capitalised, verb};
use super::*;
use crate::calls::{self, CallPosition};
use analysis::CallFinder;
use model::text;

pub const SMALL_MESSAGES: &str = "small_messages";
pub const BUFFER_FLUSHES: &str = "buffer_flushes";

/// Of lanes with their ticks: those with at least half of the most, and their mean.
fn worst_hit(lanes: impl Iterator<Item = (LaneId, f64)> + Clone) -> Option<(Vec<LaneId>, f64)> {
    let most = lanes.clone().map(|(_, ticks)| ticks).reduce(f64::max)?;
    let (hit, ticks): (Vec<_>, Vec<_>) = lanes.filter(|(_, ticks)| *ticks >= most / 2.0).unzip();
    Some((hit, ticks.iter().sum::<f64>() / ticks.len() as f64))
}

pub fn small_messages(case: &Case) -> Option<Finding> {
    const SMALL_BYTES: u64 = 1024;
    const FEWEST: usize = 500;
    const LEAST_COST: f64 = 0.15;
    /// The worst instance is the shortest time in which a lane has this many.
    const BURST: usize = 50;
    let is_mpi = case.trace.functions.map(Function::is_mpi);
    let of_lane = |&lane: &LaneId| {
        let own = &case.trace.lanes[lane];
        let is_small = |end: &&MessageEnd| {
            end.bytes <= SMALL_BYTES && case.span.contains(end.time) && case.scope.keeps_comm(end.comm)
        };
        let small: Vec<_> =
            own.sends.iter().chain(own.receives.iter()).until_cancelled(&case.scope.cancel).filter(is_small).collect();
        if small.len() < FEWEST || 2 * small.len() < own.sends.len() + own.receives.len() {
            return None;
        }
        let sites = small
            .iter()
            .flat_map(|end| [Some(end.site(lane)), end.request_site(lane)])
            .flatten()
            .filter(|site| site.lane == lane);
        let mut finder = CallFinder::new(case.trace);
        let mut calls: Vec<_> = sites
            .until_cancelled(&case.scope.cancel)
            .filter_map(|site| finder.call_at(site))
            .filter(|call| is_mpi[own.calls.paths[call.path].function])
            .collect();
        calls.sort_by_key(|call| call.enter);
        calls.dedup();
        let busy = |span: Span| span.ticks() - case.analysis.lanes[lane].ticks_in(span);
        let ticks: f64 = calls.iter().map(|call| busy(call.span.within(case.span)) as f64).sum();
        let burst = calls
            .windows(BURST.min(calls.len()).max(1))
            .map(|calls| calls[0].span.union(calls[calls.len() - 1].span))
            .min_by_key(|span| span.ticks())?;
        Some((lane, ticks, small.len() as u64, small.iter().map(|end| end.bytes).sum::<u64>(), burst))
    };
    let floods: Vec<_> =
        case.scope.shown.lanes.par_iter().filter(|_| case.scope.shows_mpi).filter_map(of_lane).collect();
    let &(lane, most, count, bytes, span) =
        floods.iter().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|flood| case.share(flood.1) >= LEAST_COST)?;
    let (lanes, ticks) = worst_hit(floods.iter().map(|flood| (flood.0, flood.1)))?;
    let (who, ranks) = case.ranks(&lanes);
    Some(Finding {
        kind: SMALL_MESSAGES.into(),
        title: format!("{} {} time to a flood of small messages.", capitalised(&who), verb("lose", ranks)),
        ticks,
        evidence: format!(
            "{} sends or receives {} of {} on average. Its MPI calls for them take {}, without their waiting.",
            capitalised(&case.ranks(&[lane]).0),
            text::counted(count, "message"),
            text::bytes(bytes / count),
            case.duration(most)
        ),
        advice: "Gather the data for each partner into one message, or use a derived datatype or a neighbourhood collective.".into(),
        lanes,
        worst: Instance { lane, span, item: None },
        doubts: case.doubts(false),
    })
}

pub fn idle_gpus(case: &Case) -> Option<Finding> {
    const LEAST_COST: f64 = 0.4;
    let (idle, busy): (Vec<_>, Vec<_>) = sums::devices(case.scope, case.span)
        .ok()?
        .into_iter()
        .partition(|device| case.share(device.idle as f64) >= LEAST_COST);
    let worst = idle.iter().max_by_key(|device| device.longest_idle.ticks()).filter(|_| case.scope.shows_kernels)?;
    let (lanes, ticks): (Vec<_>, _) = (
        idle.iter().flat_map(|device| &device.streams).copied().collect(),
        idle.iter().map(|device| device.idle as f64).sum::<f64>() / idle.len() as f64,
    );
    let host = case.trace.main_lane_of(worst.streams[0]);
    let calls = &case.trace.lanes[host].calls;
    let totals = sums::path_totals(calls, worst.longest_idle);
    let path = totals.indices().max_by_key(|&path| totals[path].exclusive)?;
    let meanwhile =
        calls.function_of(path).map(|function| format!(", while the host is mostly in `{}`", case.name(function)));
    let (gpus, are) = match (idle.len(), busy.is_empty()) {
        (1, true) => ("The GPU".into(), "is"),
        (1, false) => ("One GPU".into(), "is"),
        (_, true) => ("The GPUs".into(), "are"),
        (count, false) => (text::counted(count as u64, "GPU"), "are"),
    };
    Some(Finding {
        kind: "idle_gpu".into(),
        title: format!(
            "{gpus} of {} {are} idle for {:.0}% of the time.",
            case.ranks(&lanes).0,
            100.0 * case.share(ticks)
        ),
        ticks,
        evidence: format!(
            "On {} of {}, kernels run for {}. Its longest pause is {}{}.",
            text::shortened(&worst.name, 40),
            case.ranks(&[host]).0,
            case.duration(worst.kernels as f64),
            case.duration(worst.longest_idle.ticks() as f64),
            meanwhile.unwrap_or_default()
        ),
        advice: "Move more of the work to the device, launch kernels ahead without synchronising, and overlap copies and communication with them.".into(),
        worst: Instance {
            lane: worst.streams[0],
            span: worst.longest_idle,
            item: calls::most_within(calls, worst.longest_idle, path, &case.scope.cancel).ok()?.map(|call| Item::call(host, call)),
        },
        lanes,
        doubts: case.doubts(false),
    })
}

/// The spans in which a lane's tracer wrote its buffer.
pub fn flushes(case: &Case, lane: LaneId) -> impl Iterator<Item = Span> {
    let own = case.trace.lanes[lane]
        .interruptions
        .iter()
        .filter(|own| own.kind == InterruptionKind::BufferFlush && own.span.touches(case.span));
    own.map(|own| own.span.within(case.span))
}

pub fn buffer_flushes(case: &Case) -> Option<Finding> {
    const LEAST_COST: f64 = 0.01;
    let paused =
        case.scope.shown.lanes.iter().map(|&lane| (lane, flushes(case, lane).map(|span| span.ticks() as f64).sum()));
    let (lanes, ticks) = worst_hit(paused).filter(|(_, ticks)| case.share(*ticks) >= LEAST_COST)?;
    let all = || lanes.iter().flat_map(|&lane| flushes(case, lane).map(move |span| (lane, span)));
    let ((lane, span), count) = (all().max_by_key(|(_, span)| span.ticks())?, all().count() as u64);
    Some(Finding {
        kind: BUFFER_FLUSHES.into(),
        title: format!(
            "The measurement distorts the run: the tracer stops {} to write its buffer.",
            case.ranks(&lanes).0
        ),
        ticks,
        evidence: format!(
            "{}, the longest of {}. Without the tracer, neither they nor the waiting for them would be there.",
            text::counted(count, "pause"),
            case.duration(span.ticks() as f64)
        ),
        advice: "Give the tracer more memory (SCOREP_TOTAL_MEMORY), or record less with a filter or a shorter run."
            .into(),
        lanes,
        worst: Instance { lane, span, item: None },
        doubts: Vec::new(),
    })
}

pub fn short_calls(case: &Case) -> Option<Finding> {
    /// A trace does not say what recording cost, so this is assumed for an Enter and its Leave.
    const SECONDS_PER_CALL: f64 = 200e-9;
    const SHORT_SECONDS: f64 = 1e-6;
    const FEWEST: u64 = 1000;
    const LEAST_COST: f64 = 0.05;
    let (trace, clock) = (case.trace, &case.trace.clock);
    let is_short = |row: &sums::FunctionProfile| {
        let function = &trace.functions[row.function];
        let can_be_filtered = !function.is_mpi() && !function.is_openmp() && !function.on_accelerator;
        can_be_filtered
            && row.totals.calls >= FEWEST
            && clock.seconds(row.totals.inclusive) < SHORT_SECONDS * row.totals.calls as f64
    };
    let short: Vec<_> = sums::profile(case.scope, case.span).ok()?.into_iter().filter(is_short).collect();
    let (most_called, mut is_counted) =
        (short.iter().max_by_key(|row| row.totals.calls)?, trace.functions.map(|_| false));
    short.iter().for_each(|row| is_counted[row.function] = true);
    let of_lane = |&lane: &LaneId| {
        let (calls, mut count) = (&trace.lanes[lane].calls, 0);
        calls.calls_by_path(calls.entries_in(case.span), &mut |path, more| {
            count += if is_counted[calls.paths[path].function] { more } else { 0 }
        });
        (lane, (count as f64 * SECONDS_PER_CALL * clock.ticks_per_second as f64).min(case.span.ticks() as f64))
    };
    let estimates: Vec<_> =
        case.scope.shown.lanes.par_iter().filter(|_| !case.scope.cancel.is_set()).map(of_lane).collect();
    let (lanes, ticks) = worst_hit(estimates.iter().copied()).filter(|(_, ticks)| case.share(*ticks) >= LEAST_COST)?;
    let from = CallPosition { start: case.span.start, lane: LaneId(0), enter: 0 };
    let LaneCall { lane, call } =
        calls::next(case.scope, Some(from), &|function| function == most_called.function).ok()??;
    let (name, calls) = (case.name(most_called.function), most_called.totals.calls);
    Some(Finding {
        kind: "short_calls".into(),
        title: format!(
            "The measurement distorts the run: functions such as `{name}` are too short to be recorded cheaply."
        ),
        ticks,
        evidence: format!(
            "It has {} of {} on average. The cost is an estimate, at {} for recording each call of {}.",
            text::counted(calls, "call"),
            text::duration(clock.seconds(most_called.totals.inclusive) / calls as f64),
            text::duration(SECONDS_PER_CALL),
            text::counted(short.len() as u64, "such function")
        ),
        advice: "Leave them out with a filter (scorep-score -r lists them), and record again.".into(),
        lanes,
        worst: Instance {
            lane,
            span: Span { start: call.span.start, end: call.span.end.plus(call.span.ticks().max(1).saturating_mul(30)) },
            item: Some(Item::call(lane, call)),
        },
        doubts: Vec::new(),
    })
}
