//! The fit of offsets and drifts, against runs whose true times are known.

use model::{
    ClockOptions, Contradictions, Diagnostic, LaneId, OffsetError, RepairReason, RepairWhen, Tick, TypedOffset,
};
use store::Trace;
use store::build::correct_clocks;
use synthetic::Record::*;
use synthetic::{ALLREDUCE, Archive, BCAST, Collective, Envelope, GATHER, Simulation, WORLD};

use super::helpers::{diagnostics, loaded, repaired, with_peer};

const MS: u64 = 1_000_000;
/// Of a [`Simulation`]'s messages and collectives.
const LATENCY: u64 = 1000;

fn corrected(archive: &Archive, repair: RepairWhen, typed: &[&str]) -> Result<Trace, OffsetError> {
    let offsets = typed.iter().map(|typed| TypedOffset::parse(typed).unwrap()).collect();
    let mut trace = loaded(archive);
    correct_clocks(
        &mut trace,
        &ClockOptions { repair, offsets },
        |trace| trace.clock.run.ticks(),
        &Default::default(),
    )?;
    Ok(trace)
}

fn skew(archive: &mut Archive, location: usize, offset: u64, drift_ppm: u64) {
    for (time, record) in &mut archive.locations[location].records {
        let reading = |time: u64| time + offset + time * drift_ppm / 1_000_000;
        *time = reading(*time);
        if let BufferFlush { until } = record {
            *until = reading(*until);
        }
    }
}

fn skewed(archive: &Archive, locations: &[usize], offset: u64) -> Archive {
    let mut archive = archive.clone();
    for &location in locations {
        skew(&mut archive, location, offset, 0);
    }
    archive
}

/// Each changed rank, with its offset in ticks.
fn offsets(trace: &Trace) -> Vec<(u32, i64)> {
    let offsets = &trace.repair.as_ref().unwrap().offsets;
    offsets.iter().map(|offset| (offset.process.0, (offset.seconds * 1e9).round() as i64)).collect()
}

/// The most by which two calls that are at one time in `truth` are apart in `trace`, if both run equally fast.
fn largest_error(trace: &Trace, truth: &Trace) -> f64 {
    let scale = trace.clock.run.ticks() as f64 / truth.clock.run.ticks() as f64;
    let mut largest = 0.0;
    for (lane, true_lane) in trace.lanes.iter().zip(&truth.lanes) {
        for (time, true_time) in lane.calls.ticks().iter().zip(true_lane.calls.ticks().iter()) {
            let error = time.offset_from(trace.clock.run.start) - scale * true_time.offset_from(truth.clock.run.start);
            largest = error.abs().max(largest);
        }
    }
    largest
}

/// Rank 1 computes half as long again as the others, so they wait far longer than a transfer takes.
fn imbalanced(ranks: usize, steps: usize, seed: u64, exchange: impl Fn(&mut Simulation)) -> Archive {
    let mut run = Simulation::new(ranks, seed);
    for _ in 0..steps {
        for rank in 0..ranks {
            run.compute(rank, "work", if rank == 1 { 3 * MS / 2 } else { MS });
        }
        exchange(&mut run);
    }
    run.finish()
}

fn master_and_workers(run: &mut Simulation) {
    for worker in 1..run.now.len() {
        run.message(worker, 0, 8);
    }
    for worker in 1..run.now.len() {
        run.message(0, worker, 8);
    }
}

fn pipeline(run: &mut Simulation) {
    for rank in 1..run.now.len() {
        run.message(rank - 1, rank, 8);
    }
}

/// Only rank 0 waits in the gather, and only for the last to come.
fn gather_and_broadcast(run: &mut Simulation) {
    for (operation, name) in [(GATHER, "MPI_Gather"), (BCAST, "MPI_Bcast")] {
        let entries = run.now.clone();
        for (rank, &entry) in entries.iter().enumerate() {
            let awaited = match (operation, rank) {
                (GATHER, 0) => *entries.iter().max().unwrap(),
                (BCAST, _) => entries[0],
                _ => entry,
            };
            let end = entry.max(awaited) + LATENCY;
            let record = CollectiveEnd(Collective { operation, comm: WORLD, root: 0, bytes: 8 });
            run.archive.call(rank, name, entry..end, &[(entry, CollectiveBegin), (end, record)]);
            run.now[rank] = end;
        }
    }
}

