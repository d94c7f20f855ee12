//! What takes little of the time gets little ink, and what is not chosen gets none.

use model::{Colour, CommId, Filter, LinkKind};
use scene::{Command, Picture, Shape, Theme};
use synthetic::Record::{Acquire, CollectiveBegin, CollectiveEnd, Recv, Release, Send};
use synthetic::{ALLREDUCE, Archive, Collective, Envelope, UNDEFINED, WORLD};

use crate::fixture::Fixture;

fn pixels(picture: &Picture) -> &[Colour] {
    let Shape::Image(_, image) = &picture.lanes.shapes[0] else { panic!("the lanes come first") };
    &image.pixels
}

/// How far all pixels are from those of `plain`, summed.
fn ink(picture: &Picture, plain: &Picture) -> f64 {
    let distance = |(Colour(one), Colour(other)): (&Colour, &Colour)| {
        one.iter().zip(other).map(|(&one, &other)| f64::from(one.abs_diff(other))).sum::<f64>()
    };
    pixels(picture).iter().zip(pixels(plain)).map(distance).sum()
}

/// Ten locks in each pixel, held for so many of each 1000 ticks.
fn locking(held: Option<u64>) -> Picture {
    let mut archive = Archive::mpi(1, 1);
    let starts = (0..10_000).map(|nth| nth * 1000);
    let locks = starts.filter_map(|start| Some([(start, Acquire { lock: 1 }), (start + held?, Release { lock: 1 })]));
    archive.call(0, "work", 0..10_000_000, &locks.flatten().collect::<Vec<_>>());
    Fixture::of(&archive).picture()
}

#[test]
fn locks_get_ink_in_proportion_to_their_time() {
    let plain = locking(None);
    let [brief, half, whole] = [1, 500, 999].map(|held| ink(&locking(Some(held)), &plain));
    assert!(brief < 0.03 * whole, "{brief} of {whole}");
    assert!((0.4..0.6).contains(&(half / whole)), "{half} of {whole}");
}

#[test]
fn calls_on_other_communicators_lose_their_colour() {
    let mut archive = Archive::mpi(2, 2);
    let pair = archive.add_comm("pair", &[0, 1]);
    for rank in 0..2 {
        for (comm, time) in [(WORLD, 0..400), (pair, 500..1000)] {
            let end = CollectiveEnd(Collective { operation: ALLREDUCE, comm, root: UNDEFINED, bytes: 8 });
            archive.call(rank, "MPI_Allreduce", time.clone(), &[(time.start, CollectiveBegin), (time.end, end)]);
        }
    }
    let mut run = Fixture::of(&archive);
    let colour = run.view.paint().colour_of[run.function("MPI_Allreduce")];
    run.view.apply(Command::Filter(Filter { comms: [CommId(pair)].into(), ..Filter::default() }));
    let picture = run.picture();
    let line = &pixels(&picture)[5000..6000];
    assert_eq!(line[700], colour);
    assert!(line[200] != colour && line[200] != Theme::LIGHT.idle);
}

#[test]
fn arrows_fold_where_they_crowd_and_stay_where_they_do_not() {
    let mut archive = Archive::mpi(2, 2);
    let envelope = |peer| Envelope { peer, comm: WORLD, tag: 0, bytes: 8 };
    let crowd = (0..90).map(|nth| nth * 10);
    for time in crowd.chain([5000, 7000, 9990]) {
        archive.call(0, "MPI_Send", time..time + 5, &[(time, Send(envelope(1)))]);
        archive.call(1, "MPI_Recv", time..time + 5, &[(time + 5, Recv(envelope(0)))]);
    }
    let picture = Fixture::of(&archive).picture();
    let arrows = picture.arrows.iter().map(|arrow| arrow.shape).filter(|arrow| arrow.kind != LinkKind::Thread);
    let (crowded, lone): (Vec<_>, Vec<_>) = arrows.partition(|arrow| arrow.from.x < 100.0);
    assert!(crowded.len() < 20 && lone.len() == 3, "{} and {}", crowded.len(), lone.len());
    assert!(picture.folding_note().unwrap().contains("messages"));
}
