//! What holds for a whole analysis: the critical path, the replay, profiles and logical time.

use model::{CallPathId, Cancel, Cancelled, LaneId, MapItems, Span};
use store::Trace;
use synthetic::Record::Send;
use synthetic::{Archive, Simulation, example, tangle};

use super::helpers::*;
use crate::{Analysis, LogicalTime, Profile, Savings, Script, SpanSums, Weighed};

/// A share of all the time in a span of one lane.
fn saving(trace: &Trace, lane: LaneId, span: Span, share: f64) -> Savings {
    let mut saved = trace.lanes.map(|_| SpanSums::default());
    saved[lane].push(span, share * span.ticks() as f64);
    Savings::InSpans(saved)
}

fn gain(trace: &Trace, analysis: &Analysis, savings: &Savings, cancel: &Cancel) -> Result<f64, Cancelled> {
    Script { trace, analysis, savings, cancel }.gain(trace.clock.run)
}

#[test]
fn on_tangled_data_the_path_holds_no_waiting_and_steps_rise() {
    for seed in 0..20 {
        let trace = loaded(&tangle(seed, 3000));
        let analysis = analysed(&trace);
        assert!(analysis.path.is_sorted_by(|a, b| a.span.end <= b.span.start) && !analysis.path.is_empty());
        for stretch in &analysis.path {
            let waits = &analysis.lanes[stretch.lane].waits.all;
            assert!(waits.iter().all(|wait| wait.ticks_in(stretch.span) == 0), "seed {seed}");
        }
        for lane in &analysis.lanes {
            for [earlier, later] in lane.waits.all.array_windows() {
                let may_nest = earlier.kind().follows_scalasca() && later.kind().follows_scalasca();
                assert!(may_nest || earlier.span.end <= later.span.start, "seed {seed}");
            }
        }
        let steps = LogicalTime::new(&trace, &Cancel::default()).unwrap();
        assert!(steps.lanes.iter().all(|lane| lane.is_sorted_by(|a, b| a.step < b.step)));
    }
}

#[test]
fn the_critical_path_crosses_a_thread_that_has_messages_but_no_calls() {
    let mut archive = Archive::mpi(2, 2);
    let helper = archive.add_thread(0, "Helper");
    for time in [10, 50] {
        archive.record(helper, time, Send(to(1)));
    }
    receive(&mut archive, 1, 0, 11..12);
    receive(&mut archive, 1, 0, 20..60);
    let path = analysed(&loaded(&archive)).path;
    let stretches = Vec::from_iter(path.iter().map(|stretch| (stretch.lane.0, stretch.span)));
    assert_eq!(stretches, [(1, span(10, 50)), (2, span(50, 60))]);
}

#[test]
fn a_replay_that_saves_nothing_ends_as_recorded() {
    let trace = loaded(&example());
    let nothing = saving(&trace, LaneId(0), trace.clock.run, 0.0);
    assert_eq!(gain(&trace, &analysed(&trace), &nothing, &Cancel::default()), Ok(0.0));
}

#[test]
fn a_replay_gains_only_as_much_as_the_next_slowest_allows() {
    let mut run = Simulation::new(4, 0);
    let start = run.now[0];
    for (rank, ticks) in [1000, 9000, 6000, 2000].into_iter().enumerate() {
        run.spend(rank, "work", ticks);
    }
    run.allreduce();
    let trace = loaded(&run.finish());
    let analysis = analysed(&trace);
    let gain_of = |lane, share| {
        let saving = saving(&trace, LaneId(lane), span(start, start + 6000), share);
        gain(&trace, &analysis, &saving, &Cancel::default()).unwrap()
    };
    assert_eq!([gain_of(1, 0.25), gain_of(1, 1.0), gain_of(2, 1.0)], [1500.0, 3000.0, 0.0]);
}

