use synthetic::Simulation;

use super::*;
use crate::analysis::WaitKind;
use crate::render::scene::Shape;
use crate::render::waiting::{PATH_COLOUR, colour_of};

fn four_steps(slow: u64) -> synthetic::Archive {
    let mut run = Simulation::new(2, 0);
    for _ in 0..4 {
        (0..2).for_each(|rank| run.spend(rank, "compute", 1_000_000 + rank as u64 * slow));
        run.message([1, 0], 8, false);
    }
    run.finish()
}

#[test]
fn the_first_screen_names_the_cause_and_leads_to_it() {
    let mut window = Window::example();
    window.click("Rank 5 computes 59% longer than the others in `relax_grid`");
    assert!(
        window.selected_function() == "MPI_Waitall"
            && window.shows("Late sender: ")
            && window.range()[1] - window.range()[0] < 30
    );
    window.press(Key::C);
    assert_eq!(window.selected_function(), "relax_grid");
    assert_eq!(
        window.view().trace().process_of(window.view().selected().unwrap().lane(window.view().trace()).unwrap()).rank,
        5
    );
}

#[test]
fn waiting_and_the_critical_path_show_on_the_lanes_and_in_their_panels() {
    let mut window = Window::example();
    let drawn = |window: &Window| {
        let shapes = &window.timeline().picture.as_ref().unwrap().lanes.0;
        let Shape::Image(_, image) = &shapes[0] else { panic!("the lanes are an image") };
        [
            image.pixels.contains(&colour_of(WaitKind::LateSender)),
            shapes.iter().any(|shape| matches!(shape, Shape::Line(_, pen) if pen.colour == PATH_COLOUR)),
        ]
    };
    assert_eq!(drawn(&window), [false, false]);
    window.press(Key::Num2);
    window.press(Key::Num3);
    assert_eq!(drawn(&window), [true, true]);
    for (tab, row) in [("Critical path", "relax_grid, 5, Master thread"), ("Waiting", "relax_grid, 5, Master thread")] {
        window.press(Key::Escape);
        window
            .harness
            .get_all_by_label(tab)
            .find(|node| node.rect().top() > 400.0 && node.rect().left() < 600.0)
            .unwrap()
            .click();
        window.settle();
        window.click(row);
        assert_eq!(window.selected_function(), "relax_grid", "{tab}");
    }
    window.click("Wait at N×N, MPI_Allreduce");
    assert_eq!(window.selected_function(), "MPI_Allreduce");
    window.click("Efficiency");
    assert!(window.shows("leaving out MPI_Init") && window.shows("on rank 5"));
    window.click("Count start-up and shut-down");
    assert!(!window.shows("leaving out MPI_Init"));
}

#[test]
fn logical_time_selects_and_zooms() {
    let mut window = Window::example();
    window.press(Key::Num4);
    let area = window.place_of("Logical steps");
    window.click_at(area.left_center() + egui::vec2(5.0, 5.0), PointerButton::Primary, 1);
    assert!(window.shows("Collective: bcast"));
    window.drag(
        [0.5, 0.75].map(|share| area.lerp_inside(egui::vec2(share, 0.5))),
        PointerButton::Primary,
        Modifiers::NONE,
    );
    assert!(matches!(window.range(), [40..=60, 65..=85]), "{:?}", window.range());
}

#[test]
fn a_second_run_follows_the_zoom_and_its_changes_are_listed() {
    let mut window = Window::showing(&four_steps(0));
    assert!(window.shows("Nothing stands out"));
    window.click("Analysis");
    window.click("Compare with another run…");
    window.enter(window.write(&four_steps(1_000_000), "slower").to_str().unwrap());
    assert!(window.shows("compute, 8.00 ms, 12.0 ms, 4.00 ms, 1.50"));
    let second =
        |window: &Window| window.harness.state().workbench.as_ref().unwrap().comparison.as_ref().unwrap().view.span();
    assert_eq!((window.view().span().ticks(), second(&window).ticks()), (15_004_000, 15_004_000));
    window.zoom_to(0.2, 0.4);
    assert!(second(&window) == window.view().span() && second(&window).ticks() < 4_000_000);
    window.click("the end");
    assert_eq!(second(&window).start.since(window.view().span().start), 4_000_000);
    window.click("Close B");
    window.press(Key::Num0);
    assert_eq!(window.range(), [0, 100]);
}