/// Gives each pair of ranks a clock of its own, and checks that the repair finds the true times.
fn assert_skew_is_undone(exchange: fn(&mut Simulation), most_error: u64) {
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let ranks = 2 * random.usize(2..6);
        let truth = imbalanced(ranks, random.usize(40..400), seed, exchange);
        let mut archive = truth.clone();
        let mut places: Vec<_> = (0..ranks as u64 / 2).collect();
        random.shuffle(&mut places);
        for (host, place) in places.into_iter().enumerate() {
            let offset = place * 5 * MS + random.u64(..MS);
            let drift_ppm = random.u64(..100);
            skew(&mut archive, 2 * host, offset, drift_ppm);
            skew(&mut archive, 2 * host + 1, offset, drift_ppm);
        }
        let trace = repaired(&archive);
        let error = largest_error(&trace, &loaded(&truth));
        assert!(error <= most_error as f64, "seed {seed}: {error} ticks, with {:?}", trace.repair);
        assert_eq!(trace.contradictions(), Contradictions::default(), "seed {seed}");
    }
}

#[test]
fn collectives_alone_give_each_offset_and_drift() {
    assert_skew_is_undone(Simulation::allreduce, 10);
}

#[test]
fn messages_alone_give_them_to_within_a_few_transfers() {
    assert_skew_is_undone(master_and_workers, 30 * LATENCY);
}

#[test]
fn rooted_collectives_give_them_though_the_root_waits_for_a_third_rank() {
    assert_skew_is_undone(gather_and_broadcast, 4 * LATENCY);
}

#[test]
fn a_trace_without_contradictions_does_not_change() {
    // Waiting hides this offset.
    let archive = skewed(&imbalanced(4, 50, 1, Simulation::allreduce), &[0, 2, 3], LATENCY / 2);
    let trace = repaired(&archive);
    assert!(trace.repair.as_ref().unwrap().changed_nothing());
    assert_eq!(largest_error(&trace, &loaded(&archive)), 0.0);
}

#[test]
fn only_the_clock_that_is_off_moves_whichever_it_is() {
    for off in 0..6 {
        let mut archive = imbalanced(6, 30, 2, Simulation::allreduce);
        // Members of one collective do not leave at the same tick.
        for (rank, location) in archive.locations.iter_mut().enumerate() {
            let ends = location.records.iter_mut().filter(|(_, record)| matches!(record, CollectiveEnd(_)));
            for (time, _) in ends {
                *time -= 50 * rank as u64;
            }
        }
        let found = offsets(&repaired(&skewed(&archive, &[off], 90 * MS)));
        assert!(
            matches!(found[..], [(rank, ticks)] if rank == off as u32 && ticks.abs_diff(-90_000_000) < 300),
            "{found:?}"
        );
    }
}

#[test]
fn an_offset_is_found_that_only_the_slow_rank_contradicts() {
    let archive = skewed(&imbalanced(5, 30, 2, Simulation::allreduce), &[0, 1], MS / 4);
    assert_eq!(offsets(&repaired(&archive)), [(0, -250_000), (1, -250_000)]);
}

#[test]
fn where_data_flows_one_way_the_fewest_clocks_move_and_move_alike() {
    let archive = imbalanced(6, 30, 3, pipeline);
    let shift = -((20 * MS - LATENCY) as i64);
    assert_eq!(offsets(&repaired(&skewed(&archive, &[0, 1], 20 * MS))), [(0, shift), (1, shift)]);
    assert_eq!(offsets(&repaired(&skewed(&archive, &[0, 1, 2, 3], 20 * MS))), [(4, -shift), (5, -shift)]);
}

/// Rank 3 receives at the start what rank 2 sends at the end.
fn with_wild_pair(mut archive: Archive) -> Archive {
    let envelope = |peer| Envelope { tag: 9, ..with_peer(peer) };
    let end = archive.locations[2].records.last().unwrap().0;
    archive.record(2, end, Send(envelope(3)));
    archive.locations[3].records.insert(1, (0, Recv(envelope(2))));
    archive
}

