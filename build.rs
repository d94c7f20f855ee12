//! Lets the binary find a libotf2 that lives in a module or Spack prefix, and says which records that library knows.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(otf2_has_probes)");
    if std::env::var("DEP_OTF2_HAS_PROBES").is_ok_and(|has_probes| has_probes == "true") {
        println!("cargo::rustc-cfg=otf2_has_probes");
    }
    let run_path = std::env::var("DEP_OTF2_RUN_PATH").unwrap_or_default();
    for folder in run_path.split(':').filter(|folder| !folder.is_empty()) {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
    }
}
