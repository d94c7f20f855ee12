//! Names the protocol after the code that defines it, so that two builds that would misread each other say so.

use std::fs;

use xxhash_rust::xxh3::Xxh3;

fn main() {
    let mut hash = Xxh3::new();
    for pattern in ["../model/src/**/*.rs", "src/wire.rs"] {
        for path in glob::glob(pattern).unwrap() {
            let source = fs::read_to_string(path.unwrap()).unwrap();
            for line in source.lines().map(str::trim).filter(|line| !line.starts_with("//")) {
                hash.update(line.as_bytes());
            }
        }
    }
    println!("cargo::rerun-if-changed=../model/src\ncargo::rerun-if-changed=src/wire.rs");
    println!("cargo::rustc-env=PROTOCOL={:08x}", hash.digest() as u32);
}
