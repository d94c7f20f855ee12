use synthetic::Record;

use super::*;
use crate::otf2::{Archive, locate};

#[derive(Default)]
struct Transcript(Vec<String>);

impl EventSink for Transcript {
    fn event(&mut self, time: u64, kind: RecordKind, event: Event, _: Attributes) -> bool {
        self.0.push(format!("{time} {kind:?} {event:?}"));
        true
    }
}

/// Checks that both ways of reading agree, and returns how many events were decoded here.
fn decoded_alike(written: &synthetic::Archive) -> u64 {
    let folder = tempfile::tempdir().unwrap();
    let archive = Archive::open(locate(&written.write(folder.path()).unwrap()).unwrap()).unwrap();
    let of_location = |id: u64| {
        let [(decoded, own), (_, theirs)] = [false, true].map(|by_library| {
            let (mut reader, mut transcript) = (archive.reader([id].into_iter()).unwrap(), Transcript::default());
            reader.apply_local_definitions(id).unwrap();
            let mut framing = reader.frame_events(id, &|| true).unwrap();
            if by_library {
                framing.handover.records = framing.records;
            }
            assert_eq!(reader.read_events(id, &framing, &mut transcript), (framing.records, None));
            (framing.records - framing.handover.records, transcript.0)
        });
        assert_eq!(own.iter().zip(&theirs).find(|(a, b)| a != b), None);
        assert_eq!(own.len(), theirs.len());
        decoded
    };
    written.locations.iter().map(|location| of_location(location.id)).sum()
}

#[test]
fn it_reads_what_libotf2_reads_across_chunks_mappings_and_clock_offsets() {
    let mut archive = synthetic::tangle(1, 300_000);
    for (nth, location) in archive.locations.iter_mut().enumerate() {
        // Each location hands over at another place, the first at its start and the last in its second chunk.
        for (_, record) in location.records.iter_mut().skip(nth * 4000) {
            if let Record::EnterWithSize(region, _) = *record {
                *record = Record::Enter(region);
            }
        }
        let start = location.records[0].0;
        location.region_mapping = [3, 1, 0][..nth % 4].into();
        location.clock_offsets =
            [(start + 9000, -70), (start + 4_000_000, 333), (start + 6_000_000, 12)][..nth % 4].into();
    }
    assert!(decoded_alike(&archive) > 150_000);
}

#[test]
fn threads_programs_and_undefined_values_are_read_alike() {
    let mut archive = synthetic::Archive::mpi(1, 1);
    let envelope = synthetic::Envelope { peer: u32::MAX, comm: u32::MAX, tag: 1 << 31, bytes: u64::MAX };
    let records = [
        Record::ProgramBegin { arguments: 300 },
        Record::Enter(u32::MAX),
        Record::Isend(envelope, 1 << 63),
        Record::Fork { threads: 700 },
        Record::TeamBegin { team: 3 },
        Record::TaskCreate { team: 3, creator: 1, generation: 9 },
        Record::TaskSwitch { team: 3, creator: 1, generation: 9 },
        Record::Acquire { lock: 4 },
        Record::Release { lock: 4 },
        Record::TeamEnd { team: 3 },
        Record::Join,
        Record::ProgramEnd { status: -1 },
        Record::ProgramEnd { status: -70_000 },
    ];
    archive.locations[0].records = (0..).zip(records).collect();
    assert_eq!(decoded_alike(&archive), records.len() as u64);
    assert!(decoded_alike(&synthetic::medley()) > 0);
}
