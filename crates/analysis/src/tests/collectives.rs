use model::LaneId;
use synthetic::Record::{CollectiveComplete, CollectiveRequest};
use synthetic::{ALLREDUCE, Archive, BARRIER, BCAST, Collective, GATHER, WORLD};

use super::helpers::*;

const ALLTOALLV: u8 = 9;
const SCAN: u8 = 14;
const CREATE_HANDLE: u8 = 17;

fn of_world(operation: u8, bytes: u64) -> Collective {
    Collective { operation, comm: WORLD, root: 1, bytes }
}

/// Three ranks come at 0, 20 and 50, and all leave at 90.
fn staggered(operation: u8, bytes: u64) -> Vec<String> {
    let mut archive = Archive::mpi(3, 3);
    for (rank, begin) in [0, 20, 50].into_iter().enumerate() {
        collective(&mut archive, rank, of_world(operation, bytes), begin..90);
    }
    waits_of(&archive)
}

#[test]
fn each_kind_of_collective_has_its_waiters() {
    let all_wait = |kind| [format!("0 {kind} 0..50 for 2"), format!("1 {kind} 20..50 for 2")];
    assert_eq!(staggered(BARRIER, 0), all_wait("wait_at_barrier"));
    assert_eq!(staggered(ALLREDUCE, 8), all_wait("wait_at_nxn"));
    assert_eq!(staggered(ALLTOALLV, 8), all_wait("wait_at_alltoallv"));
    assert_eq!(staggered(CREATE_HANDLE, 0), all_wait("wait_at_creation"));
    assert_eq!(staggered(BCAST, 8), ["0 late_broadcast 0..20 for 1"]);
    assert_eq!(staggered(GATHER, 8), ["0 late_gather_root 0..20 for 1", "1 early_reduce 20..50 for 2"]);
    assert_eq!(staggered(ALLREDUCE, 0), [""; 0]);
    assert_eq!(staggered(GATHER, 0), [""; 0]);
}

#[test]
fn a_scan_waits_for_the_lower_ranks_of_its_communicator() {
    let scan = |world_ranks: &[u64]| {
        let mut archive = Archive::mpi(3, 3);
        let comm = archive.add_comm("ordered", world_ranks);
        for (rank, begin) in [10, 50, 0].into_iter().enumerate() {
            collective(&mut archive, rank, Collective { comm, ..of_world(SCAN, 8) }, begin..60);
        }
        waits_of(&archive)
    };
    assert_eq!(scan(&[0, 1, 2]), ["2 early_scan 0..50 for 1"]);
    assert_eq!(scan(&[2, 1, 0]), ["0 early_scan 10..50 for 1"]);
}

#[test]
fn a_root_that_leaves_soon_after_a_receiver_comes_has_waited_for_it() {
    let mut archive = Archive::mpi(3, 3);
    for (rank, time) in [5..12, 10..105, 100..105].into_iter().enumerate() {
        collective(&mut archive, rank, of_world(BCAST, 1 << 20), time);
    }
    assert_eq!(waits_of(&archive), ["0 late_broadcast 5..10 for 1", "1 wait_for_member 10..100 for 2"]);
}

#[test]
fn a_member_that_never_begins_is_waited_for_to_the_end_and_named() {
    let mut archive = Archive::mpi(3, 3);
    collective(&mut archive, 0, of_world(BARRIER, 0), 10..500);
    collective(&mut archive, 2, of_world(BARRIER, 0), 20..400);
    archive.call(1, "load", 0..500, &[]);
    assert_eq!(waits_of(&archive), ["0 wait_at_barrier 10..500 for 1", "2 wait_at_barrier 20..400 for 1"]);
    let trace = loaded(&archive);
    let place = &trace.diagnostics.iter().next().unwrap().places[0];
    assert!(place.detail.ends_with("without rank 1") && place.lane == Some(LaneId(1)), "{place:?}");
}

#[test]
fn a_non_blocking_collective_waits_where_it_completes_with_or_without_records() {
    for has_records in [true, false] {
        let mut archive = Archive::mpi(2, 2);
        for (rank, start) in [0, 70].into_iter().enumerate() {
            let request = [(start, CollectiveRequest(1))];
            let completion = [(99, CollectiveComplete(of_world(ALLREDUCE, 8), 1))];
            archive.call(rank, "MPI_Iallreduce", start..start + 2, if has_records { &request } else { &[] });
            archive.call(rank, "overlap", start + 2..start + 20, &[]);
            archive.call(rank, "MPI_Wait", start + 20..100, if has_records { &completion } else { &[] });
        }
        assert_eq!(waits_of(&archive), ["0 wait_at_nonblocking 20..70 for 1"], "{has_records}");
    }
}

#[test]
fn calls_without_records_wait_only_for_those_that_they_leave_with() {
    for (name, kind) in [
        ("MPI_Comm_split", "wait_at_creation"),
        ("MPI_File_write_all", "wait_at_file"),
        ("MPI_Neighbor_alltoall", "wait_at_unrecorded"),
    ] {
        // Ranks 0 and 1 are one communicator, and 2 and 3 another, whose operation is long.
        let mut archive = Archive::mpi(4, 4);
        for (rank, time) in [0..42, 40..42, 45..900, 46..400].into_iter().enumerate() {
            archive.call(rank, name, time, &[]);
        }
        assert_eq!(waits_of(&archive), [format!("0 {kind} 0..40 for 1")]);
    }
}

#[test]
fn start_up_and_shut_down_wait_for_the_last_rank() {
    let mut archive = Archive::mpi(2, 2);
    archive.call(0, "MPI_Init", 0..100, &[]);
    archive.call(1, "MPI_Init_thread", 30..100, &[]);
    archive.call(0, "MPI_Finalize", 250..300, &[]);
    archive.call(1, "MPI_Finalize", 200..300, &[]);
    assert_eq!(waits_of(&archive), ["0 wait_at_init 0..30 for 1", "1 wait_at_finalize 200..250 for 0"]);
}

#[test]
fn each_moment_of_waiting_is_shared_by_the_members_yet_to_come() {
    let mut archive = Archive::mpi(4, 4);
    for (rank, work) in [10, 40, 40, 100].into_iter().enumerate() {
        archive.call(rank, "work", 0..work, &[]);
        collective(&mut archive, rank, of_world(BARRIER, 0), work..101);
    }
    let trace = loaded(&archive);
    let blamed = blamed(&trace, &analysed(&trace));
    let blame = |lane| blamed[LaneId(lane)].iter().map(|blamed| blamed.cost.total()).sum::<f64>().round();
    assert_eq!([0, 1, 2, 3].map(blame), [0.0, 10.0, 10.0, 190.0]);
}
