use std::fs;

use eframe::egui::Key;
use synthetic::Archive;

use super::driver::Window;

const SOURCE: &str = "// halo.c\nvoid exchange(void) {\n    pack();\n    MPI_Barrier(comm);\n}\n";

/// With the MPI call selected, and the Source panel open.
fn window_on_the_barrier(copy_of_the_source: &str) -> Window {
    let mut archive = Archive::mpi(1, 1);
    archive.enter(0, 0, "_Z8exchangev");
    archive.call(0, "MPI_Barrier", 200..800, &[]);
    archive.leave(0, 1000, "_Z8exchangev");
    archive.regions[0].file = "/gone/app/src/halo.c".into();
    archive.regions[0].line = 2;
    let mut window = Window::showing(&archive);
    fs::create_dir_all(window.path(copy_of_the_source).parent().unwrap()).unwrap();
    fs::write(window.path(copy_of_the_source), SOURCE).unwrap();
    window.click_at(window.lane_point(0.5, 0));
    window.press(Key::V);
    window
}

#[test]
fn an_mpi_call_leads_to_its_caller_beside_the_archive() {
    let window = window_on_the_barrier("src/halo.c");
    assert!(window.shows("exchange(), where it names MPI_Barrier") && window.shows("4      MPI_Barrier(comm);"));
}

#[test]
fn a_folder_is_mapped_once() {
    let mut window = window_on_the_barrier("elsewhere/app/src/halo.c");
    assert!(window.shows("The source was recorded as /gone/app/src/halo.c"));
    window.fill("Its folder is now", window.path("elsewhere/app/src").to_str().unwrap());
    window.restart();
    window.open(window.path("run"), Default::default());
    window.click_at(window.lane_point(0.5, 0));
    window.press(Key::V);
    assert!(window.shows("4      MPI_Barrier(comm);"));
}
