use eframe::egui::{self, Key};
use egui_kittest::kittest::Queryable;
use model::query::{Access, Find, Input, Lead, Loading, Open, Outline, Query, Subject, Table, TableKind};
use model::{ClockOptions, Diagnostic, Filter, NumberList, RepairWhen, Tick, Topology, ViewOptions, WaitKind};
use scene::{Command, PATH_COLOUR, Shape, wait_colour};
use synthetic::{Archive, Envelope, Record};

use super::driver::Window;
use crate::archives::four_steps;

#[test]
fn the_first_screen_names_the_cause_and_leads_to_it() {
    let mut window = Window::example();
    window.click("Rank 5 spends 50.9 ms in relax_grid where rank 6 spends 32.0 ms");
    assert_eq!(window.selected_function(), "MPI_Waitall");
    assert!(window.shows("Late sender: ") && window.visible_percent() < 30);
    window.press(Key::C);
    assert_eq!(window.selected_function(), "relax_grid");
    assert_eq!(window.view().catalogue().process_of(window.selected_lane()).rank, 5);
}

#[test]
fn waiting_and_the_critical_path_show_on_the_lanes_and_in_their_panels() {
    let mut window = Window::example();
    let draws_waiting = |window: &Window| window.lanes_image().pixels.contains(&wait_colour(WaitKind::LateSender));
    let is_path = |shape: &Shape| matches!(shape, Shape::Line(_, pen) if pen.colour == PATH_COLOUR);
    let draws_path = |window: &Window| window.picture().lanes.shapes.iter().any(is_path);
    assert!(!draws_waiting(&window) && !draws_path(&window));
    window.press(Key::Num2);
    window.press(Key::Num3);
    assert!(draws_waiting(&window) && draws_path(&window));
    for tab in ["Critical path", "Waiting"] {
        window.press(Key::Escape);
        // A chip and the legend have the same words.
        let is_among_tabs = |place: egui::Rect| place.top() > 400.0 && place.left() < 600.0;
        window.harness.get_all_by_label(tab).find(|node| is_among_tabs(node.rect())).unwrap().click();
        window.settle();
        window.click("relax_grid, 5, Master thread");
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
    window.click_at(area.left_center() + egui::vec2(5.0, 5.0));
    assert!(window.shows("Collective: bcast"));
    window.drag(area.center(), area.lerp_inside(egui::vec2(0.75, 0.5)));
    assert!(matches!(window.range(), [40..=60, 65..=85]), "{:?}", window.range());
}

#[test]
fn stepping_to_a_cause_shows_its_hidden_lane() {
    let mut window = Window::example();
    window.click("Rank 5 spends");
    let view = &mut window.harness.state_mut().session.as_mut().unwrap().run.view;
    let others = view.catalogue().lanes.indices().filter(|&lane| Some(lane) != view.selected_lane()).collect();
    view.apply(Command::Filter(Filter { hidden_lanes: others, ..Filter::default() }));
    window.press(Key::C);
    let shown = window.view().shown();
    assert!(shown.lanes.len() == 2 && shown.has_lane[window.selected_lane()]);
}

#[test]
fn clock_repair_does_not_change_an_index_that_is_built_on_the_way() {
    let mut archive = Archive::mpi(2, 2);
    let to = |peer| Envelope { peer, comm: 0, tag: 0, bytes: 8 };
    archive.call(0, "MPI_Send", 50..60, &[(55, Record::Send(to(1)))]);
    archive.call(1, "MPI_Recv", 0..20, &[(15, Record::Recv(to(0)))]);
    let window = Window::empty();
    let input = Input::Path(window.write(&archive, "run").into());
    let received_at = |repair: RepairWhen, access: Access| {
        let asker = window.asker();
        let clocks = ClockOptions { repair, offsets: Vec::new() };
        let open = Open { clocks, ..Open::new(input.clone(), access) };
        let Ok(Loading::Done(catalogue)) = asker.ask(open) else { panic!("it does not open") };
        assert_eq!(catalogue.diagnostics.count(Diagnostic::IndexIgnored), 0);
        let subject = Subject::whole(&catalogue);
        let messages = asker.ask(Table::whole(subject.clone(), TableKind::Messages { with_unmatched: false })).unwrap();
        let Lead::To(target) = messages.rows[0].lead.clone() else { panic!("the row leads nowhere") };
        let found = asker.ask(Find { subject, target }).unwrap().unwrap();
        let Outline::Link(link) = found.selection.outline else { panic!("it is no message") };
        link.to.unwrap().time
    };
    assert_eq!(received_at(RepairWhen::Always, Access::BuildIndex), Tick(55));
    assert_eq!(received_at(RepairWhen::Never, Access::PreferIndex), Tick(15));
}

fn with_rank_1_ahead(ticks: u64) -> Window {
    let mut archive = four_steps(0);
    for (time, _) in &mut archive.locations[1].records {
        *time += ticks;
    }
    Window::showing(&archive)
}

#[test]
fn clock_repair_is_offered_for_a_small_offset_and_can_be_undone() {
    let mut window = with_rank_1_ahead(6000);
    assert!(window.shows("Clocks disagree by 5.00 µs"));
    window.click("Repair clocks");
    assert!(!window.shows("Clocks disagree"));
    window.click("Clock repair: rank 0 shifted by +5.00 µs");
    assert!(window.shows("Clocks disagree by 5.00 µs"));
}

#[test]
fn a_large_offset_is_repaired_unasked_and_a_typed_one_takes_its_place() {
    let mut window = with_rank_1_ahead(901_000);
    window.press(Key::T);
    assert!(window.shows("They disagree enough to change the findings") && window.shows("fitted"));
    window.fill("Offset", "7=1ms");
    assert!(window.shows("There is no rank 7"));
    window.fill("Offset", "1=-901us");
    assert!(!window.shows("Clocks disagree"));
    window.click("Typed offsets: rank 1 shifted by -901 µs");
    assert!(window.shows("Clock repair: rank 0 shifted by +900 µs"));
}

#[test]
fn the_analysis_can_be_cancelled_and_started_again() {
    let stages: [fn(&Query) -> bool; 2] =
        [|query| matches!(query, Query::Analyse(_)), |query| matches!(query, Query::Findings(_))];
    for is_of_stage in stages {
        let mut window = Window::empty();
        window.spy.log().holds = Some(is_of_stage);
        window.open(window.write(&synthetic::example(), "run"), ViewOptions::default());
        assert!(window.shows("Looking for waiting"));
        window.click("Cancel the analysis");
        window.wait_until_cancelled(is_of_stage);
        window.release();
        assert!(window.shows("The run has not been analysed") && !window.shows("Rank 5 spends"));
        window.click("Analyse");
        assert!(window.shows("Rank 5 spends") && !window.shows("Looking for waiting"));
    }
}

#[test]
fn a_finding_on_a_filtered_rank_selects_its_call_at_the_first_click() {
    let mut window = Window::empty();
    let ranks = NumberList::parse("0-3").ok();
    window.open(window.write(&synthetic::example(), "run"), ViewOptions { ranks, ..ViewOptions::default() });
    window.click("Rank 5 spends");
    assert_eq!(window.selected_function(), "MPI_Waitall");
}
