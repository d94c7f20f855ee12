//! Plays an MPI program call by call, so that its times are causally right. Tests plant faults in it.

use crate::Record::*;
use crate::{ALLREDUCE, Archive, Collective, Envelope, UNDEFINED, WORLD};

/// The ticks that a message takes.
const LATENCY: u64 = 1000;

pub struct Simulation {
    pub archive: Archive,
    pub now: Vec<u64>,
    pub random: fastrand::Rng,
}

impl Simulation {
    pub fn new(ranks: usize, seed: u64) -> Self {
        let mut run = Simulation {
            archive: Archive::mpi(ranks as u32, 8),
            now: vec![0; ranks],
            random: fastrand::Rng::with_seed(seed),
        };
        for rank in 0..ranks {
            run.archive.enter(rank, 0, "main");
            run.spend(rank, "MPI_Init", 5_000_000);
        }
        run
    }

    pub fn spend(&mut self, rank: usize, name: &str, ticks: u64) {
        self.archive.call(rank, name, self.now[rank]..self.now[rank] + ticks, &[]);
        self.now[rank] += ticks;
    }

    /// Like [`Self::spend`], give or take 3%.
    pub fn compute(&mut self, rank: usize, name: &str, ticks: u64) {
        let jittered = ticks * self.random.u64(970..=1030) / 1000;
        self.spend(rank, name, jittered);
    }

    pub fn message(&mut self, from: usize, to: usize, bytes: u64) {
        self.send_and_receive(from, to, bytes, false);
    }

    /// The send returns only once its receive has begun.
    pub fn synchronous_message(&mut self, from: usize, to: usize, bytes: u64) {
        self.send_and_receive(from, to, bytes, true);
    }

    fn send_and_receive(&mut self, from: usize, to: usize, bytes: u64, is_synchronous: bool) {
        let envelope = |peer: usize| Envelope { peer: peer as u32, comm: WORLD, tag: 0, bytes };
        let sent = self.now[from];
        let posted = self.now[to];
        let arrived = sent.max(posted) + LATENCY;
        self.now[from] = if is_synchronous { arrived } else { sent + LATENCY };
        self.now[to] = arrived;
        self.archive.call(from, "MPI_Send", sent..self.now[from], &[(sent, Send(envelope(to)))]);
        self.archive.call(to, "MPI_Recv", posted..arrived, &[(arrived, Recv(envelope(from)))]);
    }

    pub fn allreduce(&mut self) {
        let end = self.now.iter().max().unwrap_or(&0) + LATENCY;
        let record = CollectiveEnd(Collective { operation: ALLREDUCE, comm: WORLD, root: UNDEFINED, bytes: 8 });
        for rank in 0..self.now.len() {
            let start = std::mem::replace(&mut self.now[rank], end);
            self.archive.call(rank, "MPI_Allreduce", start..end, &[(start, CollectiveBegin), (end, record)]);
        }
    }

    /// One parallel region, in which each of `threads` works for its `ticks`. The first is the rank's main thread.
    pub fn parallel(&mut self, threads: &[usize], ticks: &[u64]) {
        let rank = threads[0];
        let start = self.now[rank];
        let end = start + ticks.iter().map(|ticks| ticks + 10).max().unwrap_or(0);
        for (&location, ticks) in threads.iter().zip(ticks) {
            self.archive.enter(location, start, "!$omp parallel");
            self.archive.call(location, "loop", start..start + ticks, &[]);
            self.archive.call(location, "!$omp implicit barrier", start + ticks..end, &[]);
            self.archive.leave(location, end, "!$omp parallel");
        }
        self.now[rank] = end;
    }

    /// Launches a kernel on `stream`, and waits for it.
    pub fn kernel(&mut self, rank: usize, stream: usize, ticks: u64) {
        self.archive.locations[stream].accelerator = true;
        self.archive.call(stream, "kernel", self.now[rank] + 50..self.now[rank] + 50 + ticks, &[]);
        self.spend(rank, "cudaDeviceSynchronize", ticks + 100);
    }

    pub fn finish(mut self) -> Archive {
        let end = self.now.iter().max().unwrap_or(&0) + 2_000_000;
        for rank in 0..self.now.len() {
            self.spend(rank, "MPI_Finalize", end - self.now[rank]);
            self.archive.leave(rank, end, "main");
        }
        self.archive
    }
}
