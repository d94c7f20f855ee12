//! Gives indices their version, and lets the tests find a libotf2 that lives in a module or Spack prefix.

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::{env, fs, io};

/// The sources that decide what an index holds.
const INDEX_SOURCES: &[&str] = &[
    "../model/src/clocks.rs",
    "../model/src/definitions.rs",
    "../model/src/diagnostics.rs",
    "../model/src/functions.rs",
    "../model/src/ids.rs",
    "../model/src/items.rs",
    "../model/src/mpi_names.rs",
    "../model/src/source_path.rs",
    "../model/src/time.rs",
    "../model/src/topology.rs",
    "../otf2/src",
    "../platform/src/archive_paths.rs",
    "../store/src",
    "src/index",
];

fn hash_sources(path: &Path, hasher: &mut impl Hasher) -> io::Result<()> {
    if !path.is_dir() {
        hasher.write(&fs::read(path)?);
        return Ok(());
    }
    let mut entries = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    // An editor's lock file may be a link that leads nowhere.
    for inside in entries.iter().map(fs::DirEntry::path).filter(|inside| inside.exists()) {
        hash_sources(&inside, hasher)?;
    }
    Ok(())
}

fn main() {
    let mut hasher = DefaultHasher::new();
    for source in INDEX_SOURCES {
        println!("cargo::rerun-if-changed={source}");
        if let Err(error) = hash_sources(Path::new(source), &mut hasher) {
            println!("cargo::error={source} is in INDEX_SOURCES, and cannot be read: {error}");
        }
    }
    println!("cargo::rustc-env=INDEX_SOURCES_HASH={}", hasher.finish());

    let run_path = env::var("DEP_TRACELANE_OTF2_RUN_PATH").unwrap_or_default();
    for folder in run_path.split(':').filter(|folder| !folder.is_empty()) {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
    }
}
