use std::fs;
use std::path::Path;

use super::*;
use crate::testing::scope_of;
use crate::view::View;

const FIRST_FORMAT: &str = include_str!("../../tests/fixtures/settings-v1.json");

fn store_with(folder: &Path, contents: &str) -> Store {
    fs::write(folder.join("settings.json"), contents).unwrap();
    Store::open(Some(folder.into()))
}

/// Whether every value in `part` stands in `whole`, which a later format may have added keys to.
fn holds(whole: &serde_json::Value, part: &serde_json::Value) -> bool {
    match part {
        serde_json::Value::Object(keys) => {
            keys.iter().all(|(key, value)| key == "version" || holds(&whole[key], value))
        }
        serde_json::Value::Array(items) => items.iter().enumerate().all(|(index, item)| holds(&whole[index], item)),
        _ => whole == part,
    }
}

#[test]
fn the_first_format_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let store = store_with(folder.path(), &format!("\u{feff}{}", FIRST_FORMAT.replace('\n', "\r\n")));
    assert!(holds(&serde_json::to_value(&store.settings).unwrap(), &serde_json::from_str(FIRST_FORMAT).unwrap()));
    let (saved, scope) = (store.settings.archives[0].view.as_ref().unwrap(), scope_of(&synthetic::example()));
    let mut view = View::new(scope.clone(), scope.trace.clock.run);
    saved.restore(&mut view);
    assert_eq!(&SavedView::of(&view), saved);
}

#[test]
fn a_new_recording_at_the_same_path_starts_afresh() {
    let folder = tempfile::tempdir().unwrap();
    let (store, scope) = (store_with(folder.path(), FIRST_FORMAT), scope_of(&synthetic::tangle(1, 100)));
    let mut view = View::new(scope.clone(), scope.trace.clock.run);
    store.settings.archives[0].view.as_ref().unwrap().restore(&mut view);
    assert_eq!((view.filter(), view.span()), (&Default::default(), scope.trace.clock.run));
}

#[test]
fn a_damaged_or_newer_file_is_set_aside_with_a_message() {
    let folder = tempfile::tempdir().unwrap();
    for (contents, aside) in
        [(&FIRST_FORMAT[..99], "damaged-1"), ("", "damaged-2"), (r#"{"version": 99, "colours": 3}"#, "newer-1")]
    {
        let (mut store, aside) = (store_with(folder.path(), contents), format!("settings.{aside}.json"));
        assert!(store.notices[0].contains(&aside));
        store.settings.touch("a");
        store.save();
        assert_eq!(fs::read_to_string(folder.path().join(aside)).unwrap(), contents);
    }
}

#[test]
fn two_windows_keep_each_others_bookmarks_and_colours() {
    let folder = tempfile::tempdir().unwrap();
    let mut windows = [store_with(folder.path(), FIRST_FORMAT), Store::open(Some(folder.path().into()))];
    for (window, name) in windows.iter_mut().zip(["one", "two"]) {
        window.settings.touch("/runs/solver/traces.otf2").bookmarks =
            vec![SavedBookmark { name: name.into(), from_s: 0.0, to_s: 1.0 }];
        window.settings.colours.insert(name.into(), Colour::WHITE);
        window.settings.touch(name);
        window.save();
    }
    let settings = Store::open(Some(folder.path().into())).settings;
    assert_eq!(settings.recent().collect::<Vec<_>>(), ["two", "/runs/solver/traces.otf2", "one"]);
    assert_eq!(settings.archives[1].bookmarks.iter().map(|own| &own.name).collect::<Vec<_>>(), ["one", "two"]);
    assert_eq!(settings.colours.len(), 3);
}

#[test]
fn old_archives_are_forgotten_unless_they_have_bookmarks() {
    let mut settings: Settings = serde_json::from_str(FIRST_FORMAT).unwrap();
    (0..300).for_each(|run| _ = settings.touch(&run.to_string()));
    assert_eq!((settings.archives.len(), settings.archives[MOST_VIEWS].bookmarks.len()), (MOST_VIEWS + 1, 1));
}
