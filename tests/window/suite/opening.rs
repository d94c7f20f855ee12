use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::{self, Key, Modifiers};
use model::query::{ListIndices, Query};
use model::{Tick, ViewOptions};
use synthetic::{Archive, Record};

use super::driver::Window;

#[test]
fn the_start_page_opens_the_example_and_lists_the_keys() {
    let mut window = Window::empty();
    window.click("Open the example");
    assert_eq!(window.title(), "synthetic example");
    window.press(Key::Questionmark);
    assert!(window.shows("Measure, snapping to call edges"));
    window.press(Key::Escape);
    window.press_with(Modifiers::COMMAND, Key::W);
    assert!(window.shows("See where an MPI") && !window.shows("Recent"));
}

#[test]
fn a_typed_path_opens_and_a_wrong_one_shows_its_cause_and_loses_nothing() {
    let mut window = Window::empty();
    let anchor = window.write(&synthetic::example(), "two words");
    window.click("Open…");
    window.enter(&format!(" '{}' ", anchor.display()));
    window.zoom_to(0.2..0.4);
    window.press_with(Modifiers::COMMAND, Key::L);
    window.enter("/no/such/traces.otf2");
    assert!(window.shows("/no/such/traces.otf2 does not exist."));
    window.click("Back");
    assert_eq!(window.title(), "two words");
    assert_eq!(window.range(), [20, 40]);
}

#[derive(Debug)]
struct Dropped {
    path: PathBuf,
}

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.path
    }

    // egui chose this error type.
    fn bytes(&self) -> Result<Vec<u8>, String> {
        Err("only the path is used".into())
    }
}

#[test]
fn a_dropped_folder_of_several_offers_a_choice() {
    let mut window = Window::empty();
    for name in ["runs/a", "runs/b"] {
        window.write(&synthetic::example(), name);
    }
    let dropped = Dropped { path: window.path("runs") };
    window.harness.input_mut().dropped_files.push(Arc::new(dropped));
    window.settle();
    window.click("b/traces.otf2");
    assert_eq!(window.title(), "b");
}

#[test]
fn escape_cancels_a_load() {
    let is_open = |query: &Query| matches!(query, Query::Open(_));
    let mut window = Window::empty();
    window.spy.log().holds = Some(is_open);
    window.open(window.write(&synthetic::example(), "run"), ViewOptions::default());
    assert!(window.shows("Cancel"));
    window.press(Key::Escape);
    window.wait_until_cancelled(is_open);
    window.release();
    assert!(window.harness.state().session.is_none() && window.shows("See where an MPI"));
}

#[test]
fn options_apply_at_the_start_and_a_wrong_one_is_explained() {
    let mut window = Window::empty();
    let anchor = window.write(&synthetic::example(), "run");
    let only = |comm: &str| ViewOptions { comms: vec![comm.into()], ..ViewOptions::default() };
    window.open(anchor.clone(), ViewOptions { to: Some(0.0365), ..only("writers") });
    assert_eq!(window.view().rows().len(), 4);
    assert_eq!(window.range(), [0, 50]);
    window.open(anchor, only("readers"));
    assert!(window.view().rows().len() == 16 && window.shows("There is no communicator readers"));
}

#[test]
fn the_badge_opens_the_trust_report_and_a_place_leads_there() {
    let mut cut = synthetic::example();
    cut.locations[6].records.truncate(100);
    let (cut_at, _) = cut.locations[6].records[99];
    let mut window = Window::showing(&cut);
    window.click(" warnings");
    assert!(window.shows("Each ends at its location's last event"));
    window.press(Key::Escape);

    let mut flushed = synthetic::example();
    let records = &mut flushed.locations[6].records;
    let place = records.partition_point(|(time, _)| *time <= cut_at);
    records.insert(place, (cut_at, Record::BufferFlush { until: cut_at + 50 }));
    window.open(window.write(&flushed, "flushed"), ViewOptions::default());
    window.click("1 warning");
    window.click("MPI Rank 6, Master thread at");
    assert!(window.view().span().contains(Tick(cut_at)) && window.visible_percent() <= 1);
}

#[test]
fn an_archive_with_nothing_in_it_says_so_in_every_panel() {
    let mut window = Window::showing(&Archive::mpi(1, 1));
    assert!(window.shows("span no time"));
    for (tab, words) in [
        ("Findings", "nothing to look at"),
        ("Waiting", "No shown call waits"),
        ("Critical path", "is on no shown lane"),
        ("Efficiency", "There is no efficiency"),
        ("Profile", "No call"),
        ("Call tree", "No call"),
        ("Messages", "No message"),
        ("Collectives", "No collective"),
        ("Matrix", "No message"),
    ] {
        window.click(tab);
        assert!(window.shows(words), "{tab}");
    }
}

#[test]
fn an_index_is_built_from_the_menu_and_a_part_is_offered_when_that_fails() {
    let mut window = Window::example();
    let cache = window.path("cache");
    fs::write(&cache, "in the way").unwrap();
    window.click("File");
    window.click("Build an index");
    assert!(window.shows("The index cannot be written"));
    window.fill("Ranks", "2-3");
    window.click("Load only this part");
    assert_eq!(window.view().rows().len(), 4);
    assert_eq!(window.view().catalogue().lanes.iter().filter(|lane| lane.events > 0).count(), 4);
    fs::remove_file(&cache).unwrap();
    window.open(window.path("run"), ViewOptions::default());
    window.click("File");
    window.click("Build an index");
    assert_eq!(window.view().rows().len(), 16);
    assert_eq!(window.asker().ask(ListIndices).unwrap()[0].flaw, None);
    window.click("View");
    window.click("Frame times on or off");
    assert!(window.shows("pictures: median"));
}
