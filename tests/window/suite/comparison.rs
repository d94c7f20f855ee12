use eframe::egui::{self, Key};
use model::LaneId;
use synthetic::{Archive, Simulation};
use ui::driving::theme_of;

use super::driver::Window;
use super::probes::assert_holds;
use crate::archives::four_steps;

#[test]
fn a_second_run_follows_the_zoom_and_its_changes_are_listed() {
    let mut window = Window::showing(&four_steps(0));
    assert!(window.shows("Nothing stands out"));
    window.click("Analysis");
    window.click("Compare with another run…");
    window.enter(window.write(&four_steps(1_000_000), "slower").to_str().unwrap());
    assert_holds(&window.label_with("compute, "), &["4.00 ms, 6.00 ms, +2.00 ms, 1.50", "slower on rank 1"]);
    window.click("By call path");
    assert!(window.shows("compute, 8.00 ms, 12.0 ms, +4.00 ms, 1.50"));
    let second_span = |window: &Window| window.second_run().view.span();
    window.press(Key::Num0);
    assert_eq!(window.view().span().ticks(), 15_004_000);
    assert_eq!(second_span(&window).ticks(), 15_004_000);
    window.zoom_to(0.2..0.4);
    assert!(second_span(&window) == window.view().span() && second_span(&window).ticks() < 4_000_000);
    window.click("the end");
    assert_eq!(second_span(&window).start.since(window.view().span().start), 4_000_000);
    window.click("Close B");
    window.press(Key::Num0);
    assert_eq!(window.range(), [0, 100]);
}

fn computing_for(first_rank: u64, second_rank: u64) -> Archive {
    let mut archive = Archive::mpi(2, 2);
    archive.call(0, "compute", 0..first_rank, &[]);
    archive.call(1, "compute", 0..second_rank, &[]);
    archive.call(0, "rest", first_rank..20 * second_rank, &[]);
    archive
}

#[test]
fn the_second_runs_menu_acts_on_it_and_the_overview_covers_both() {
    let short = computing_for(100, 100);
    let mut window = Window::showing(&short);
    window.open_both(window.write(&short, "short"), window.write(&computing_for(1000, 4000), "long"));
    let overview = window.run().timeline.overview.image().unwrap();
    assert_eq!(overview.pixels[overview.width / 2], theme_of(&window.harness.ctx).idle);

    for entry in ["Sort lanes by it", "Go to its longest call"] {
        let area = window.second_run().timeline.viewport.area;
        window.right_click_at(area.min + egui::vec2(area.width() * 0.005, 8.0));
        window.click(entry);
    }
    let second = &window.second_run().view;
    assert_eq!(second.lanes_in_order()[0], LaneId(1));
    assert_eq!(second.selection().unwrap().span.ticks(), 4000);
}

#[test]
fn a_lane_hidden_in_one_run_is_hidden_in_both_and_start_up_is_skipped_for_both() {
    let mut longer = Simulation::new(2, 0);
    for rank in 0..2 {
        longer.spend(rank, "only_here", 9_000_000);
    }
    let mut window = Window::empty();
    window.open_both(window.write(&four_steps(0), "short"), window.write(&longer.finish(), "longer"));
    window.press(Key::Num1);
    let second = &window.second_run().view;
    assert_eq!(second.span().end, second.catalogue().after_start_up.end);
    window.click("only_here, ");
    assert_eq!(window.second_run().view.selection().unwrap().span.ticks(), 9_000_000);
    window.click_at(window.lane_point(0.05, 0));
    window.press(Key::X);
    assert_eq!(window.view().shown().lanes, [LaneId(1)]);
    assert_eq!(window.second_run().view.shown().lanes, [LaneId(1)]);
}

#[test]
fn the_second_run_has_its_own_findings_and_inspector() {
    let mut window = Window::empty();
    window.open_both(window.write(&four_steps(0), "even"), window.write(&four_steps(1_000_000), "slower"));
    window.click("Findings");
    assert!(window.shows("Nothing stands out"));
    window.press(Key::R);
    window.click("Rank 1 spends");
    assert!(window.shows("Late sender: "));
    assert!(window.second_run().view.selection().is_some() && window.view().selection().is_none());
}
