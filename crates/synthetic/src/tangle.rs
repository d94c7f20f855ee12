//! Random archives that use every rule at once: threads, reused requests, odd communicators and disorderly calls.

use fastrand::Rng;

use crate::Record::*;
use crate::{ALLREDUCE, Archive, BCAST, COMM_GROUP, COMM_SELF, Collective, Envelope};

/// Four ranks of two threads, in which location `l` belongs to rank `l % 4`. No two records share a time.
///
/// The communicators are: 0 the world, 1 ranks (3, 1), 2 between (0, 1) and (2, 3), 3 self, 4 ranks (2, 0) by world rank.
pub fn tangle(seed: u64, records: usize) -> Archive {
    let mut archive = Archive::mpi(4, 2);
    let mut random = Rng::with_seed(seed);
    for rank in 0..4 {
        archive.add_thread(rank, "Worker");
    }
    archive.add_comm("odd", &[3, 1]);
    let west = archive.add_group(COMM_GROUP, &[0, 1]);
    let east = archive.add_group(COMM_GROUP, &[2, 3]);
    archive.add_comm_on("bridge", west, Some(east));
    let self_group = archive.add_group(COMM_SELF, &[]);
    archive.add_comm_on("self", self_group, None);
    let by_world_rank = archive.add_group(COMM_GROUP, &[2, 0]);
    archive.groups[by_world_rank as usize].global_members = true;
    archive.add_comm_on("", by_world_rank, None);
    let regions = ["main", "solve", "kernel", "MPI_Wait", "MPI_Send"].map(|name| archive.region(name));

    let mut time = 1 << 60;
    let mut stacks = vec![Vec::new(); 8];
    for _ in 0..records {
        time += if random.u8(..40) == 0 { random.u64(1..2000) } else { random.u64(1..20) };
        let location = random.usize(..8);
        let request = random.u64(..3);
        let region = regions[random.usize(..regions.len())];
        let envelope =
            Envelope { peer: random.u32(..3), comm: random.u32(..5), tag: random.u32(..2), bytes: random.u64(..5000) };
        let collective =
            Collective { operation: [ALLREDUCE, BCAST][random.usize(..2)], comm: envelope.comm, root: 0, bytes: 8 };
        let stack: &mut Vec<u32> = &mut stacks[location];
        let record = match random.u8(..100) {
            0..28 if stack.len() < 6 => {
                stack.push(region);
                if random.bool() { Enter(region) } else { EnterWithSize(region, request) }
            }
            0..52 => Leave(stack.pop().unwrap_or(region)),
            52..55 => {
                let ended = stack.iter().rposition(|&open| open == region).or(stack.len().checked_sub(1));
                if let Some(ended) = ended {
                    stack.remove(ended);
                }
                Leave(region)
            }
            55..60 => Send(envelope),
            60..67 => Isend(envelope, request),
            67..72 => IsendComplete(request),
            72..77 => Recv(envelope),
            77..84 => IrecvRequest(request),
            84..91 => Irecv(envelope, request),
            91..93 => Cancelled(request),
            93..96 => {
                archive.record(location, time, CollectiveBegin);
                time += 1;
                CollectiveEnd(collective)
            }
            96..98 => CollectiveRequest(request),
            _ => CollectiveComplete(collective, request),
        };
        archive.record(location, time, record);
    }
    archive
}
