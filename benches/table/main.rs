//! Prints the figures in docs/performance.md. Run it with `make bench`, with nothing else running.

mod shapes;
mod timing;
mod window;

use timing::{Run, folder, medians, render, row, run, stencil, time_after};

fn load() {
    let small = stencil("10M", 64, 3000);
    let large = stencil("100M", 64, 30_000);
    stencil("wide", 10_240, 20);
    let bare = |name: &str| format!("./bare_read {name}/traces.otf2");
    let ratio = |what, ours: &Run, other: &Run| {
        row(what, ours.seconds / other.seconds, format!("{:.2} s over {:.2} s", ours.seconds, other.seconds))
    };
    let [bare_10, info_10, render_10] = medians([bare("10M"), "\"$0\" info 10M --no-index".into(), render("10M")]);
    ratio("10M: `info` over bare_read", &info_10, &bare_10);
    row("10M: bytes per event, `info`", info_10.peak / small, String::new());
    let [bare_100, render_100, findings] =
        medians([bare("100M"), render("100M"), "\"$0\" findings 100M --no-index --timings".into()]);
    ratio("100M: first picture over bare_read", &render_100, &bare_100);
    row("100M: bytes per event, `render`", render_100.peak / large, String::new());
    ratio("100M over 10M: time", &render_100, &render_10);
    row("100M over 10M: memory", render_100.peak / render_10.peak, String::new());
    let seconds = time_after(&findings.said, &["analysis"]) + time_after(&findings.said, &["report"]);
    ratio("100M: analysis and findings over bare_read", &Run { seconds, ..findings.clone() }, &bare_100);
    row("100M: further bytes per event for them", (findings.peak - render_100.peak) / large, String::new());
    let [bare_wide, render_wide] = medians([bare("wide"), render("wide")]);
    ratio("wide: first picture over bare_read", &render_wide, &bare_wide);

    run("\"$0\" index 100M");
    let [indexed] = medians(["\"$0\" render 100M -o picture.png".into()]);
    ratio("100M with an index: first picture over bare_read", &indexed, &bare_100);
    let mut random = fastrand::Rng::with_seed(1);
    let profile = |_| {
        time_after(
            &run(&format!("\"$0\" profile 100M --timings --from {} --to {}", random.f64(), 1.0 + random.f64())).said,
            &["report"],
        )
    };
    let mut profiles: Vec<_> = (0..20).map(profile).collect();
    profiles.sort_by(f64::total_cmp);
    row(
        "100M: a window's profile over the load, 95th percentile",
        profiles[18] / render_100.seconds,
        format!("{:.1} ms", profiles[18] * 1e3),
    );
    run("\"$0\" index --delete-all");
}

/// These are deleted again, since they take 30 GB.
fn huge() {
    stencil("1G", 256, 75_000);
    let index = run("\"$0\" index 1G");
    let picture = run("\"$0\" render 1G -o picture.png");
    row("1G: GB not backed by a file, `index`", index.anonymous / 1e9, format!("{:.0} s", index.seconds));
    let browsing = window::drive("1G");
    row(
        "1G: the same, browsing",
        browsing.anonymous / 1e9,
        format!("first picture {:.1} s; {}", picture.seconds, browsing.said.lines().last().unwrap_or_default()),
    );
    run("\"$0\" index --delete-all");
    std::fs::remove_dir_all(folder().join("1G")).unwrap();
    let events = stencil("long", 1, 7_000_000);
    let long = run(&render("long"));
    let bytes = folder().join("long/traces/0.evt").metadata().unwrap().len() as f64;
    row(
        "One event file above 4 GiB: ns per event",
        long.seconds * 1e9 / events,
        format!("{:.2} GiB, {:.1} B per event", bytes / 2f64.powi(30), long.peak / events),
    );
    std::fs::remove_dir_all(folder().join("long")).unwrap();
}

fn main() {
    std::fs::create_dir_all(folder()).unwrap();
    let flags =
        "$(pkg-config --cflags --libs otf2 || echo $(otf2-config --cflags; otf2-config --ldflags; otf2-config --libs))";
    for program in ["stencil", "bare_read"] {
        run(&format!("cc -O2 '{}/benches/{program}.c' -o {program} {flags}", env!("CARGO_MANIFEST_DIR")));
    }
    println!("| What | Measured | |\n|---|---|---|");
    for part in std::env::args().skip(1) {
        match part.as_str() {
            "load" => load(),
            "window" => window::measure(),
            "shapes" => shapes::measure(),
            "huge" => huge(),
            _ => {}
        }
    }
}
