use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use model::query::{DeleteIndices, IndexEntry, ListIndices};
use model::{Asker, Question, SourcePath};

use super::*;

/// Answers a deletion with the archive's path until it is cancelled, and fails at all else.
#[derive(Default)]
struct Endless {
    was_cancelled: AtomicBool,
}

impl Source for Endless {
    fn ask(&self, query: Query, _: Priority, cancel: &Cancel, receive: &mut dyn FnMut(Reply)) -> Result<(), Failure> {
        let Query::DeleteIndices(DeleteIndices { archive }) = query else { return Err(Failure::NotOpen) };
        for bytes in (0..).take_while(|_| !cancel.is_set()) {
            let entry = IndexEntry { path: SourcePath::default(), archive: archive.clone(), bytes, flaw: None };
            receive(DeleteIndices::reply(entry));
        }
        self.was_cancelled.store(true, SeqCst);
        Err(Failure::Cancelled)
    }
}

fn relayed(source: Arc<Endless>) -> Asker {
    Asker::new(Arc::new(Relay::new(source, Duration::from_millis(1))))
}

#[test]
fn replies_arrive_whole_and_in_order_until_the_asker_stops_the_far_side() {
    let source = Arc::new(Endless::default());
    let not_utf8 = Some(SourcePath::from(Path::new(OsStr::from_bytes(b"run-\xff"))));
    let mut received = Vec::new();
    let outcome = relayed(source.clone()).stream(DeleteIndices { archive: not_utf8.clone() }, |entry| {
        assert_eq!(entry.archive, not_utf8);
        received.push(entry.bytes);
        if received.len() < 20 { Ok(()) } else { Err(Failure::Protocol) }
    });
    assert_eq!(outcome, Err(Failure::Protocol));
    assert_eq!(received, Vec::from_iter(0..20));
    assert!(source.was_cancelled.load(SeqCst));
}

#[test]
fn a_failure_keeps_its_kind() {
    assert_eq!(relayed(Arc::default()).ask(ListIndices).unwrap_err(), Failure::NotOpen);
}
