use model::query::{Buckets, Cell};
use model::{Filter, Idx, LaneId, MapItems, Tick};
use synthetic::{Archive, tangle};

use super::*;
use crate::calls::displayed_call;
use crate::sums::profile;
use crate::testing::{filtered, function, loaded, periodic, plain_lanes, random_span, scope_of, span, stretches};

#[test]
fn a_bucket_shows_the_function_with_the_most_time() {
    let mut random = fastrand::Rng::with_seed(3);
    for archive in [tangle(1, 6000), periodic()] {
        let scope = scope_of(&archive);
        let run = scope.trace.clock.run;
        let plain = &plain_lanes(&archive, &scope.trace)[0];
        let one_class = scope.trace.functions.map(|_| 1);
        for wanted in [3, 40, 300] {
            let buckets = Buckets::new(run.start, random_span(&mut random, run), wanted);
            let cells = strip(&scope, &WeightedLane::each(&[LaneId(0)]), None, &buckets, &one_class).unwrap();
            for (bucket, cell) in cells.into_iter().enumerate() {
                let window = buckets.span(bucket..bucket + 1);
                let mut ticks_of = [0; 5];
                for stretch in stretches(plain, window) {
                    if let Some(innermost) = stretch.open.last() {
                        ticks_of[innermost.region as usize] += stretch.ticks;
                    }
                }
                let busy = 255.0 * ticks_of.iter().sum::<u64>() as f64 / window.ticks() as f64;
                assert!((f64::from(cell.shares[0]) - busy).abs() <= 0.51, "{cell:?} for {ticks_of:?}");
                assert_eq!(Some(&ticks_of[cell.functions[0].index()]), ticks_of.iter().max());
            }
        }
    }
}

#[test]
fn panning_keeps_the_bucket_edges() {
    let edges = |start| {
        let buckets = Buckets::new(Tick(5), span(start, start + 1000), 300);
        assert!(buckets.whole().start <= Tick(start) && buckets.whole().end >= Tick(start + 1000));
        let all = (0..buckets.count()).map(|bucket| buckets.span(bucket..bucket + 1));
        all.filter(|bucket| span(900, 1000).contains(bucket.start)).collect::<Vec<_>>()
    };
    assert_eq!(edges(100), edges(777));
}

#[test]
fn a_hidden_function_shows_its_caller_and_an_emphasised_one_stays_visible() {
    let mut archive = Archive::mpi(1, 1);
    archive.enter(0, 0, "main");
    archive.call(0, "solve", 1..1000, &[]);
    archive.leave(0, 1000, "main");
    let trace = loaded(&archive);
    let main = function(&trace, "main");
    let solve = function(&trace, "solve");
    let buckets = Buckets::new(Tick(0), trace.clock.run, 1);

    let without = filtered(&trace, Filter { hidden_functions: [solve].into(), ..Filter::default() });
    let cells =
        strip(&without, &WeightedLane::each(&[LaneId(0)]), None, &buckets, &trace.functions.map(|_| 1)).unwrap();
    assert_eq!(cells[0].filled_by(), Some(main));
    assert_eq!(displayed_call(&without, LaneId(0), None, Tick(500)).unwrap().span, span(0, 1000));
    let profiled: Vec<_> = profile(&without, trace.clock.run).unwrap().iter().map(|row| row.function).collect();
    assert_eq!(profiled, [main]);

    let with = filtered(&trace, Filter::default());
    let cells =
        strip(&with, &WeightedLane::each(&[LaneId(0)]), None, &buckets, &classes(&with, &[main].into())).unwrap();
    assert_eq!(cells[0].functions[0], main);
    assert_eq!(cells[0].shares, [102, 153, 0]);
}

#[test]
fn a_dense_lanes_buckets_share_cells_that_stay_in_place_when_panning() {
    let mut archive = Archive::mpi(1, 1);
    for nth in 0..4000 {
        archive.call(0, if nth / 400 % 2 == 0 { "a" } else { "b" }, nth..nth + 1, &[]);
    }
    let scope = scope_of(&archive);
    let one_class = scope.trace.functions.map(|_| 1);
    for first in [0, 1] {
        let buckets = Buckets::new(Tick(0), span(200 * first, 200 * first + 3000), 15);
        let lanes = WeightedLane::each(&[LaneId(0)]);
        assert!(is_dense(&scope, &lanes, &buckets));
        let pairs = strip(&scope, &lanes, None, &buckets.paired(), &one_class).unwrap();
        let cells: Vec<_> = (0..buckets.count()).map(|bucket| pairs[buckets.pair_of(bucket)]).collect();
        let names: String = cells.iter().map(|cell| &*scope.trace.functions[cell.functions[0]].name).collect();
        assert_eq!(names, "aabbaabbaabbaabb"[first as usize..][..15]);
    }
}

#[test]
fn noting_changes_gives_what_a_sweep_gives() {
    let mut random = fastrand::Rng::with_seed(8);
    let scope = scope_of(&tangle(3, 3000));
    let run = scope.trace.clock.run;
    let class_of = classes(&scope, &Default::default());
    for level in [None, Some(1), Some(2)].repeat(10) {
        let buckets = Buckets::new(run.start, random_span(&mut random, run), random.usize(200..900)).paired();
        let lanes = (0..4).map(|lane| WeightedLane { lane: LaneId(lane), weight: random.u32(1..9) });
        let lanes: Vec<_> =
            lanes.map(|lane| displayed::DisplayedCalls::new(&scope, lane, level, buckets.whole())).collect();
        let columns = changes::Columns::new(&lanes, &buckets, class_of.len()).unwrap();
        let shares = |cells: Vec<Cell>| Vec::from_iter(cells.iter().map(|cell| [cell.shares, cell.leads]));
        let noted = columns.cells(&lanes, &buckets, &class_of, &scope.cancel).unwrap();
        assert_eq!(shares(noted), shares(sweep::swept(&scope, &lanes, &buckets, &class_of).unwrap()));
    }
}