#[test]
fn one_wild_pair_moves_no_clock() {
    for exchange in [Simulation::allreduce, master_and_workers, pipeline] {
        let archive = with_wild_pair(imbalanced(5, 30, 4, exchange));
        assert_eq!(offsets(&repaired(&archive)), []);
        assert_eq!(corrected(&archive, RepairWhen::ItMatters, &[]).unwrap().repair, None);
    }
    let archive = with_wild_pair(skewed(&imbalanced(5, 30, 4, Simulation::allreduce), &[4], 7 * MS));
    assert_eq!(offsets(&repaired(&archive)), [(4, -7_000_000)]);
}

#[test]
fn pairs_and_collectives_that_a_lost_record_shifts_move_no_clock() {
    let without_first = |mut archive: Archive, is_lost: fn(&synthetic::Record) -> bool| {
        let records = &mut archive.locations[2].records;
        records.remove(records.iter().position(|(_, record)| is_lost(record)).unwrap());
        archive
    };
    let messages = without_first(imbalanced(4, 30, 5, pipeline), |record| matches!(record, Send(_)));
    let collectives =
        without_first(imbalanced(4, 30, 5, Simulation::allreduce), |record| matches!(record, CollectiveBegin));
    let collectives = without_first(collectives, |record| matches!(record, CollectiveEnd(_)));
    for archive in [messages, collectives] {
        assert!(loaded(&archive).contradictions().count > 20);
        assert_eq!(offsets(&repaired(&archive)), []);
    }
}

#[test]
fn unasked_repair_goes_by_the_offsets_size_against_the_steps() {
    let reason = |step: u64, offset: u64| {
        let mut run = Simulation::new(4, 6);
        for _ in 0..500 {
            for rank in 0..4 {
                run.compute(rank, "work", step);
            }
            run.allreduce();
        }
        let archive = skewed(&run.finish(), &[2], offset);
        assert!(loaded(&archive).contradictions().count > 0);
        corrected(&archive, RepairWhen::ItMatters, &[]).unwrap().repair.map(|repair| repair.reason)
    };
    assert_eq!(reason(10 * MS, 10_000), None);
    assert_eq!(reason(50_000, 10_000), Some(RepairReason::Automatic));
    assert_eq!(reason(10 * MS, 2 * MS), Some(RepairReason::Automatic));
}

#[test]
fn a_typed_offset_takes_the_place_of_the_fitted_one() {
    let truth = imbalanced(5, 30, 7, Simulation::allreduce);
    let archive = skewed(&skewed(&truth, &[0], 9 * MS), &[3], 4 * MS);
    let alone = corrected(&archive, RepairWhen::Never, &["0=1s", "0=-9ms"]).unwrap();
    assert_eq!(offsets(&alone), [(0, -9_000_000)]);
    assert_eq!(alone.repair.as_ref().unwrap().reason, RepairReason::Typed);
    assert_eq!(alone.contradictions().count, 30);

    let with_fit = corrected(&archive, RepairWhen::Always, &["0=-9000.5us"]).unwrap();
    assert_eq!(offsets(&with_fit), [(0, -9_000_500), (3, -4_000_000)]);

    assert!(matches!(corrected(&archive, RepairWhen::Never, &["5=1s"]), Err(OffsetError::Rank(_))));
    assert!(matches!(corrected(&archive, RepairWhen::Never, &["0=-1e12"]), Err(OffsetError::TooLarge(_))));
}

/// Every time that a lane holds.
fn all_times(trace: &Trace, lane: LaneId) -> Vec<Tick> {
    let lane = &trace.lanes[lane];
    let spans = lane.records.iter().map(|record| record.span).chain(lane.extent);
    let spans = spans.chain(lane.interruptions.iter().map(|interruption| interruption.span));
    let spans = spans.chain(lane.collective_members.iter().map(|member| member.span()));
    let mut times: Vec<_> = spans.flat_map(|span| [span.start, span.end]).collect();
    times.extend(lane.calls.ticks().iter());
    times.extend(lane.attributes.iter().map(|attribute| attribute.site.time));
    times.extend(lane.series.iter().flat_map(|series| series.ticks.iter()));
    for end in lane.sends.iter().chain(lane.receives.iter()) {
        times.push(end.time);
        times.extend(end.request_site(LaneId(0)).map(|site| site.time));
    }
    times
}

