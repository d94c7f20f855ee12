use std::ops::Range;

use model::{Cancel, IndexVec, LaneId, Progress, Span, Tick};
use store::Trace;
use synthetic::Record::{CollectiveBegin, CollectiveEnd, Recv, Send};
use synthetic::{Archive, Collective, Envelope, Simulation, WORLD};

use crate::{Analysis, Blamed, Wait, Weighed, blame_by_lane, least_own_costs};

pub fn loaded(archive: &Archive) -> Trace {
    let folder = tempfile::tempdir().unwrap();
    let anchor = archive.write(&folder.path().join("run")).unwrap();
    otf2::load(&anchor, &Progress::default(), &Default::default()).unwrap()
}

pub fn analysed(trace: &Trace) -> Analysis {
    Analysis::new(trace, &Default::default(), &Cancel::default()).unwrap()
}

pub fn span(start: u64, end: u64) -> Span {
    Span { start: Tick(start), end: Tick(end) }
}

pub fn to(peer: u32) -> Envelope {
    Envelope { peer, comm: WORLD, tag: 0, bytes: 8 }
}

pub fn send(archive: &mut Archive, from: usize, peer: u32, time: Range<u64>) {
    archive.call(from, "MPI_Send", time.clone(), &[(time.start, Send(to(peer)))]);
}

pub fn receive(archive: &mut Archive, on: usize, peer: u32, time: Range<u64>) {
    archive.call(on, "MPI_Recv", time.clone(), &[(time.end, Recv(to(peer)))]);
}

pub fn collective(archive: &mut Archive, rank: usize, operation: Collective, time: Range<u64>) {
    archive.call(
        rank,
        "MPI_Some",
        time.clone(),
        &[(time.start, CollectiveBegin), (time.end, CollectiveEnd(operation))],
    );
}

/// Each as `lane kind start..end for cause`.
pub fn waits_of(archive: &Archive) -> Vec<String> {
    let mut all = Vec::new();
    for (lane, analysed) in analysed(&loaded(archive)).lanes.iter_enumerated() {
        for wait in &analysed.waits.all {
            let Span { start, end } = wait.span;
            all.push(format!("{} {} {}..{} for {}", lane.0, wait.kind().key(), start.0, end.0, wait.cause.0));
        }
    }
    all
}

/// Four ranks of which the first has two threads. With `has_bystander`, a thread works beside them all the time.
pub fn hybrid_run(seed: u64, has_bystander: bool) -> Archive {
    let mut run = Simulation::new(4, seed);
    let worker = run.archive.add_thread(0, "Worker");
    for _ in 0..60 {
        let ticks = [(); 6].map(|()| run.random.u64(2000..9000));
        run.parallel(&[0, worker], &ticks[4..]);
        for (rank, &ticks) in ticks[..4].iter().enumerate() {
            run.spend(rank, "work", ticks);
            run.message(rank, (rank + 1) % 4, 8);
        }
        run.allreduce();
    }
    if has_bystander {
        let bystander = run.archive.add_thread(1, "Bystander");
        run.archive.call(bystander, "other work", 0..run.now[1], &[]);
    }
    run.finish()
}

pub fn by_length(_: LaneId, wait: &Wait) -> Weighed {
    Weighed { ticks: wait.span.ticks() as f64, weighted: 0.0 }
}

pub fn blamed(trace: &Trace, analysis: &Analysis) -> IndexVec<LaneId, Vec<Blamed>> {
    let cancel = Cancel::default();
    let (costs, tallies) = analysis.costs(0..analysis.period_count(), by_length, &cancel).unwrap();
    blame_by_lane(trace, costs.blame(trace, analysis, &least_own_costs(&tallies), &cancel).unwrap())
}
