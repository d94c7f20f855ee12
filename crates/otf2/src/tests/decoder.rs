//! libotf2 is the decoder's twin.

use std::collections::BTreeSet;
use std::fs;

use fastrand::Rng;
use model::Tick;
use store::build::{CallEvent, CallRun, Event, EventAttribute};
use store::schema::RecordKind;
use synthetic::{ClockOffset, Record};
use tempfile::TempDir;

use crate::archive::Archive;
use crate::events::{EventSink, has_no_length, tag_of};
use crate::locate;
use crate::location_reader::LocationReader;
use crate::wire::{ATTRIBUTE_LIST, CHUNK_HEADER, END_OF_FILE, TIMESTAMP};

#[derive(Default)]
struct Transcript {
    lines: Vec<String>,
    attributes: Vec<EventAttribute>,
    problem: Option<String>,
    /// The event at which it says stop, counted from 1.
    last_wanted: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Library,
    Decoder,
    TwoCores,
}

impl EventSink for Transcript {
    fn attributes(&mut self, attributes: &[EventAttribute]) {
        self.attributes.extend(attributes);
    }

    /// Short runs, so that both ways of decoding a call are used.
    fn calls(&mut self, run: &mut impl CallRun) -> u64 {
        let mut taken = 0;
        while let Some(CallEvent { time, region, is_enter }) =
            run.peek().filter(|_| taken < 2 && self.last_wanted.is_none())
        {
            self.event(time, if is_enter { Event::Enter { region } } else { Event::Leave { region } });
            run.advance();
            taken += 1;
        }
        taken
    }

    fn event(&mut self, time: Tick, event: Event) -> bool {
        self.lines.push(format!("{event:?} at {time:?} with {:?}", std::mem::take(&mut self.attributes)));
        self.last_wanted != Some(self.lines.len())
    }
}

struct Written {
    archive: Archive,
    _folder: TempDir,
}

impl Written {
    fn new(archive: &synthetic::Archive) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let archive = Archive::open(locate(&archive.write(folder.path()).unwrap()).unwrap()).unwrap();
        Written { archive, _folder: folder }
    }

    fn transcript(&self, location: u64, way: Way, last_wanted: Option<usize>) -> Transcript {
        let with_decoder = way != Way::Library;
        let mut reader = LocationReader::open(&self.archive, &[location]).unwrap();
        reader.apply_local_definitions(location).unwrap();
        if !with_decoder {
            reader.do_without_decoder();
        }
        let file = reader.open_events(location, &|| true).unwrap();
        let mut transcript = Transcript { last_wanted, ..Transcript::default() };
        let is_decoded = file.is_decoded();
        let read = match way {
            Way::TwoCores => reader.read_events_on_two_cores(location, file, &mut transcript),
            Way::Library | Way::Decoder => reader.read_events(location, file, &mut transcript),
        };
        assert!(is_decoded == with_decoder || read.problem.is_some());
        assert_eq!(read.events, transcript.lines.len() as u64);
        Transcript { problem: read.problem.map(|problem| problem.to_string()), ..transcript }
    }

    /// What all ways of reading agree on.
    #[track_caller]
    fn agreed(&self, location: u64) -> Transcript {
        self.agreed_until(location, |_, _| false)
    }

    #[track_caller]
    fn agreed_until(&self, location: u64, may_differ: impl Fn(Option<&String>, &String) -> bool) -> Transcript {
        let ours = self.transcript(location, Way::Decoder, None);
        let shared = self.transcript(location, Way::TwoCores, None);
        assert!(shared.lines == ours.lines && shared.problem == ours.problem, "two cores read otherwise than one");
        let theirs = self.transcript(location, Way::Library, None);
        let mut numbered = theirs.lines.iter().enumerate();
        let compared = numbered.position(|(nth, line)| may_differ(ours.lines.get(nth), line)).unwrap_or(usize::MAX);
        assert_eq!(ours.lines.iter().zip(&theirs.lines).take(compared).find(|(a, b)| a != b), None);
        if compared == usize::MAX {
            assert_eq!((ours.lines.len(), &ours.problem), (theirs.lines.len(), &theirs.problem));
        }
        ours
    }
}

