//! The window's zooms and pans, with the archive 50 ms and 20 Mbit/s away.

use crate::slow_link;
use crate::timing::{folder, render, row, run, stencil, time_after};
use crate::window::drive_with;

pub fn measure() {
    let this = std::env::current_exe().unwrap();
    let ssh = shlex::try_join([this.to_str().unwrap(), slow_link::ARGUMENT]).unwrap();
    for (name, steps) in [("10M", 3000), ("100M", 30_000)] {
        stencil(name, 64, steps);
        run(&render(name));
        let said =
            drive_with(name, &format!("TRACELANE_SSH={} \"$0\" far:{name}", shlex::try_quote(&ssh).unwrap())).said;
        let milliseconds = |what, which| time_after(&said, &[what, which]) * 1e3;
        row(
            &format!("{name} from afar: ms to a sharp picture, 95th percentile"),
            milliseconds("pictures:", "percentile"),
            format!(
                "median {:.0} ms; frames, 95th percentile {:.0} ms",
                milliseconds("pictures:", "median"),
                milliseconds("frames:", "percentile")
            ),
        );
        let log = std::fs::read_to_string(folder().join(slow_link::LOG)).unwrap();
        let kilobytes = |line: &str| line.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e3;
        let pictures: Vec<_> = log.lines().filter(|line| line.ends_with("picture")).map(kilobytes).collect();
        let all: f64 = log.lines().map(kilobytes).sum();
        row(
            &format!("{name} from afar: KB of the largest picture"),
            pictures.iter().copied().fold(0.0, f64::max),
            format!("all replies over the {} pictures: {:.0} KB each", pictures.len(), all / pictures.len() as f64),
        );
    }
}
