use eframe::egui;
use model::{Colour, LinkKind};
use scene::{Theme, ramp};

use super::driver::Window;

/// The lanes' image in a row, `share` of the way across, from the top.
fn pixels_down(window: &Window, share: f32, row: usize) -> Vec<Colour> {
    let image = window.lanes_image();
    let x = (image.width as f32 * share) as usize;
    let ys = window.picture().request.geometry.layout.extent(row, 0.0);
    (ys.start.ceil() as usize..ys.end as usize - 4).map(|y| image.pixels[y * image.width + x]).collect()
}

#[test]
fn transfers_threads_tasks_files_and_markers_are_drawn_and_inspected() {
    let mut window = Window::showing(&synthetic::medley());
    let picture = window.picture();
    let count = |kind| picture.arrows.iter().filter(|arrow| arrow.shape.kind == kind).count();
    assert_eq!(count(LinkKind::Transfer), 5);
    assert_eq!(count(LinkKind::Thread), 3);
    assert_eq!(picture.bands.len(), 1);
    let strip = egui::vec2(0.0, picture.request.geometry.layout.lane_height / 2.0 - 6.0);
    for (place, words) in [
        (window.lane_point(0.2, 1) + strip, "ThreadTaskCreate on MPI Rank 0"),
        (window.lane_point(0.7, 4) + strip, "/data/out.h5"),
        (window.lane_point(0.53, 3), "GPU copy, host to device"),
        (window.lane_point(0.2, 0), "-4"),
        (egui::pos2(window.lane_point(0.52, 0).x, window.lanes_area().top() + 6.0), "Marker: user: note"),
    ] {
        window.click_at(place);
        assert!(window.shows(words), "{words}");
    }
    for (tab, words) in [
        ("Transfers", "quiet, shmem_quiet"),
        ("GPUs", "0, GPU 0, 1, 150 ns"),
        ("I/O", "/data/out.h5, MPI-IO, write"),
        ("Events", "ThreadCreate"),
        ("Archive", "Exit status"),
    ] {
        window.open_tab(tab);
        assert!(window.shows(words), "{tab}");
    }
    window.open_tab("Transfers");
    window.click("Per rank");
    assert!(window.shows("1, barrier, MPI_Win_fence"));
}

#[test]
fn counters_are_plotted_derived_and_chosen_for_groups() {
    let mut window = Window::showing(&synthetic::medley());
    const UNDER_THE_CAPTION: usize = 13;
    let mut around_spike =
        (495..506).map(|permille| pixels_down(&window, permille as f32 / 1000.0, 2)[UNDER_THE_CAPTION]);
    assert!(around_spike.any(|colour| colour == Theme::LIGHT.accent || colour == Theme::DARK.accent));
    window.open_tab("Counters");
    window.fill("Derive", "ipc = instructions / cycle");
    assert!(window.shows("There is no counter cycle"));
    window.fill("Derive", "ipc = instructions / cycles");
    window.click("Plot under its lanes");
    window.hover_at(window.lane_point(0.2, 1));
    assert!(window.view().rows().len() == 6 && window.shows("ipc: 2.00"));
    window.click("node/power, absolute");
    let before = pixels_down(&window, 0.9, 0);
    window.click("Lay over the timeline");
    assert!(pixels_down(&window, 0.9, 0) != before && window.shows("node/power: 0 W to 900 W"));
    window.click("Heat map over all lanes");
    assert!(pixels_down(&window, 0.9, 0).iter().all(|&colour| colour == ramp(200.0 / 900.0)));

    window.click("Profile");
    window.click("Counter columns ▾");
    window.click("cycles");
    window.click("For MPI");
    window.click("cycles");
    let legend = &window.view().catalogue().legend;
    let shows_cycles = |group: &str| {
        let group = legend.find_group(group).unwrap();
        let member = legend.group_of.position(|&other| other == group).unwrap();
        legend.shows_counter(window.view().counter_sets(), member, "cycles")
    };
    assert!(shows_cycles("MPI") && !shows_cycles("User code"));
}