#[test]
fn an_offset_moves_all_times_of_a_process_with_its_threads_and_devices() {
    for archive in [synthetic::medley(), synthetic::tangle(1, 1000)] {
        let mut recorded = loaded(&archive);
        recorded.markers.truncate(1);
        // Further back than tick 0, so it is all else that moves.
        let trace = corrected(&archive, RepairWhen::Never, &["1=-1e8"]).unwrap();
        let shift_of = |lane: LaneId| {
            trace.lanes[lane].extent.unwrap().start.0 as i128 - recorded.lanes[lane].extent.unwrap().start.0 as i128
        };
        let lift = shift_of(LaneId(0));
        for (id, lane) in trace.lanes.iter_enumerated() {
            let offset =
                if lane.location.process.0 == 1 { -100_000_000 * i128::from(trace.clock.ticks_per_second) } else { 0 };
            let expected =
                all_times(&recorded, id).into_iter().map(|time| Tick((time.0 as i128 + offset + lift) as u64));
            assert_eq!(all_times(&trace, id), expected.collect::<Vec<_>>());
        }
        for (marker, before) in trace.markers.iter().zip(&recorded.markers) {
            assert_eq!(marker.span.start, before.span.start.plus(lift as u64));
        }
    }
}

/// Rank 0 is in it from 10 to 15, and rank 1 from `second_begins` for as long.
fn one_collective(name: &str, operation: u8, root: u32, bytes: u64, second_begins: u64) -> Trace {
    let mut archive = Archive::mpi(2, 2);
    let end = CollectiveEnd(Collective { operation, comm: WORLD, root, bytes });
    for (rank, begin) in [10, second_begins].into_iter().enumerate() {
        archive.call(rank, name, begin..begin + 5, &[(begin, CollectiveBegin), (begin + 5, end)]);
    }
    loaded(&archive)
}

#[test]
fn leaving_before_a_needed_member_enters_is_a_contradiction() {
    let early =
        |name, operation, root, bytes| one_collective(name, operation, root, bytes, 22).contradictions().largest;
    assert_eq!(early("MPI_Bcast", BCAST, 1, 8), 7);
    assert_eq!(early("MPI_Gather", GATHER, 0, 8), 7);
    assert_eq!(early("MPI_Bcast", BCAST, 0, 8), 0);
    assert_eq!(early("MPI_Gather", GATHER, 1, 8), 0);
    assert_eq!(early("MPI_Bcast", BCAST, 1, 0), 0);
    assert_eq!(early("MPI_Gather", GATHER, 0, 0), 0);
    assert_eq!(early("MPI_Neighbor_allgather", ALLREDUCE, 0, 8), 0);
    assert_eq!(diagnostics(&one_collective("MPI_Bcast", BCAST, 1, 8, 22)), [("collective_left_early", 1)]);
}

#[test]
fn contradictions_are_summed_over_messages_and_collectives() {
    let mut run = Simulation::new(2, 0);
    run.message(0, 1, 8);
    run.spend(1, "work", 500);
    run.allreduce();
    let trace = loaded(&skewed(&run.finish(), &[0], 5000));
    assert_eq!(trace.contradictions(), Contradictions { count: 2, total: 4000 + 3500, largest: 4000 });
}

#[test]
fn half_of_the_lanes_days_later_are_reported_as_another_clock() {
    let mut archive = Archive::mpi(4, 4);
    for rank in 0..4 {
        archive.call(rank, "step", 0..100 * MS, &[]);
    }
    let trace = loaded(&skewed(&archive, &[2, 3], 3 * 86_400_000 * MS));
    let found = trace.diagnostics.iter().find(|found| found.kind == Diagnostic::WildTimestamp).unwrap();
    assert_eq!(Vec::from_iter(found.places.iter().map(|place| place.lane)), [Some(LaneId(2)), Some(LaneId(3))]);
    assert!(found.places[0].detail.contains("clock"));
}
