//! The job as the working threads see it. They leave all calls of MPI to the main thread.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};

use engine::Ranks;

pub enum Order {
    Exchange { outgoing: Vec<Vec<u8>>, answer: Sender<Vec<Vec<u8>>> },
    Reserve { bytes: u64, answer: Sender<u64> },
}

pub struct MpiRanks {
    pub rank: usize,
    pub count: usize,
    pub on_this_machine: usize,
    pub orders: Sender<Order>,
    pub sent_bytes: AtomicU64,
}

impl MpiRanks {
    fn ask<T>(&self, order: impl FnOnce(Sender<T>) -> Order) -> T {
        let (answer, answered) = mpsc::channel();
        _ = self.orders.send(order(answer));
        answered.recv().expect("the main thread serves until the work has ended")
    }

    pub fn exchanged_by_all(&self) -> u64 {
        let counts = self.exchange(vec![self.sent_bytes.load(Relaxed).to_le_bytes().into(); self.count]);
        counts.into_iter().filter_map(|bytes| bytes.try_into().ok()).map(u64::from_le_bytes).sum()
    }
}

impl Ranks for MpiRanks {
    fn rank(&self) -> usize {
        self.rank
    }

    fn count(&self) -> usize {
        self.count
    }

    fn exchange(&self, outgoing: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
        self.sent_bytes.fetch_add(outgoing.iter().map(|bytes| bytes.len() as u64).sum(), Relaxed);
        self.ask(|answer| Order::Exchange { outgoing, answer })
    }

    fn reserve(&self, bytes: u64) -> u64 {
        self.ask(|answer| Order::Reserve { bytes, answer })
    }

    fn are_on_one_machine(&self) -> bool {
        self.on_this_machine == self.count
    }

    fn keep_to_share(&self, input_bytes: u64, folder: &Path) -> io::Result<()> {
        /// What `tracelane index` holds at most, for the benchmark's stencil.
        const INPUT_BYTES_FOR_EACH: u64 = 4;
        /// MPI's own memory and the small allocations, which cannot go to the file.
        const FIXED: u64 = 128 << 20;
        const LEAST: u64 = 16 << 20;
        platform::scratch::beyond((input_bytes / INPUT_BYTES_FOR_EACH).saturating_sub(FIXED).max(LEAST), folder)
    }
}
