//! The real window under Xvfb, and the files that make a double-click open it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use super::sandbox::{BINARY, Outcome, Sandbox};
use crate::processes::{Running, eventually};

#[test]
fn the_real_window_opens_zooms_and_filters() {
    let sandbox = Sandbox::new();
    let anchor = synthetic::example().write(&sandbox.path("my run")).unwrap();
    let server = Command::new("Xvfb")
        .args(["-displayfd", "1", "-screen", "0", "1600x1000x24"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn();
    let mut server = Running(server.expect("`make test` installs Xvfb"));
    let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
    let _window = Running(
        sandbox
            .command(BINARY)
            .arg(anchor)
            .env("DISPLAY", &display)
            .env("WINIT_X11_SCALE_FACTOR", "1")
            .spawn()
            .unwrap(),
    );
    let xdotool = |arguments: &str| {
        Outcome::of(Command::new("xdotool").args(arguments.split_whitespace()).env("DISPLAY", &display)).out
    };
    // The window stores its view a moment after each change, which is how it is observed here.
    let view = || {
        let settings: serde_json::Value =
            serde_json::from_slice(&std::fs::read(sandbox.path("config/tracelane/settings.json")).ok()?).unwrap();
        Some(settings["archives"][0]["view"].clone()).filter(|view| !view.is_null())
    };

    let id = eventually("the title", || xdotool("search --name ^my.run.-.tracelane$").lines().next().map(String::from));
    let length = eventually("the first view", view)["range"][1].as_f64().unwrap();
    let at = |x: u32, y: u32| format!("mousemove --window {id} {x} {y} sleep 0.4");
    xdotool(&format!(
        "windowfocus {id} {} mousedown 1 sleep 0.4 {} {} mouseup 1",
        at(500, 300),
        at(600, 300),
        at(750, 310)
    ));
    let range = eventually("the zoom", || Some(view()?["range"].clone()).filter(|range| range[0] != 0));
    let [from, to] = [0, 1].map(|end| range[end].as_f64().unwrap() / length);
    assert!((0.2..0.3).contains(&from) && (0.45..0.55).contains(&to), "zoomed from {from} to {to}");

    xdotool(&format!("{} click 1 sleep 1 type south", at(320, 11)));
    xdotool(&format!("sleep 0.5 {} click 1", at(300, 90)));
    assert_eq!(eventually("the filter", || view()?["comms"].get(0).cloned()), 2);
}

#[test]
fn a_display_that_does_not_answer_gets_advice() {
    let sandbox = Sandbox::with_example();
    Outcome::of(sandbox.command(BINARY).arg("run").env("DISPLAY", "no display"))
        .says(1, &["cannot be opened", "need no display"]);
}

#[test]
fn install_registers_the_file_type_and_uninstall_removes_it() {
    let sandbox = Sandbox::new();
    let make = |target: &str, place: String| {
        Outcome::of(sandbox.command("make").args([
            "-C",
            env!("CARGO_MANIFEST_DIR"),
            target,
            &place,
            &format!("BINARY={BINARY}"),
        ]))
        .says(0, &[]);
    };
    let text = |name: &str| String::from_utf8(sandbox.read(name)).unwrap();
    let prefix = sandbox.path("my apps").display().to_string();
    make("install-built", format!("PREFIX={prefix}"));
    Outcome::of(sandbox.command("desktop-file-validate").arg("my apps/share/applications/tracelane.desktop"))
        .says(0, &[]);
    assert!(
        text("my apps/share/applications/tracelane.desktop").contains(&format!("Exec=\"{prefix}/bin/tracelane\" %f"))
    );
    assert!(text("my apps/share/mime/globs2").contains("application/x-otf2:*.otf2"));
    assert!(text("my apps/share/applications/mimeinfo.cache").contains("application/x-otf2=tracelane.desktop"));
    make("uninstall", format!("PREFIX={prefix}"));
    assert!(!sandbox.path("my apps/bin/tracelane").exists() && !text("my apps/share/mime/globs2").contains("otf2"));

    make("install-built", format!("DESTDIR={}", sandbox.path("stage").display()));
    let staged = format!("stage{}/.local/share/applications/tracelane.desktop", std::env::var("HOME").unwrap());
    assert!(!text(&staged).contains("stage"));
}

#[test]
fn a_desktop_entry_names_an_existing_program_by_its_full_path() {
    let sandbox = Sandbox::new();
    sandbox.run("desktop install --folder share --program ./viewer").says(1, &["no program at"]);
    sandbox.put("viewer", "");
    sandbox.run("desktop install --folder share --program ./viewer").says(0, &[]);
    let entry = String::from_utf8(sandbox.read("share/applications/tracelane.desktop")).unwrap();
    assert!(entry.contains("Exec=/") && entry.contains("/viewer %f"), "{entry}");
}
