//! Real zooms and pans under Xvfb.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::timing::{Run, command, folder, render, row, run, stencil, time_after};

/// Opens an archive, zooms in, pans and zooms out twice, and quits.
pub fn drive(name: &str) -> Run {
    let server = Command::new("Xvfb")
        .args(["-displayfd", "1", "-screen", "0", "1500x920x24"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn();
    let mut server = server.unwrap();
    let display = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    _ = std::fs::remove_dir_all(folder().join("config"));
    let keys = ["w"; 20].into_iter().chain(["d"; 12]).chain(["a"; 12]).chain(["s"; 20]).collect::<Vec<_>>().join(" ");
    let gestures = format!(
        "search --sync --name '^{name} - ' windowfocus sleep 2 mousemove 700 300 key --delay 120 {keys} {keys} sleep 1 key ctrl+q"
    );
    let mut driver = command(&format!("env DISPLAY=:{display} xdotool {gestures}"))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let outcome =
        run(&format!("env -u WAYLAND_DISPLAY DISPLAY=:{display} WINIT_X11_SCALE_FACTOR=1 \"$0\" {name} --timings"));
    for child in [&mut driver, &mut server] {
        _ = child.kill();
        _ = child.wait();
    }
    outcome
}

pub fn measure() {
    for (name, ranks, steps) in [("100k", 64, 30), ("100M", 64, 30_000), ("wide", 10_240, 20)] {
        stencil(name, ranks, steps);
    }
    const ROUNDS: usize = 3;
    // As in `medians`: in turns, and each after a run that warms the memory.
    let warmed = |name| {
        run(&render(name));
        drive(name).said
    };
    let rounds = [(); ROUNDS].map(|()| ["100k", "100M", "wide"].map(warmed));
    let median = |archive: usize, of: &dyn Fn(&str) -> f64| {
        let mut figures = rounds.each_ref().map(|round| of(&round[archive]));
        figures.sort_by(f64::total_cmp);
        figures[ROUNDS / 2]
    };
    let time = |archive, words: [&str; 2]| median(archive, &|said| time_after(said, &words));
    let small = time(0, ["frames:", "percentile"]);
    row(
        "100,000 events: frames per second, median",
        1.0 / time(0, ["frames:", "median"]),
        format!("95th percentile {:.0} ms", small * 1e3),
    );
    for (archive, name) in [(1, "100M"), (2, "wide")] {
        let slow = time(archive, ["frames:", "percentile"]);
        let picture = time(archive, ["pictures:", "percentile"]);
        row(
            &format!("{name}: frame time over that of 100,000 events, 95th percentile"),
            slow / small,
            format!("{:.0} ms", slow * 1e3),
        );
        let phases = ["definitions", "\nevents", "matching", "collectives", "indices"];
        let load = median(archive, &|said| phases.iter().map(|phase| time_after(said, &[phase])).sum());
        row(
            &format!("{name}: a sharp picture over the load, 95th percentile"),
            picture / load,
            format!("{:.0} ms over {load:.2} s", picture * 1e3),
        );
    }
}