/// Returns how many events there are.
fn decoded_alike(archive: &synthetic::Archive) -> usize {
    let written = Written::new(archive);
    let transcripts = archive.locations.iter().map(|location| written.agreed(location.id));
    transcripts
        .inspect(|transcript| assert_eq!(transcript.problem, None))
        .map(|transcript| transcript.lines.len())
        .sum()
}

/// One location, with clock offsets and a mapping of its own for each kind of id.
fn with_all_mappings() -> Written {
    let mut archive = synthetic::Archive::mpi(1, 1);
    let location = &mut archive.locations[0];
    for kind in 0..otf2_sys::OTF2_MAPPING_MAX {
        location.other_mappings.insert(kind as u8, Vec::from_iter((0..4).map(|id| 1000 * (kind + 1) + id)));
    }
    location.clock_offsets =
        [(0, 5), (3000, -70), (50_000, 900)].map(|(time, offset)| ClockOffset { time, offset }).into();
    Written::new(&archive)
}

/// Bytes that are valid as any fields, since no number is longer than four.
fn any_fields(count: usize, random: &mut Rng) -> Vec<u8> {
    (0..count).map(|_| [0, 1, 1, 1, 2, 3, 4][random.usize(..7)]).collect()
}

/// An event file with every type of record, some too new, and attributes of every type.
fn every_record(rounds: usize, random: &mut Rng) -> Vec<u8> {
    const TYPES_OF_VALUE: u8 = 28;
    let is_known_to_library = |tag: &u8| cfg!(otf2_has_probes) || !PROBES.map(tag_of).contains(tag);
    let tags: Vec<_> = (10..100).filter(is_known_to_library).collect();
    let mut bytes =
        [[CHUNK_HEADER, 0x42].as_slice(), &1u64.to_le_bytes(), &(rounds * tags.len()).to_le_bytes()].concat();
    for (nth, &tag) in (0u64..).zip(&tags.repeat(rounds)) {
        if nth % 5 != 4 {
            bytes.push(TIMESTAMP);
            bytes.extend((10 * nth).to_le_bytes());
        }
        if random.bool() {
            let first = [1, 7, otf2_sys::OTF2_TYPE_UINT8 as u8, random.u8(..)];
            let second = [1, random.u8(..4), random.u8(..TYPES_OF_VALUE)];
            let list = [[1, 2].as_slice(), &first, &second, &any_fields(9, random)].concat();
            bytes.extend([ATTRIBUTE_LIST, list.len() as u8]);
            bytes.extend(list);
        }
        if has_no_length(tag) {
            bytes.extend([tag, 1, random.u8(..6)]);
            continue;
        }
        let mut fields = any_fields(40, random);
        if tag == tag_of(RecordKind::ProgramBegin) {
            fields[..4].copy_from_slice(&[1, 2, 1, 3]);
        } else if tag == tag_of(RecordKind::Metric) {
            fields[..4].copy_from_slice(&[1, 2, 3, random.u8(..12)]);
        }
        bytes.extend([tag, fields.len() as u8]);
        bytes.extend(fields);
    }
    bytes.extend([END_OF_FILE, 1]);
    bytes
}

/// libotf2 knows them from 3.2 on.
const PROBES: [RecordKind; 4] =
    [RecordKind::MpiProbe, RecordKind::MpiMrecv, RecordKind::MpiImrecvRequest, RecordKind::MpiImrecv];

#[test]
fn every_type_of_record_and_attribute_is_read_alike() {
    let written = with_all_mappings();
    fs::write(written.archive.paths.events(0), every_record(30, &mut Rng::with_seed(1))).unwrap();
    let transcript = written.agreed(0);
    assert_eq!(transcript.problem, None);
    assert!(transcript.lines.len() >= 30 * (RecordKind::ALL.len() - PROBES.len()));
    let text = transcript.lines.concat();
    for kind in 1..=otf2_sys::OTF2_MAPPING_MAX {
        let mut ids = (0..4).map(|id| 1000 * kind + id);
        assert!(ids.any(|id| text.contains(&format!("({id})"))), "no id of table {} is mapped", kind - 1);
    }
}

