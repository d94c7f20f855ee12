use super::*;
use crate::render::Theme;
use crate::render::arrows::ArrowStyle;
use crate::render::scene::Shape;

/// The lanes' image in a row, `share` of the way across, from the top.
fn column(window: &Window, share: f32, row: usize) -> Vec<crate::legend::Colour> {
    let picture = window.timeline().picture.as_ref().unwrap();
    let (Shape::Image(_, image), ys) = (&picture.lanes.0[0], picture.request.geometry.layout.extent(row, 0.0)) else {
        panic!("the lanes come first")
    };
    (ys.start.ceil() as usize..ys.end as usize - 4)
        .map(|y| image.pixels[y * image.width + (image.width as f32 * share) as usize])
        .collect()
}

#[test]
fn transfers_threads_tasks_files_and_markers_are_drawn_and_inspected() {
    let mut window = Window::showing(&synthetic::medley());
    let picture = window.timeline().picture.clone().unwrap();
    let count = |style| picture.arrows.iter().filter(|(_, arrow)| arrow.style == style).count();
    assert_eq!((count(ArrowStyle::Transfer), count(ArrowStyle::Thread), picture.bands.len()), (5, 3, 1));
    let strip = egui::vec2(0.0, picture.request.geometry.layout.lane_height / 2.0 - 6.0);
    let places = [
        (window.lane_point(0.2, 1) + strip, "ThreadTaskCreate on MPI Rank 0"),
        (window.lane_point(0.7, 4) + strip, "/data/out.h5"),
        (window.lane_point(0.53, 3), "GPU copy, host to device"),
        (window.lane_point(0.2, 0), "-4"),
        (egui::pos2(window.lane_point(0.52, 0).x, window.timeline().area.top() + 6.0), "Marker: user: note"),
    ];
    for (place, words) in places {
        window.click_at(place, PointerButton::Primary, 1);
        assert!(window.shows(words), "{words}");
    }
    for (tab, words) in [
        ("Transfers", "quiet, shmem_quiet"),
        ("GPUs", "0, GPU 0, 1, 150 ns"),
        ("I/O", "/data/out.h5, MPI-IO, write"),
        ("Events", "ThreadCreate"),
        ("Archive", "Exit status"),
    ] {
        window.click(tab);
        assert!(window.shows(words), "{tab}");
    }
    window.click("Transfers");
    window.click("Per rank");
    assert!(window.shows("1, barrier, MPI_Win_fence"));
}

#[test]
fn counters_are_plotted_derived_and_chosen_for_groups() {
    let mut window = Window::showing(&synthetic::medley());
    let spike = (495..506)
        .map(|at| column(&window, at as f32 / 1000.0, 2)[1])
        .filter(|&colour| colour == Theme::LIGHT.accent || colour == Theme::DARK.accent);
    assert!(spike.count() > 0);
    window.click("Counters");
    window.fill("Derive", "ipc = instructions / cycle");
    assert!(window.shows("There is no counter `cycle`"));
    window.fill("Derive", "ipc = instructions / cycles");
    window.click("Plot under its lanes");
    window.harness.hover_at(window.lane_point(0.2, 1));
    window.settle();
    assert!(window.view().rows().len() == 6 && window.shows("ipc: 2.00"));
    window.click("node/power, absolute");
    let before = column(&window, 0.9, 0);
    window.click("Lay over the timeline");
    assert!(column(&window, 0.9, 0) != before && window.shows("node/power: 0 W to 900 W"));
    window.click("Heat map over all lanes");
    assert!(column(&window, 0.9, 0).iter().all(|&colour| colour == crate::render::heat::ramp(200.0 / 900.0)));

    window.click("Profile");
    window.click("Counter columns ▾");
    window.click("cycles");
    window.click("For MPI");
    window.click("cycles");
    let legend = &window.view().scope().legend;
    assert_eq!(
        ["MPI", "User code"].map(|group| legend.shows_counter(legend.find_group(group).unwrap(), "cycles")),
        [true, false]
    );
}
