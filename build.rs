//! Lets the binary find a libotf2 that lives in a module or Spack prefix, says which records that library knows,
//! and gives indices their version.

use std::hash::Hasher;

fn hash_sources(path: &std::path::Path, hasher: &mut impl Hasher) {
    println!("cargo::rerun-if-changed={}", path.display());
    hasher.write(&std::fs::read(path).unwrap_or_default());
    let inside: std::collections::BTreeSet<_> =
        path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    inside.iter().for_each(|path| hash_sources(path, hasher));
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(otf2_has_probes)");
    if std::env::var("DEP_OTF2_HAS_PROBES").is_ok_and(|has_probes| has_probes == "true") {
        println!("cargo::rustc-cfg=otf2_has_probes");
    }
    let mut sources = std::hash::DefaultHasher::new();
    ["src/index", "src/load", "src/otf2", "src/trace"]
        .into_iter()
        .for_each(|folder| hash_sources(folder.as_ref(), &mut sources));
    println!("cargo::rustc-env=TRACE_SOURCES_HASH={}", sources.finish());
    let run_path = std::env::var("DEP_OTF2_RUN_PATH").unwrap_or_default();
    for folder in run_path.split(':').filter(|folder| !folder.is_empty()) {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
    }
}
