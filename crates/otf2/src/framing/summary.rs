//! What the walk of a file has found.

use model::limits;
use store::build::Forecast;
use store::schema::RecordKind;

use crate::damage::Damage;
use crate::events::tag_of;

#[derive(Clone, Debug)]
pub struct Framing {
    /// Whole events or definitions before any damage.
    pub records: u64,
    pub damage: Option<Damage>,
    by_tag: Box<[u64; 256]>,
}

impl Default for Framing {
    fn default() -> Self {
        Framing { records: 0, damage: None, by_tag: Box::new([0; 256]) }
    }
}

impl Framing {
    /// For a file that cannot be walked, and that libotf2 alone reads.
    pub fn unchecked() -> Self {
        Framing { records: limits::EVENTS_PER_LOCATION, ..Framing::default() }
    }

    #[inline]
    pub(super) fn add(&mut self, tag: u8, records: u64) {
        self.records += records;
        self.by_tag[usize::from(tag)] += records;
    }

    pub(super) fn forget(&mut self, tag: u8) {
        self.records -= 1;
        self.by_tag[usize::from(tag)] -= 1;
    }

    pub fn forecast(&self) -> Forecast {
        use RecordKind as Kind;
        let count = |kinds: &[Kind]| kinds.iter().map(|&kind| self.by_tag[usize::from(tag_of(kind))] as usize).sum();
        Forecast {
            events: self.by_tag.iter().sum(),
            enters: count(&[Kind::Enter, Kind::CallingContextEnter]),
            sends: count(&[Kind::MpiSend, Kind::MpiIsend]),
            receives: count(&[Kind::MpiRecv, Kind::MpiIrecv, Kind::MpiMrecv, Kind::MpiImrecv]),
            collectives: count(&[Kind::MpiCollectiveEnd, Kind::RmaCollectiveEnd, Kind::NonBlockingCollectiveComplete]),
            request_events: count(&[
                Kind::MpiIsend,
                Kind::MpiIsendComplete,
                Kind::MpiIrecvRequest,
                Kind::MpiIrecv,
                Kind::MpiRequestCancelled,
                Kind::NonBlockingCollectiveRequest,
                Kind::NonBlockingCollectiveComplete,
            ]),
        }
    }
}
