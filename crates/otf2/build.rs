//! Says which records libotf2 knows, and lets tests find one that lives in a module or Spack prefix.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(otf2_has_probes)");
    if env::var("DEP_OTF2_HAS_PROBES").is_ok_and(|has_probes| has_probes == "true") {
        println!("cargo::rustc-cfg=otf2_has_probes");
    }
    let run_path = env::var("DEP_OTF2_RUN_PATH").unwrap_or_default();
    println!("cargo::metadata=run_path={run_path}");
    for folder in run_path.split(':').filter(|folder| !folder.is_empty()) {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
    }
}
