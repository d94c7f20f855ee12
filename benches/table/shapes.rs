//! Shapes that the stencil hides. Each is measured at its full size and at a quarter of the events, to see what grows too fast.

use synthetic::Record::*;
use synthetic::{ALLREDUCE, Archive, Collective, Envelope, Region, UNDEFINED, WORLD};

use crate::timing::{folder, medians, render, row, stencil};

/// Chains of 200 calls, over and over.
fn deep_stacks(quarters: u32) -> Archive {
    let mut archive = Archive::mpi(8, 8);
    let functions = 5000 * quarters;
    archive.regions = (0..functions)
        .map(|id| Region { id, name: format!("function_{id}").into(), paradigm: 2, file: String::new(), line: 0 })
        .collect();
    let chains = (0..30 * functions / 200).map(|chain| chain * 200 % functions).map(|first| first..first + 200);
    let records: Vec<_> = (0..)
        .step_by(50)
        .zip(chains.flat_map(|chain| chain.clone().map(Enter).chain(chain.rev().map(Leave))))
        .collect();
    for location in &mut archive.locations {
        location.records = records.clone();
    }
    archive
}

fn all_to_all(quarters: u32) -> Archive {
    let ranks = 512 * quarters.isqrt();
    let mut archive = Archive::mpi(ranks, 32);
    let to = |peer| Envelope { peer, comm: WORLD, tag: 0, bytes: 64 };
    let records: Vec<_> =
        (1..).zip((0..ranks).map(|peer| Send(to(peer))).chain((0..ranks).map(|peer| Recv(to(peer))))).collect();
    for rank in 0..ranks as usize {
        archive.call(rank, "MPI_Alltoall", 0..3 * u64::from(ranks), &records);
    }
    archive
}

fn communicators(quarters: u32) -> Archive {
    let mut archive = Archive::mpi(64, 32);
    let everyone = Vec::from_iter(0..64);
    for time in (0..2500 * u64::from(quarters)).map(|nth| nth * 100) {
        let end = CollectiveEnd(Collective {
            operation: ALLREDUCE,
            comm: archive.add_comm("", &everyone),
            root: UNDEFINED,
            bytes: 8,
        });
        for rank in 0..64 {
            archive.call(rank, "MPI_Allreduce", time..time + 50, &[(time, CollectiveBegin), (time + 50, end)]);
        }
    }
    archive
}

fn synthetic(name: &str, archive: impl FnOnce() -> Archive) {
    if !folder().join(name).join("traces.otf2").exists() {
        archive().write(&folder().join(name)).unwrap();
    }
}

pub fn measure() {
    type Write = fn(&str, u32);
    let shapes: [(&str, Write); 5] = [
        ("One location of 20M events", |name, quarters| _ = stencil(name, 1, 100_000 * u64::from(quarters))),
        ("20,000 functions, 200 deep", |name, quarters| synthetic(name, || deep_stacks(quarters))),
        ("All-to-all on 1,024 ranks", |name, quarters| synthetic(name, || all_to_all(quarters))),
        ("10,000 communicators", |name, quarters| synthetic(name, || communicators(quarters))),
        ("100,000 locations, 1,024 open files", |name, quarters| _ = stencil(name, 25_000 * u64::from(quarters), 1)),
    ];
    for (number, (what, write)) in shapes.into_iter().enumerate() {
        let [quarter, whole] = medians([1, 4].map(|quarters| {
            let name = format!("shape-{number}-{quarters}");
            write(&name, quarters);
            render(&name)
        }));
        let detail = format!(
            "{:.2} s, {:.0} MB; memory {:.1} times",
            whole.seconds,
            whole.peak / 1e6,
            whole.peak / quarter.peak
        );
        row(&format!("{what}: time over that of a quarter"), whole.seconds / quarter.seconds, detail);
    }
}
