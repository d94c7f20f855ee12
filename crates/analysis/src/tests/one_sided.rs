use synthetic::Record::{Fence, GroupSync, LockWindow, ReleaseWindow, WindowBarrier, WindowBegin};
use synthetic::{Archive, COMM_GROUP, WORLD};

use super::helpers::*;

fn with_window(ranks: u32) -> Archive {
    Archive { windows: vec![WORLD], ..Archive::mpi(ranks, ranks) }
}

#[test]
fn a_collective_on_a_window_waits_only_if_it_synchronises_processes() {
    let waits = |end| {
        let mut archive = with_window(2);
        for (rank, begin) in [10, 60].into_iter().enumerate() {
            archive.call(rank, "MPI_Win_fence", begin..70, &[(begin, WindowBegin), (70, end)]);
        }
        waits_of(&archive)
    };
    assert_eq!(waits(Fence { window: 0 }), ["0 wait_at_fence 10..60 for 1"]);
    assert_eq!(waits(WindowBarrier { window: 0 }), [""; 0]);
}

#[test]
fn an_access_waits_for_the_post_in_whichever_call_blocks_and_an_exposure_for_the_last_origin() {
    let mut archive = with_window(3);
    let target = GroupSync { window: 0, group: archive.add_group(COMM_GROUP, &[0]) };
    let origins = GroupSync { window: 0, group: archive.add_group(COMM_GROUP, &[1, 2]) };
    archive.call(0, "MPI_Win_post", 50..52, &[(50, origins)]);
    archive.call(0, "MPI_Win_wait", 53..95, &[(95, origins)]);
    archive.call(1, "MPI_Win_start", 10..55, &[(10, target)]);
    archive.call(1, "MPI_Win_complete", 90..92, &[(92, target)]);
    archive.call(2, "MPI_Win_start", 10..11, &[(10, target)]);
    archive.call(2, "MPI_Win_complete", 20..56, &[(56, target)]);
    let expected = ["0 early_wait 53..90 for 1", "1 late_post 10..50 for 0", "2 late_post 20..50 for 0"];
    assert_eq!(waits_of(&archive), expected);
}

#[test]
fn a_lock_on_a_window_waits_for_the_previous_release_in_whichever_call_blocks() {
    let lock = LockWindow { window: 0, target: 0, lock: 0 };
    let release = ReleaseWindow { window: 0, target: 0, lock: 0 };
    let mut archive = with_window(3);
    archive.call(0, "MPI_Win_lock", 0..2, &[(1, lock)]);
    archive.call(0, "MPI_Win_unlock", 40..42, &[(40, release)]);
    archive.call(1, "MPI_Win_lock", 10..43, &[(10, lock)]);
    archive.call(1, "MPI_Win_unlock", 70..72, &[(70, release)]);
    archive.call(2, "MPI_Win_lock", 15..16, &[(15, lock)]);
    archive.call(2, "MPI_Win_unlock", 20..75, &[(20, release)]);
    assert_eq!(waits_of(&archive), ["1 wait_for_lock 10..40 for 0", "2 wait_for_lock 20..70 for 1"]);
}
