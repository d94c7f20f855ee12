//! Shapes that the stencil hides. Each is measured at its full size and at a quarter of the events, to see what grows too fast.

use synthetic::Record::*;
use synthetic::{ALLREDUCE, Archive, BARRIER, Collective, Envelope, Region, UNDEFINED, WORLD};

use crate::timing::{flavoured_stencil, folder, medians, render, row, stencil};

fn with_functions(mut archive: Archive, functions: u32) -> Archive {
    archive.regions = (0..functions)
        .map(|id| Region { id, name: format!("function_{id}").into(), paradigm: 2, file: String::new(), line: 0 })
        .collect();
    archive
}

/// Chains of 200 calls, over and over.
fn deep_stacks(quarters: u32) -> Archive {
    let functions = 5000 * quarters;
    let mut archive = with_functions(Archive::mpi(8, 8), functions);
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

/// All ranks wait in one barrier for a rank that calls many functions.
fn one_late_rank(quarters: u32) -> Archive {
    let ranks = 250 * quarters;
    let functions = 25_000 * quarters;
    let mut archive = with_functions(Archive::mpi(ranks, 32), functions);
    archive.locations[0].records =
        (0..).step_by(50).zip((0..functions).flat_map(|id| [Enter(id), Leave(id)])).collect();
    let arrival = 100 * u64::from(functions);
    let end = CollectiveEnd(Collective { operation: BARRIER, comm: WORLD, root: UNDEFINED, bytes: 0 });
    for rank in 0..ranks as usize {
        let start = if rank == 0 { arrival } else { rank as u64 };
        archive.call(rank, "MPI_Barrier", start..arrival + 50, &[(start, CollectiveBegin), (arrival + 50, end)]);
    }
    archive
}

/// Different calls that are all open at once, and end first in, first out.
fn overlapping(quarters: u32) -> Archive {
    let calls = 7500 * quarters;
    let mut archive = with_functions(Archive::mpi(1, 1), calls);
    archive.locations[0].records = (0..).step_by(50).zip((0..calls).map(Enter).chain((0..calls).map(Leave))).collect();
    archive
}

fn recursion(quarters: u32) -> Archive {
    let depth = 50_000 * quarters as usize;
    let mut archive = with_functions(Archive::mpi(1, 1), 1);
    archive.locations[0].records =
        (0..).step_by(50).zip([vec![Enter(0); depth], vec![Leave(0); depth]].concat()).collect();
    archive
}

fn synthetic(name: &str, archive: impl FnOnce() -> Archive) {
    if !folder().join(name).join("traces.otf2").exists() {
        archive().write(&folder().join(name)).unwrap();
    }
}

struct Shape {
    what: &'static str,
    /// Writes so many quarters of it under a name.
    write: fn(&str, u32),
    command: fn(&str) -> String,
}

const SHAPES: [Shape; 8] = [
    Shape {
        what: "One location of 20M events",
        write: |name, quarters| _ = stencil(name, 1, 100_000 * u64::from(quarters)),
        command: render,
    },
    Shape {
        what: "20,000 functions, 200 deep",
        write: |name, quarters| synthetic(name, || deep_stacks(quarters)),
        command: render,
    },
    Shape {
        what: "All-to-all on 1,024 ranks",
        write: |name, quarters| synthetic(name, || all_to_all(quarters)),
        command: render,
    },
    Shape {
        what: "10,000 communicators",
        write: |name, quarters| synthetic(name, || communicators(quarters)),
        command: render,
    },
    Shape {
        what: "100,000 locations, 1,024 open files",
        write: |name, quarters| _ = stencil(name, 25_000 * u64::from(quarters), 1),
        command: render,
    },
    Shape {
        what: "Findings for 1,000 ranks that wait for one with 100,000 functions",
        write: |name, quarters| synthetic(name, || one_late_rank(quarters)),
        command: |name| format!("\"$0\" findings {name} --no-index"),
    },
    Shape {
        what: "30,000 overlapping calls",
        write: |name, quarters| synthetic(name, || overlapping(quarters)),
        command: render,
    },
    Shape {
        what: "Every call of a recursion 200,000 deep",
        write: |name, quarters| synthetic(name, || recursion(quarters)),
        command: |name| format!("\"$0\" export {name} -o calls.json --no-index"),
    },
];

fn one_location_on_all_cores() {
    for (name, steps, flavour) in [("shape-0-4", 400_000, ""), ("one-with-counters", 200_000, "counters")] {
        flavoured_stencil(name, 1, steps, flavour);
        let [one, all] = medians([format!("env RAYON_NUM_THREADS=1 {}", render(name)), render(name)]);
        let detail = format!("{:.2} s and {:.2} s", all.seconds, one.seconds);
        row(
            format!("One location's speed on all cores over that on one {flavour}").trim_end(),
            one.seconds / all.seconds,
            detail,
        );
    }
}

pub fn measure() {
    one_location_on_all_cores();
    for (number, Shape { what, write, command }) in SHAPES.into_iter().enumerate() {
        let [quarter, whole] = medians([1, 4].map(|quarters| {
            let name = format!("shape-{number}-{quarters}");
            write(&name, quarters);
            command(&name)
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
