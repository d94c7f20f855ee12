//! The built-in example: a made-up MPI + OpenMP solver on a 2 x 4 grid of ranks, of which one is slow.

use crate::Record::*;
use crate::{ALLREDUCE, Archive, BARRIER, BCAST, Collective, Envelope, UNDEFINED, WORLD};

const RANKS: usize = 8;
const COLUMNS: usize = 4;
const SLOW_RANK: usize = 5;
const STEPS: u64 = 8;
const MICROSECOND: u64 = 1000;
const LATENCY: u64 = 220 * MICROSECOND;
/// The time between two records that follow each other at once.
const GAP: u64 = 4 * MICROSECOND;

/// Each rank has a master thread, whose location is the rank, and one worker, `RANKS` further on.
struct Run {
    archive: Archive,
    now: [u64; RANKS],
    random: fastrand::Rng,
}

pub fn example() -> Archive {
    let mut run = Run { archive: Archive::mpi(RANKS as u32, 4), now: [0; RANKS], random: fastrand::Rng::with_seed(7) };
    run.archive.creator = "tracelane's example generator (synthetic)".into();
    for rank in 0..RANKS {
        run.archive.add_thread(rank as u32, "OMP thread 1");
    }
    let everyone: Vec<usize> = (0..RANKS).collect();
    let rows = [("north_row", [0, 1, 2, 3]), ("south_row", [4, 5, 6, 7])];
    let rows = rows.map(|(name, ranks)| (run.archive.add_comm(name, &ranks), ranks.map(|rank| rank as usize)));
    let writers = run.archive.add_comm("writers", &[0, COLUMNS as u64]);

    run.on_all(|run, rank| {
        run.enter(rank, "main");
        run.work(rank, "MPI_Init", 1500);
    });
    run.work(0, "read_mesh", 2000);
    run.collective("MPI_Bcast", Collective { operation: BCAST, comm: WORLD, root: 0, bytes: 4 << 20 }, &everyone);
    for step in 0..STEPS {
        run.on_all(|run, rank| {
            run.enter(rank, "timestep");
            run.relax(rank);
        });
        for (comm, ranks) in rows {
            run.exchange_halos(comm, ranks, step);
        }
        run.on_all(|run, rank| run.work(rank, "residual", 900));
        let reduce = |comm| Collective { operation: ALLREDUCE, comm, root: UNDEFINED, bytes: 8 };
        if step % 2 == 1 {
            run.collective("MPI_Allreduce", reduce(WORLD), &everyone);
        } else {
            for (comm, ranks) in rows {
                run.collective("MPI_Allreduce", reduce(comm), &ranks);
            }
        }
        run.on_all(|run, rank| run.leave(rank, "timestep"));
        if step % 4 == 3 {
            run.checkpoint(writers);
        }
    }
    run.collective("MPI_Barrier", Collective { operation: BARRIER, comm: WORLD, root: UNDEFINED, bytes: 0 }, &everyone);
    run.on_all(|run, rank| {
        run.work(rank, "MPI_Finalize", 700);
        run.leave(rank, "main");
    });
    run.archive
}

impl Run {
    fn on_all(&mut self, act: impl Fn(&mut Run, usize)) {
        for rank in 0..RANKS {
            act(self, rank);
        }
    }

    fn advance(&mut self, rank: usize, by: u64) -> u64 {
        self.now[rank] += by;
        self.now[rank]
    }

    fn enter(&mut self, rank: usize, name: &str) {
        let time = self.advance(rank, GAP);
        self.archive.enter(rank, time, name);
    }

    fn leave(&mut self, rank: usize, name: &str) {
        let time = self.advance(rank, GAP);
        self.archive.leave(rank, time, name);
    }

    fn record(&mut self, rank: usize, record: crate::Record) -> u64 {
        let time = self.advance(rank, GAP);
        self.archive.record(rank, time, record);
        time
    }

