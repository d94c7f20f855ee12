//! Real zooms and pans under Xvfb.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::timing::{Run, command, folder, render, row, run, stencil, time_after};

/// Opens an archive, zooms in, pans and zooms out twice, and quits.
pub fn drive(name: &str) -> Run {
    drive_with(name, &format!("\"$0\" {name}"))
}

/// `launch` is what follows `env` in a shell line.
pub fn drive_with(name: &str, launch: &str) -> Run {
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
        run(&format!("env -u WAYLAND_DISPLAY DISPLAY=:{display} WINIT_X11_SCALE_FACTOR=1 {launch} --timings"));
    for child in [&mut driver, &mut server] {
        _ = child.kill();
        _ = child.wait();
    }
    outcome
}

struct Input {
    name: &'static str,
    ranks: u64,
    steps: u64,
}

/// The first is what the others' frames are compared with.
const INPUTS: [Input; 4] = [
    Input { name: "100k", ranks: 64, steps: 30 },
    Input { name: "100M", ranks: 64, steps: 30_000 },
    Input { name: "wide", ranks: 10_240, steps: 20 },
    Input { name: "widest", ranks: 100_000, steps: 4 },
];

pub fn measure() {
    const ROUNDS: usize = 3;
    // As in `medians`: in turns, and each after a run that warms the memory.
    let warmed = |Input { name, ranks, steps }| {
        stencil(name, ranks, steps);
        run(&render(name));
        drive(name).said
    };
    let rounds = [(); ROUNDS].map(|()| INPUTS.map(warmed));
    let time = |input: usize, words: [&str; 2]| {
        let mut figures = rounds.each_ref().map(|round| time_after(&round[input], &words));
        figures.sort_by(f64::total_cmp);
        figures[ROUNDS / 2]
    };
    let small = time(0, ["frames:", "percentile"]);
    row(
        "100,000 events: frames per second, median",
        1.0 / time(0, ["frames:", "median"]),
        format!("95th percentile {:.0} ms", small * 1e3),
    );
    for (input, Input { name, .. }) in INPUTS.into_iter().enumerate().skip(1) {
        let slow = time(input, ["frames:", "percentile"]);
        row(
            &format!("{name}: frame time over that of 100,000 events, 95th percentile"),
            slow / small,
            format!("{:.0} ms", slow * 1e3),
        );
        row(
            &format!("{name}: ms to a sharp picture, 95th percentile"),
            time(input, ["pictures:", "percentile"]) * 1e3,
            format!("median {:.0} ms", time(input, ["pictures:", "median"]) * 1e3),
        );
    }
}
