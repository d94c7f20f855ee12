use model::Tick;
use store::build::Event;
use synthetic::{ClockOffset, Record};

use crate::archive::Archive;
use crate::events::{Attributes, EventSink};
use crate::locate;
use crate::location_reader::{EventsRead, LocationReader};

struct Transcript {
    lines: Vec<String>,
    /// How many of them came from the decoder.
    decoded: u64,
}

impl EventSink for Transcript {
    fn event(&mut self, time: Tick, event: Event, _: Option<Attributes>) -> bool {
        self.lines.push(format!("{time:?} {event:?}"));
        true
    }
}

#[derive(PartialEq)]
enum Reading {
    WithDecoder,
    LibraryOnly,
}

fn transcript(archive: &Archive, location: u64, reading: Reading) -> Transcript {
    let mut reader = LocationReader::open(archive, [location]).unwrap();
    reader.apply_local_definitions(location).unwrap();
    let mut framing = reader.frame_events(location, &|| true).unwrap();
    if reading == Reading::LibraryOnly {
        framing.handover.records = framing.records;
    }
    let mut transcript = Transcript { lines: Vec::new(), decoded: framing.records - framing.handover.records };
    let read = reader.read_events(location, &framing, &mut transcript);
    assert_eq!(read, EventsRead { events: framing.records, damage: None });
    transcript
}

/// Checks that both ways of reading agree, and returns how many events the decoder read.
fn decoded_alike(written: &synthetic::Archive) -> u64 {
    let folder = tempfile::tempdir().unwrap();
    let archive = Archive::open(locate(&written.write(folder.path()).unwrap()).unwrap()).unwrap();
    let mut decoded = 0;
    for location in &written.locations {
        let ours = transcript(&archive, location.id, Reading::WithDecoder);
        let theirs = transcript(&archive, location.id, Reading::LibraryOnly);
        assert_eq!(ours.lines.iter().zip(&theirs.lines).find(|(a, b)| a != b), None);
        assert_eq!(ours.lines.len(), theirs.lines.len());
        decoded += ours.decoded;
    }
    decoded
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
        let (start, _) = location.records[0];
        location.region_mapping = [3, 1, 0][..nth % 4].into();
        let offsets = [
            ClockOffset { time: start + 9000, offset: -70 },
            ClockOffset { time: start + 4_000_000, offset: 333 },
            ClockOffset { time: start + 6_000_000, offset: 12 },
        ];
        location.clock_offsets = offsets[..nth % 4].into();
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
