//! Carries out the working threads' orders through MPI.
//!
//! It polls and sleeps, since MPI's own waiting spins, and would take a core from the rank that is waited for.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use mpi::point_to_point::MatchedReceiveVec;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Source};
use mpi::{Rank, Tag};

use crate::ranks::{MpiRanks, Order};

const LEADER: Rank = 0;
const RESERVE: Tag = 0;
const RESERVED: Tag = 1;
/// Exchanges take turns with these, since a rank may be in the next one already.
const EXCHANGE: [Tag; 2] = [2, 3];
/// MPI counts in 32 bits. A shorter piece, which may be empty, is the last.
const PIECE_BYTES: usize = 1 << 20;
const SHORTEST_PAUSE: Duration = Duration::from_micros(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(1);

pub struct Post<'a> {
    world: &'a SimpleCommunicator,
    orders: Receiver<Order>,
    exchanges: usize,
    /// The job's counter, which the leader keeps.
    reserved: u64,
}

impl<'a> Post<'a> {
    pub fn new(world: &'a SimpleCommunicator) -> (Self, MpiRanks) {
        let (sender, orders) = mpsc::channel();
        let ranks = MpiRanks {
            rank: world.rank() as usize,
            count: world.size() as usize,
            on_this_machine: world.split_shared(0).size() as usize,
            orders: sender,
            sent_bytes: 0.into(),
        };
        (Post { world, orders, exchanges: 0, reserved: 0 }, ranks)
    }

    /// `work` owns the ranks, and so ends the orders when it ends.
    pub fn serve_during<T>(mut self, work: JoinHandle<T>) -> thread::Result<T> {
        // Waking up interrupts the work, and only a leader of others has anything to look for.
        let is_asked = self.world.rank() == LEADER && self.world.size() > 1;
        loop {
            self.grant_reservations();
            match self.orders.recv_timeout(if is_asked { LONGEST_PAUSE } else { Duration::MAX }) {
                Ok(Order::Exchange { outgoing, answer }) => _ = answer.send(self.exchange(outgoing)),
                Ok(Order::Reserve { bytes, answer }) => _ = answer.send(self.reserve(bytes)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        work.join()
    }

    fn count_up(&mut self, bytes: u64) -> u64 {
        self.reserved += bytes;
        self.reserved - bytes
    }

    fn grant_reservations(&mut self) {
        while let Some((message, status)) = self.world.any_process().immediate_matched_probe_with_tag(RESERVE) {
            let (bytes, _) = message.matched_receive();
            let offset = self.count_up(bytes);
            self.world.process_at_rank(status.source_rank()).send_with_tag(&offset, RESERVED);
        }
    }

    fn reserve(&mut self, bytes: u64) -> u64 {
        if self.world.rank() == LEADER {
            return self.count_up(bytes);
        }
        let leader = self.world.process_at_rank(LEADER);
        leader.send_with_tag(&bytes, RESERVE);
        loop {
            match leader.immediate_matched_probe_with_tag(RESERVED) {
                Some((message, _)) => return message.matched_receive().0,
                None => thread::sleep(SHORTEST_PAUSE),
            }
        }
    }

    fn exchange(&mut self, outgoing: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
        let world = self.world;
        let tag = EXCHANGE[self.exchanges % EXCHANGE.len()];
        self.exchanges += 1;
        let mut incoming = vec![Vec::new(); outgoing.len()];
        mpi::request::scope(|scope| {
            let mut sends = Vec::new();
            for (rank, bytes) in (0..).zip(&outgoing) {
                let last = bytes.len().is_multiple_of(PIECE_BYTES).then_some(&bytes[..0]);
                for piece in bytes.chunks(PIECE_BYTES).chain(last) {
                    sends.push(world.process_at_rank(rank).immediate_send_with_tag(scope, piece, tag));
                }
            }
            let mut unfinished = outgoing.len();
            let mut pause = SHORTEST_PAUSE;
            while unfinished > 0 || !sends.is_empty() {
                self.grant_reservations();
                while let Some(arrived) = world.any_process().immediate_matched_probe_with_tag(tag) {
                    let (piece, status) = arrived.matched_receive_vec::<u8>();
                    incoming[status.source_rank() as usize].extend_from_slice(&piece);
                    unfinished -= usize::from(piece.len() < PIECE_BYTES);
                    pause = SHORTEST_PAUSE;
                }
                sends = sends.into_iter().filter_map(|send| send.test().err()).collect();
                thread::sleep(pause);
                pause = (pause * 2).min(LONGEST_PAUSE);
            }
        });
        incoming
    }
}
