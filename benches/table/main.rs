//! Prints the figures in docs/performance.md. Run it with `make bench`, with nothing else running.

mod formats;
mod huge;
mod load;
mod shapes;
mod timing;
mod window;

use timing::{folder, run};

fn main() {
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
            "huge" => huge::measure(),
            _ => {}
        }
    }
}