#[test]
fn mutated_files_are_read_alike() {
    let written = with_all_mappings();
    let mut random = Rng::with_seed(2);
    let mut problems = BTreeSet::new();
    // A mutation can make a probe, whole or damaged.
    let is_probe = |ours: Option<&String>, theirs: &String| {
        !cfg!(otf2_has_probes) && theirs.contains("Unknown") && ours.is_none_or(|ours| !ours.contains("Unknown"))
    };
    for _ in 0..1500 {
        let bytes = synthetic::mutated(&every_record(1, &mut random), &mut random);
        fs::write(written.archive.paths.events(0), bytes).unwrap();
        let problem = written.agreed_until(0, is_probe).problem;
        problems.insert(problem.map(|problem| problem.replace(char::is_numeric, "")));
    }
    assert!(problems.len() >= 5, "{problems:?}");
}

#[test]
fn it_reads_what_libotf2_reads_across_chunks_mappings_and_clock_offsets() {
    let mut archive = synthetic::tangle(1, 300_000);
    for (nth, location) in archive.locations.iter_mut().enumerate() {
        let (start, _) = location.records[0];
        location.region_mapping = [3, 1, 0][..nth % 4].into();
        let offsets = [
            ClockOffset { time: start + 9000, offset: -70 },
            ClockOffset { time: start + 4_000_000, offset: 333 },
            ClockOffset { time: start + 6_000_000, offset: 12 },
        ];
        location.clock_offsets = offsets[..nth % 4].into();
    }
    assert!(decoded_alike(&archive) >= 300_000);
}

/// The decoder finds the records of later chunks itself, while libotf2 gets a file only after it is walked.
#[test]
fn damage_in_a_later_chunk_ends_both_ways_of_reading_alike() {
    let archive = synthetic::tangle(1, 150_000);
    let written = Written::new(&archive);
    let location = archive.locations.iter().max_by_key(|location| location.records.len()).unwrap().id;
    let path = written.archive.paths.events(location);
    let intact = fs::read(&path).unwrap();
    let chunk_bytes = written.archive.anchor.event_chunk_bytes as usize;
    assert!(intact.len() > chunk_bytes + 2000, "{} bytes", intact.len());
    let mut problems = BTreeSet::new();
    for at in (chunk_bytes - 3..chunk_bytes + 3).chain(chunk_bytes + 1000..chunk_bytes + 1020) {
        let cut = intact[..at].to_vec();
        let zeroed = [&cut[..], &[0; 500], &intact[at + 500..]].concat();
        let garbled = [&cut[..], &[9; 30], &intact[at + 30..]].concat();
        for bytes in [cut, zeroed, garbled] {
            fs::write(&path, bytes).unwrap();
            problems.insert(written.agreed(location).problem.unwrap().replace(char::is_numeric, ""));
        }
    }
    assert!(problems.len() >= 3, "{problems:?}");
}

#[test]
fn two_cores_stop_where_one_does_and_tell_of_no_later_damage() {
    let written = with_all_mappings();
    let mut archive = synthetic::Archive::mpi(1, 1);
    archive.locations[0].records = (0..).zip([Record::Enter(0), Record::Leave(0)].repeat(120_000)).collect();
    let long = Written::new(&archive);
    fs::write(written.archive.paths.events(0), every_record(3, &mut Rng::with_seed(3))).unwrap();
    for (written, stops) in [(written, [1, 2, 200]), (long, [1, 32_768, 230_000])] {
        let path = written.archive.paths.events(0);
        let intact = fs::read(&path).unwrap();
        fs::write(&path, &intact[..intact.len() - 5]).unwrap();
        for stop in stops {
            let [one, two] = [Way::Decoder, Way::TwoCores].map(|way| written.transcript(0, way, Some(stop)));
            assert!(one.lines == two.lines);
            assert_eq!((two.lines.len(), one.problem, two.problem), (stop, None, None));
        }
    }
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
    assert_eq!(decoded_alike(&archive), records.len());
    assert!(decoded_alike(&synthetic::medley()) > 0);
}
