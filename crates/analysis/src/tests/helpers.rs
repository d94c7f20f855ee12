use std::ops::Range;

use model::{Cancel, Progress, Span, Tick};
use store::Trace;
use synthetic::Record::{CollectiveBegin, CollectiveEnd, Recv, Send};
use synthetic::{Archive, Collective, Envelope, WORLD};

use crate::Analysis;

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
