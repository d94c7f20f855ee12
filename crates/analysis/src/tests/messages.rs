use model::LaneId;
use synthetic::Archive;
use synthetic::Record::{Irecv, IrecvRequest, Isend, IsendComplete, Recv, Send};

use super::helpers::*;

#[test]
fn a_call_has_its_longest_wait_for_a_sender_or_else_for_a_receiver() {
    let mut archive = Archive::mpi(3, 3);
    archive.call(0, "MPI_Isend", 0..5, &[(1, IrecvRequest(1)), (1, IrecvRequest(2)), (2, Isend(to(1), 3))]);
    archive.call(0, "MPI_Waitall", 10..100, &[(97, Irecv(to(1), 1)), (98, Irecv(to(2), 2)), (99, IsendComplete(3))]);
    send(&mut archive, 1, 0, 30..35);
    send(&mut archive, 2, 0, 50..55);
    receive(&mut archive, 1, 0, 80..90);
    archive.call(1, "MPI_Ssend", 200..260, &[(201, Send(to(2)))]);
    receive(&mut archive, 2, 1, 240..261);
    archive.call(0, "MPI_Test", 300..400, &[(399, Recv(to(1)))]);
    send(&mut archive, 1, 0, 350..355);
    receive(&mut archive, 2, 0, 500..510);
    archive.record(0, 700, Send(to(2)));
    let expected = ["0 late_sender 10..50 for 2", "1 late_receiver 200..240 for 2", "2 late_sender 500..510 for 0"];
    assert_eq!(waits_of(&archive), expected);
}

#[test]
fn a_buffered_send_never_waits_however_it_is_spelled() {
    for name in ["MPI_Bsend", "mpi_bsend_", "MPI_Bsend()"] {
        let mut archive = Archive::mpi(2, 2);
        let region = archive.region(name);
        archive.regions[region as usize].paradigm = synthetic::MPI;
        archive.call(0, name, 0..100, &[(1, Send(to(1)))]);
        receive(&mut archive, 1, 0, 50..110);
        assert_eq!(waits_of(&archive), [""; 0], "{name}");
    }
}

#[test]
fn a_probe_waits_for_the_next_receives_sender() {
    let mut archive = Archive::mpi(2, 2);
    archive.call(0, "MPI_Probe", 10..55, &[]);
    archive.call(0, "MPI_Get_count", 56..57, &[]);
    receive(&mut archive, 0, 1, 58..60);
    receive(&mut archive, 0, 1, 60..80);
    send(&mut archive, 1, 0, 50..52);
    send(&mut archive, 1, 0, 70..72);
    assert_eq!(waits_of(&archive), ["0 wait_at_probe 10..50 for 1", "0 late_sender 60..70 for 1"]);
}

/// Rank 0 tests at 10, 20, 30 and so on, and succeeds at 60. Rank 1 sends at 45.
fn polling(before_second_poll: Option<&str>, records_user_functions: bool) -> Vec<String> {
    let mut archive = Archive::mpi(2, 2);
    if records_user_functions {
        archive.call(0, "compute", 0..1, &[]);
    }
    archive.call(0, "MPI_Irecv", 2..3, &[(2, IrecvRequest(1))]);
    for start in (10..60).step_by(10) {
        archive.call(0, "MPI_Test", start..start + 2, &[]);
        if let Some(name) = before_second_poll.filter(|_| start == 10) {
            archive.call(0, name, 13..19, &[]);
        }
    }
    archive.call(0, "MPI_Test", 60..62, &[(61, Irecv(to(1), 1))]);
    send(&mut archive, 1, 0, 45..46);
    waits_of(&archive)
}

#[test]
fn pauses_between_polls_count_only_where_nothing_is_known_to_be_done_in_them() {
    assert_eq!(polling(None, true), ["0 polling 10..45 for 1"]);
    assert_eq!(polling(Some("MPI_Wtime"), true), ["0 polling 10..45 for 1"]);
    assert_eq!(polling(Some("compute"), true), ["0 polling 10..12 for 1", "0 polling 20..45 for 1"]);
    assert_eq!(polling(Some("MPI_Barrier"), true), ["0 polling 20..45 for 1"]);
    assert_eq!(polling(None, false), [10, 20, 30, 40].map(|start| format!("0 polling {start}..{} for 1", start + 2)));
}

#[test]
fn failed_probes_before_a_receive_are_polling() {
    let mut archive = Archive::mpi(2, 2);
    archive.call(0, "compute", 0..5, &[]);
    for start in [10, 20, 30, 40] {
        archive.call(0, "MPI_Iprobe", start..start + 1, &[]);
    }
    receive(&mut archive, 0, 1, 42..44);
    send(&mut archive, 1, 0, 35..36);
    assert_eq!(waits_of(&archive), ["0 polling 10..35 for 1"]);
}

#[test]
fn a_wait_is_misordered_only_as_far_as_messages_at_hand_had_work_to_offer() {
    let misordered = |handling: u64| {
        let mut archive = Archive::mpi(3, 3);
        receive(&mut archive, 0, 1, 0..101);
        receive(&mut archive, 0, 2, 101 + handling..102 + handling);
        send(&mut archive, 1, 0, 100..101);
        send(&mut archive, 2, 0, 40..41);
        let analysis = analysed(&loaded(&archive));
        (100.0 * analysis.lanes[LaneId(0)].waits.all[0].misordered_share()).round()
    };
    assert_eq!([0, 25, 500].map(misordered), [0.0, 25.0, 60.0]);
}
