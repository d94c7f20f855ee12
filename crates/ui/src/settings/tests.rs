use std::fs;
use std::path::Path;

use model::Colour;

use scene::SavedBookmark;

use super::store::SettingsStore;
use super::values::{MOST_VIEWS, Settings};

const FIRST_FORMAT: &str = include_str!("../../../../tests/fixtures/settings-v1.json");

fn open(folder: &Path) -> SettingsStore {
    SettingsStore::open(Some(folder.into()))
}

fn store_with(folder: &Path, contents: &str) -> SettingsStore {
    fs::write(folder.join("settings.json"), contents).unwrap();
    open(folder)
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
}

#[test]
fn a_damaged_or_newer_file_is_set_aside_with_a_message() {
    let folder = tempfile::tempdir().unwrap();
    for (contents, ending) in
        [(&FIRST_FORMAT[..99], "damaged-1"), ("", "damaged-2"), (r#"{"version": 99, "colours": 3}"#, "newer-1")]
    {
        let mut store = store_with(folder.path(), contents);
        let backup = format!("settings.{ending}.json");
        assert!(store.take_notices()[0].contains(&backup));
        store.settings.touch("a");
        store.save();
        store.close();
        assert_eq!(fs::read_to_string(folder.path().join(backup)).unwrap(), contents);
    }
}

#[test]
fn two_windows_keep_each_others_bookmarks_and_colours() {
    let folder = tempfile::tempdir().unwrap();
    let windows = [store_with(folder.path(), FIRST_FORMAT), open(folder.path())];
    for (mut window, name) in windows.into_iter().zip(["one", "two"]) {
        window.settings.touch("/runs/solver/traces.otf2").bookmarks =
            vec![SavedBookmark { name: name.into(), from_s: 0.0, to_s: 1.0 }];
        window.settings.colours.insert(name.into(), Colour::WHITE);
        window.settings.touch(name);
        window.save();
    }
    let settings = &open(folder.path()).settings;
    let bookmarks: Vec<_> = settings.archives[1].bookmarks.iter().map(|bookmark| &bookmark.name).collect();
    assert_eq!(settings.recent().collect::<Vec<_>>(), ["two", "/runs/solver/traces.otf2", "one"]);
    assert_eq!(bookmarks, ["one", "two"]);
    assert_eq!(settings.colours.len(), 3);
}

#[test]
fn saving_does_not_wait_for_the_file_and_keeps_its_order() {
    let folder = tempfile::tempdir().unwrap();
    let mut store = open(folder.path());
    let lock = fs::File::create(folder.path().join("settings.lock")).unwrap();
    lock.lock().unwrap();
    for name in ["a", "b", "c", "a"] {
        store.settings.touch(name);
        store.save();
    }
    assert!(!folder.path().join("settings.json").exists());
    drop(lock);
    store.close();
    assert_eq!(open(folder.path()).settings.recent().collect::<Vec<_>>(), ["a", "c", "b"]);
}

#[test]
fn a_failed_write_is_tried_again_at_the_next_change_and_at_exit() {
    for changes_again in [true, false] {
        let folder = tempfile::tempdir().unwrap();
        let mut store = open(folder.path());
        let obstacle = folder.path().join("settings.lock");
        fs::create_dir(&obstacle).unwrap();
        store.settings.touch("a");
        store.flush();
        assert!(
            store
                .unsaved()
                .is_some_and(|unsaved| unsaved.message.contains("cannot be written") && !unsaved.has_annotations)
        );
        store.settings.touch("a").bookmarks.push(SavedBookmark { name: "slow".into(), from_s: 0.0, to_s: 1.0 });
        store.flush();
        assert!(store.unsaved().unwrap().has_annotations);
        fs::remove_dir(obstacle).unwrap();
        if changes_again {
            store.settings.touch("b");
            store.flush();
        } else {
            store.close();
        }
        assert!(store.unsaved().is_none());
        assert_eq!(open(folder.path()).settings, store.settings);
    }
}

#[test]
fn old_archives_are_forgotten_unless_they_have_bookmarks() {
    let mut settings: Settings = serde_json::from_str(FIRST_FORMAT).unwrap();
    for run in 0..300 {
        settings.touch(&run.to_string());
    }
    assert_eq!(settings.archives.len(), MOST_VIEWS + 1);
    assert_eq!(settings.archives[MOST_VIEWS].bookmarks.len(), 1);
}