#[test]
fn a_profile_agrees_with_a_plain_scan_however_many_waits_it_has() {
    let mut run = Simulation::new(2, 3);
    for step in 0..900 {
        run.compute(step % 2, "work", 5000);
        run.message(step % 2, 1 - step % 2, 8);
        run.compute(0, "more", 900);
        run.allreduce();
    }
    let trace = loaded(&run.finish());
    let analysis = analysed(&trace);
    let lane = LaneId(1);
    let calls = &trace.lanes[lane].calls;
    let mut profile = Profile::new(&trace, &analysis);
    let start = trace.clock.run.tick_at(0.41);
    for end in [0.42, 0.43, 0.9, 0.6].map(|share| trace.clock.run.tick_at(share)) {
        let window = Span { start, end };
        let mut plain = analysis.call_paths.nodes.map(|_| 0.0);
        for (entry, &[from, to]) in (1..).zip(Vec::from_iter(calls.ticks().iter()).array_windows()) {
            let stretch = Span::between(from, to).within(window);
            let waited: u64 = analysis.lanes[lane].waits.all.iter().map(|wait| wait.ticks_in(stretch)).sum();
            plain[analysis.call_paths.after(&trace, lane, entry)] += (stretch.ticks() - waited) as f64;
        }
        profile.measure(lane, window);
        assert_eq!(Vec::from_iter(plain.indices().map(|path: CallPathId| profile.ticks(path))), plain.raw);
    }
}

#[test]
fn periods_give_the_blame_that_the_whole_run_gives() {
    let mut most_periods = [0; 2];
    for seed in 0..20 {
        for (archive, most) in [hybrid_run(seed, seed % 2 == 0), tangle(seed, 3000)].iter().zip(&mut most_periods) {
            let trace = loaded(archive);
            let whole = analysed(&trace);
            let cut = Analysis::in_periods(&trace, 10, &Default::default(), &Cancel::default()).unwrap();
            assert_eq!(whole.period_count(), 1);
            *most = cut.period_count().max(*most);
            let [whole, cut] = [whole, cut].map(|analysis| blamed(&trace, &analysis).raw.concat());
            assert_eq!(whole.len(), cut.len(), "seed {seed}");
            for (whole, cut) in whole.iter().zip(cut) {
                let differences = [whole.cost.direct - cut.cost.direct, whole.cost.indirect - cut.cost.indirect];
                assert!(
                    whole.path == cut.path && differences.iter().all(|by| by.abs() < 1e-6),
                    "{whole:?} and {cut:?}"
                );
            }
        }
    }
    assert!(most_periods[0] > 10, "{most_periods:?}");
}

#[test]
fn cancelled_work_gives_nothing() {
    let trace = loaded(&example());
    let cancelled = Cancel::default();
    cancelled.set();
    assert!(Analysis::new(&trace, &Default::default(), &cancelled).is_err());
    assert!(LogicalTime::new(&trace, &cancelled).is_err());

    let analysis = analysed(&trace);
    let cancel = Cancel::default();
    let (costs, _) = analysis.costs(0..1, by_length, &cancel).unwrap();
    let slow_lane = LaneId(10);
    assert!(!blamed(&trace, &analysis)[slow_lane].is_empty());
    assert!(costs.blame(&trace, &analysis, &trace.lanes.map(|_| 0.0), &cancelled).is_err());
    let saving = saving(&trace, slow_lane, trace.clock.run, 0.1);
    assert_eq!(gain(&trace, &analysis, &saving, &cancelled), Err(Cancelled));

    let weigh_and_cancel = |_, _: &_| {
        cancel.set();
        Weighed::default()
    };
    assert!(analysis.costs(0..1, weigh_and_cancel, &cancel).is_err());
}

#[test]
fn steps_line_up_through_jitter_and_show_who_is_late() {
    let mut run = Simulation::new(4, 0);
    for _ in 0..3 {
        for rank in 0..4 {
            run.spend(rank, "compute", if rank == 2 { 9000 } else { 2000 });
        }
        for sender in [0, 2] {
            run.message(sender, sender + 1, 8);
        }
        run.allreduce();
    }
    let steps = LogicalTime::new(&loaded(&run.finish()), &Cancel::default()).unwrap();
    let of_lane =
        |lane| Vec::from_iter(steps.lanes[LaneId(lane)].iter().map(|stepped| (stepped.step, steps.lateness(stepped))));
    assert_eq!(of_lane(0)[2..4], [(3, 0), (5, 0)]);
    assert_eq!(of_lane(2)[2..4], [(3, 7000), (5, 7000)]);
    assert_eq!(of_lane(3)[2..4], [(4, 7000), (5, 7000)]);
}
