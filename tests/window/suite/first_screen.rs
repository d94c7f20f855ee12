use synthetic::Archive;

use super::driver::Window;

#[test]
fn a_long_start_up_is_skipped_until_a_click_shows_it() {
    let mut archive = Archive::mpi(2, 2);
    for rank in 0..2 {
        archive.call(rank, "MPI_Init", 0..800, &[]);
        archive.call(rank, "compute", 800..1000, &[]);
    }
    let mut window = Window::showing(&archive);
    assert_eq!(window.range(), [80, 100]);
    window.click("skipped");
    assert_eq!(window.range(), [0, 100]);
}

#[test]
fn a_new_archive_opens_on_its_findings() {
    let mut window = Window::example();
    window.click("Matrix");
    window.open(window.write(&crate::archives::four_steps(1_000_000), "other"), Default::default());
    assert!(window.shows("Rank 1 spends"));
}

#[test]
fn numbered_functions_can_be_seen_as_one() {
    let mut archive = Archive::mpi(10, 10);
    for rank in 0..10 {
        archive.call(rank, &format!("worker ({})", 4700 + rank), 0..1000, &[]);
    }
    let mut window = Window::showing(&archive);
    window.click("Join 10 numbered functions");
    window.click("Profile");
    assert!(window.shows("worker (*), User code, 10, "));
}

#[test]
fn the_blamed_rank_among_many_is_pinned_until_a_click_frees_it() {
    let mut archive = Archive::mpi(512, 32);
    for rank in 0..512 {
        let done = if rank == 313 { 9_000_000 } else { 5_000_000 };
        archive.call(rank, "compute", 0..done, &[]);
        archive.call(rank, "MPI_Barrier", done..9_100_000, &[]);
    }
    let mut window = Window::showing(&archive);
    assert_eq!(window.first_lanes()[0], 313);
    window.click("1 lane pinned");
    assert_eq!(window.first_lanes()[0], 0);
}
