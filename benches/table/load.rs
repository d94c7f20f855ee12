//! From start to exit, against libotf2 reading the same archive and keeping nothing.

use crate::timing::{Run, flavoured_stencil, medians, render, row, run, stencil};

fn bare_read(name: &str) -> String {
    format!("./bare_read {name}/traces.otf2")
}

fn ratio(what: &str, ours: &Run, other: &Run) {
    let medians = format!("{:.2} s over {:.2} s", ours.seconds, other.seconds);
    let warm = ours.warm_seconds / other.warm_seconds;
    row(
        what,
        ours.seconds / other.seconds,
        format!("{medians}; {warm:.3} for the runs with warm memory, {:.2} s", ours.warm_seconds),
    );
}

fn report_picture(name: &str, events: f64, picture: &Run, bare: &Run) {
    ratio(&format!("{name}: first picture over bare_read"), picture, bare);
    row(&format!("{name}: bytes for each event"), picture.peak / events, format!("{:.0} MB", picture.peak / 1e6));
}

fn first_picture(name: &str, events: f64) {
    let [bare, picture] = medians([bare_read(name), render(name)]);
    report_picture(name, events, &picture, &bare);
}

pub fn measure() {
    let events = stencil("100M", 64, 30_000);
    let index = run("\"$0\" index 100M");
    let [bare, picture, findings, indexed_picture, indexed_findings] = medians([
        bare_read("100M"),
        render("100M"),
        "\"$0\" findings 100M --no-index".into(),
        "\"$0\" render 100M -o picture.png".into(),
        "\"$0\" findings 100M".into(),
    ]);
    run("\"$0\" index --delete-all");
    report_picture("100M", events, &picture, &bare);
    ratio("100M: findings over bare_read", &findings, &bare);
    row("100M: bytes for each event, with findings", findings.peak / events, String::new());
    ratio("100M: building an index over bare_read", &index, &bare);
    ratio("100M with an index: first picture over bare_read", &indexed_picture, &bare);
    ratio("100M with an index: findings over bare_read", &indexed_findings, &bare);

    for (flavour, steps) in [("counters", 6000), ("attributes", 10_000), ("late", 10_000)] {
        first_picture(flavour, flavoured_stencil(flavour, 64, steps, flavour));
    }
    first_picture("wide", stencil("wide", 10_240, 20));
}