#[test]
fn the_second_runs_menu_acts_on_it_and_the_overview_covers_both() {
    fn second(window: &Window) -> &crate::ui::comparison::Comparison {
        window.harness.state().workbench.as_ref().unwrap().comparison.as_ref().unwrap()
    }
    let [short, long] = [[100, 100], [1000, 4000]].map(|lengths| {
        let mut archive = synthetic::Archive::mpi(2, 2);
        (0..2).for_each(|rank| archive.call(rank, "compute", (0, lengths[rank]), &[]));
        archive.call(0, "rest", (lengths[0], 20 * lengths[1]), &[]);
        archive
    });
    let mut window = Window::showing(&short);
    window.harness.state_mut().to_compare = Some(Source::Path(window.write(&long, "long")));
    window.open(window.write(&short, "short"), ViewOptions::default());
    let overview = window.harness.state_mut().workbench.as_mut().unwrap().timeline.overview.image.last().unwrap();
    assert_eq!(overview.pixels[overview.width / 2], crate::ui::style::theme_of(&window.harness.ctx).idle);

    for entry in ["Sort lanes by it", "Go to its longest call"] {
        let area = second(&window).timeline.area;
        window.click_at(area.min + egui::vec2(area.width() * 0.005, 8.0), PointerButton::Secondary, 1);
        window.click(entry);
    }
    let view = &second(&window).view;
    assert_eq!((view.lanes_in_order()[0].0, view.selected().unwrap().span(view.trace()).ticks()), (1, 4000));
}

#[test]
fn a_lane_hidden_in_one_run_is_hidden_in_both_and_start_up_is_skipped_for_both() {
    let mut longer = Simulation::new(2, 0);
    (0..2).for_each(|rank| longer.spend(rank, "only_here", 9_000_000));
    let mut window = Window::empty();
    window.harness.state_mut().to_compare = Some(Source::Path(window.write(&longer.finish(), "longer")));
    window.open(window.write(&four_steps(0), "short"), ViewOptions::default());
    fn second(window: &Window) -> &View {
        &window.harness.state().workbench.as_ref().unwrap().comparison.as_ref().unwrap().view
    }
    window.press(Key::Num1);
    assert_eq!(second(&window).span().end, second(&window).after_start_up().end);
    window.click("only_here, ");
    assert_eq!(second(&window).selected().unwrap().span(second(&window).trace()).ticks(), 9_000_000);
    window.click_at(window.lane_point(0.05, 0), PointerButton::Primary, 1);
    window.press(Key::X);
    assert_eq!([window.view(), second(&window)].map(|view| view.scope().lanes.clone()), [[crate::trace::LaneId(1)]; 2]);
}

#[test]
fn stepping_to_a_cause_shows_its_hidden_lane() {
    let mut window = Window::example();
    window.click("Rank 5 computes");
    let view = &mut window.harness.state_mut().workbench.as_mut().unwrap().view;
    let others = view.trace().lanes.ids().filter(|&lane| Some(lane) != view.selected_lane()).collect();
    view.apply(crate::view::Command::Filter(crate::query::Filter { hidden_lanes: others, ..Default::default() }));
    window.press(Key::C);
    let scope = window.view().scope();
    assert!(scope.lanes.len() == 2 && scope.shows_lane[window.view().selected_lane().unwrap()]);
}

