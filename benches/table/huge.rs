//! The largest inputs. They are deleted again, since they take 30 GB.

use crate::timing::{folder, render, row, run, stencil};
use crate::window;

pub fn measure() {
    stencil("1G", 256, 75_000);
    let index = run("\"$0\" index 1G");
    row("1G: GB that no file backs while its index is built", index.anonymous / 1e9, format!("{:.0} s", index.seconds));
    for (what, line) in [("findings", "\"$0\" findings 1G"), ("first picture", "\"$0\" render 1G -o picture.png")] {
        // The first run brings what it needs of the index into the page cache.
        run(line);
        row(&format!("1G with an index: seconds to its {what}"), run(line).seconds, String::new());
    }
    let browsing = window::drive("1G");
    let pictures = browsing.said.lines().last().unwrap_or_default();
    row("1G with an index: GB that no file backs while it is browsed", browsing.anonymous / 1e9, pictures.into());
    run("\"$0\" index --delete-all");
    std::fs::remove_dir_all(folder().join("1G")).unwrap();

    let events = stencil("long", 1, 7_000_000);
    let long = run(&render("long"));
    let bytes = folder().join("long/traces/0.evt").metadata().unwrap().len() as f64;
    row(
        "One event file above 4 GiB: ns for each event",
        long.seconds * 1e9 / events,
        format!("{:.2} GiB, {:.1} B for each event", bytes / 2f64.powi(30), long.peak / events),
    );
    std::fs::remove_dir_all(folder().join("long")).unwrap();
}
