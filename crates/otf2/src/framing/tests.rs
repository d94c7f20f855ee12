use std::fs;
use std::io::Cursor;
use std::path::Path;

use synthetic::{Archive, Record};

use super::{Chunks, FileKind, Framing};
use crate::anchor::Anchor;
use crate::damage::Damage;
use crate::events::{ENTER, PROGRAM_BEGIN};
use crate::wire::HEADER_BYTES;

const CHUNK: usize = 256 << 10;

fn file_of(archive: &Archive, name: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    archive.write(folder.path()).unwrap();
    fs::read(folder.path().join(name)).unwrap()
}

fn chunks(bytes: &[u8], kind: FileKind) -> Chunks<Cursor<&[u8]>> {
    Chunks::new(Cursor::new(bytes), bytes.len() as u64, kind, CHUNK)
}

fn walked(bytes: &[u8], kind: FileKind) -> Framing {
    chunks(bytes, kind).walk_rest(&mut Vec::new(), &|| true).unwrap()
}

struct Enters {
    bytes: Vec<u8>,
    /// Where each ends.
    ends: Vec<usize>,
}

/// Three chunks of them. An Enter is found by its timestamp, with no use of the walker.
fn enters() -> Enters {
    const MARK: u64 = 0x7777_7777 << 32;
    let mut archive = Archive::mpi(1, 1);
    for nth in 0..50_000 {
        archive.record(0, MARK + nth, Record::Enter(1));
    }
    let bytes = file_of(&archive, "traces/0.evt");
    let ends = bytes.windows(7).enumerate().filter(|(_, window)| *window == [0x77, 0x77, 0x77, 0x77, ENTER, 1, 1]);
    let ends: Vec<_> = ends.map(|(at, _)| at + 7).collect();
    assert_eq!(ends.len(), 50_000);
    assert_eq!(bytes.len() / CHUNK, 2);
    Enters { bytes, ends }
}

#[test]
fn a_cut_or_zeroed_file_keeps_exactly_its_whole_events() {
    let Enters { bytes, ends } = enters();
    let near_edges = [0, CHUNK - 40, 2 * CHUNK - 40, bytes.len() - 82].into_iter().flat_map(|from| from..from + 80);
    for kept in near_edges {
        let whole = ends.partition_point(|&end| end <= kept) as u64;
        let cut = walked(&bytes[..kept], FileKind::Events);
        assert_eq!(cut.records, whole, "cut at {kept}");
        assert_eq!(cut.damage, Some(Damage::cut_after(kept as u64)));
        let mut zeroed = bytes.clone();
        zeroed[kept..].fill(0);
        let zeroed = walked(&zeroed, FileKind::Events);
        assert_eq!(zeroed.records, whole, "zeroed from {kept}");
        assert!(zeroed.damage.is_some(), "zeroed from {kept}");
    }
}

#[test]
fn bytes_after_the_end_record_are_no_damage() {
    let mut bytes = enters().bytes;
    bytes.push(b'\n');
    let framing = walked(&bytes, FileKind::Events);
    assert_eq!(framing.records, 50_000);
    assert_eq!(framing.forecast().enters, 50_000);
    assert_eq!(framing.damage, None);
}

#[test]
fn the_forecast_of_an_even_file_has_a_little_to_spare() {
    let Enters { bytes, ends } = enters();
    for count in [50_000, 5000] {
        let mut chunks = chunks(&bytes[..ends[count - 1]], FileKind::Events);
        assert_eq!(chunks.has_chunk(1), count > 5000);
        let mut first = Vec::new();
        chunks.read_first(&mut first).unwrap();
        let enters = chunks.forecast(&first, &mut Vec::new()).unwrap().enters;
        assert!((count..count + count / 25).contains(&enters), "{enters}");
        assert_eq!(chunks.walk_rest(&mut Vec::new(), &|| true).unwrap().records, count as u64);
    }
}

#[test]
fn a_hole_of_zeros_ends_the_walk_though_later_chunks_are_whole() {
    let Enters { mut bytes, ends } = enters();
    bytes[ends[999]..CHUNK].fill(0);
    let framing = walked(&bytes, FileKind::Events);
    assert_eq!(framing.records, 1000);
    assert_eq!(framing.damage, Some(Damage::Zeroed(ends[999] as u64)));
}

#[test]
fn a_count_that_exceeds_its_record_is_damage() {
    let mut archive = Archive::mpi(1, 1);
    archive.record(0, 1, Record::ProgramBegin { arguments: 3 });
    let mut bytes = file_of(&archive, "traces/0.evt");
    let count = bytes.windows(5).position(|window| window == [PROGRAM_BEGIN, 6, 0, 1, 3]).unwrap() + 4;
    bytes[count] = 200;
    assert_eq!(walked(&bytes, FileKind::Events).damage, Some(Damage::Garbled(HEADER_BYTES as u64)));
}

#[test]
fn mutated_files_are_walked_to_an_end() {
    let archive = synthetic::tangle(1, 2000);
    let files = [
        ("traces/1.evt", FileKind::Events),
        ("traces.def", FileKind::GlobalDefinitions),
        ("traces.def", FileKind::LocalDefinitions),
    ];
    let files = files.map(|(name, kind)| (file_of(&archive, name), kind));
    let anchor = file_of(&archive, "traces.otf2");
    let mut random = fastrand::Rng::with_seed(5);
    let mut damaged = 0;
    let mut refused = 0;
    for _ in 0..10_000 {
        for (bytes, kind) in &files {
            let bytes = synthetic::mutated(bytes, &mut random);
            let framing = walked(&bytes, *kind);
            assert!(framing.records as usize <= bytes.len() / 2);
            damaged += usize::from(framing.damage.is_some());
        }
        let anchor = synthetic::mutated(&anchor, &mut random);
        refused += usize::from(Anchor::parse(&anchor, Path::new("traces.otf2")).is_err());
    }
    assert!((10_000..30_000).contains(&damaged), "{damaged} damaged");
    assert!((3000..10_000).contains(&refused), "{refused} refused");
}
