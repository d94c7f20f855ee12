//! A small archive with a little of everything but messages.

use crate::Record::*;
use crate::{Archive, COMM_GROUP, COMM_LOCATIONS, Counter, File, HIP, Marker, Process, WORLD};

/// Over 1000 ns. The locations are 0 and 1, the two ranks; 2, rank 0's worker; 3, its GPU stream; and 4, a power meter.
pub fn medley() -> Archive {
    let mut archive = Archive::mpi(2, 1);
    archive.processes.push(Process { id: 7, name: "GPU 0".into(), node: 1, creator: Some(0) });
    let worker = archive.add_thread(0, "Worker");
    let stream = archive.add_thread(7, "Stream 1");
    let meter = archive.add_thread(0, "Meter");
    archive.locations[stream].accelerator = true;
    let gpu_groups = [archive.add_group(COMM_LOCATIONS, &[0, stream as u64]), archive.add_group(COMM_GROUP, &[0, 1])];
    for group in gpu_groups {
        archive.groups[group as usize].paradigm = HIP;
    }
    archive.windows = vec![WORLD, archive.add_comm_on("GPU", gpu_groups[1], None)];
    let counter = |name: &str, unit: &str, mode, exponent, node| Counter {
        name: name.into(),
        unit: unit.into(),
        mode,
        exponent,
        node,
    };
    archive.counters = vec![
        counter("cycles", "#", 0, 0, None),
        counter("instructions", "#", 0, 0, None),
        counter("node/power", "W", 0x31, -3, Some(1)),
    ];
    archive.files = vec![File { name: "/data/out.h5", io_paradigm: "MPI-IO" }];
    archive.markers = vec![Marker { time: 500, text: "half way".into() }];
    let counts = |time, cycles, instructions| [(time, Metric(0, cycles)), (time, Metric(1, instructions))];

    archive.record(0, 0, ProgramBegin { arguments: 1 });
    archive.locations[0].records.extend(counts(0, 0.0, 0.0));
    archive.enter(0, 0, "main");
    archive.locations[0].records.extend(counts(100, 300.0, 150.0));
    let team = [
        (100, Fork { threads: 2 }),
        (105, TeamBegin { team: 9 }),
        (110, TaskCreate { team: 9, creator: 0, generation: 1 }),
    ];
    archive.call(
        0,
        "solve",
        100..300,
        &[
            &team[..],
            &[(120, Parameter { parameter: 0, value: -4 }), (290, TeamEnd { team: 9 }), (295, Join)],
            &counts(300, 700.0, 950.0),
        ]
        .concat(),
    );
    archive.call(0, "MPI_Put", 310..320, &[(315, Put { window: 0, target: 1, bytes: 4096, id: 1 })]);
    archive.call(0, "MPI_Get", 330..340, &[(335, Get { window: 0, target: 1, bytes: 512, id: 1 })]);
    archive.call(
        0,
        "MPI_Win_fence",
        350..420,
        &[(355, WindowBegin), (415, TransferComplete { window: 0, id: 1 }), (418, WindowBarrier { window: 0 })],
    );
    archive.call(0, "hipDeviceSynchronize", 600..800, &[]);
    archive.leave(0, 1000, "main");
    archive.record(0, 1000, ProgramEnd { status: 3 });

    archive.call(1, "MPI_Win_fence", 200..420, &[(205, WindowBegin), (418, WindowBarrier { window: 0 })]);
    let atomic = [
        (455, Atomic { window: 0, target: 0, sent: 8, received: 8, id: 1 }),
        (480, TransferComplete { window: 0, id: 1 }),
    ];
    archive.call(1, "MPI_Win_lock", 430..440, &[(435, LockWindow { window: 0, target: 0, lock: 0 })]);
    archive.call(1, "MPI_Fetch_and_op", 450..485, &atomic);
    archive.record(1, 490, ReleaseWindow { window: 0, target: 0, lock: 0 });
    archive.call(1, "shmem_quiet", 500..530, &[]);
    archive.call(
        1,
        "fwrite",
        600..900,
        &[
            (610, IoBegin { handle: 0, mode: 1, bytes: 9000, id: 5 }),
            (860, IoComplete { handle: 0, bytes: 8000, id: 5 }),
        ],
    );

    archive.locations[worker].records = vec![
        (20, ThreadBegin { contingent: 8, sequence: 1 }),
        (115, TeamBegin { team: 9 }),
        (130, TaskSwitch { team: 9, creator: 0, generation: 1 }),
        (150, Acquire { lock: 2 }),
        (170, Release { lock: 2 }),
        (230, TaskSwitch { team: 9, creator: 1, generation: 0 }),
        (280, TeamEnd { team: 9 }),
    ];
    archive.locations[0].records.insert(4, (10, ThreadCreate { contingent: 8, sequence: 1 }));

    archive.locations[stream].records = vec![
        (500, Get { window: 1, target: 0, bytes: 1 << 20, id: 42 }),
        (600, TransferComplete { window: 1, id: 42 }),
    ];
    archive.enter(stream, 600, "gemm");
    archive.enter(stream, 650, "pack");
    archive.leave(stream, 700, "gemm");
    archive.leave(stream, 750, "pack");
    archive.locations[stream].records.extend([
        (750, Put { window: 1, target: 0, bytes: 64, id: 42 }),
        (790, TransferComplete { window: 1, id: 42 }),
    ]);

    let watts = [(0, 100e3), (400, f64::NAN), (500, 900e3), (501, 200e3)];
    archive.locations[meter].records = watts.map(|(time, milliwatts)| (time, Metric(2, milliwatts))).into();
    archive
}
