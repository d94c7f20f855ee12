use synthetic::Archive;
use synthetic::Record::{Acquire, Enter, EnterWithSize, Leave, Release};

use super::helpers::*;

#[test]
fn a_lock_waits_until_its_previous_holder_releases_it() {
    let mut archive = Archive::mpi(1, 1);
    let second = archive.add_thread(0, "Second");
    let third = archive.add_thread(0, "Third");
    for (lane, asked, got, released) in [(0, 0, 1, 30), (second, 5, 32, 60), (third, 70, 71, 80)] {
        archive.call(lane, "omp_set_lock", asked..got, &[(got, Acquire { lock: 7 })]);
        archive.call(lane, "omp_unset_lock", released..released + 1, &[(released, Release { lock: 7 })]);
    }
    assert_eq!(waits_of(&archive), ["1 wait_for_lock 5..30 for 0"]);
}

#[test]
fn a_thread_in_a_barrier_waits_whenever_it_runs_no_task() {
    let mut archive = Archive::mpi(1, 1);
    let worker = archive.add_thread(0, "Worker");
    let task = archive.region("!$omp task");
    for (lane, task_time) in [(0, 10..15), (worker, 12..100)] {
        archive.enter(lane, 0, "!$omp parallel");
        archive.call(
            lane,
            "!$omp implicit barrier",
            10..101,
            &[(task_time.start, Enter(task)), (task_time.end, Leave(task))],
        );
        archive.leave(lane, 101, "!$omp parallel");
    }
    assert_eq!(waits_of(&archive), ["0 wait_at_omp_barrier 15..100 for 1", "1 wait_at_omp_barrier 10..12 for 0"]);
}

#[test]
fn a_lock_that_is_recorded_when_it_is_asked_for_passes_in_the_order_of_the_returns() {
    let mut archive = Archive::mpi(1, 1);
    let second = archive.add_thread(0, "Second");
    let third = archive.add_thread(0, "Third");
    for (lane, asked, got, released) in [(0, 0, 1, 30), (second, 5, 62, 80), (third, 6, 31, 60)] {
        archive.call(lane, "OpenMP acquire mutex", asked..got, &[(asked, Acquire { lock: 0 })]);
        archive.record(lane, released, Release { lock: 0 });
    }
    assert_eq!(waits_of(&archive), ["1 wait_for_lock 5..60 for 2", "2 wait_for_lock 6..30 for 0"]);
}

#[test]
fn a_mutex_without_records_is_known_by_its_address() {
    let mut archive = Archive::mpi(1, 1);
    let second = archive.add_thread(0, "Second");
    let third = archive.add_thread(0, "Third");
    let [lock, unlock] = ["pthread_mutex_lock", "pthread_mutex_unlock"].map(|name| archive.region(name));
    for (lane, address, asked, got, released) in [(0, 64, 0, 1, 30), (second, 64, 5, 32, 60), (third, 96, 6, 70, 80)] {
        archive.record(lane, asked, EnterWithSize(lock, address));
        archive.record(lane, got, Leave(lock));
        archive.record(lane, released, EnterWithSize(unlock, address));
        archive.record(lane, released + 1, Leave(unlock));
    }
    assert_eq!(waits_of(&archive), ["1 wait_for_lock 5..30 for 0"]);
}

#[test]
fn a_join_without_a_record_waits_for_the_last_thread_that_ends_in_it() {
    let mut archive = Archive::mpi(1, 1);
    for end in [40, 30, 90] {
        let thread = archive.add_thread(0, "Thread");
        archive.call(thread, "work", 0..end, &[]);
    }
    archive.call(0, "pthread_join", 10..42, &[]);
    archive.call(0, "pthread_join", 43..44, &[]);
    assert_eq!(waits_of(&archive), ["0 wait_at_thread_join 10..40 for 1"]);
}