    fn about(&mut self, microseconds: u64) -> u64 {
        microseconds * self.random.u64(920..1080)
    }

    fn work(&mut self, rank: usize, name: &str, microseconds: u64) {
        self.enter(rank, name);
        self.now[rank] += self.about(microseconds);
        self.leave(rank, name);
    }

    fn wait_until(&mut self, rank: usize, time: u64) {
        self.now[rank] = self.now[rank].max(time);
    }

    fn relax(&mut self, rank: usize) {
        let cost = if rank == SLOW_RANK { 6400 } else { 4000 };
        let start = self.now[rank] + GAP;
        let master_done = start + self.about(cost);
        let worker_done = start + self.about(cost * 9 / 10);
        let join = master_done.max(worker_done) + 60 * MICROSECOND;
        for (location, done) in [(rank, master_done), (RANKS + rank, worker_done)] {
            self.archive.enter(location, start, "!$omp parallel");
            self.archive.call(location, "relax_grid", start + GAP..done, &[]);
            self.archive.call(location, "!$omp implicit barrier", done + GAP..join, &[]);
            self.archive.leave(location, join + GAP, "!$omp parallel");
        }
        self.now[rank] = join + GAP;
    }

    fn exchange_halos(&mut self, comm: u32, ranks: [usize; COLUMNS], step: u64) {
        let neighbours = |column: usize| (0..COLUMNS).filter(move |other| other.abs_diff(column) == 1);
        let halo = |peer: usize| Envelope { peer: peer as u32, comm, tag: step as u32, bytes: 64 << 10 };
        let receive_request = |peer: usize| peer as u64;
        let send_request = |peer: usize| (COLUMNS + peer) as u64;
        let mut sent = [[0; COLUMNS]; COLUMNS];
        for (column, rank) in ranks.into_iter().enumerate() {
            self.enter(rank, "exchange_halos");
            for peer in neighbours(column) {
                self.enter(rank, "MPI_Irecv");
                self.record(rank, IrecvRequest(receive_request(peer)));
                self.leave(rank, "MPI_Irecv");
                self.work(rank, "pack_halo", 180);
                self.enter(rank, "MPI_Isend");
                sent[column][peer] = self.record(rank, Isend(halo(peer), send_request(peer)));
                self.leave(rank, "MPI_Isend");
            }
        }
        for (column, rank) in ranks.into_iter().enumerate() {
            self.enter(rank, "MPI_Waitall");
            for peer in neighbours(column) {
                self.wait_until(rank, sent[peer][column] + LATENCY);
                self.record(rank, Irecv(halo(peer), receive_request(peer)));
                self.record(rank, IsendComplete(send_request(peer)));
            }
            self.leave(rank, "MPI_Waitall");
            self.leave(rank, "exchange_halos");
        }
    }

    fn collective(&mut self, name: &str, collective: Collective, ranks: &[usize]) {
        let mut latest = 0;
        for &rank in ranks {
            self.enter(rank, name);
            latest = latest.max(self.record(rank, CollectiveBegin));
        }
        for &rank in ranks {
            self.wait_until(rank, latest + LATENCY);
            self.record(rank, CollectiveEnd(collective));
            self.leave(rank, name);
        }
    }

    /// The south row's first rank hands its part to rank 0, which writes both.
    fn checkpoint(&mut self, writers: u32) {
        let part = |peer| Envelope { peer, comm: writers, tag: 99, bytes: 16 << 20 };
        self.enter(COLUMNS, "MPI_Send");
        let sent = self.record(COLUMNS, Send(part(0)));
        self.now[COLUMNS] += 2 * LATENCY;
        self.leave(COLUMNS, "MPI_Send");
        self.enter(0, "MPI_Recv");
        self.wait_until(0, sent + 4 * LATENCY);
        self.record(0, Recv(part(1)));
        self.leave(0, "MPI_Recv");
        self.work(0, "fwrite", 1200);
    }
}
