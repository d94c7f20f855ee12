//! Prints the figures in docs/performance.md. Run it with `make bench`, with nothing else running.

mod formats;
mod huge;
mod load;
mod mpi;
mod remote;
mod shapes;
mod slow_link;
mod timing;
mod window;

use timing::{folder, run};

fn main() {
    if std::env::args().nth(1).is_some_and(|first| first == slow_link::ARGUMENT) {
        return slow_link::stand_in_for_ssh();
    }
    std::fs::create_dir_all(folder()).unwrap();
    let flags =
        "$(pkg-config --cflags --libs otf2 || echo $(otf2-config --cflags; otf2-config --ldflags; otf2-config --libs))";
    for program in ["stencil", "bare_read"] {
        run(&format!("cc -O2 '{}/benches/{program}.c' -o {program} {flags}", env!("CARGO_MANIFEST_DIR")));
    }
    println!("| What | Measured | Detail |\n|---|---|---|");
    for part in std::env::args().skip(1) {
        match part.as_str() {
            "load" => load::measure(),
            "formats" => formats::measure(),
            "window" => window::measure(),
            "shapes" => shapes::measure(),
            "remote" => remote::measure(),
            "mpi" => mpi::measure(),
            "huge" => huge::measure(),
            _ => {}
        }
    }
}
