use std::fs;
use std::sync::Arc;

use super::*;
use crate::ui::dialogs::typed_path;

#[test]
fn the_start_page_opens_the_example_and_lists_the_keys() {
    let mut window = Window::empty();
    window.click("Open the example");
    assert_eq!(window.view().trace().title(), "synthetic example");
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
    window.zoom_to(0.2, 0.4);
    window.press_with(Modifiers::COMMAND, Key::L);
    window.enter("/no/such/traces.otf2");
    assert!(window.shows("/no/such/traces.otf2 does not exist."));
    window.click("Back");
    assert_eq!((window.view().trace().title(), window.range()), ("two words".into(), [20, 40]));
    assert_eq!(typed_path("file:///a%20b/%C3%A4.otf2\n"), Path::new("/a b/ä.otf2"));
    assert_eq!(typed_path("~/run"), dirs::home_dir().unwrap().join("run"));
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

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
    window.harness.input_mut().dropped_files.push(Arc::new(Dropped(window.folder.path().join("runs"))));
    window.settle();
    window.click("b/traces.otf2");
    assert_eq!(window.view().trace().title(), "b");
}

#[test]
fn escape_cancels_a_load() {
    let mut window = Window::empty();
    let anchor = window.write(&synthetic::example(), "run");
    // With every worker busy, the load cannot end before it is cancelled.
    let (release, released) = std::sync::mpsc::channel::<()>();
    let released = Arc::new(std::sync::Mutex::new(released));
    rayon::spawn_broadcast(move |_| _ = released.lock().unwrap().recv());
    window.harness.state_mut().open(Source::Path(anchor), ViewOptions::default());
    window.harness.step();
    let was_loading = window.shows("Cancel");
    window.harness.key_press(Key::Escape);
    window.harness.step();
    drop(release);
    window.settle();
    assert!(was_loading && window.harness.state().workbench.is_none() && window.shows("See where an MPI"));
}

#[test]
fn options_apply_at_the_start_and_a_wrong_one_is_explained() {
    let mut window = Window::empty();
    let (anchor, comm) = (window.write(&synthetic::example(), "run"), |name: &str| vec![name.to_owned()]);
    window.open(anchor.clone(), ViewOptions { comm: comm("writers"), to: Some(0.0365), ..ViewOptions::default() });
    assert_eq!((window.view().rows().len(), window.range()), (4, [0, 50]));
    window.open(anchor, ViewOptions { comm: comm("readers"), ..ViewOptions::default() });
    assert!(window.view().rows().len() == 16 && window.shows("There is no communicator `readers`"));
}

#[test]
fn the_view_bookmarks_and_theme_are_remembered() {
    let mut window = Window::example();
    window.zoom_to(0.1, 0.3);
    window.press(Key::B);
    window.enter("slow step");
    window.zoom_to(0.5, 1.0);
    window.click("Show residual");
    window.click("View");
    window.click("Dark theme");
    window.click("Matrix");
    window.press_with(Modifiers::COMMAND, Key::W);

    window.harness = harness(window.folder.path());
    window.settle();
    window.click("run/traces.otf2");
    assert_eq!((window.range(), window.harness.ctx.theme()), ([20, 30], egui::Theme::Dark));
    assert!(window.shows("Without residual") && window.shows("Heat map"));
    window.click("Bookmarks ▾");
    window.click("slow step");
    assert_eq!(window.range(), [10, 30]);
    window.click("Bookmarks ▾");
    window.click("Delete slow step");
    assert!(window.view().bookmarks().is_empty());
}

#[test]
fn damaged_settings_get_a_message() {
    let mut window = Window::empty();
    fs::create_dir_all(window.folder.path().join("config")).unwrap();
    fs::write(window.folder.path().join("config/settings.json"), "{").unwrap();
    window.harness = harness(window.folder.path());
    window.settle();
    assert!(window.shows("It was set aside as"));
}

#[test]
fn the_badge_opens_the_trust_report_and_a_place_leads_there() {
    let mut archive = synthetic::example();
    archive.locations[6].records.truncate(100);
    let (cut_at, mut window) = (archive.locations[6].records[99].0, Window::showing(&archive));
    window.click(" warnings");
    assert!(window.shows("Each ends at its location's last event"));
    window.press(Key::Escape);
    archive.locations[6].records = synthetic::example().locations[6].records.clone();
    let at = archive.locations[6].records.partition_point(|(time, _)| *time <= cut_at);
    archive.locations[6].records.insert(at, (cut_at, synthetic::Record::BufferFlush { until: cut_at + 50 }));
    window.open(window.write(&archive, "flushed"), ViewOptions::default());
    window.click("1 warning");
    window.click("MPI Rank 6, Master thread at");
    assert!(window.view().span().contains(crate::trace::Tick(cut_at)) && window.range()[1] - window.range()[0] <= 1);
}

#[test]
fn an_archive_with_nothing_in_it_says_so_in_every_panel() {
    let mut window = Window::showing(&synthetic::Archive::mpi(1, 1));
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
    let cache = window.folder.path().join("cache");
    fs::write(&cache, "in the way").unwrap();
    window.click("File");
    window.click("Build an index");
    assert!(window.shows("The index cannot be written"));
    window.fill("Ranks", "2-3");
    window.click("Load only this part");
    assert_eq!(
        (window.view().rows().len(), window.view().trace().lanes.iter().filter(|lane| lane.events > 0).count()),
        (4, 4)
    );
    fs::remove_file(&cache).unwrap();
    window.open(window.folder.path().join("run"), ViewOptions::default());
    window.click("File");
    window.click("Build an index");
    assert!(window.view().rows().len() == 16 && crate::index::list(&cache)[0].flaw.is_none());
    window.click("View");
    window.click("Frame times on or off");
    assert!(window.shows("pictures: median"));
}
