//! Lets the tests find a libotf2 that lives in a module or Spack prefix.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let run_path = env::var("DEP_TRACELANE_OTF2_RUN_PATH").unwrap_or_default();
    for folder in run_path.split(':').filter(|folder| !folder.is_empty()) {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
    }
}