#[test]
fn a_call_is_compared_with_the_others_alone_and_its_measurement_is_saved() {
    let mut archive = synthetic::Archive::mpi(1, 1);
    [(0, 600), (600, 700), (700, 1000)].into_iter().for_each(|span| archive.call(0, "work", span, &[]));
    let mut window = Window::showing(&archive);
    window.click_at(window.lane_point(0.3, 0), PointerButton::Primary, 1);
    assert!(window.shows("100% of 2 other calls; they take 100 ns to 300 ns, 200 ns on average"));
    window.click("Measure");
    let page = crate::render::page::Page::of(window.view(), crate::render::Theme::LIGHT);
    let svg = crate::render::file::PictureFormat::Svg.encode(&page, [900.0, 400.0], 1.0).unwrap();
    let insets = page.scene(900.0, 400.0, 1.0).0.into_iter().filter_map(|shape| match shape {
        Shape::Inset(_, inset) => Some(inset.0),
        _ => None,
    });
    let is_edge = |shape: &Shape| matches!(shape, Shape::Line(_, pen) if pen.colour == page.theme.accent);
    assert_eq!(insets.flatten().filter(is_edge).count(), 2);
    assert!(String::from_utf8(svg).unwrap().contains(">600 ns<"));
}

#[test]
fn clock_repair_does_not_change_an_index_that_is_built_on_the_way() {
    let mut archive = synthetic::Archive::mpi(2, 2);
    let to = |peer| synthetic::Envelope { peer, comm: 0, tag: 0, bytes: 8 };
    archive.call(0, "MPI_Send", (50, 60), &[(55, synthetic::Record::Send(to(1)))]);
    archive.call(1, "MPI_Recv", (0, 20), &[(15, synthetic::Record::Recv(to(0)))]);
    let window = Window::empty();
    let (source, cache) = (Source::Path(window.write(&archive, "run")), window.folder.path().join("cache"));
    let received = |repair_clocks, way| {
        let trace = ViewOptions { repair_clocks, ..Default::default() }
            .load(&source, &way, Some(&cache), &Default::default())
            .unwrap();
        (
            trace.lanes[crate::trace::LaneId(1)].receives[0].time.0,
            trace.diagnostics.count(crate::trace::Diagnostic::IndexIgnored),
        )
    };
    use crate::opening::Way;
    assert_eq!([received(true, Way::BuildIndex), received(false, Way::Usual)], [(55, 0), (15, 0)]);
}

#[test]
fn clock_repair_is_offered_and_can_be_undone() {
    let mut archive = four_steps(0);
    archive.locations[1].records.iter_mut().for_each(|(time, _)| *time += 31_000);
    let mut window = Window::showing(&archive);
    assert!(window.shows("4 messages run backwards."));
    window.click("Repair clocks");
    assert!(!window.shows("run backwards"));
    window.click("Clock repair: 4 receives moved, typically by 30.0 µs");
    assert!(window.shows("4 messages run backwards."));
}

#[test]
fn the_analysis_can_be_cancelled_and_started_again() {
    let (mut window, mut view) =
        (Window::empty(), View::new(crate::testing::scope_of(&synthetic::example()), crate::testing::span(0, 1)));
    let (jobs, mut analyst) = (window.harness.state().jobs.clone(), crate::ui::analyst::Analyst::new(view.trace()));
    for is_wanted in [false, true] {
        analyst.start();
        analyst.advance(&mut view, &jobs);
        if !is_wanted {
            analyst.stop();
        }
        for _ in 0..2 {
            window.settle();
            analyst.advance(&mut view, &jobs);
        }
        assert_eq!((analyst.findings.is_some(), analyst.is_running()), (is_wanted, false));
    }
}

#[test]
fn a_finding_on_a_filtered_rank_selects_its_call_at_the_first_click() {
    let mut window = Window::empty();
    let ranks = crate::query::parse::NumberList::parse("0-3").ok();
    window.open(window.write(&synthetic::example(), "run"), ViewOptions { ranks, ..Default::default() });
    window.click("Rank 5 computes");
    assert_eq!(window.selected_function(), "MPI_Waitall");
}
