//! How the window treats its source.

use std::collections::HashSet;
use std::{mem, thread};

use eframe::egui::{self, Key, Modifiers};
use egui_kittest::kittest::{NodeT, Queryable};
use model::Span;
use model::query::{Query, Table};
use synthetic::{Archive, Simulation};

use super::driver::Window;
use super::probes::span;
use crate::archives::three_calls;

/// Besides this tour, every test checks it whenever it lets its window settle.
#[test]
fn the_windows_thread_never_asks_a_query_or_frees_an_archive() {
    let mut window = Window::empty();
    window.open_both(window.write(&synthetic::medley(), "first"), window.write(&synthetic::example(), "second"));
    window.click_at(window.lane_point(0.3, 0));
    for key in [Key::E, Key::W, Key::Num2, Key::Num3, Key::Num4, Key::Num0] {
        window.press(key);
    }
    for _ in 0..16 {
        window.press_with(Modifiers::COMMAND, Key::PageDown);
    }
    window.press(Key::Slash);
    window.enter("MPI");
    window.press_with(Modifiers::COMMAND, Key::W);

    let log = window.spy.log();
    let kinds: HashSet<_> = log.asked.iter().map(mem::discriminant).collect();
    assert!(kinds.len() >= 20, "the tour asks only {} kinds of query", kinds.len());
    assert!(!log.asking_threads.contains(&thread::current().id()));
    assert_eq!(log.freeing_threads.len(), 2);
    assert!(!log.freeing_threads.contains(&thread::current().id()));
}

fn is_table_of(query: &Query, span: Span) -> bool {
    matches!(query, Query::Table(table) if table.subject.span == span)
}

#[test]
fn a_superseded_query_is_cancelled_and_the_last_answer_stays_meanwhile() {
    let mut window = Window::example();
    window.click("Profile");
    window.spy.log().holds = Some(|query| matches!(query, Query::Table(_)));
    window.zoom_to(0.1..0.9);
    let superseded = window.view().span();
    assert_eq!(window.spy.log().held, 1);
    window.zoom_to(0.1..0.3);
    assert_ne!(window.view().span(), superseded);
    window.wait_until_cancelled(|query| is_table_of(query, superseded));
    assert!(window.shows("relax_grid, User code, 128,"));

    window.release();
    assert!(window.shows("relax_grid, User code") && !window.shows("relax_grid, User code, 128,"));
    assert!(!window.spy.log().cancelled.iter().any(|query| is_table_of(query, window.view().span())));
}

#[test]
fn closing_an_archive_cancels_its_queries() {
    let is_picture = |query: &Query| matches!(query, Query::Timeline(_));
    let mut window = Window::example();
    window.spy.log().holds = Some(is_picture);
    window.zoom_to(0.2..0.4);
    window.spy.log().cancelled.clear();
    window.press_with(Modifiers::COMMAND, Key::W);
    window.wait_until_cancelled(is_picture);
}

#[test]
fn keys_that_outrun_the_source_act_in_their_order() {
    let mut window = Window::showing(&three_calls(1));
    window.spy.log().holds = Some(|query| matches!(query, Query::Find(_)));
    for _ in 0..2 {
        window.press_with(Modifiers::SHIFT, Key::ArrowRight);
        window.press(Key::M);
    }
    assert_eq!(window.view().selected(), None);
    window.release();
    assert_eq!(window.view().measured(), Some(span(300, 1000)));
}

#[test]
fn a_long_table_is_fetched_in_pages() {
    const CALLS: u64 = 3 * Table::PAGE_ROWS as u64;
    let mut archive = Archive::mpi(1, 1);
    for nth in 0..CALLS {
        let name = if nth == CALLS - 1 { "last" } else { "step" };
        archive.call(0, name, 10 * nth..10 * nth + 5, &[]);
    }
    let mut window = Window::showing(&archive);
    window.click("Events");
    assert!(window.shows("24,576 rows") && !window.shows("Leave, last"));
    let bar = window.place_of("Scroll bar");
    window.click_at(bar.center_bottom() - egui::vec2(0.0, 1.0));
    window.click("Leave, last");
    assert_eq!(window.selected_function(), "last");
    let page_rows = window.spy.log().page_rows.clone();
    assert!(page_rows.len() >= 2 && page_rows.iter().sum::<usize>() <= 2048, "{page_rows:?}");

    window.click("Save CSV…");
    window.enter(window.path("events.csv").to_str().unwrap());
    assert_eq!(std::fs::read_to_string(window.path("events.csv")).unwrap().lines().count() as u64, 1 + 2 * CALLS);
    assert!(window.spy.log().page_rows.iter().all(|&rows| rows <= Table::PAGE_ROWS));
}

/// Runs only the frames that a real window would, until it sleeps.
fn run_until_asleep(window: &mut Window) {
    for _ in 0..200 {
        window.wait_for_jobs();
        if !window.harness.ctx.has_requested_repaint() {
            return;
        }
        window.harness.step();
    }
    panic!("the window never sleeps");
}

fn words_on_screen(window: &Window) -> Vec<String> {
    let words = |node: egui_kittest::Node| node.accesskit_node().label().or(node.value());
    window.harness.query_all_by(|_| true).filter_map(words).collect()
}

/// Presses a key, and answers such queries only once the window has gone to sleep.
#[track_caller]
fn assert_late_answers_show(window: &mut Window, modifiers: Modifiers, key: Key, is_late: fn(&Query) -> bool) {
    window.spy.log().holds = Some(is_late);
    window.press_with(modifiers, key);
    run_until_asleep(window);
    window.spy.log().holds = None;
    run_until_asleep(window);
    let asleep = words_on_screen(window);
    let queries = window.spy.log().asked.len();
    window.settle();
    let missed: Vec<_> = words_on_screen(window).into_iter().filter(|words| !asleep.contains(words)).collect();
    assert_eq!(missed, [""; 0]);
    assert_eq!(window.spy.log().asked.len(), queries);
}

#[test]
fn a_late_table_shows_without_further_input_and_then_the_window_sleeps() {
    let mut window = Window::empty();
    window.open_both(window.write(&synthetic::medley(), "first"), window.write(&synthetic::example(), "second"));
    for _ in 0..16 {
        assert_late_answers_show(&mut window, Modifiers::COMMAND, Key::PageDown, |_| true);
    }
}

#[test]
fn a_late_picture_or_selection_shows_without_further_input() {
    let mut run = Simulation::new(2, 0);
    for _ in 0..2000 {
        run.message(0, 1, 8);
    }
    let mut window = Window::showing(&run.finish());
    window.press(Key::Num1);
    assert_late_answers_show(&mut window, Modifiers::SHIFT, Key::ArrowRight, |_| true);
    window.press(Key::F);
    assert!(!window.shows("messages folded"));
    assert_late_answers_show(&mut window, Modifiers::NONE, Key::Num0, |query| matches!(query, Query::Timeline(_)));
    assert!(window.shows("2,000 messages folded"));
}
